//! When each PE is done with the steps so far, for a grid of sample PEs.
//!
//! Steps have no barrier between them. One that leaves a PE out costs it nothing, and waves that run the same way overlap.

use waferc_ir::Axis;

use crate::collectives::line::Cells;

/// The most coordinates that are sampled along an axis.
const SAMPLES: usize = 16;

/// Words that run along lines, from a root or to it.
pub struct Wave {
    pub axis: Axis,
    pub root: usize,
    pub inward: bool,
    /// The cycles between the root and the furthest PE, and those for which each PE works.
    pub latency: f64,
    pub busy: f64,
    /// Whether it is too long for the buffers on its way, so that a late PE holds up those before it too.
    pub is_long: bool,
}

#[derive(Clone)]
pub struct Clocks {
    coordinates: [Vec<usize>; 2],
    /// Row by row.
    times: Vec<f64>,
    /// The cycles that they have all spent waiting for each other.
    pub waited: f64,
    /// When the latest weight has come from the host.
    fetched: f64,
}

impl Clocks {
    pub fn new(size: [usize; 2]) -> Self {
        let coordinates = size.map(|length| {
            let mut samples =
                Vec::from_iter((0..SAMPLES).map(|at| at * length / SAMPLES).chain([length / 2, length - 1]));
            samples.sort_unstable();
            samples.dedup();
            samples
        });
        Self { times: vec![0.0; coordinates[0].len() * coordinates[1].len()], coordinates, waited: 0.0, fetched: 0.0 }
    }

    pub fn latest(&self) -> f64 {
        self.times.iter().copied().fold(0.0, f64::max)
    }

    /// For each line along `axis`, the coordinate and the place in `times` of its samples within `cells`.
    fn lines(&self, axis: Axis, cells: &Cells) -> Vec<Vec<(usize, usize)>> {
        let inside = |axis: Axis| {
            self.coordinates[axis as usize].iter().enumerate().filter(move |(_, at)| cells[axis as usize].contains(at))
        };
        let (width, is_row) = (self.coordinates[0].len(), axis == Axis::X);
        let line = |across: usize| {
            inside(axis)
                .map(|(along, &at)| (at, if is_row { across * width + along } else { along * width + across }))
                .collect()
        };
        inside(axis.other()).map(|(across, _)| line(across)).collect()
    }

    pub fn work(&mut self, cells: &Cells, cycles: f64) {
        self.lines(Axis::X, cells).into_iter().flatten().for_each(|(_, pe)| self.times[pe] += cycles);
    }

    /// The PEs of each line wait for each other.
    pub fn meet(&mut self, axis: Axis, cells: &Cells) {
        for line in self.lines(axis, cells) {
            let latest = line.iter().map(|&(_, pe)| self.times[pe]).fold(0.0, f64::max);
            line.into_iter().for_each(|(_, pe)| self.wait(pe, latest));
        }
    }

    /// On each line, the second PE of each journey waits for words from the first. Returns the longest flight.
    pub fn send(&mut self, axis: Axis, cells: &Cells, journeys: &[([usize; 2], f64)]) -> f64 {
        for line in self.lines(axis, cells).into_iter().filter(|line| !line.is_empty()) {
            let nearest = |at: usize| line.iter().min_by_key(|sample| sample.0.abs_diff(at)).expect("there is one").1;
            let arrival = |&([from, to], flight): &([usize; 2], f64)| (nearest(to), self.times[nearest(from)] + flight);
            for (pe, time) in Vec::from_iter(journeys.iter().map(arrival)) {
                self.wait(pe, time.max(self.times[pe]));
            }
        }
        journeys.iter().map(|journey| journey.1).fold(0.0, f64::max)
    }

    /// A stream stalls until the last PE on its way is ready for it.
    pub fn fetch(&mut self, cycles: f64) {
        self.fetched = self.latest() + cycles;
    }

    pub fn await_fetch(&mut self) {
        (0..self.times.len()).for_each(|pe| self.wait(pe, self.fetched.max(self.times[pe])));
    }

    fn wait(&mut self, pe: usize, until: f64) {
        self.waited += (until - self.times[pe]).round();
        self.times[pe] = until;
    }

    pub fn wave(&mut self, cells: &Cells, Wave { axis, root, inward, latency, busy, is_long }: Wave) {
        let span = &cells[axis as usize];
        let reach = root.abs_diff(span.start).max(root.abs_diff(span.end - 1)).max(1) as f64;
        // When it passes a PE, from when it is at the root.
        let delay = |at: usize| latency * at.abs_diff(root) as f64 / reach * if inward { -1.0 } else { 1.0 };
        for line in self.lines(axis, cells) {
            let ready: Vec<_> = line.iter().map(|&(at, pe)| (at, self.times[pe] - delay(at))).collect();
            for (at, pe) in line {
                let is_beyond = |other: usize| at.abs_diff(root) + other.abs_diff(at) == other.abs_diff(root);
                let matters =
                    |other: usize| is_long || other == at || if inward { is_beyond(other) } else { other == root };
                let start = ready.iter().filter(|it| matters(it.0)).map(|it| it.1).fold(f64::MIN, f64::max);
                self.wait(pe, start + delay(at));
                self.times[pe] += busy;
            }
        }
    }

    /// Goes on as it has since `earlier`, so many times more.
    pub fn extend(&mut self, earlier: &Self, times: f64) {
        let pace = self.latest() - earlier.latest();
        self.times
            .iter_mut()
            .zip(&earlier.times)
            .for_each(|(time, earlier)| *time += times * (*time - earlier).min(pace));
    }

    /// The mean of several outcomes.
    pub fn mean(outcomes: &[Self]) -> Self {
        let mean = |pe: usize| outcomes.iter().map(|outcome| outcome.times[pe]).sum::<f64>() / outcomes.len() as f64;
        Self { times: (0..outcomes[0].times.len()).map(mean).collect(), ..outcomes[0].clone() }
    }
}
