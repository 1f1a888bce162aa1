//! Random gathers and scatters, with windows, batches and, for scatters, starts that lie outside.

use waferc_ir::{Address, Body, Element, OpKind, ScalarOp, Start, Tensor, Value};

use super::Generator;

struct Lookup {
    addresses: Vec<Address>,
    factors: Vec<usize>,
    starts: Vec<Value>,
}

impl Generator {
    /// Starts may lie `slack` outside the table, at either end.
    fn lookup(&mut self, table: &[usize], slack: usize) -> Lookup {
        let (mut factors, mut batches, mut addresses) = (Vec::new(), Vec::new(), Vec::new());
        for &size in table {
            let (started, spanned) =
                self.pick(&[(true, false), (true, false), (true, true), (false, true), (false, true)]);
            let spanned = spanned && self.chance(0.95);
            if spanned {
                batches.extend((!started && self.chance(0.3)).then_some(factors.len()));
                factors.push(if started || self.chance(0.2) { 1 + self.below(size) } else { size });
            }
            let start = started.then(|| Start { factors: Vec::new() });
            addresses.push(Address { start, factor: spanned.then(|| factors.len() - 1) });
        }
        let rank = self.pick(&[0, 1, 1, 1, 2]);
        let picked = self.shape(rank, (self.room / factors.iter().product::<usize>()).min(40));
        batches.extend(factors.len()..factors.len() + rank);
        factors.extend(picked);

        // Windows most often follow the factors that pick them.
        let rotated = Vec::from_iter((0..factors.len()).map(|factor| (factor + rank) % factors.len()));
        let place = if self.chance(0.5) { rotated } else { self.shuffled(factors.len()) };
        let mut starts = Vec::new();
        for (address, &size) in addresses.iter_mut().zip(table) {
            let window = address.factor.map_or(1, |factor| factors[factor]);
            address.factor = address.factor.map(|factor| place[factor]);
            let Some(start) = &mut address.start else { continue };
            let read: Vec<_> = batches.iter().copied().filter(|_| self.chance(0.9)).collect();
            start.factors = read.iter().map(|&factor| place[factor]).collect();
            let shape: Vec<_> = read.iter().map(|&factor| factors[factor]).collect();
            let range = (-(slack as i64), size - window + 1 + 2 * slack);
            starts.push(self.computed(&shape, |maker, body, inputs| maker.small(body, inputs, range)));
        }
        let mut placed = factors.clone();
        place.iter().zip(factors).for_each(|(&at, size)| placed[at] = size);
        Lookup { addresses, factors: placed, starts }
    }

    pub(super) fn gather(&mut self) -> Value {
        let table = self.any();
        let Lookup { addresses, factors, starts } = self.lookup(&self.builder.shape(table), 0);
        let result = Tensor::new(self.builder.element(table), factors);
        self.builder.op(OpKind::Gather(addresses), &[vec![table], starts].concat(), vec![result])[0]
    }

    pub(super) fn scatter(&mut self) -> Vec<Value> {
        let mut tables = vec![self.any()];
        let (element, shape) = (self.builder.element(tables[0]), self.builder.shape(tables[0]));
        let slack = self.below(2);
        let Lookup { addresses, factors, starts } = self.lookup(&shape, slack);
        let mut updates = Vec::new();
        let combine = match self.below(4) {
            0 => Body::build(&[element; 2], |_, params| vec![params[1]]),
            1 => {
                // The second table hashes its updates in order.
                tables.push(self.tensor(Element::U32, &shape));
                Body::build(&[element, Element::U32].repeat(2), |body, params| {
                    let prime = body.number(31.0, Element::U32);
                    let scaled = body.apply(ScalarOp::Mul, &[params[1], prime]);
                    vec![params[2], body.apply(ScalarOp::Add, &[scaled, params[3]])]
                })
            }
            _ => {
                let (op, reduction) = self.unordered(element, 1, factors.iter().product::<usize>() + 1);
                tables[0] = self.terms(tables[0], op);
                updates.push(self.computed(&factors, |maker, body, inputs| maker.term(body, inputs, op, element)));
                reduction.combine
            }
        };
        for &table in &tables[updates.len()..] {
            updates.push(self.tensor(self.builder.element(table), &factors));
        }
        let results = tables.iter().map(|&table| self.builder.graph[table].clone()).collect();
        self.builder.op(OpKind::Scatter { addresses, combine }, &[tables, updates, starts].concat(), results)
    }

    /// A tensor like this one, whose elements `op` can combine without rounding.
    pub(super) fn terms(&mut self, value: Value, op: ScalarOp) -> Value {
        let (element, shape) = (self.builder.element(value), self.builder.shape(value));
        if element.is_integer() || !matches!(op, ScalarOp::Add | ScalarOp::Mul) {
            return value;
        }
        let terms = Body::build(&[element], |body, params| vec![self.term(body, params, op, element)]);
        self.builder.map(&shape, &[value], |body, params| body.inline(&terms, params))[0]
    }
}
