//! Scalar bodies, as private functions. Equal bodies are one function, so repeated layers add none.

use melior::ir::attribute::{FlatSymbolRefAttribute, TypeAttribute};
use melior::ir::operation::OperationLike;
use melior::ir::r#type::FunctionType;
use melior::ir::{Attribute, Block, BlockLike, Location, Operation, Value};
use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;
use waferc_ir::{Body, Element, Node, Scalar, ScalarOp};

use super::Writer;

/// How many of a body's operations its name mentions.
const NAMED_OPERATIONS: usize = 3;

pub struct Bodies<'c, 'v> {
    /// By [`ScalarOp`].
    op_names: Vec<String>,
    symbols: FxHashMap<&'v Body, Attribute<'c>>,
    /// How many bodies have each stem in their name.
    stems: FxHashMap<String, usize>,
    /// In the order of their first use.
    pub functions: Vec<Operation<'c>>,
}

impl<'c, 'v> Bodies<'c, 'v> {
    pub fn new() -> Self {
        let op_names = ScalarOp::iter().map(|op| format!("prim.{op}")).collect();
        Self { op_names, symbols: FxHashMap::default(), stems: FxHashMap::default(), functions: Vec::new() }
    }

    pub fn symbol(&mut self, writer: &Writer<'c, 'v>, body: &'v Body) -> Attribute<'c> {
        if let Some(&symbol) = self.symbols.get(body) {
            return symbol;
        }
        let stem = stem(body);
        let earlier = *self.stems.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(0);
        let name = if earlier == 0 { stem } else { format!("{stem}_{earlier}") };
        self.functions.push(self.function(writer, &name, body));
        *self.symbols.entry(body).or_insert(FlatSymbolRefAttribute::new(writer.mlir, &name).into())
    }

    fn function(&self, writer: &Writer<'c, 'v>, name: &str, body: &Body) -> Operation<'c> {
        let Body { nodes, results } = body;
        let typed = |element: Element| writer.elements[element as usize];
        let pick = |values: &[Value<'c, 'c>], scalars: &[Scalar]| -> Vec<_> {
            scalars.iter().map(|scalar| values[scalar.0 as usize]).collect()
        };
        let (block, mut values) = (Block::new(&[]), Vec::with_capacity(nodes.len()));
        for &(ref node, element) in nodes {
            let op = match node {
                Node::Param(_) => {
                    values.push(block.add_argument(typed(element), Location::unknown(writer.mlir)));
                    continue;
                }
                Node::Index(factor) => writer.op("prim.index").count("factor", *factor),
                Node::Const(bits) => writer.op("prim.literal").attribute("value", writer.literal(element, *bits)),
                Node::Apply(op, args) => writer.op(&self.op_names[*op as usize]).operands(&pick(&values, args)),
            };
            values.extend(op.results(&[typed(element)]).append_to(&block).results().map(Value::from));
        }
        writer.op("func.return").operands(&pick(&values, results)).append_to(&block);
        let (takes, gives) = (body.params().map(typed), body.result_elements().into_iter().map(typed));
        let signature = FunctionType::new(writer.mlir, &Vec::from_iter(takes), &Vec::from_iter(gives));
        let function = writer.op("func.func").text("sym_name", name).text("sym_visibility", "private");
        function.attribute("function_type", TypeAttribute::new(signature.into())).blocks([block]).build()
    }
}

/// What a body first does and what it gives, such as `mul_add_f32`. No stem ends in `_` and a number.
fn stem(body: &Body) -> String {
    let mut ops = Vec::new();
    for (node, _) in &body.nodes {
        if let Node::Apply(op, _) = node
            && !ops.contains(op)
            && ops.len() < NAMED_OPERATIONS
        {
            ops.push(*op);
        }
    }
    let first = body.results.first();
    let does = match first.map(|&result| body.node(result)) {
        _ if !ops.is_empty() => ops.iter().map(ScalarOp::to_string).collect::<Vec<_>>().join("_"),
        Some(Node::Const(_)) => "splat".to_owned(),
        Some(Node::Index(_)) => "iota".to_owned(),
        _ => "copy".to_owned(),
    };
    first.map_or(does.clone(), |&result| format!("{does}_{}", body.element(result)))
}
