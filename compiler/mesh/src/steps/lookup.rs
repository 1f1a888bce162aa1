//! Gathers and scatters: a scalar loop over the windows, and a vector nest inside each.
//!
//! Every PE that owns part of a table sees all the starts that could address it, and acts on those that do.

mod dispatch;

use waferc_fabric::isa::{Condition, Lane};
use waferc_ir::dist::{Dispatch, Lookup, LookupSharding, Placed};
use waferc_ir::{Address, Affine, Axis, Body, ChannelKind, Element, Layout, Pattern, Spread};

use super::{KERNEL_SETUP, Step, Tiles, Timing};
use crate::asm::{Asm, Label, Val, imm};
use crate::compute::kernel::body_code;
use crate::compute::lanes::lane_of;
use crate::compute::loops::{self, Site};
use crate::compute::nest::{Dim, Nest, NestPlan};
use crate::compute::{plan_combine, write_plan};
use crate::machine::Machine;
use crate::patterns::both_ways;
use crate::tile;
use crate::tile::{Reach, Tile};
use crate::writer::Writer;

/// The instructions that come to a window, and those that find its address if it is this PE's.
const LOOK: f64 = 3.0;
const HIT: f64 = 4.0;
/// The instructions that open a window's two streams, where it is sent, relayed or received.
const RELAY: f64 = 7.0;
/// The share of a line's windows that its busiest PE relays or waits for, fitted to `scripts/dispatch.py`.
const CROSSING: f64 = 0.87;

/// A gather or a scatter.
#[derive(Clone, Copy)]
pub struct Indexed<'a> {
    pub machine: &'a Machine<'a>,
    pub lookup: Lookup<'a>,
    pub sharding: LookupSharding,
    pub element: Element,
    /// The operands and the results. The cycles do not depend on them.
    pub tensors: [&'a [Placed<'a>]; 2],
}

impl Step for Indexed<'_> {
    fn name(&self) -> &'static str {
        if self.lookup.combine.is_some() { "scatter" } else { "gather" }
    }

    fn algorithm(&self) -> String {
        self.sharding.dispatch.map_or("lookup by the owners".into(), |it| format!("dispatch along {}", it.axis))
    }

    fn channels(&self) -> Vec<Pattern> {
        self.sharding.dispatch.iter().flat_map(|dispatch| both_ways(ChannelKind::Hop, dispatch.axis)).collect()
    }

    fn scratch_bytes(&self) -> usize {
        let code = LookupCode::new(self);
        code.window.scratch_bytes() + code.staging_bytes()
    }

    /// Every PE looks at each window that could be its own, and the busiest finds more than its share.
    fn cycles(&self) -> f64 {
        let Self { machine, lookup, sharding: LookupSharding { space, table, dispatch }, element, .. } = *self;
        let tile = space.tile(lookup.factors);
        let (walked, inside): (Vec<_>, Vec<_>) = (0..tile.len()).partition(|&factor| lookup.is_walked(table, factor));
        let [windows, elements] =
            [&walked, &inside].map(|factors| factors.iter().map(|&factor| tile[factor] as f64).product::<f64>());
        let share = |dim: usize| table.extent(dim, lookup.table[dim]) as f64 / lookup.table[dim] as f64;
        let tested = Vec::from_iter((0..lookup.table.len()).filter(|&dim| lookup.is_tested(table, dim)));
        let (mean, starts) =
            (windows * tested.iter().map(|&dim| share(dim)).product::<f64>(), lookup.start_reads().count() as f64);
        let (look, hit) = (
            LOOK + starts + tested.len() as f64,
            HIT + if elements > 1.0 { 6.0 + machine.moving(elements, 4) } else { 0.0 },
        );
        // A combiner of several operations, such as a sum in f64, takes its own loops. On one element, its spills count too.
        let combined = |combine: &Body| {
            let window = Placed { element, shape: &[elements as usize], layout: Layout::REPLICATED };
            let (plan, mut asm) = (plan_combine(combine, window, machine.target), Asm::default());
            write_plan(&mut asm, machine, &plan, &vec![imm(0); plan.lanes.len()], imm(0));
            plan.cycles.max(asm.allocated(&mut |_| 0).code.len() as f64)
        };
        let hit = hit + lookup.combine.filter(|combine| combine.operations() > 1).map_or(0.0, combined);
        let Some(dispatch) = dispatch else {
            let held = table.tile(lookup.table).iter().product::<usize>() as f64;
            let cleared = machine.moving(if tested.is_empty() { 0.0 } else { held.min(windows * elements) }, 4);
            return KERNEL_SETUP / 2.0 + windows * look + windows.min(mean + 2.0 * mean.sqrt()) * hit + cleared;
        };
        // Starts are taken to be uniform. A window holds every PE on its way at once, so few travel side by side.
        let (owners, words) =
            (1.0 / share(dispatch.dim), if element.bytes() == 2 { (elements / 2.0).ceil() } else { elements });
        let (journey, crossing) =
            (words + RELAY + machine.issues(1.0), if lookup.is_ordered() { 1.0 } else { CROSSING });
        let latency = 2.0 * owners * (machine.flight(1.0) + RELAY);
        4.0 * KERNEL_SETUP + windows * (look + 2.0 * starts) + mean * (owners * crossing * journey + hit) + latency
    }

    fn timing(&self) -> Timing {
        self.sharding.dispatch.map_or(Timing::Local, |dispatch| Timing::Together(vec![dispatch.axis]))
    }

    fn write(&self, _: &mut Writer<'_>, asm: &mut Asm, Tiles { operands, results, scratch }: Tiles<'_>) {
        LookupCode::new(self).write(asm, self.machine, operands, results, scratch);
    }
}

struct LookupCode<'a> {
    lookup: Lookup<'a>,
    space: Layout,
    table: Layout,
    dispatch: Option<Dispatch>,
    /// The tables, then the gathered results or the updates, then the starts.
    reaches: Vec<Reach>,
    /// The factors that scalar loops walk, outermost first.
    walked: Vec<usize>,
    window: NestPlan,
}

/// What the code of every window works with.
struct Frame<'a> {
    machine: &'a Machine<'a>,
    /// In the order of the reaches.
    tiles: &'a [Tile<'a>],
    tables: usize,
    /// The positions along each factor that are no padding.
    counts: &'a [Val],
    scratch: Val,
}

impl<'a> LookupCode<'a> {
    fn new(&Indexed { machine, lookup, sharding, tensors: [operands, results], .. }: &Indexed<'a>) -> Self {
        let (LookupSharding { space, table, dispatch }, combine, target) = (sharding, lookup.combine, machine.target);
        let (count, rank, addresses) = (results.len(), lookup.factors.len(), lookup.addresses);
        let tensors = in_order(combine, operands, results);
        let index = |dim: usize| addresses[dim].factor.filter(|_| !lookup.is_tested(table, dim)).map(Affine::factor);
        let table_read = (0..addresses.len()).map(|dim| index(dim).unwrap_or_default()).collect();
        let reads =
            [vec![table_read; count], vec![Affine::identity(rank); count], lookup.start_reads().collect()].concat();
        let reaches: Vec<_> =
            tensors.iter().zip(&reads).map(|(tensor, read)| Reach::new(*tensor, read, space, rank)).collect();

        let (mut walked, inside): (Vec<_>, Vec<_>) = (0..rank).partition(|&factor| lookup.is_walked(table, factor));
        walked.sort_by_key(|&factor| !lookup.selects(factor));
        let extents = space.tile(lookup.factors);
        let dim = |&factor: &usize| Dim {
            factor,
            extent: extents[factor],
            ragged: tile::is_ragged(space, factor, lookup.factors[factor]).then_some(1),
            reduced: false,
            strides: reaches[..2 * count].iter().map(|reach| reach.strides[factor]).collect(),
        };
        let code = match combine {
            Some(combine) => body_code(combine, 0),
            None => body_code(&Body::build(&[results[0].element], |_, params| params.to_vec()), 1),
        };
        let lanes = tensors[..2 * count].iter().map(|tensor| lane_of(tensor.element)).collect();
        let window =
            Nest { dims: inside.iter().map(dim).collect(), lanes, codes: vec![code], accumulates: false }.plan(target);
        Self { lookup, space, table, dispatch, reaches, walked, window }
    }

    fn write(&self, asm: &mut Asm, machine: &Machine<'_>, operands: &[Tile<'_>], results: &[Tile<'_>], scratch: Val) {
        let (lookup, done) = (self.lookup, asm.label());

        for axis in Axis::BOTH.into_iter().filter(|&axis| self.dispatch.is_none_or(|dispatch| dispatch.axis != axis)) {
            tile::keep_to_lines(asm, axis.other(), results[0].tensor, machine.size, done);
        }
        self.prepare(asm, operands, results);
        let extents = self.space.tile(lookup.factors);
        let count = |(factor, &size): (usize, &usize)| match tile::is_ragged(self.space, factor, size) {
            true => tile::real_count(asm, self.space, factor, size, done),
            false => imm(extents[factor]),
        };
        let counts: Vec<_> = lookup.factors.iter().enumerate().map(count).collect();

        // Cursors: an address for each tile, then for each tested dimension the position in the table's tile.
        let tiles = in_order(self.lookup.combine, operands, results);
        let mut cursors: Vec<_> =
            self.reaches.iter().zip(&tiles).map(|(reach, tile)| reach.base(asm, tile.address, &[])).collect();
        for (dim, address) in lookup.addresses.iter().enumerate() {
            let tested = lookup.is_tested(self.table, dim);
            let first =
                address.factor.filter(|_| tested).map_or(imm(0), |factor| tile::origin(asm, self.space, factor));
            let own = if tested { tile::origin(asm, self.table, dim) } else { imm(0) };
            cursors.push(asm.sub(first, own));
        }
        let frame = Frame { machine, tiles: &tiles, tables: results.len(), counts: &counts, scratch };
        match self.dispatch {
            Some(dispatch) => self.dispatch(asm, dispatch, &frame, &cursors),
            None => self.walk(asm, &self.walked, &counts, &cursors, &mut |asm, cursors| {
                let next = asm.label();
                let positions = self.positions(asm, &frame, cursors, None, next);
                let bases = self.bases(asm, &frame, cursors, &positions);
                self.apply(asm, &frame, &bases);
                asm.place(next);
            }),
        }
        asm.place(done);
    }

    fn apply(&self, asm: &mut Asm, frame: &Frame<'_>, bases: &[Val]) {
        let site = Site { bases, counts: frame.counts, origins: &[], scratch: frame.scratch, identity: None };
        loops::write(asm, &self.window, &site, frame.machine.target);
    }

    /// Gives the results what they hold before any window is handled.
    fn prepare(&self, asm: &mut Asm, operands: &[Tile<'_>], results: &[Tile<'_>]) {
        let layout = results[0].tensor.layout;
        let partial =
            Vec::from_iter(layout.digits().filter(|role| matches!(role.1, Spread::Partial { .. })).map(|role| role.0));
        let Some(combine) = self.lookup.combine else {
            if !partial.is_empty() {
                results[0].fill(asm, 0);
            }
            return;
        };
        results.iter().zip(operands).for_each(|(result, table)| result.copy_from(asm, *table));
        if let Some((_, identity)) = combine.as_monoid().filter(|_| !partial.is_empty()) {
            let distance = partial.iter().fold(imm(0), |sum, &digit| {
                let value = asm.digit(digit);
                asm.add(sum, value)
            });
            asm.unless(Condition::Eq, distance, imm(0), |asm| results[0].fill(asm, identity));
        }
    }

    /// How far each cursor moves with a factor.
    fn steps(&self, factor: usize) -> Vec<i64> {
        let addresses = self.reaches.iter().map(|reach| reach.strides[factor] * reach.bytes);
        let position = |(dim, address): (usize, &Address)| {
            i64::from(address.factor == Some(factor) && self.lookup.is_tested(self.table, dim))
        };
        addresses.chain(self.lookup.addresses.iter().enumerate().map(position)).collect()
    }

    fn walk(
        &self,
        asm: &mut Asm,
        factors: &[usize],
        counts: &[Val],
        at: &[Val],
        visit: &mut dyn FnMut(&mut Asm, &[Val]),
    ) {
        let [factor, ref inner @ ..] = *factors else { return visit(asm, at) };
        let cursors: Vec<_> = at.iter().copied().zip(self.steps(factor)).collect();
        asm.repeat(counts[factor], &cursors, |asm, at| self.walk(asm, inner, counts, at, visit));
    }

    /// Where a window starts in the table's tile. Goes to `skip` if that is outside, along any dimension but `untested`.
    fn positions(
        &self,
        asm: &mut Asm,
        frame: &Frame<'_>,
        cursors: &[Val],
        untested: Option<usize>,
        skip: Label,
    ) -> Vec<Val> {
        let (extents, (addresses, origins)) = (frame.tiles[0].tensor.tile(), cursors.split_at(frame.tiles.len()));
        let (mut starts, mut positions) = (addresses[2 * frame.tables..].iter(), origins.to_vec());
        for (dim, address) in self.lookup.addresses.iter().enumerate() {
            if let Some(&at) = address.start.as_ref().and_then(|_| starts.next()) {
                let start = asm.load(Lane::I32, at, 0);
                // A single row that passes the test below lies in the table, or else in a tile's padding.
                let window = address.factor.map_or(1, |factor| self.lookup.factors[factor]);
                let is_tested = window == 1 && self.dispatch.is_none() && self.lookup.is_tested(self.table, dim);
                if self.lookup.combine.is_some() && !is_tested {
                    asm.branch(
                        Condition::NotBelow,
                        start,
                        imm((self.lookup.table[dim] + 1).saturating_sub(window)),
                        skip,
                    );
                }
                positions[dim] = asm.add(positions[dim], start);
            }
            if self.lookup.is_tested(self.table, dim) && untested != Some(dim) {
                asm.branch(Condition::NotBelow, positions[dim], imm(extents[dim]), skip);
            }
        }
        positions
    }

    /// The addresses of a window in the tables and in their partners.
    fn bases(&self, asm: &mut Asm, frame: &Frame<'_>, cursors: &[Val], positions: &[Val]) -> Vec<Val> {
        let steps = positions.iter().zip(frame.tiles[0].tensor.strides());
        let offset = steps.fold(imm(0), |offset, (&position, step)| asm.offset(offset, position, step as i64));
        let bytes = |at: usize| if at < frame.tables { self.reaches[at].bytes } else { 0 };
        (0..2 * frame.tables).map(|at| asm.offset(cursors[at], offset, bytes(at))).collect()
    }
}

/// The tables as the op leaves them, then the gathered results or the updates, then the starts.
fn in_order<T: Copy>(combine: Option<&Body>, operands: &[T], results: &[T]) -> Vec<T> {
    match combine {
        Some(_) => [results, &operands[results.len()..]].concat(),
        None => [&operands[..1], results, &operands[1..]].concat(),
    }
}
