//! A decoder-only transformer: its shape, its parameters, and its operations for a token.

use serde::Serialize;

use super::check_ranges;
use crate::Result;

pub(super) const MOST_LAYERS: usize = 1 << 12;
pub(super) const MOST_HIDDEN: usize = 1 << 18;
pub(super) const MOST_EXPERTS: usize = 1 << 12;
pub(super) const MOST_COUNT: usize = 1 << 24;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Transformer {
    pub layers: usize,
    pub hidden: usize,
    pub heads: usize,
    /// Tokens in a sequence, and sequences in an iteration.
    pub sequence: usize,
    pub batch: usize,
    pub vocabulary: usize,
    /// The routed experts of a layer, and how many of them a token visits. A dense model has one.
    pub experts: usize,
    pub active_experts: usize,
    /// What was assumed or left out when the model was read.
    pub notes: Vec<String>,
    /// Without one, the model is a GPT.
    #[serde(skip)]
    pub(super) shape: Option<Shape>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    /// Heads of keys and values; and the width of a head's query and key, and of its value.
    pub kv_heads: usize,
    pub key_width: usize,
    pub value_width: usize,
    pub latent: Option<Latent>,
    /// How far back attention sees in the layers that `windowed` marks.
    pub window: usize,
    pub windowed: Vec<bool>,
    pub activation: Activation,
    /// The inner width of a dense layer's MLP, of a routed expert, and of all shared experts together.
    pub mlp_width: usize,
    pub expert_width: usize,
    pub shared_width: usize,
    /// Which layers have experts.
    pub sparse: Vec<bool>,
    /// The groups into which the experts fall, and in how many of them a token may choose.
    pub groups: [usize; 2],
    /// Further layers, each of which predicts one more token in training.
    pub prediction_layers: usize,
    /// Whether the logits use the embedding's weights.
    pub is_tied: bool,
    /// The rows of a learned table of positions, or 0.
    pub positions: usize,
    pub has_rms_norm: bool,
}

/// Multi-head latent attention, which projects down to a low rank and up again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Latent {
    pub query_rank: Option<usize>,
    pub kv_rank: usize,
    /// The part of a key's width that is rotated, and that all heads share.
    pub rotary_width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activation {
    Plain,
    SquaredRelu,
    SwiGlu,
    GeGlu,
}

impl Shape {
    /// The results of an MLP's first product, for each unit of its inner width.
    pub fn branches(&self) -> f64 {
        if matches!(self.activation, Activation::SwiGlu | Activation::GeGlu) { 2.0 } else { 1.0 }
    }

    /// The share of the layers that have experts.
    pub fn sparse_share(&self) -> f64 {
        share(&self.sparse)
    }
}

fn share(layers: &[bool]) -> f64 {
    layers.iter().filter(|&&it| it).count() as f64 / layers.len() as f64
}

/// The weights of a layer, as a mean over all layers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weights {
    /// Those that every token uses, and the part of them that projects up from a latent rank.
    pub common: f64,
    pub up: f64,
    /// Those of one routed expert.
    pub expert: f64,
}

impl Transformer {
    /// A dense GPT, with sequences of 2,048 tokens and a vocabulary of 51,200.
    pub fn new(layers: usize, hidden: usize, heads: usize, batch: usize) -> Self {
        let (notes, shape) = (Vec::new(), None);
        Self {
            layers,
            hidden,
            heads,
            sequence: 2048,
            batch,
            vocabulary: 51200,
            experts: 1,
            active_experts: 1,
            notes,
            shape,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_ranges([
            ("--layers", self.layers, MOST_LAYERS),
            ("--hidden", self.hidden, MOST_HIDDEN),
            ("--heads", self.heads, self.hidden),
            ("--sequence", self.sequence, MOST_COUNT),
            ("--batch", self.batch, MOST_COUNT),
            ("--vocabulary", self.vocabulary, MOST_COUNT),
            ("--experts", self.experts, MOST_EXPERTS),
            ("--active-experts", self.active_experts, self.experts),
        ])
    }

    pub(super) fn shape(&self) -> Shape {
        let (width, layers) = (self.hidden / self.heads.max(1), self.layers.clamp(1, MOST_LAYERS));
        self.shape.clone().unwrap_or_else(|| Shape {
            kv_heads: self.heads,
            key_width: width,
            value_width: width,
            latent: None,
            window: 0,
            windowed: vec![false; layers],
            activation: Activation::Plain,
            mlp_width: 4 * self.hidden,
            expert_width: 4 * self.hidden,
            shared_width: 0,
            sparse: vec![self.experts > 1; layers],
            groups: [1, 1],
            prediction_layers: 0,
            is_tied: true,
            positions: 0,
            has_rms_norm: false,
        })
    }

    pub(super) fn weights(&self, shape: &Shape) -> Weights {
        let [hidden, heads, kv_heads, key, value] =
            [self.hidden, self.heads, shape.kv_heads, shape.key_width, shape.value_width].map(|it| it as f64);
        let (down, up) = match shape.latent {
            None => (hidden * (heads * key + kv_heads * (key + value)), 0.0),
            Some(Latent { query_rank, kv_rank, rotary_width }) => {
                let (query, kv, rotary) = (query_rank.unwrap_or(0) as f64, kv_rank as f64, rotary_width as f64);
                let down = hidden * (kv + rotary + if query_rank.is_some() { query } else { heads * key });
                (down, heads * (query * key + kv * (key - rotary + value)))
            }
        };
        let (sparse, mlp) = (shape.sparse_share(), |width: usize| (shape.branches() + 1.0) * hidden * width as f64);
        let beside_experts = mlp(shape.shared_width) + hidden * self.experts as f64;
        let common =
            down + up + heads * value * hidden + sparse * beside_experts + (1.0 - sparse) * mlp(shape.mlp_width);
        Weights { common, up, expert: sparse * mlp(shape.expert_width) }
    }

    /// The operations of attention's two products for a token, forward, as a mean over the layers and over the places
    /// in a sequence. The mask is causal.
    pub(super) fn attention_flops(&self, shape: &Shape) -> f64 {
        let (sequence, windowed) = (self.sequence as f64, share(&shape.windowed));
        let window = sequence.min(shape.window as f64);
        let keys = windowed * window * (1.0 - window / sequence / 2.0) + (1.0 - windowed) * sequence / 2.0;
        2.0 * keys * (self.heads * (shape.key_width + shape.value_width)) as f64
    }

    /// The operations that training spends on a token, forward and backward, with nothing computed twice.
    pub fn flops(&self) -> f64 {
        let (shape, logits) = (self.shape(), 2.0 * self.vocabulary as f64 * self.hidden as f64);
        let Weights { common, expert, .. } = self.weights(&shape);
        let layer = 2.0 * (common + self.active_experts as f64 * expert) + self.attention_flops(&shape);
        3.0 * ((self.layers + shape.prediction_layers) as f64 * layer + (1 + shape.prediction_layers) as f64 * logits)
    }

    fn count(&self, experts: usize) -> f64 {
        let (shape, hidden) = (self.shape(), self.hidden as f64);
        let Weights { common, expert, .. } = self.weights(&shape);
        let rows = self.vocabulary as f64 * if shape.is_tied { 1.0 } else { 2.0 } + shape.positions as f64;
        (self.layers as f64 * (common + experts as f64 * expert + 2.0 * hidden) + (rows + 1.0) * hidden).round()
    }

    /// Biases, norms other than a layer's two, and the layers that predict further tokens are not counted.
    pub fn parameters(&self) -> f64 {
        self.count(self.experts)
    }

    /// The parameters without the experts that a token does not visit.
    pub fn active_parameters(&self) -> f64 {
        self.count(self.active_experts)
    }
}
