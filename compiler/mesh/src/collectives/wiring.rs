//! Allocates colours and queues as a compiler allocates registers.
//!
//! Two strands interfere if they meet in a router, and two channels' queues if they meet in a core. Each takes the
//! first number that nothing in its way has. Strands along one line, taken in order, need the fewest possible.

use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;
use waferc_fabric::isa::{Queue, Stream};
use waferc_fabric::routing::{Area, Color, Direction, Flow, QueueSpan, Route, RouteSpan};
use waferc_fabric::target::Target;
use waferc_ir::{Axis, Channel};

use super::line::{Cells, Strand};
use super::spans::compress;
use crate::asm::Var;

/// What a target has too few of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Lack {
    #[strum(serialize = "colours")]
    Colors,
    #[strum(serialize = "input queues")]
    InputQueues,
    #[strum(serialize = "output queues")]
    OutputQueues,
}

/// The queues by which cores use a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ends {
    pub input: Queue,
    pub output: Queue,
}

impl Ends {
    pub fn arriving(self, packed: bool) -> Stream<Var> {
        Stream::Input { queue: self.input, packed }
    }

    pub fn leaving(self, packed: bool) -> Stream<Var> {
        Stream::Output { queue: self.output, packed }
    }
}

/// Sets of colours, of input queues and of output queues.
#[derive(Clone, Copy, Debug)]
pub struct Allowed(pub [u32; 3]);

/// The colours and queues of a region.
///
/// A call that fails may leave part of its work behind: try on a clone what may not fit.
#[derive(Clone, Debug)]
pub struct Wiring {
    /// What the next channels may take.
    pub allowed: Allowed,
    /// For each axis that has one, the output queue that multicasts and trees' buses take turns on. Each binds it to its colour
    /// before it sends.
    pub shared_outputs: [Option<Queue>; 2],
    /// If the next channel's strands describe the first segment of each line, their axis and period. The others do the same.
    pub period: Option<(Axis, usize)>,
    size: [usize; 2],
    /// For each colour, and for each input and each output queue, where it is taken.
    colors: Vec<Vec<Cells>>,
    queues: [Vec<Vec<Cells>>; 2],
    routes: Vec<(Cells, (Color, Route))>,
    bindings: Vec<(Cells, (Flow, Queue, Color))>,
}

impl Wiring {
    pub fn new(size: [usize; 2], target: &Target) -> Self {
        let queues = [&target.input_queues, &target.output_queues].map(|depths| vec![Vec::new(); depths.len()]);
        let colors = vec![Vec::new(); target.usable_colors as usize];
        Self {
            allowed: Allowed([u32::MAX; 3]),
            shared_outputs: [None; 2],
            period: None,
            size,
            colors,
            queues,
            routes: Vec::new(),
            bindings: Vec::new(),
        }
    }

    /// Colours the strands, and binds one input and one output queue to them wherever a core has a part.
    pub fn connect(&mut self, strands: &[Strand]) -> Result<Ends, Lack> {
        let strands = self.colors(strands)?;
        self.ends(&strands)
    }

    pub fn colors<'s>(&mut self, strands: &'s [Strand]) -> Result<Vec<(&'s Strand, Color)>, Lack> {
        strands.iter().map(|strand| Ok((strand, self.color(strand)?))).collect()
    }

    pub fn ends(&mut self, strands: &[(&Strand, Color)]) -> Result<Ends, Lack> {
        Ok(Ends { input: self.bind(Flow::Input, strands)?, output: self.bind(Flow::Output, strands)? })
    }

    /// The same for a channel that can do with the shared output. An input is never shared, as words may come early.
    pub fn ends_sharing_output(&mut self, axis: Axis, strands: &[(&Strand, Color)]) -> Result<Ends, Lack> {
        let Some(output) = self.shared_outputs[axis as usize] else { return self.ends(strands) };
        Ok(Ends { input: self.bind(Flow::Input, strands)?, output })
    }

    pub fn color(&mut self, strand: &Strand) -> Result<Color, Lack> {
        let wanted = Vec::from_iter(self.repeated(hull(strand)));
        let color = Color(claim(&mut self.colors, &wanted, self.allowed.0[0]).ok_or(Lack::Colors)?);
        self.lay(strand, color);
        Ok(color)
    }

    /// Some cells of the first segment, and the same of each other.
    fn repeated(&self, cells: Cells) -> impl Iterator<Item = Cells> + use<> {
        let (axis, period) = self.period.map_or((0, self.size[0]), |(axis, period)| (axis as usize, period));
        (0..self.size[axis]).step_by(period).map(move |start| {
            let mut shifted = cells.clone();
            shifted[axis] = start + cells[axis].start..start + cells[axis].end;
            shifted
        })
    }

    /// Takes a colour that the router has found for a strand.
    pub fn adopt(&mut self, strand: &Strand, color: Color) {
        self.colors[usize::from(color.0)].push(hull(strand));
        self.lay(strand, color);
    }

    /// Where each colour is taken.
    pub fn taken(&self) -> impl Iterator<Item = (Color, &Cells)> {
        (0..).zip(&self.colors).flat_map(|(color, taken)| taken.iter().map(move |cells| (Color(color), cells)))
    }

    /// Routes a strand on a colour that the caller has taken.
    pub fn lay(&mut self, strand: &Strand, color: Color) {
        for (cells, route) in strand {
            self.routes.extend(self.repeated(cells.clone()).map(|cells| (cells, (color, route.clone()))));
        }
    }

    /// So many colours in a row, on every PE, for the caller to route.
    pub fn reserve(&mut self, count: usize) -> Result<Range<usize>, Lack> {
        let first = self.unused_colors().start;
        let taken = self.colors.get_mut(first..first + count).ok_or(Lack::Colors)?;
        taken.iter_mut().for_each(|cells| cells.push(self.size.map(|side| 0..side)));
        Ok(first..first + count)
    }

    pub fn bind(&mut self, flow: Flow, strands: &[(&Strand, Color)]) -> Result<Queue, Lack> {
        let queue =
            self.queue(flow, &Vec::from_iter(users(flow, strands).flat_map(|(cells, _)| self.repeated(cells))))?;
        self.attach(flow, queue, strands);
        Ok(queue)
    }

    /// Binds a queue that the caller has taken, wherever a core has a part in the strands.
    pub fn attach(&mut self, flow: Flow, queue: Queue, strands: &[(&Strand, Color)]) {
        for (cells, color) in users(flow, strands) {
            self.bindings.extend(self.repeated(cells).map(|cells| (cells, (flow, queue, color))));
        }
    }

    /// Keeps a queue on some cells from every channel.
    pub fn keep(&mut self, flow: Flow, Queue(queue): Queue, cells: Cells) {
        self.queues[flow as usize].get_mut(usize::from(queue)).into_iter().for_each(|taken| taken.push(cells.clone()));
    }

    /// Keeps a channel's output queue from all others on every PE, unless one has it already.
    pub fn lend(&mut self, channel: &Channel) -> Option<Queue> {
        let outputs = || channel.queues.iter().filter(|span| span.flow == Flow::Output);
        let taken = &mut self.queues[Flow::Output as usize][usize::from(channel.output.0)];
        let own: usize = outputs().map(|span| span.area.x.iter().count() * span.area.y.iter().count()).sum();
        (taken.iter().map(|cells| cells[0].len() * cells[1].len()).sum::<usize>() == own).then_some(())?;
        taken.push(self.size.map(|side| 0..side));
        Some(channel.output)
    }

    /// Two loose queues each way.
    pub fn loose_ways(&mut self) -> Result<[Ends; 2], Lack> {
        let mut way = || Ok(Ends { input: self.loose_queue(Flow::Input)?, output: self.loose_queue(Flow::Output)? });
        Ok([way()?, way()?])
    }

    /// A queue on every PE, for code to bind as it runs.
    pub fn loose_queue(&mut self, flow: Flow) -> Result<Queue, Lack> {
        self.queue(flow, &[self.size.map(|side| 0..side)])
    }

    fn queue(&mut self, flow: Flow, users: &[Cells]) -> Result<Queue, Lack> {
        let lack = if flow == Flow::Input { Lack::InputQueues } else { Lack::OutputQueues };
        claim(&mut self.queues[flow as usize], users, self.allowed.0[1 + flow as usize]).map(Queue).ok_or(lack)
    }

    /// The colours that nothing has yet. Those below a pinned one do not count.
    pub fn unused_colors(&self) -> Range<usize> {
        self.colors.iter().rposition(|taken| !taken.is_empty()).map_or(0, |last| last + 1)..self.colors.len()
    }

    /// The routes and bindings made since the last call, over the whole region. Those that recur along `axis` merge.
    pub fn take_spans(&mut self, axis: Axis) -> (Vec<RouteSpan>, Vec<QueueSpan>) {
        let (routes, bindings) = (std::mem::take(&mut self.routes), std::mem::take(&mut self.bindings));
        let routes = self.areas(axis, routes).map(|(area, (color, route))| RouteSpan { area, color, route });
        let queues =
            self.areas(axis, bindings).map(|(area, (flow, queue, color))| QueueSpan { area, flow, queue, color });
        (routes.collect(), queues.collect())
    }

    fn areas<T: Clone + Eq + Hash>(&self, axis: Axis, items: Vec<(Cells, T)>) -> impl Iterator<Item = (Area, T)> {
        let (along, other) = (axis as usize, axis.other() as usize);
        let mut groups: Vec<(T, [Vec<usize>; 2])> = Vec::new();
        let mut places = FxHashMap::default();
        for (cells, item) in items {
            let place = *places.entry((item.clone(), cells[other].clone())).or_insert(groups.len());
            match groups.get_mut(place) {
                Some((_, at)) => at[along].extend(cells[along].clone()),
                None => groups.push((item, cells.map(Vec::from_iter))),
            }
        }
        let mut areas = Vec::new();
        for (item, mut positions) in groups {
            positions[along].sort_unstable();
            let [columns, rows] = positions.map(|along| compress(along.into_iter().map(|at| at as u32)));
            for x in columns {
                areas.extend(rows.iter().map(|&y| (Area { x, y }, item.clone())));
            }
        }
        areas.into_iter()
    }
}

fn users(flow: Flow, strands: &[(&Strand, Color)]) -> impl Iterator<Item = (Cells, Color)> {
    strands.iter().flat_map(move |&(strand, color)| {
        strand.iter().filter(move |(_, route)| uses_core(route, flow)).map(move |(cells, _)| (cells.clone(), color))
    })
}

fn uses_core(route: &Route, flow: Flow) -> bool {
    route.positions.iter().any(|position| match flow {
        Flow::Input => position.outputs.contains(Direction::Ramp),
        Flow::Output => position.input == Direction::Ramp,
    })
}

fn hull(strand: &Strand) -> Cells {
    let ends = |axis: usize| strand.iter().flat_map(move |(cells, _)| [cells[axis].start, cells[axis].end]);
    [0, 1].map(|axis| ends(axis).min().unwrap_or(0)..ends(axis).max().unwrap_or(0))
}

/// Takes the first of the `allowed` numbers that is free on all of `wanted`.
fn claim(numbers: &mut [Vec<Cells>], wanted: &[Cells], allowed: u32) -> Option<u8> {
    let meet = |a: &Cells, b: &Cells| (0..2).all(|axis| a[axis].start < b[axis].end && b[axis].start < a[axis].end);
    let free = |taken: &Vec<Cells>| !wanted.iter().any(|own| taken.iter().rev().any(|other| meet(own, other)));
    let number = (0..numbers.len()).find(|&number| allowed >> number & 1 == 1 && free(&numbers[number]))?;
    numbers[number].extend_from_slice(wanted);
    Some(number as u8)
}
