//! The tokens that the GPUs of an expert-parallel group send each other, as expected counts and as a seeded sample.

use rand::seq::index::sample;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::model::Shape;
use super::split::Split;
use super::{Degree, Dispatch, Transformer};
use crate::Token;

/// The tokens of a sample, over all GPUs. Each stands for as many as make up the true number.
const SAMPLE: usize = 1 << 14;
/// Imbalance is kept in these parts of one.
const PARTS: f64 = 1000.0;

/// Tokens choose their experts evenly, but for those that the first GPU draws beyond its share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Routing {
    pub dispatch: Dispatch,
    /// The tokens of each GPU, and the bytes of one.
    tokens: usize,
    bytes: usize,
    experts: usize,
    choices: usize,
    groups: [usize; 2],
    imbalance: u64,
}

impl Routing {
    pub fn new(model: &Transformer, shape: &Shape, split: &Split, tokens: f64, imbalance: f64) -> Self {
        Self {
            dispatch: split.dispatch,
            tokens: tokens.ceil() as usize,
            bytes: 2 * model.hidden,
            experts: model.experts,
            choices: model.active_experts,
            groups: shape.groups,
            imbalance: (PARTS * imbalance).round() as u64,
        }
    }

    pub fn imbalance(&self) -> f64 {
        self.imbalance as f64 / PARTS
    }

    /// How many of `parts` equal parts of the experts a token is expected to reach.
    fn reached(&self, parts: usize) -> f64 {
        let open = (parts as f64 * self.groups[1] as f64 / self.groups[0] as f64).max(self.groups[1].min(parts) as f64);
        let pool = (self.experts / self.groups[0] * self.groups[1]) as f64;
        let missed: f64 = (0..self.choices).map(|drawn| (1.0 - pool / open / (pool - drawn as f64)).max(0.0)).product();
        open * (1.0 - missed)
    }

    /// The bytes that a GPU is expected to send within its domain, and to other domains.
    pub fn sent(&self, group: Degree) -> [f64; 2] {
        let (domains, all) = (group.ways / group.in_domain, (self.tokens * self.bytes) as f64);
        let copies = match self.dispatch {
            Dispatch::Multicast => [self.reached(group.ways), self.reached(domains)],
            _ => [self.choices as f64; 2],
        };
        [all * copies[0] * (1.0 - 1.0 / group.in_domain as f64), all * copies[1] * (1.0 - 1.0 / domains as f64)]
    }

    /// The bytes from each GPU to each, by rows, with a copy for each choice. A combine sends them back.
    pub fn matrix(&self, ranks: usize, is_back: bool) -> Vec<u64> {
        let mean = (self.tokens * self.bytes) as f64 * self.choices as f64 / ranks as f64;
        let shares = [self.imbalance(), (ranks as f64 - self.imbalance()) / (ranks - 1) as f64];
        let cell = |pair: usize| mean * shares[usize::from(if is_back { pair / ranks } else { pair % ranks } > 0)];
        (0..ranks * ranks).map(|pair| cell(pair) as u64 / 2 * 2).collect()
    }

    /// Some tokens with the GPUs of their experts, and the bytes that each stands for.
    pub fn sample(&self, ranks: usize) -> (Vec<Token>, u64) {
        let (each, mut rng) = (self.tokens.min(SAMPLE / ranks), ChaCha8Rng::seed_from_u64(0));
        let (size, drawn) = (self.experts / self.groups[0], (self.imbalance() - 1.0) / (ranks - 1) as f64);
        let token = |at: usize| {
            let groups = sample(&mut rng, self.groups[0], self.groups[1]);
            let experts = sample(&mut rng, size * self.groups[1], self.choices).into_iter();
            let owners = experts.map(|it| (groups.index(it / size) * size + it % size) / (self.experts / ranks));
            let mut destinations =
                Vec::from_iter(owners.map(|rank| if rng.random_bool(drawn.min(1.0)) { 0 } else { rank }));
            destinations.sort_unstable();
            destinations.dedup();
            Token { source: at / each, destinations }
        };
        ((0..ranks * each).map(token).collect(), ((self.tokens * self.bytes / each) as u64).next_multiple_of(2))
    }
}
