//! A region's code, decoded once for all its PEs.

use std::borrow::Cow;

use waferc_fabric::artifact::{Artifact, Region};
use waferc_fabric::encoding::decode;
use waferc_fabric::isa::{Inst, LaneOp, Operation};
use waferc_fabric::routing::Direction;
use waferc_fabric::target::{Form, Target, Timing};

use super::Violation;
use super::kernels::Kernel;
use crate::Site;

pub(crate) struct Program<'a> {
    pub target: &'a Target,
    /// With the routes and queues of its gates.
    pub region: Cow<'a, Region>,
    pub gates: Vec<Gate>,
    /// The region's number in its artifact.
    pub number: u32,
    pub(super) code: Vec<Decoded>,
    /// The descriptors and the threads, the main one included, that a core needs room for.
    pub descriptors: usize,
    pub threads: usize,
}

/// Where a wire's colour uses the west port of a row's first PE.
#[derive(Clone, Copy)]
pub(crate) struct Gate {
    pub row: u32,
    pub color: u8,
    pub latency: u32,
    /// The region at its other end, or none for the host.
    pub other: Option<u32>,
}

impl Gate {
    /// Who is at the other end, in words.
    pub fn partner(&self) -> String {
        self.other.map_or("the host".into(), |region| format!("region {region}"))
    }
}

pub(super) struct Decoded {
    pub inst: Inst,
    pub kernel: Kernel,
    /// The cycles to issue it, its elements a step at unit stride, and the cycles of a step.
    pub issue: u32,
    pub rate: u32,
    pub step_cycles: u32,
}

impl<'a> Program<'a> {
    /// The artifact is valid.
    pub fn new(artifact: &'a Artifact, number: u32) -> Self {
        let (target, mut region) = (&artifact.target, Cow::Borrowed(&artifact.regions[number as usize]));
        for (route, queue) in artifact.gate_settings(number as usize) {
            region.to_mut().routes.push(route);
            region.to_mut().queues.push(queue);
        }
        let mut gates = Vec::new();
        for wire in &artifact.wires {
            let ends = [(wire.from, wire.to, wire.relays.first()), (wire.to, wire.from, wire.relays.last())];
            for (own, other, relay) in ends.into_iter().filter(|end| end.0.region == number) {
                let latency = target.link_cycles(region.binding.physical(0, own.row), *relay.expect("it is valid"));
                gates.push(Gate { row: own.row, color: wire.color.0, latency, other: Some(other.region) });
            }
        }
        if let Some(feed) = &artifact.regions[number as usize].feed {
            let (routes, queue) = feed.settings(region.width, region.height);
            region.to_mut().routes.extend(routes);
            region.to_mut().queues.push(queue);
            for row in feed.gates(region.height) {
                let latency = target.hop_cycles + region.binding.physical(0, row)[0] * target.spare_pitch_cycles;
                gates.push(Gate { row, color: feed.color.0, latency, other: None });
            }
        }
        let code = decode(&region.code).expect("validation has decoded it");
        let descriptors = code.iter().flat_map(|inst| inst.descriptors()).map(|desc| usize::from(desc.0) + 1).max();
        let threads = code.iter().filter_map(|inst| match *inst {
            Inst::Vector { thread, .. } => thread.map(|thread| usize::from(thread) + 2),
            _ => None,
        });
        let decoded = code.iter().map(|&inst| {
            let op = match inst {
                Inst::Scalar { op, .. } | Inst::Vector { op, .. } => op,
                _ => Operation::new(LaneOp::Move, waferc_fabric::isa::Lane::I32),
            };
            let Timing { issue, rate, cycles } = match inst {
                Inst::Vector { dst, sources, .. } => target.vector_timing(op, Form::of(&dst, &sources)),
                _ => Timing { issue: 0, rate: 1, cycles: target.operation_cycles(op) },
            };
            Decoded { inst, kernel: Kernel::of(op), issue, rate, step_cycles: cycles }
        });
        let (descriptors, threads) = (descriptors.unwrap_or(0), threads.max().unwrap_or(1));
        Self { target, region, gates, number, code: decoded.collect(), descriptors, threads }
    }

    /// The gate, if any, that a colour has at a port of a PE.
    pub fn gate(&self, [x, y]: [u32; 2], color: u8, port: Direction) -> Option<Gate> {
        self.gates.iter().copied().find(|gate| (x, y, color, port) == (0, gate.row, gate.color, Direction::West))
    }

    pub(super) fn usable(&self, color: u32) -> Result<u8, Violation> {
        if color < self.target.usable_colors { Ok(color as u8) } else { Err(Violation::NoColor(color)) }
    }

    #[inline(always)]
    pub(super) fn branch_cycles(&self, is_taken: bool) -> u64 {
        self.target.core.branch_cycles[usize::from(is_taken)].into()
    }

    pub fn len(&self) -> usize {
        self.code.len()
    }

    pub fn instruction(&self, index: u32) -> Option<Inst> {
        self.code.get(index as usize).map(|decoded| decoded.inst)
    }

    pub fn site(&self, pe: [u32; 2], index: u32) -> Site {
        waferc_fabric::site::locate(self.number, &self.region, pe, index, self.instruction(index))
    }
}
