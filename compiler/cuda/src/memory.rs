//! Gives every tensor a fixed place in one allocation, which starts with the constants.

use std::collections::HashMap;

use waferc_ir::{Graph, Op, OpKind, Value};
use waferc_transform::memory::{Buffers, Storage, pack};

/// Buffers have the alignment that `cudaMalloc` gives.
pub const ALIGNMENT: usize = 256;

pub struct Arena {
    pub bytes: usize,
    pub constants: Vec<u8>,
    /// The address of each value.
    addresses: Vec<usize>,
}

struct AsyncStorage<'a>(&'a HashMap<*const Op, usize>);

impl Storage for AsyncStorage<'_> {
    fn is_alias(&self, op: &Op) -> bool {
        op.kind == OpKind::Reshape
    }

    fn lingers(&self, op: &Op) -> usize {
        self.0.get(&std::ptr::from_ref(op)).copied().unwrap_or(0)
    }
}

impl Arena {
    pub fn plan(graph: &Graph, wait_distances: &HashMap<*const Op, usize>) -> Self {
        let Buffers { mut all, of_value, .. } = Buffers::find(graph, &AsyncStorage(wait_distances));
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
        Self { bytes, addresses: of_value.iter().map(|buffer| buffer.map_or(0, address)).collect(), constants }
    }

    pub fn address(&self, value: Value) -> usize {
        self.addresses[value.0 as usize]
    }
}
