//! Shares a model's layers among the GPUs of a pipeline. The last GPU also computes the logits, and so may get fewer.

#[derive(Clone, Copy, Debug)]
pub struct Stages {
    layers: usize,
    gpus: usize,
    interleave: usize,
    /// The layers of the last GPU.
    pub last: usize,
}

/// The size of one of `parts` nearly equal parts. The larger come first.
fn part(whole: usize, parts: usize, at: usize) -> usize {
    whole / parts + usize::from(at < whole % parts)
}

impl Stages {
    /// `head` is the time of all that follows the last layer, in layers.
    pub fn new(layers: usize, gpus: usize, interleave: usize, head: f64) -> Self {
        let with = |last: usize| Self { layers, gpus, interleave, last };
        let fewest = if gpus == 1 { layers } else { (layers / gpus).saturating_sub(head.ceil() as usize) };
        let all = (fewest..=layers / gpus).rev().map(with);
        all.min_by(|a, b| a.slowest(head).total_cmp(&b.slowest(head))).expect("the range is not empty")
    }

    pub fn on_gpu(&self, gpu: usize) -> usize {
        if gpu + 1 == self.gpus { self.last } else { part(self.layers - self.last, self.gpus - 1, gpu) }
    }

    /// The time of the slowest GPU, in layers.
    pub fn slowest(&self, head: f64) -> f64 {
        (self.on_gpu(0) as f64).max(self.last as f64 + head)
    }

    /// The layers of the first GPU's largest stage.
    pub fn largest(&self) -> usize {
        self.on_gpu(0).div_ceil(self.interleave)
    }

    /// The layers of each stage, in the order in which a token passes them.
    pub fn sizes(&self) -> Vec<usize> {
        (0..self.gpus * self.interleave)
            .map(|at| part(self.on_gpu(at % self.gpus), self.interleave, at / self.gpus))
            .collect()
    }
}
