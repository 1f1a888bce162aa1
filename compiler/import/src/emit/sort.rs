//! Stable sorting, with no branch on the data.
//!
//! A short run is ranked by counting, which is one kernel, and scattered to its ranks. A long one goes through a
//! [bitonic network](network). For GPUs, a run of any length is ranked if one `I32` orders it, because their back end
//! finds such ranks with a radix sort.

mod network;

use waferc_ir::{Affine, Body, Element, Node, Scalar, ScalarOp, ScalarOp::*, Tensor, Value, spliced};

use super::{Access, Emitter, Scalars, Start, along, with};

/// The longest run that is ranked by counting, whose work grows with the square of the length.
const LONGEST_COUNTED: usize = 2048;
/// A selection takes its elements one by one if there are this many times more to choose from.
const SPARSE_SELECTION: usize = 64;

/// Code that gives the integer by which an element is ordered.
type Key<'k> = &'k dyn Fn(&mut Body, Scalar) -> Scalar;

/// A comparator in two parts, so that what depends on one element alone is computed once for each.
struct Order {
    /// From an element of each operand to its keys.
    keys: Body,
    /// From the keys of two elements, to whether the first is less.
    less: Body,
}

impl Order {
    /// The comparator takes its parameters in pairs.
    fn of(comparator: &Body) -> Self {
        let mut sides: Vec<u8> = Vec::new();
        let mut frontier = Vec::new();
        for (node, _) in &comparator.nodes {
            let args = if let Node::Apply(_, args) = node { &args[..] } else { &[] };
            let own = if let Node::Param(at) = node { 1 << (at % 2) } else { 0 };
            let side = args.iter().fold(own, |side, arg| side | sides[arg.0 as usize]);
            frontier.extend(args.iter().filter(|arg| side == 3 && matches!(sides[arg.0 as usize], 1 | 2)));
            sides.push(side);
        }
        frontier.extend(comparator.results.iter().filter(|result| matches!(sides[result.0 as usize], 1 | 2)));

        let elements: Vec<_> = comparator.params().step_by(2).collect();
        let one_sided = Body { results: frontier.clone(), ..comparator.clone() };
        let twice = |params: &[Scalar]| params.iter().flat_map(|&param| [param; 2]).collect::<Vec<_>>();
        let mut keys = Body::build(&elements, |body, params| body.inline(&one_sided, &twice(params))).pruned();
        let key_of = keys.results.clone();
        keys.results.sort_unstable();
        keys.results.dedup();

        let less = Body::build(&keys.result_elements().repeat(2), |body, params| {
            let mut copies: Vec<Scalar> = Vec::new();
            for (at, (node, element)) in comparator.nodes.iter().enumerate() {
                let key = frontier.iter().position(|scalar| scalar.0 as usize == at);
                copies.push(match (key.and_then(|key| keys.results.binary_search(&key_of[key]).ok()), node) {
                    (Some(key), _) => params[key + usize::from(sides[at] == 2) * keys.results.len()],
                    (None, Node::Apply(op, args)) => {
                        body.push(Node::Apply(*op, args.iter().map(|arg| copies[arg.0 as usize]).collect()), *element)
                    }
                    (None, Node::Const(_)) => body.push(node.clone(), *element),
                    // Only keys, which stand in for it, read this parameter.
                    (None, _) => body.number(0.0, *element),
                });
            }
            vec![copies[comparator.results[0].0 as usize]]
        });
        Self { keys, less: less.pruned() }
    }

    /// The same order as that of one ascending `I32`, if it compares one integer that is no wider.
    fn by_one_word(&self) -> Option<Self> {
        let (&[element], Node::Apply(Lt, args)) =
            (&self.keys.result_elements()[..], self.less.node(self.less.results[0]))
        else {
            return None;
        };
        let sides = [args[0].0, args[1].0];
        (element.is_integer() && element.bytes() <= 4 && matches!(sides, [0, 1] | [1, 0])).then_some(())?;
        let keys = Body::build(&Vec::from_iter(self.keys.params()), |body, params| {
            let key = body.inline(&self.keys, params)[0];
            let key = if element == Element::U32 {
                let flipped = body.with_bits(Xor, key, 1 << 31);
                body.bitcast(flipped, Element::I32)
            } else {
                body.convert(key, Element::I32)
            };
            vec![if sides == [0, 1] { key } else { body.not(key) }]
        });
        Some(Self { keys, less: Body::binary(Lt, Element::I32) })
    }

    /// Whether one element goes before another, given their keys and whether it stood before it.
    fn precedes(&self, body: &mut Body, first: &[Scalar], second: &[Scalar], stood_before: Scalar) -> Scalar {
        let less = body.inline(&self.less, &[first, second].concat())[0];
        let greater = body.inline(&self.less, &[second, first].concat())[0];
        let not_greater = body.not(greater);
        let keeps_place = body.of(And, stood_before, not_greater);
        body.of(Or, less, keeps_place)
    }
}

/// The accesses of a tensor that is read at `indices` along one dimension, and in place along the others.
pub fn along_dim(rank: usize, dim: usize, indices: Value) -> Vec<Access> {
    let plain: Vec<_> = (0..rank).map(|factor| Access { start: None, factor: Some(factor) }).collect();
    with(&plain, dim, Access { start: Some(Start { indices, factors: (0..rank).collect() }), factor: None })
}

impl Emitter {
    /// Sorts operands of one shape together. The comparator takes two elements of the first, two of the second...
    pub fn sort(&mut self, operands: &[Value], dim: usize, comparator: &Body) -> Vec<Value> {
        self.sort_first(operands, dim, comparator, self.shape(operands[0])[dim])
    }

    /// The first `count` of the sorted elements.
    pub fn sort_first(&mut self, operands: &[Value], dim: usize, comparator: &Body, count: usize) -> Vec<Value> {
        let (shape, order) = (self.shape(operands[0]), Order::of(comparator));
        if shape[dim] <= 1 || order.keys.results.is_empty() || self.is_empty(operands[0]) {
            return operands.iter().map(|&operand| self.slice_dim(operand, dim, 0, count)).collect();
        }
        let fits_a_radix_sort = self.for_cluster && i32::try_from(shape.iter().product::<usize>()).is_ok();
        let by_one_word = order.by_one_word().filter(|_| fits_a_radix_sort);
        if shape[dim] > LONGEST_COUNTED && by_one_word.is_none() {
            let sorted = self.bitonic(operands, dim, &order);
            return sorted.into_iter().map(|operand| self.slice_dim(operand, dim, 0, count)).collect();
        }
        let order = by_one_word.unwrap_or(order);
        let (rank, keys) = (shape.len(), self.map_many(operands, |body, params| body.inline(&order.keys, params)));
        let read = |factor| keys.iter().map(move |&key| (key, with(&along(0..rank), dim, Affine::factor(factor))));
        let reads: Vec<_> = read(rank).chain(read(dim)).collect();
        let ranks =
            self.fold((Add, Element::I32), (&[&shape[..], &[shape[dim]]].concat(), 1), &reads, |body, params| {
                let (other, own) = params.split_at(keys.len());
                let (there, here) = (body.index(rank), body.index(dim));
                let stood_before = body.of(Lt, there, here);
                let precedes = order.precedes(body, other, own, stood_before);
                body.convert(precedes, Element::I32)
            });
        let elements = self.elements(operands);
        let tables: Vec<_> =
            elements.iter().map(|&element| self.splat(element, &with(&shape, dim, count), 0)).collect();
        let replace = Body::build(&elements.repeat(2), |_, params| params[elements.len()..].to_vec());
        self.scatter(&tables, operands, along_dim(rank, dim, ranks), &replace)
    }

    /// The `count` largest or smallest elements along a dimension, in order, and their positions. Floats are in IEEE 754's
    /// total order.
    pub fn top(&mut self, operand: Value, dim: usize, count: usize, largest: bool) -> [Value; 2] {
        self.top_by(operand, dim, count, largest, &Body::total_order)
    }

    /// As [`top`](Self::top), in the order of an integer key. The earlier of two elements with equal keys comes first.
    pub fn top_by(&mut self, operand: Value, dim: usize, count: usize, largest: bool, key: Key) -> [Value; 2] {
        let (shape, element) = (self.shape(operand), self.element(operand));
        if count > 0 && (count == 1 || count * SPARSE_SELECTION <= shape[dim]) {
            let positions = self.select_in_turn(operand, dim, count, largest, key);
            return [
                self.gather(operand, &with(&shape, dim, count), along_dim(shape.len(), dim, positions)),
                positions,
            ];
        }
        let comparator = Body::build(&[element, element, Element::I32, Element::I32], |body, params| {
            let (first, second) = (key(body, params[0]), key(body, params[1]));
            vec![if largest { body.of(Lt, second, first) } else { body.of(Lt, first, second) }]
        });
        let positions = self.iota(Element::I32, &shape, dim);
        let sorted = self.sort_first(&[operand, positions], dim, &comparator, count);
        [sorted[0], sorted[1]]
    }

    /// The positions of the best elements. Each turn finds the best key that is left, and then where it first stands.
    fn select_in_turn(&mut self, operand: Value, dim: usize, count: usize, largest: bool, key: Key) -> Value {
        let shape = self.shape(operand);
        let keys = self.map(&[operand], |body, params| {
            let key = key(body, params[0]);
            let key = if body.element(key).bytes() < 4 { body.convert(key, Element::I32) } else { key };
            if largest { key } else { body.not(key) }
        });
        let (element, rest) = (self.element(keys), spliced(&shape, dim, &[]));
        let extreme = |op: ScalarOp| super::identity(&Body::binary(op, element)).unwrap_or(0);
        let (factors, outer) = ([&rest[..], &[shape[dim]]].concat(), along(0..rest.len()));
        let mut read = outer.clone();
        read.insert(dim, Affine::factor(rest.len()));
        // Whether an element comes after the last one that was taken.
        let remains = |body: &mut Body, params: &[Scalar]| {
            let (worse, equal, here) =
                (body.of(Lt, params[0], params[1]), body.of(Eq, params[0], params[1]), body.index(rest.len()));
            let later = body.of(Lt, params[2], here);
            let tied = body.of(And, equal, later);
            body.of(Or, worse, tied)
        };
        let turn = |this: &mut Self, last: &[Value]| {
            let mut reads = vec![(keys, read.clone()), (last[0], outer.clone()), (last[1], outer.clone())];
            let best = this.fold((Max, element), (&factors, 1), &reads, |body, params| {
                let remains = remains(body, params);
                body.mask(remains, params[0], extreme(Max))
            });
            reads.push((best, outer.clone()));
            let position = this.fold((Min, Element::I32), (&factors, 1), &reads, |body, params| {
                let (remains, is_best, here) =
                    (remains(body, params), body.of(Eq, params[0], params[3]), body.index(rest.len()));
                let found = body.of(And, remains, is_best);
                body.mask(found, here, i32::MAX as u64)
            });
            [best, position]
        };
        let result = Tensor::new(Element::I32, with(&shape, dim, count));
        let state = [
            self.splat(element, &rest, extreme(Min)),
            self.splat(Element::I32, &rest, u32::MAX.into()),
            self.zeros(&result),
        ];
        let spread = along((0..shape.len()).filter(|&factor| factor != dim));
        if count == 1 {
            let [_, position] = turn(self, &state);
            return self.view(position, &result.shape, spread);
        }
        self.repeat(0..count, &state, |this, number, state| {
            let [best, position] = turn(this, state);
            let reads = [(number, Vec::new()), (position, spread), this.whole(state[2])];
            let positions = this.compute(&result.shape, &reads, |body, params| {
                let now = body.is_at(dim, params[0]);
                body.select(now, params[1], params[2])
            });
            vec![best, position, positions]
        })[2]
    }
}
