//! Makes sums and products of 16-bit floats accumulate in f32, and rounds each total once.

use waferc_ir::{Body, Element, Graph, OpKind, Reduction, ScalarOp};

use crate::code::Code;
use waferc_ir::replace_ops;

pub fn in_f32(graph: Graph) -> Graph {
    replace_ops(graph, &mut |builder, op| {
        let OpKind::Kernel(kernel) = &op.kind else { return None };
        let reduction = kernel.reduction.as_ref()?;
        let narrow = builder.element(op.results[0]);
        let combine = reduction.combine.as_binary().filter(|op| matches!(op, ScalarOp::Add | ScalarOp::Mul))?;
        matches!(narrow, Element::F16 | Element::BF16).then_some(())?;

        let identity = Code::default().constant(reduction.identities[0], narrow).known_float()? as f32;
        let mut kernel = kernel.clone();
        kernel.body.results[0] = kernel.body.convert(kernel.body.results[0], Element::F32);
        kernel.reduction = Some(Reduction {
            factors: reduction.factors,
            identities: vec![identity.to_bits().into()],
            combine: Body::binary(combine, Element::F32),
        });
        let total = builder.kernel(kernel, &op.operands);
        Some(builder.map(&builder.shape(total[0]), &total, |body, total| vec![body.convert(total[0], narrow)])[0])
    })
}
