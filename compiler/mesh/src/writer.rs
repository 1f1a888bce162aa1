//! What the steps of one program share as they write their code: routines, tables and the list of reroutes.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use waferc_fabric::isa::{Condition, Inst, Lane, Operation, Queue};
use waferc_fabric::routing::{Area, Color, Flow, Route};
use waferc_ir::{Array, Axis, Channel, Digit, Element, Layout, Location, Pattern, Spread};

use crate::asm::{Asm, Linker, Routine, Val, imm};
use crate::collectives::multicast::Rerootable;
use crate::collectives::roles::{self, Links, Tables};
use crate::collectives::sides::Side;
use crate::machine::Machine;
use crate::patterns::axis_of;

/// The routines that many steps call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shared {
    /// By axis and root.
    Multicast(Axis, usize),
    /// `thread` is that on which it leaves its last transfer, if it does.
    Panel {
        group: usize,
        axis: Axis,
        lane: Lane,
        thread: Option<u8>,
    },
    Hubs(Axis, Lane),
    Collect(Axis, Lane),
    /// `varying` has a bit for each dimension of its descriptors whose length the table gives, and `field` is that table's lane.
    Relay {
        axis: Axis,
        lane: Lane,
        op: Option<Operation>,
        varying: u8,
        field: Lane,
    },
    Reduce {
        op: Operation,
        links: Links,
        reversed: bool,
    },
    /// The exchange's routines, the first two by the size of an element.
    Begin(usize),
    Post(usize),
    Round,
}

impl Shared {
    fn axis(&self) -> Option<Axis> {
        match *self {
            Self::Multicast(axis, _) | Self::Hubs(axis, _) | Self::Collect(axis, _) => Some(axis),
            Self::Panel { axis, .. } | Self::Relay { axis, .. } => Some(axis),
            Self::Reduce { .. } | Self::Begin(_) | Self::Post(_) | Self::Round => None,
        }
    }
}

pub struct Writer<'a> {
    /// The region or, while a step runs in segments, one of those.
    pub machine: Machine<'a>,
    pub linker: Linker,
    pub tables: Tables,
    pub reroutes: Vec<Route>,
    pub exchange_state: Option<Val>,
    /// The name and the origin of the step that is being written.
    pub current: (&'static str, &'a Location),
    routines: HashMap<(Shared, [Option<usize>; 2]), Routine>,
    /// Those that have been used.
    rerootables: BTreeMap<Pattern, Rerootable>,
    /// The size of the whole region, also while `machine` is a segment.
    region: [usize; 2],
}

impl<'a> Writer<'a> {
    pub fn new(machine: Machine<'a>, data_bytes: u32, location: &'a Location) -> Self {
        let (linker, current) = (Linker::new(data_bytes, location), ("start", location));
        let (tables, reroutes, exchange_state, routines, rerootables) = Default::default();
        Self { machine, linker, tables, reroutes, exchange_state, current, routines, rerootables, region: machine.size }
    }

    /// The routine of this name, which `write` makes from its parameters on first use.
    pub fn shared(
        &mut self,
        name: Shared,
        parameters: usize,
        write: impl FnOnce(&mut Self, &mut Asm, &[Val]),
    ) -> Routine {
        // A routine that works along one axis serves segments of any length along the other.
        let periods =
            Axis::BOTH.map(|axis| self.machine.periods[axis as usize].filter(|_| name.axis() != Some(axis.other())));
        let key = (name, periods);
        if let Some(&known) = self.routines.get(&key) {
            return known;
        }
        let (mut asm, parameters) = Linker::begin(parameters);
        write(self, &mut asm, &parameters);
        let routine = self.linker.routine(self.current.0, self.current.1, &asm, key.0 == Shared::Round);
        self.routines.insert(key, routine);
        routine
    }

    /// Where these routes lie among the region's reroutes.
    pub fn routes(&mut self, routes: &[Route]) -> usize {
        self.reroutes.windows(routes.len()).position(|known| known == routes).unwrap_or_else(|| {
            self.reroutes.extend_from_slice(routes);
            self.reroutes.len() - routes.len()
        })
    }

    /// The address of a PE's own row of a table that has one for each position along an axis of the machine.
    pub fn row(&mut self, axis: Axis, mut table: Array) -> Val {
        let (own, mut period) = (Spread::Split { dim: 0, block: 1 }, self.machine.periods[axis as usize]);
        // Digits describe only segments that tile the line. Where the last is cut short, each position gets a row of its own.
        let length = self.region[axis as usize];
        if let Some(period) = period.take_if(|period| !length.is_multiple_of(*period)) {
            let bytes = table.bytes.len() / period * length;
            (table.shape[0], table.bytes) = (length, table.bytes.iter().copied().cycle().take(bytes).collect());
        }
        let digits = [(period, own)].into_iter().chain(period.map(|_| (None, Spread::Replicated)));
        let layout = Layout::REPLICATED.with_digits(axis, digits).expect("a segment has several PEs");
        imm(self.tables.constant(&mut self.linker, table, layout))
    }

    /// The address of each PE's role in one side of a tree.
    pub fn role(&mut self, side: &Side) -> Val {
        self.row(side.line.axis, roles::table(side, self.machine.size[side.line.axis as usize]))
    }

    pub fn rerootable(&mut self, channel: &Channel) -> Rerootable {
        let (axis, color) = (axis_of(channel.pattern.toward), channel.routes.first().map_or(0, |span| span.color.0));
        let known = self.rerootables.get(&channel.pattern).copied().unwrap_or_else(|| {
            let (nodes, first_route) = (self.machine.size[axis as usize], self.routes(&Rerootable::routes(axis)));
            Rerootable { axis, nodes, color, first_route, root: self.linker.words(1) }
        });
        *self.rerootables.entry(channel.pattern).or_insert(known)
    }

    /// Writes code for which each segment is the whole machine, and a PE's coordinates are its position in that.
    pub fn in_segments(&mut self, asm: &mut Asm, periods: [Option<usize>; 2], write: impl FnOnce(&mut Self, &mut Asm)) {
        let (region, cut) = (self.machine, Axis::BOTH.into_iter().filter(|&axis| periods[axis as usize].is_some()));
        cut.clone()
            .for_each(|axis| asm.narrow_coordinate(Digit { radix: periods[axis as usize], ..Digit::whole(axis) }));
        self.machine = region.segment(periods);
        write(self, asm);
        self.machine = region;
        cut.for_each(|axis| asm.push(Inst::Coordinate { dst: asm.coordinate(axis), axis }));
    }

    /// Gives the output queues that these channels borrow back to their hops.
    pub fn return_queues(&mut self, asm: &mut Asm, patterns: &[Pattern]) {
        let lenders = patterns.iter().filter_map(|&pattern| self.machine.lender(pattern));
        for lender in BTreeMap::from_iter(lenders.map(|lender| (lender.pattern, lender))).into_values() {
            let outputs = lender.queues.iter().filter(|span| span.flow == Flow::Output);
            self.bind_by_position(
                asm,
                (axis_of(lender.pattern.toward), lender.output),
                outputs.map(|it| (it.area, it.color)),
            );
        }
    }

    /// Binds an output queue to the colour of the area that a PE lies in along an axis, if it lies in one.
    pub fn bind_by_position(
        &mut self,
        asm: &mut Asm,
        (axis, queue): (Axis, Queue),
        areas: impl Iterator<Item = (Area, Color)>,
    ) {
        let mut colors = vec![u64::from(u8::MAX); self.machine.size[axis as usize]];
        for (area, Color(color)) in areas {
            let along = [area.x, area.y][axis as usize].iter();
            along.for_each(|at| colors.get_mut(at as usize).into_iter().for_each(|own| *own = color.into()));
        }
        let row = self.row(axis, Array::from_bits(Element::U8, vec![colors.len()], colors));
        let color = asm.load(Lane::U8, row, 0);
        asm.unless(Condition::Eq, color, imm(u8::MAX), |asm| asm.push(Inst::BindOutput { queue, color: color.into() }));
    }

    /// Leaves the routes as the program found them, so that it can start again.
    pub fn restore_routes(&mut self, location: &Location) {
        let mut asm = Asm::default();
        for (pattern, channel) in self.rerootables.clone() {
            let periods = Axis::BOTH.map(|axis| pattern.period.filter(|_| axis == channel.axis));
            self.in_segments(&mut asm, periods, |_, asm| channel.reroot(asm, imm(0)));
        }
        self.linker.step("reroute", location, asm);
    }
}
