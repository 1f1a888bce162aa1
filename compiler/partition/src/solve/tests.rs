use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Problem, eliminate, messages};

impl Problem {
    /// The least total, by trying everything.
    pub fn exhaust(&self) -> f64 {
        let mut picks = vec![0; self.prices.len()];
        let mut least = self.total(&picks);
        while let Some(node) = (0..picks.len()).find(|&node| picks[node] + 1 < self.prices[node].len()) {
            picks[..node].fill(0);
            picks[node] += 1;
            least = least.min(self.total(&picks));
        }
        least
    }
}

#[test]
fn small_problems_are_solved_as_by_exhaustive_search() {
    let mut left_to_the_ilp = 0;
    for seed in 0..150 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let counts: Vec<usize> = (0..rng.random_range(1..8)).map(|_| rng.random_range(1..5)).collect();
        let mut prices = |count| Vec::from_iter((0..count).map(|_| f64::from(rng.random_range(0..1000))));
        let mut problem = Problem::new(counts.iter().map(|&count| prices(count)).collect());
        for (a, b) in (0..counts.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            let matrix = prices(17);
            if matrix[16] < 800.0 {
                problem.join(a, b, |i, j| matrix[4 * i + j]);
            }
        }
        let (greedy, best) = (problem.greedy(|node| node == 0, |_, _| true), problem.exhaust());
        assert_eq!(problem.total(&problem.optimise(greedy.clone())), best, "seed {seed}");

        let (core, eliminated) = eliminate::eliminate(problem.clone());
        let (_, mut picks) = messages::tighten(core, &greedy);
        eliminated.restore(&mut picks);
        left_to_the_ilp += usize::from(problem.total(&picks) > best);
    }
    assert!(left_to_the_ilp > 0, "these problems never need the integer program");
}
