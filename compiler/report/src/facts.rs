//! What every report holds. These types are the JSON, and their comments its schema's descriptions.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the pages of every kind of report start from.
pub struct Head<'a> {
    pub name: &'a str,
    pub basis: Basis,
    pub advice: &'a [Advice],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Basis {
    Simulated,
    Predicted,
    /// Counted in the artifact, the defect map or the topology.
    #[serde(skip)]
    Exact,
}

/// Where an op was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    /// The model.
    pub file: String,
    /// In that file, from 1; 0 if there is none.
    pub line: u32,
    /// FILE:LINE in Python, if the export carries it.
    pub source: Option<String>,
    pub op: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Advice {
    pub change: String,
    pub reason: String,
    /// The op that would gain most.
    #[serde(flatten)]
    pub place: Place,
    /// Predicted: in cycles on a mesh, and in microseconds on a cluster.
    pub saves_up_to: f64,
    /// The key of the report that this is saved from.
    pub of: Total,
    /// The arguments to add to the command. The model has been compiled with them, and `saves_up_to` is what they won.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// Whether the change has not been compiled, so that `saves_up_to` is an optimistic estimate.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub estimate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Total {
    Cycles,
    IoCycles,
    TimeUs,
}

impl Advice {
    pub const MOST: usize = 3;

    pub fn estimate(change: impl Into<String>, reason: String, place: Place, saves_up_to: f64, of: Total) -> Self {
        Self { change: change.into(), reason, place, saves_up_to, of, options: Vec::new(), estimate: true }
    }

    /// Those that save most, of those that save more than `least`.
    pub fn best(mut all: Vec<Self>, least: f64) -> Vec<Self> {
        all.retain(|advice| advice.saves_up_to > least);
        all.sort_by(|a, b| b.saves_up_to.total_cmp(&a.saves_up_to));
        all.truncate(Self::MOST);
        all
    }
}

impl Place {
    pub fn new(file: &str, line: u32, source: &str, op: &str) -> Self {
        Self { file: file.into(), line, source: Some(source.to_owned()).filter(|it| !it.is_empty()), op: op.into() }
    }

    /// Without its dialect, if that is the usual one.
    pub fn short_op(&self) -> &str {
        self.op.strip_prefix("stablehlo.").unwrap_or(&self.op)
    }
}

/// Without folders, and with Python's line first.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |path: &'_ str| path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        let own = if self.line == 0 { name(&self.file) } else { format!("{}:{}", name(&self.file), self.line) };
        match &self.source {
            Some(source) => write!(f, "{} ({own})", name(source)),
            None => f.write_str(&own),
        }
    }
}
