//! One window as an e-graph. A term names a form, which is an op without its operands.

use std::collections::HashMap;
use std::hash::Hash;

use egg::{CostFunction, EGraph, Extractor, Id, Language, RecExpr};
use waferc_ir::{Block, Kernel, Location, Move, Op, OpKind, Tensor, Value};

use super::{Readers, Rounding, moves, products};

/// The ops behind its root that a window takes in, and what bounds the search.
const DEPTH: usize = 3;
const ROUNDS: usize = 5;
const MOST_TERMS: usize = 300;
/// What any step costs, in elements of work.
const STEP: f64 = 64.0;
/// Regrouping a product changes its rounding, so it must save this share of the window.
const WORTH_REGROUPING: f64 = 0.5;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Kernel(Kernel),
    Move(Move),
    Reshape,
}

/// An equivalent of a term, over the classes that are already there.
#[expect(clippy::large_enum_variant, reason = "trees have a few nodes, and live for one rule")]
pub enum Tree {
    Class(Id),
    Op(Form, Tensor, Vec<Tree>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Term {
    Leaf(Value),
    Op(usize, Vec<Id>),
}

impl Language for Term {
    type Discriminant = Option<usize>;

    fn discriminant(&self) -> Option<usize> {
        if let Self::Op(form, _) = self { Some(*form) } else { None }
    }

    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Op(form, operands), Self::Op(other, theirs)) => form == other && operands.len() == theirs.len(),
            _ => self == other,
        }
    }

    fn children(&self) -> &[Id] {
        if let Self::Op(_, operands) = self { operands } else { &[] }
    }

    fn children_mut(&mut self) -> &mut [Id] {
        if let Self::Op(_, operands) = self { operands } else { &mut [] }
    }
}

/// A term, as the rules see it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub form: &'a Form,
    pub result: &'a Tensor,
    pub operands: &'a [Id],
}

#[derive(Default)]
pub struct Window {
    graph: EGraph<Term, ()>,
    forms: Vec<(Form, Tensor)>,
    tensors: HashMap<Id, Tensor>,
    /// What it costs to read a value that the program makes anyway: this reader's share.
    shares: HashMap<Value, f64>,
}

impl Window {
    pub fn terms(&self, class: Id) -> impl Iterator<Item = View<'_>> {
        self.graph[class].nodes.iter().filter_map(|term| {
            let Term::Op(form, operands) = term else { return None };
            Some(View { form: &self.forms[*form].0, result: &self.forms[*form].1, operands })
        })
    }

    pub fn tensor(&self, class: Id) -> &Tensor {
        &self.tensors[&class]
    }

    fn add(&mut self, term: Term, tensor: &Tensor) -> Id {
        let class = self.graph.add(term);
        self.tensors.entry(class).or_insert_with(|| tensor.clone());
        class
    }

    fn plant(&mut self, tree: Tree) -> Id {
        let (form, operands) = match tree {
            Tree::Class(class) => return class,
            Tree::Op(form, tensor, operands) => ((form, tensor), operands),
        };
        let operands = operands.into_iter().map(|operand| self.plant(operand)).collect();
        let (number, tensor) =
            (self.forms.iter().position(|known| *known == form).unwrap_or(self.forms.len()), form.1.clone());
        self.forms.extend((number == self.forms.len()).then_some(form));
        self.add(Term::Op(number, operands), &tensor)
    }

    /// Enters a value with its sources, and returns its class and what it costs as it stands.
    fn enter(&mut self, value: Value, source: &Source, depth: usize) -> (Id, f64) {
        let tensor = &source.tensors[value.0 as usize];
        let Some((op, form)) = source
            .makers
            .get(&value)
            .map(|&at| &source.ops[at])
            .and_then(|op| Some((op, form(op)?)))
            .filter(|_| depth <= DEPTH)
        else {
            return (self.add(Term::Leaf(value), tensor), 0.0);
        };
        let (operands, costs): (Vec<_>, Vec<_>) =
            op.operands.iter().map(|&operand| self.enter(operand, source, depth + 1)).unzip();
        let cost = work(&form, tensor) + costs.iter().sum::<f64>();
        let class = self.plant(Tree::Op(form, tensor.clone(), operands.into_iter().map(Tree::Class).collect()));
        if depth == 0 {
            return (class, cost);
        }
        // A move may be split among its readers. A kernel that others read is paid for whatever this window does.
        let readers = source.readers.get(&value).copied().unwrap_or(1);
        let share = if readers > 1 && matches!(op.kind, OpKind::Kernel(_)) { 0.0 } else { cost / readers as f64 };
        self.shares.insert(value, share - 1e-6);
        let leaf = self.add(Term::Leaf(value), tensor);
        self.graph.union(class, leaf);
        (class, share)
    }

    fn saturate(&mut self, regroups: bool) {
        for _ in 0..ROUNDS {
            self.graph.rebuild();
            let mut classes: Vec<_> = self.graph.classes().map(|class| class.id).collect();
            classes.sort_unstable();
            let equivalents = |term| {
                moves::rules(self, term).into_iter().chain(if regroups {
                    products::rules(self, term)
                } else {
                    Vec::new()
                })
            };
            let found: Vec<_> = classes
                .into_iter()
                .flat_map(|class| self.terms(class).flat_map(equivalents).map(move |tree| (class, tree)))
                .collect();
            let mut grew = false;
            for (class, tree) in found {
                if self.graph.total_size() < MOST_TERMS {
                    let equivalent = self.plant(tree);
                    grew |= self.graph.union(class, equivalent);
                }
            }
            if !grew {
                break;
            }
        }
        self.graph.rebuild();
    }
}

impl CostFunction<Term> for &Window {
    type Cost = f64;

    fn cost<C: FnMut(Id) -> f64>(&mut self, term: &Term, mut costs: C) -> f64 {
        match term {
            Term::Leaf(value) => self.shares.get(value).copied().unwrap_or(0.0),
            Term::Op(form, operands) => {
                work(&self.forms[*form].0, &self.forms[*form].1) + operands.iter().map(|&it| costs(it)).sum::<f64>()
            }
        }
    }
}

fn work(form: &Form, result: &Tensor) -> f64 {
    match form {
        Form::Kernel(kernel) => {
            STEP + kernel.body.operations().max(1) as f64
                * kernel.factors.iter().map(|&size| size as f64).product::<f64>()
        }
        Form::Move(moved) => STEP * moved.pieces.len() as f64 + result.elements() as f64,
        Form::Reshape => STEP,
    }
}

/// The ops that some rule is about.
fn form(op: &Op) -> Option<Form> {
    match &op.kind {
        OpKind::Move(moved) => Some(Form::Move(moved.clone())),
        OpKind::Reshape => Some(Form::Reshape),
        OpKind::Kernel(kernel)
            if op.results.len() == 1 && (kernel.reduction.is_some() || kernel.body.operations() <= 1) =>
        {
            Some(Form::Kernel(kernel.clone()))
        }
        _ => None,
    }
}

struct Source<'a> {
    tensors: &'a [Tensor],
    ops: &'a [Op],
    makers: &'a HashMap<Value, usize>,
    readers: &'a Readers,
}

pub fn improve(tensors: &mut Vec<Tensor>, block: &mut Block, readers: &Readers, rounding: Rounding) {
    let (mut ops, mut makers) = (Vec::new(), HashMap::new());
    for op in std::mem::take(&mut block.ops) {
        let (first, root) = (ops.len(), op.results.first().copied());
        let is_exact = root.is_some_and(|root| !tensors[root.0 as usize].element.is_float());
        let regroups = (rounding == Rounding::Regrouped || is_exact && rounding > Rounding::Exact)
            && matches!(&op.kind, OpKind::Kernel(kernel) if kernel.reduction.is_some() && products::is_product(kernel));
        let is_root = regroups
            || matches!(op.kind, OpKind::Move(_) | OpKind::Reshape)
            || crate::fuse::is_view(&op) && op.results.len() == 1;
        makers.extend(op.results.iter().map(|&result| (result, first)));
        ops.push(op);
        let Some(root) = root.filter(|_| is_root) else { continue };

        let mut window = Window::default();
        let (class, cost) = window.enter(root, &Source { tensors, ops: &ops, makers: &makers, readers }, 0);
        window.saturate(regroups);
        let (least, best) = Extractor::new(&window.graph, &window).find_best(class);
        if least < if regroups { WORTH_REGROUPING * cost } else { cost - 1.0 } {
            let location = ops.remove(first).location;
            ops.extend(written(&window, &best, root, &location, tensors));
            makers.extend((first..ops.len()).map(|at| (ops[at].results[0], at)));
        }
    }
    block.ops = ops;
}

/// The ops of an expression, of which the last defines `root`.
fn written(
    window: &Window,
    best: &RecExpr<Term>,
    root: Value,
    location: &Location,
    tensors: &mut Vec<Tensor>,
) -> Vec<Op> {
    let (mut values, mut ops) = (Vec::new(), Vec::new());
    let op = |kind, operands, result| Op {
        kind,
        operands,
        results: vec![result],
        location: location.clone(),
        scratch: None,
    };
    for (at, term) in best.as_ref().iter().enumerate() {
        let is_last = at + 1 == best.as_ref().len();
        values.push(match term {
            Term::Leaf(value) => {
                ops.extend(is_last.then(|| op(OpKind::Reshape, vec![*value], root)));
                *value
            }
            Term::Op(form, operands) => {
                let (form, tensor) = window.forms[*form].clone();
                let result = if is_last { root } else { super::add(tensors, tensor) };
                let kind = match form {
                    Form::Kernel(kernel) => OpKind::Kernel(kernel),
                    Form::Move(moved) => OpKind::Move(moved),
                    Form::Reshape => OpKind::Reshape,
                };
                ops.push(op(kind, operands.iter().map(|&operand| values[usize::from(operand)]).collect(), result));
                result
            }
        });
    }
    ops
}
