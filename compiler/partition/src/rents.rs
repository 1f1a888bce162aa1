//! What memory is worth, step by step.
//!
//! A PE's memory must hold at every step, so each step has a Lagrange multiplier: its *pressure*, in cycles for a byte. A tensor
//! pays the pressures of all the steps that it lives through. Only the steps that overflow get any, so a program gives up
//! speed only where that makes room.

use crate::costs::RESIDENT_FACTOR;
use crate::model::{Kind, Model};
use crate::rent::Rent;

/// A further call of a routine takes about this share of its bytes.
const CALL_SHARE: f64 = 0.15;

/// When a step runs in a schedule, and the bytes that each PE holds then.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub time: usize,
    pub bytes: usize,
}

/// The rents of the nodes of one graph.
#[derive(Clone)]
pub struct Rents {
    /// What every temporary pays, so that among equals the leaner wins.
    flat: f64,
    /// By node. Those that run nothing have no time.
    pressures: Vec<f64>,
    times: Vec<Option<usize>>,
}

impl Rents {
    pub fn flat(byte: f64) -> Self {
        Self { flat: byte, pressures: Vec::new(), times: Vec::new() }
    }

    /// What a byte that is held throughout is worth.
    pub fn lasting(&self) -> f64 {
        RESIDENT_FACTOR * self.flat + self.pressures.iter().sum::<f64>()
    }

    /// Shares out so much more `pressure` among the nodes that hold more than `capacity`, by their excess.
    #[must_use]
    pub fn raised(&self, usages: &[Option<Usage>], capacity: usize, pressure: f64) -> Self {
        let excesses =
            Vec::from_iter(usages.iter().map(|it| it.map_or(0, |it| it.bytes.saturating_sub(capacity)) as f64));
        let (all, known) =
            (excesses.iter().sum::<f64>().max(1.0), self.pressures.iter().chain(std::iter::repeat(&0.0)));
        Self {
            flat: self.flat,
            pressures: excesses.iter().zip(known).map(|(excess, known)| known + pressure * excess / all).collect(),
            times: usages.iter().map(|usage| usage.map(|usage| usage.time)).collect(),
        }
    }

    /// With so much more for every temporary.
    #[must_use]
    pub fn plus(self, flat: f64) -> Self {
        Self { flat: self.flat + flat, ..self }
    }

    /// All of them, scaled.
    #[must_use]
    pub fn times(&self, by: f64) -> Self {
        self.pressures_only(by).over(by * self.flat)
    }

    /// Its pressures, scaled, with no flat rent.
    #[must_use]
    pub fn pressures_only(&self, by: f64) -> Self {
        Self {
            flat: 0.0,
            pressures: self.pressures.iter().map(|pressure| by * pressure).collect(),
            times: self.times.clone(),
        }
    }

    /// The same pressures, over another flat rent.
    #[must_use]
    pub fn over(&self, flat: f64) -> Self {
        Self { flat, ..self.clone() }
    }

    pub(crate) fn by_node(&self, model: &Model<'_>, room: usize) -> Vec<Rent> {
        let (flat, lasting) = (Rent::flat(self.flat, room), self.lasting());
        let mut rents = vec![Rent { lasting, ..flat }; model.nodes.len()];
        let mut twins = vec![0.0; model.nodes.len()];
        model.twins.iter().for_each(|&twin| twins[twin] += 1.0);
        for (node, rent) in
            rents.iter_mut().enumerate().filter(|(node, _)| matches!(model.nodes[*node].kind, Kind::Op(_)))
        {
            rent.share = CALL_SHARE + (1.0 - CALL_SHARE) / twins[model.twins[node]];
        }
        let mut order = Vec::from_iter((0..self.pressures.len()).filter(|&node| self.times[node].is_some()));
        order.sort_by_key(|&node| self.times[node]);
        let mut elapsed = 0.0;
        for node in order {
            elapsed += self.pressures[node];
            let [working, looped] = [flat.working, flat.looped].map(|flat| flat + self.pressures[node]);
            rents[node] = Rent { working, looped, elapsed, until: elapsed, ..rents[node] };
        }
        for (node, own) in model.nodes.iter().enumerate() {
            let end = if matches!(own.kind, Kind::Result(..)) { elapsed } else { rents[node].elapsed };
            for home in own.inputs.iter().filter_map(|input| model.home(input.0)) {
                rents[home].until = rents[home].until.max(end);
            }
        }
        // A loop's state, and what it reads from outside, live until it ends.
        for nodes in &model.loops {
            let end = nodes.clone().map(|node| rents[node].elapsed).fold(0.0, f64::max);
            let within: f64 = self.pressures.get(nodes.clone()).unwrap_or_default().iter().sum();
            for node in nodes.clone() {
                rents[node].looped = rents[node].looped.max(flat.looped + within);
                let is_state = matches!(model.nodes[node].kind, Kind::State(_));
                let read =
                    model.nodes[node].inputs.iter().filter(|_| !is_state).filter_map(|input| model.home(input.0));
                for held in read.filter(|home| !nodes.contains(home)).chain(is_state.then_some(node)) {
                    rents[held].until = rents[held].until.max(end);
                }
            }
        }
        rents
    }
}
