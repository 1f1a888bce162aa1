//! The channels that hand-written kernels declare, and which pattern each is.
//!
//! A kernel consumes all that it sends, as any step does. So its links to neighbours and its reductions use the
//! program's own hops, unless they are pinned or another of its channels has that hop. The rest get colours of their own.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use waferc_fabric::routing::Direction;
use waferc_ir::ChannelKind::{Named as Own, NamedBus};
use waferc_ir::spatial::{Action, Local, Named, Reach, Rule, Spatial};
use waferc_ir::{Axis, Graph, Location, Pattern};

use crate::collectives::sides::{Side, sides};
use crate::collectives::tree::{Pace, Tree};
use crate::machine::Machine;
use crate::patterns::{backward, forward, hop};

pub struct Declared<'a> {
    pub kernel: &'a Spatial,
    pub handle: Local,
    pub named: &'a Named,
    pub location: &'a Location,
    /// Among those of the whole program.
    number: usize,
    /// One or, for a reduction, one for each side of its root.
    pub patterns: Vec<Pattern>,
}

/// Those of a graph's kernels. A kernel that is called twice has its channels once, and their order is not the calls'.
pub fn declared(graph: &Graph) -> Vec<Declared<'_>> {
    let mut kernels = Vec::from_iter(graph.kernels().into_iter().map(|(_, kernel)| kernel));
    kernels.sort_by_cached_key(|&kernel| (&kernel.name, FxBuildHasher.hash_one(kernel)));
    kernels.dedup();
    kernels.into_iter().fold(Vec::new(), |mut all, kernel| {
        all.extend(of_kernel(kernel, all.len()));
        all
    })
}

pub fn of_kernel(kernel: &Spatial, first: usize) -> Vec<Declared<'_>> {
    let step = |named: &Named| match named.reach {
        Reach::Link(Rule::By, offset) if !is_pinned(named) => straight(offset).filter(|it| it.1 == 1).map(|it| it.0),
        _ => None,
    };
    let linked = Vec::from_iter(kernel.channels().filter_map(|(_, named)| step(named)));
    let (mut taken, mut all) = (Vec::new(), Vec::new());
    for ((statement, named), number) in kernel.channels().zip(first..) {
        let own = |toward| Pattern::new(Own, toward, number);
        let patterns = match (&named.reach, step(named).filter(|toward| !taken.contains(toward))) {
            (_, Some(toward)) => {
                taken.push(toward);
                vec![hop(toward)]
            }
            (&Reach::Reduction(axis, root), _) => {
                let ways = [(backward(axis), root + 1 < kernel.size[axis as usize]), (forward(axis), root > 0)];
                let pick =
                    |toward| if is_pinned(named) || linked.contains(&toward) { own(toward) } else { hop(toward) };
                ways.into_iter().filter(|way| way.1).map(|way| pick(way.0)).collect()
            }
            _ => vec![own(Direction::East)],
        };
        all.push(Declared {
            kernel,
            handle: statement.results[0],
            named,
            location: &statement.location,
            number,
            patterns,
        });
    }
    all
}

pub fn is_pinned(named: &Named) -> bool {
    named.colors.is_some() || named.queues != [None; 2]
}

/// The direction and the length of an offset along one axis.
pub fn straight(offset: [i64; 2]) -> Option<(Direction, usize)> {
    let axis = Axis::BOTH.into_iter().find(|axis| offset[axis.other() as usize] == 0)?;
    let by = offset[axis as usize];
    Some((if by > 0 { forward(axis) } else { backward(axis) }, by.unsigned_abs() as usize))
}

impl Declared<'_> {
    pub fn bus(&self, side: &Side) -> Pattern {
        Pattern::new(NamedBus, side.line.inward(), self.number)
    }

    /// The sides of a reduction, in the order of its patterns: trees for its longest payload, or else chains.
    pub fn sides(&self, machine: &Machine<'_>) -> Vec<Side> {
        let Reach::Reduction(axis, root) = self.named.reach else { return Vec::new() };
        let (known, size, mut words) = (self.kernel.definitions(), self.kernel.size, 1);
        self.kernel.body.walk(0, &mut |statement, _| {
            if let (Action::Reduce(_), &[data, channel]) = (&statement.action, &statement.operands[..])
                && let Some(memory) = known.memory(data).filter(|_| channel == self.handle)
            {
                let bytes = known.elements(data).map(|count| count as usize * memory.tensor.element.bytes());
                words = words.max(bytes.unwrap_or(memory.tensor.tile_bytes()).div_ceil(4));
            }
        });
        let nodes = size[axis as usize];
        let mut sides =
            sides(&machine.generate_tree(nodes, root, Pace::streamed(words, machine.target)), nodes, axis, size);
        for side in sides.iter_mut().filter(|side| is_pinned(self.named) || !machine.has(self.bus(side))) {
            side.tree = Tree::chain(side.line.nodes);
        }
        sides
    }
}
