//! Gives every tensor a fixed place in one allocation, which starts with the constants.

use std::collections::HashMap;

use waferc_ir::{Graph, Op, OpKind, Value};
use waferc_transform::memory::{Buffers, Handover, Storage, hand_over, pack};

/// Buffers have the alignment that `cudaMalloc` gives.
pub const ALIGNMENT: usize = 256;

pub struct Arena {
    pub bytes: usize,
    pub constants: Vec<u8>,
    /// The address of each value.
    addresses: Vec<usize>,
    /// The address of each op's scratch, if it has any.
    scratch: HashMap<*const Op, usize>,
}

struct AsyncStorage<'a> {
    wait_distances: &'a HashMap<*const Op, usize>,
    scratch_bytes: &'a dyn Fn(&Op) -> usize,
}

impl Storage for AsyncStorage<'_> {
    fn is_alias(&self, op: &Op) -> bool {
        op.kind == OpKind::Reshape
    }

    fn scratch(&self, op: &Op) -> usize {
        (self.scratch_bytes)(op)
    }

    fn lingers(&self, op: &Op) -> usize {
        self.wait_distances.get(&std::ptr::from_ref(op)).copied().unwrap_or(0)
    }
}

impl Arena {
    pub fn plan(
        graph: &Graph,
        wait_distances: &HashMap<*const Op, usize>,
        scratch_bytes: &dyn Fn(&Op) -> usize,
    ) -> Self {
        let Buffers { mut all, of_value, of_op } =
            Buffers::find(graph, &AsyncStorage { wait_distances, scratch_bytes });
        all.iter_mut().for_each(|buffer| buffer.bytes = buffer.bytes.next_multiple_of(ALIGNMENT));
        let (mut constants, mut fixed) = (Vec::new(), HashMap::new());
        graph.body.walk(&mut |op| {
            if let (OpKind::Constant(array), Some(buffer)) = (&op.kind, of_value[op.results[0].0 as usize]) {
                let (start, room) = (constants.len(), std::mem::take(&mut all[buffer].bytes));
                fixed.insert(buffer, start);
                constants.extend(&array.bytes);
                constants.resize(start + room, 0);
            }
        });
        let places = pack(&all);
        let address = |buffer: usize| fixed.get(&buffer).copied().unwrap_or(constants.len() + places[buffer]);
        let bytes = (0..all.len()).map(|buffer| address(buffer) + all[buffer].bytes).fold(constants.len(), usize::max);
        let (mut scratch, mut of_op) = (HashMap::new(), of_op.into_iter());
        graph
            .body
            .walk(&mut |op| scratch.extend(of_op.next().flatten().map(|it| (std::ptr::from_ref(op), address(it)))));
        Self { bytes, addresses: of_value.iter().map(|buffer| buffer.map_or(0, address)).collect(), scratch, constants }
    }

    pub fn handovers(&self, targets: &[Value], sources: &[Value]) -> Vec<Handover<Value>> {
        hand_over(targets.iter().copied().zip(sources.iter().copied()).collect(), |value| self.address(value))
    }

    pub fn scratch(&self, op: &Op) -> usize {
        self.scratch[&std::ptr::from_ref(op)]
    }

    pub fn address(&self, value: Value) -> usize {
        self.addresses[value.0 as usize]
    }
}
