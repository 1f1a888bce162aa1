//! Replaces groups of ops by routines of the runtime, each of which is one [`OpKind::Call`].
//!
//! A call defines the results of its group's last op, and takes that op's place. The others are then dead.

pub mod attention;
pub mod epilogue;
pub mod library;
pub mod loops;
mod masks;
pub mod sort;
mod terms;
pub mod tiles;
mod vectors;

use std::collections::HashMap;

use waferc_ir::{Block, Builder, Graph, Op, OpKind, Value};

pub use self::vectors::Operand;

pub enum Routine {
    Sort(sort::Sort),
    Attention(attention::Attention),
    Tiles(tiles::Tiles),
    Library(library::Product),
    Loops(Vec<loops::Chain>),
}

/// By their numbers.
#[derive(Default)]
pub struct Routines(Vec<Routine>);

/// Builds a group's replacement and gives the op whose results that defines; or builds nothing.
pub trait Rule: for<'g> Fn(&mut Caller<'_>, &Flow<'g>, &'g Op) -> Option<&'g Op> {}

impl<T: for<'g> Fn(&mut Caller<'_>, &Flow<'g>, &'g Op) -> Option<&'g Op>> Rule for T {}

/// Builds ops and calls.
pub struct Caller<'r> {
    builder: Builder,
    routines: &'r mut Routines,
}

/// Where each value comes from, and where it goes.
#[derive(Default)]
pub struct Flow<'g> {
    makers: HashMap<Value, &'g Op>,
    /// A block that hands the value on is `None`.
    readers: HashMap<Value, Vec<Option<&'g Op>>>,
    /// The block of each op.
    homes: HashMap<*const Op, *const Block>,
    /// What takes the place of an op, by its first result.
    replacements: HashMap<Value, Vec<Op>>,
}

impl Routines {
    pub fn of(&self, op: &Op) -> Option<&Routine> {
        if let OpKind::Call(number) = op.kind { Some(&self.0[number]) } else { None }
    }

    pub fn scratch_bytes(&self, op: &Op) -> usize {
        if let Some(Routine::Sort(sort)) = self.of(op) { sort.scratch_bytes() } else { 0 }
    }

    /// Offers each op to a rule, and then those inside it unless it has been replaced.
    pub fn apply(&mut self, mut graph: Graph, rule: impl Rule) -> Graph {
        fn offer<'g>(caller: &mut Caller<'_>, flow: &mut Flow<'g>, block: &'g Block, rule: &impl Rule) {
            for op in &block.ops {
                caller.builder.location = op.location.clone();
                match rule(caller, flow, op) {
                    Some(last) => {
                        flow.replacements.insert(last.results[0], std::mem::take(&mut caller.builder.graph.body.ops));
                    }
                    None => op.blocks().into_iter().for_each(|inner| offer(caller, flow, inner, rule)),
                }
            }
        }
        fn replace(block: &mut Block, replacements: &mut HashMap<Value, Vec<Op>>) {
            for mut op in std::mem::take(&mut block.ops) {
                op.blocks_mut().into_iter().for_each(|inner| replace(inner, replacements));
                block.ops.extend(replacements.remove(&op.results[0]).unwrap_or_else(|| vec![op]));
            }
        }
        let mut body = std::mem::take(&mut graph.body);
        let (mut caller, mut flow) = (Caller { builder: Builder::new(graph), routines: self }, Flow::default());
        flow.follow(&body);
        offer(&mut caller, &mut flow, &body, &rule);
        let mut replacements = flow.replacements;
        if !replacements.is_empty() {
            replace(&mut body, &mut replacements);
            waferc_transform::remove_dead(&mut body);
        }
        Graph { body, ..caller.builder.graph }
    }
}

impl Caller<'_> {
    /// A call that defines these values.
    fn call(&mut self, routine: Routine, operands: Vec<Value>, results: Vec<Value>) {
        let (kind, location) = (OpKind::Call(self.routines.0.len()), self.builder.location.clone());
        self.routines.0.push(routine);
        self.builder.graph.body.ops.push(Op { kind, operands, results, location, scratch: None });
    }
}

impl<'g> Flow<'g> {
    fn follow(&mut self, block: &'g Block) {
        for op in &block.ops {
            self.homes.insert(op, block);
            self.makers.extend(op.results.iter().map(|&result| (result, op)));
            op.operands.iter().for_each(|&operand| self.readers.entry(operand).or_default().push(Some(op)));
            op.blocks().into_iter().for_each(|inner| self.follow(inner));
        }
        block.results.iter().for_each(|&result| self.readers.entry(result).or_default().push(None));
    }

    fn maker(&self, value: Value) -> Option<&'g Op> {
        self.makers.get(&value).copied()
    }

    fn readers(&self, value: Value) -> &[Option<&'g Op>] {
        self.readers.get(&value).map_or(&[], Vec::as_slice)
    }

    fn are_in_one_block(&self, ops: [&Op; 2]) -> bool {
        let [first, second] = ops.map(|op| self.homes[&std::ptr::from_ref(op)]);
        first == second
    }

    /// The only op that reads this one's result, if it lies in the same block and no other group has taken it.
    fn sole_reader(&self, op: &Op) -> Option<&'g Op> {
        let readers = self.readers(op.results[0]);
        let first = (*readers.first()?)?;
        let is_alone = readers.iter().all(|other| other.is_some_and(|other| std::ptr::eq(other, first)));
        (is_alone && self.are_in_one_block([op, first]) && !self.replacements.contains_key(&first.results[0]))
            .then_some(first)
    }
}
