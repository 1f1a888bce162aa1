//! A region's code, decoded once for all its PEs.

use waferc_fabric::artifact::Region;
use waferc_fabric::encoding::decode;
use waferc_fabric::isa::{Inst, LaneOp, Operation};
use waferc_fabric::target::Target;

use super::kernels::Kernel;
use crate::Site;

pub(crate) struct Program<'a> {
    pub target: &'a Target,
    pub region: &'a Region,
    /// The region's number in its artifact.
    pub number: u32,
    pub(super) code: Vec<Decoded>,
    /// The descriptors and the threads, the main one included, that a core needs room for.
    pub descriptors: usize,
    pub threads: usize,
}

pub(super) struct Decoded {
    pub inst: Inst,
    pub kernel: Kernel,
    /// Elements a cycle at unit stride, and cycles a step.
    pub rate: u32,
    pub step_cycles: u32,
}

impl<'a> Program<'a> {
    /// The region is part of a valid artifact.
    pub fn new(target: &'a Target, region: &'a Region, number: u32) -> Self {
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
            Decoded { inst, kernel: Kernel::of(op), rate: target.rate(op), step_cycles: target.step_cycles(op.op) }
        });
        let (descriptors, threads) = (descriptors.unwrap_or(0), threads.max().unwrap_or(1));
        Self { target, region, number, code: decoded.collect(), descriptors, threads }
    }

    pub fn len(&self) -> usize {
        self.code.len()
    }

    pub fn site(&self, pe: [u32; 2], index: u32) -> Site {
        let instruction = self.code.get(index as usize).map_or("(none)".into(), |decoded| decoded.inst.to_string());
        Site { region: self.number, pe, index, instruction, origin: self.region.origin(index).cloned() }
    }
}
