//! Routes the channels that hand-written kernels declare.

use waferc_fabric::routing::Direction;
use waferc_ir::ChannelKind::Named as Own;
use waferc_ir::spatial::{Reach, Rule};
use waferc_ir::{Axis, Channel, Diagnostic, Pattern, Ring};

use super::connect::channel;
use super::nets;
use crate::collectives::line::{Line, Strand};
use crate::collectives::wiring::{Allowed, Lack, Wiring};
use crate::collectives::{multicast, ring, roles};
use crate::machine::Machine;
use crate::patterns::axis_of;
use crate::steps::spatial::channels::{Declared, is_pinned, straight};

/// The line on which words that travel `toward` go to node 0.
fn line_toward(toward: Direction, size: [usize; 2]) -> Line {
    let line = Line::whole(axis_of(toward), size);
    if toward == line.inward() { line } else { line.flipped() }
}

/// The colours and queues that no channel is pinned to.
pub fn unpinned(all: &[Declared]) -> Allowed {
    let pins = |it: &Declared| it.allowed(Allowed([0; 3])).0;
    Allowed(all.iter().map(pins).fold([u32::MAX; 3], |free, pins| [0, 1, 2].map(|at| free[at] & !pins[at])))
}

impl Declared<'_> {
    /// Its pins, and `otherwise` where it has none.
    pub fn allowed(&self, Allowed(otherwise): Allowed) -> Allowed {
        let set = |numbers: &[u8]| numbers.iter().fold(0, |set, &at| set | 1_u32.checked_shl(at.into()).unwrap_or(0));
        let [input, output] = self.named.queues.map(|queue| queue.map(|queue| set(&[queue])));
        let pins = [self.named.colors.as_deref().map(set), input, output];
        Allowed([0, 1, 2].map(|at| pins[at].unwrap_or(otherwise[at])))
    }

    /// The strands of one of its own patterns, unless they are for the router to find.
    fn strands(&self, pattern: Pattern) -> Option<Vec<Strand>> {
        let size = self.kernel.size;
        match self.named.reach {
            Reach::Link(Rule::By, offset) => {
                let (toward, by) = straight(offset)?;
                let line = line_toward(toward, size);
                Some((by..line.nodes).map(|node| line.bus(node - by, &[node])).collect())
            }
            Reach::Link(Rule::Around, offset) => {
                let (toward, _) = straight(offset).filter(|it| it.1 == 1)?;
                let line = Line::whole(line_toward(toward, size).axis, size);
                let turn = Ring { by: if toward == line.inward() { -1 } else { 1 }, interleaved: false };
                (line.nodes > 1).then(|| ring::strands(&line, turn))
            }
            Reach::Multicast(roots) => {
                let sources = [0, 1].map(|axis| roots[axis].map_or(0..size[axis], |root| root..root + 1));
                let is_alone = sources == size.map(|side| 0..side);
                Some(Vec::from_iter((!is_alone).then(|| multicast::strand(sources, size))))
            }
            Reach::Reduction(_, root) => {
                let line = line_toward(pattern.toward, size);
                Some(Line { origin: root, nodes: line.nodes - line.origin.abs_diff(root), ..line }.hops())
            }
            Reach::Link(Rule::Xor, _) | Reach::Nets(_) => None,
        }
    }

    pub fn lacks(&self, lack: Lack) -> Diagnostic {
        let remedy = match is_pinned(self.named) {
            true => "pin it to others that the target has; a link to a neighbour needs two colours",
            false => "use fewer channels: one channel can carry several transfers, in order",
        };
        Diagnostic::new(self.location, format!("too few {lack} are left for `{}`", self.named.name), remedy)
    }
}

/// Lays all that are no hops: the regular ones, then the irregular ones together, and then the buses that find room.
pub fn connect(all: &[Declared], wiring: &mut Wiring, machine: &Machine<'_>) -> Result<Vec<Channel>, Diagnostic> {
    let (free, mut channels, mut irregular) = (wiring.allowed, Vec::new(), Vec::new());
    for declared in all {
        for &pattern in declared.patterns.iter().filter(|pattern| pattern.kind == Own) {
            let Some(strands) = declared.strands(pattern) else {
                irregular.push(declared);
                continue;
            };
            let axis = match declared.named.reach {
                Reach::Link(_, [0, _]) | Reach::Reduction(Axis::Y, _) => Axis::Y,
                _ => Axis::X,
            };
            wiring.allowed = declared.allowed(free);
            let ends = wiring.connect(&strands).map_err(|lack| declared.lacks(lack))?;
            channels.push(channel(wiring, pattern, ends, axis));
        }
    }
    channels.extend(nets::connect(&irregular, wiring, free, machine)?);
    wiring.allowed = free;
    for declared in all {
        for side in declared.sides(machine).iter().filter(|side| side.bus().is_some()) {
            let mut trial = wiring.clone();
            if let Ok(ends) = trial.connect(&roles::buses(&side.tree, &side.line)) {
                *wiring = trial;
                channels.push(channel(wiring, declared.bus(side), ends, side.line.axis));
            }
        }
    }
    Ok(channels)
}
