//! Reductions over windows, and their gradient.

use waferc_ir::{Body, Element, Reduction, Scalar, ScalarOp, Value};

use super::{Access, Emitter, Padding, Scalars, Sliding, Start, Window};

/// The factors of a kernel over windows, which are one for each dimension and then one for each that has places.
fn sliding(shape: &[usize], windows: &[Window]) -> (Vec<usize>, Vec<Sliding>) {
    let mut factors: Vec<_> = windows.iter().zip(shape).map(|(window, &size)| window.count(size)).collect();
    let mut slide = |(factor, &window): (usize, &Window)| {
        let place = (window.size > 1).then_some(factors.len());
        factors.extend(place.map(|_| window.size));
        Sliding { window, factor, place }
    };
    let sliding = windows.iter().enumerate().map(&mut slide).collect();
    (factors, sliding)
}

/// The dimension, if any, along which each window holds all that comes before its element or, if reversed, after it.
fn cumulative(shape: &[usize], windows: &[Window]) -> Option<(usize, bool)> {
    let mut dims = (0..shape.len()).filter(|&dim| windows[dim] != Window::UNIT);
    let (dim, None) = (dims.next()?, dims.next()) else { return None };
    let (size, rest) = (shape[dim], shape[dim] as i64 - 1);
    let reaching = |low, high| windows[dim] == Window { size, padding: Padding::edges(low, high), ..Window::UNIT };
    (reaching(rest, 0) || reaching(0, rest)).then(|| (dim, reaching(0, rest)))
}

/// Where in the operand a place of a window lies along one dimension; padding lies outside it.
fn coordinate(body: &mut Body, Sliding { window, factor, place }: Sliding) -> Scalar {
    let index = body.index(factor);
    let first = if window.stride > 1 { body.with(ScalarOp::Mul, index, window.stride as f64) } else { index };
    let first =
        if window.padding.low != 0 { body.with(ScalarOp::Sub, first, window.padding.low as f64) } else { first };
    place.map_or(first, |place| {
        let place = body.index(place);
        body.of(ScalarOp::Add, first, place)
    })
}

impl Emitter {
    pub fn reduce_windows(
        &mut self,
        inputs: &[Value],
        starts: &[Value],
        operator: &Body,
        windows: &[Window],
    ) -> Vec<Value> {
        let (reducer, shape) = (self.reducer(operator, starts), self.shape(inputs[0]));
        if let Some((dim, reversed)) = cumulative(&shape, windows).filter(|_| reducer.may_start_anywhere()) {
            let terms = self.lift(&reducer, inputs);
            let scanned = self.scan(&reducer, &terms, dim, reversed);
            return self.finish(&reducer, &scanned);
        }
        let (mut inputs, mut windows) = (inputs.to_vec(), windows.to_vec());
        if reducer.has_starts() {
            // Padding holds the initial value, which is not the identity.
            let padding: Vec<_> = windows.iter_mut().map(|window| std::mem::take(&mut window.padding)).collect();
            for (input, &start) in inputs.iter_mut().zip(starts) {
                let start = self.convert(start, self.element(*input));
                *input = self.pad_with(*input, &padding, start);
            }
        }
        let (factors, sliding) = sliding(&self.shape(inputs[0]), &windows);
        let terms = self.lift(&reducer, &inputs);
        let reads: Vec<_> =
            terms.iter().zip(&reducer.identities).map(|(&term, &fill)| self.windows(term, &sliding, fill)).collect();
        let combined =
            self.kernel(&factors, &reads, reducer.over(factors.len() - shape.len()), |_, terms| terms.to_vec());
        self.finish(&reducer, &combined)
    }

    /// Combines each element of `source` into the place of its window that `keeps` prefers to the later ones.
    pub fn select_and_scatter(
        &mut self,
        [operand, source, start]: [Value; 3],
        windows: &[Window],
        keeps: &Body,
        combine: &Body,
    ) -> Value {
        let (shape, wide) = (self.shape(operand), self.widened(combine));
        let [source, start] = [source, start].map(|value| self.convert(value, wide.result_elements()[0]));
        let mut result = self.broadcast(start, &shape, &[]);
        let slid: Vec<_> = (0..shape.len()).filter(|&dim| windows[dim] != Window::UNIT).collect();
        let mut accesses: Vec<_> = (0..shape.len()).map(|dim| Access { start: None, factor: Some(dim) }).collect();
        if !slid.is_empty() && !self.is_empty(operand) {
            for (&dim, indices) in slid.iter().zip(self.select(operand, windows, &slid, keeps)) {
                accesses[dim] =
                    Access { start: Some(Start { indices, factors: (0..shape.len()).collect() }), factor: None };
            }
        }
        result = self.scatter(&[result], &[source], accesses, &wide)[0];
        self.convert(result, combine.result_elements()[0])
    }

    /// For each window, the coordinates along `slid` of its chosen element. The first is -1 if it holds only padding.
    fn select(&mut self, operand: Value, windows: &[Window], slid: &[usize], keeps: &Body) -> Vec<Value> {
        let shape = self.shape(operand);
        let (factors, sliding) = sliding(&shape, windows);
        let terms = [vec![self.element(operand)], vec![Element::I32; slid.len()]].concat();
        let combine = Body::build(&terms.repeat(2), |body, params| {
            let (earlier, later) = params.split_at(terms.len());
            let preferred = body.inline(keeps, &[earlier[0], later[0]])[0];
            let (present, unopposed) =
                (body.with(ScalarOp::Ne, earlier[1], -1.0), body.with(ScalarOp::Eq, later[1], -1.0));
            let wins = body.of(ScalarOp::And, present, preferred);
            let stays = body.of(ScalarOp::Or, wins, unopposed);
            earlier.iter().zip(later).map(|(&earlier, &later)| body.select(stays, earlier, later)).collect()
        });
        let absent = u64::from(u32::MAX);
        let identities = [vec![0], vec![absent; slid.len()]].concat();
        let reduction =
            Some(Reduction { factors: factors.len() - shape.len(), identities, combine }).filter(|r| r.factors > 0);
        let reads = [self.windows(operand, &sliding, 0)];
        let mut chosen = self.kernel(&factors, &reads, reduction, |body, params| {
            let mut coordinates: Vec<_> = slid.iter().map(|&dim| coordinate(body, sliding[dim])).collect();
            for (at, &dim) in slid.iter().enumerate().filter(|&(_, &dim)| windows[dim].padding != Padding::default()) {
                let position = body.bitcast(coordinates[at], Element::U32);
                let inside = body.with(ScalarOp::Lt, position, shape[dim] as f64);
                coordinates[0] = body.mask(inside, coordinates[0], absent);
            }
            [params, &coordinates].concat()
        });
        chosen.split_off(1)
    }
}
