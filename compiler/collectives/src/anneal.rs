//! A seeded search for the positive figures that make a loss least. It needs no gradient, because the models that are
//! fitted take the least of several times, and so have flat stretches.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The largest and the smallest step, as logarithms of a factor.
const REACH: [f64; 2] = [2.5, 0.02];
/// The search starts afresh so many times, and keeps the best result.
const STARTS: usize = 4;

/// Takes random steps, ever smaller and in a few figures at a time. Figures keep four significant digits.
pub fn minimise<const N: usize>(start: [f64; N], trials: u32, mut loss: impl FnMut(&[f64; N]) -> f64) -> [f64; N] {
    let (mut rng, first) = (ChaCha8Rng::seed_from_u64(0), (loss(&start), start));
    let descend = |_| {
        let mut best = first;
        for trial in 0..trials {
            let reach = REACH[0] * (REACH[1] / REACH[0]).powf(f64::from(trial) / f64::from(trials));
            // Figures that only help together move by one factor.
            let common = rng.random_bool(0.3).then(|| rng.random_range(-reach..reach));
            let figures = best.1.map(|figure| match figure > 0.0 && rng.random_bool(0.2) {
                true => rounded(figure * common.unwrap_or_else(|| rng.random_range(-reach..reach)).exp()),
                false => figure,
            });
            best = Some((loss(&figures), figures)).filter(|it| it.0 < best.0).unwrap_or(best);
        }
        best
    };
    (0..STARTS).map(descend).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(first).1
}

fn rounded(figure: f64) -> f64 {
    let scale = 10_f64.powi((3 - figure.log10().floor() as i32).clamp(0, 12));
    (figure * scale).round() / scale
}

/// The median of some values, which are sorted in place.
pub fn median(values: &mut [f64]) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}
