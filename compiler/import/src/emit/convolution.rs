//! A convolution is one kernel, which sums over the places of a window and over the input's features.

use waferc_ir::{Tensor, Value, spliced};

use super::{Emitter, Sliding, Window, along};
use crate::dims::sizes_at;

pub struct Convolution {
    /// Where the input, the kernel and the result have their dimensions: the batch and the feature or, for the kernel,
    /// the input's feature and the result's; and then the spatial ones.
    pub dims: [Vec<usize>; 3],
    /// For each spatial dimension.
    pub windows: Vec<Window>,
    pub groups: usize,
    /// The groups divide the input's batch, and not its features.
    pub divides_batch: bool,
}

impl Emitter {
    /// Divides a dimension into groups, where there are several. `items` has one for each dimension.
    fn grouped<T: Clone>(
        &mut self,
        (operand, items): (Value, Vec<T>),
        dim: usize,
        groups: usize,
        item: T,
    ) -> (Value, Vec<T>) {
        if groups == 1 {
            return (operand, items);
        }
        let shape = self.shape(operand);
        let divided = self.reshape(operand, &spliced(&shape, dim, &[groups, shape[dim] / groups]));
        (divided, spliced(&items, dim, &[item, items[dim].clone()]))
    }

    pub fn convolve(&mut self, [input, kernel]: [Value; 2], convolution: &Convolution, result: &Tensor) -> Value {
        let &Convolution { dims: [ref input_dims, ref kernel_dims, ref result_dims], ref windows, groups, .. } =
            convolution;
        let (rank, sizes) = (result.shape.len(), sizes_at(&self.shape(kernel), kernel_dims));

        // The factors are the result's dimensions, with the group before the feature; then the places of a window.
        let group = result_dims[1];
        let mut factors = result.shape.clone();
        if groups > 1 {
            factors = spliced(&factors, group, &[groups, sizes[1] / groups]);
        }
        let kept = factors.len();
        let factor = |role: usize| result_dims[role] + usize::from(groups > 1 && result_dims[role] >= group);
        let (mut sliding, mut kernel_read) = (vec![Sliding::plain(factor(0)); rank], vec![factor(1); rank]);
        for role in 2..rank {
            sliding[input_dims[role]] =
                Sliding { window: windows[role - 2], factor: factor(role), place: Some(factors.len()) };
            kernel_read[kernel_dims[role]] = factors.len();
            factors.push(sizes[role]);
        }
        (sliding[input_dims[1]], kernel_read[kernel_dims[0]]) = (Sliding::plain(factors.len()), factors.len());
        factors.push(sizes[0]);

        let divided = input_dims[usize::from(!convolution.divides_batch)];
        let (input, sliding) = self.grouped((input, sliding), divided, groups, Sliding::plain(group));
        let (kernel, kernel_read) = self.grouped((kernel, kernel_read), kernel_dims[1], groups, group);
        let reads = [self.windows(input, &sliding, 0), (kernel, along(kernel_read))];
        let sums = self.contract(&factors, factors.len() - kept, reads, result.element);
        self.reshape(sums, &result.shape)
    }
}
