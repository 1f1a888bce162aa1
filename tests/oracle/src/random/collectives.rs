//! Random collectives, over groups that lie along a mesh's axes and groups that do not.

use waferc_ir::{Collective, CollectiveKind, OpKind, Tensor, Value};

use super::Generator;

impl Generator {
    pub(super) fn collective(&mut self) -> Value {
        let model = self.any();
        let (element, mut shape) = (self.builder.element(model), self.builder.shape(model));
        if shape.len() < 2 || shape[0] > 40 || self.chance(0.3) {
            let (devices, rank) = (self.pick(&[1, 2, 3, 4, 4, 6, 8, 8, 12, 24]), 1 + self.below(2));
            shape = [vec![devices], self.shape(rank, self.room / devices / 4)].concat();
        }
        let (devices, room) = (shape[0], (self.room / shape.iter().product::<usize>()).max(1));
        let kind = self.below(6);
        let (dim, other) = (1 + self.below(shape.len() - 1), 1 + self.below(shape.len() - 1));
        let fits = |size: &usize| devices.is_multiple_of(*size) && (kind > 2 || *size <= room);
        let sizes: Vec<_> = (1..=devices).filter(fits).collect();
        let size = self.pick(&sizes).max(self.pick(&sizes));
        let mut groups = self.groups(devices, size);
        if kind < 2 && !shape[dim].is_multiple_of(size) {
            shape[dim] *= size;
        }
        let (mut operand, mut result) = (self.tensor(element, &shape), shape.clone());
        let mut reduction = |maker: &mut Self| {
            let (op, reduction) = maker.unordered(element, 1, size);
            operand = maker.terms(operand, op);
            reduction
        };
        let kind = match kind {
            0 => {
                result[dim] /= size;
                CollectiveKind::ReduceScatter { dim, reduction: reduction(self) }
            }
            1 => {
                result[dim] /= size;
                result[other] *= size;
                CollectiveKind::AllToAll { split_dim: dim, concat_dim: other }
            }
            2 => {
                result[dim] *= size;
                CollectiveKind::AllGather { dim }
            }
            3 => CollectiveKind::AllReduce(reduction(self)),
            4 => {
                let ring =
                    |group: &Vec<usize>| Vec::from_iter((0..size).map(|at| vec![group[at], group[(at + 1) % size]]));
                groups = groups.iter().flat_map(ring).collect();
                groups.truncate(groups.len() - self.below(2));
                CollectiveKind::Permute
            }
            _ => {
                groups.truncate(groups.len() - self.below(2));
                CollectiveKind::Broadcast
            }
        };
        self.builder.op(OpKind::Collective(Collective { kind, groups }), &[operand], vec![Tensor::new(element, result)])
            [0]
    }

    fn groups(&mut self, devices: usize, size: usize) -> Vec<Vec<usize>> {
        let strides: Vec<_> = (1..=devices).filter(|stride| (devices / size).is_multiple_of(*stride)).collect();
        let stride = self.pick(&strides);
        let mut order = Vec::from_iter(0..devices);
        order.sort_by_key(|device| (device / (stride * size), device % stride));
        if self.chance(0.3) {
            order = self.shuffled(devices);
        }
        order.chunks(size).map(<[usize]>::to_vec).collect()
    }
}
