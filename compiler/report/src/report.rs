//! A whole report, and the forms in which it is written. The types of its facts are the JSON, and their comments are the
//! descriptions of its schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use waferc_collectives::{Rules, Topology};

use crate::document::Document;
use crate::facts::{Advice, Basis, Head};
use crate::{VERSION, cluster, gpus, html, mesh, plain, trace};

/// A report of waferc on a mesh, a cluster or GPUs. Keys may be added within a version.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "waferc report")]
pub struct Facts {
    #[schemars(extend("const" = VERSION))]
    pub version: u32,
    /// The program or the collective.
    pub name: String,
    /// Where every figure comes from, unless its description says otherwise.
    pub basis: Basis,
    /// Up to three changes. Those that have been compiled come before the estimates.
    pub advice: Vec<Advice>,
    #[serde(flatten)]
    pub subject: Subject,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Subject {
    Mesh(Box<mesh::Mesh>),
    Cluster(Box<cluster::Cluster>),
    Gpus(gpus::Kernels),
}

impl Facts {
    pub fn new(name: &str, basis: Basis, advice: Vec<Advice>, subject: Subject) -> Self {
        Self { version: VERSION, name: name.into(), basis, advice, subject }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        let foreign = |fault| format!("this is neither an artifact nor a report in JSON: {fault}");
        match serde_json::from_slice(bytes).map_err(foreign)? {
            Head { version: VERSION } => serde_json::from_slice(bytes).map_err(foreign),
            Head { version } => Err(format!("this report has version {version}, and waferc reads version {VERSION}")),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) facts: Facts,
    /// What only the page draws.
    atlas: Option<mesh::Atlas>,
}

impl Report {
    pub fn of_mesh(build: &mesh::Build) -> Self {
        let (mesh, advice, atlas) = mesh::survey(build);
        let facts = Facts::new(&build.artifact.name, build.basis(), advice, Subject::Mesh(mesh.into()));
        Self { facts, atlas: Some(atlas) }
    }

    /// `name` is the program's, and `cluster` the topology's.
    pub fn of_cluster(
        name: &str,
        cluster: &str,
        topology: &Topology,
        rules: Rules,
        collectives: &[cluster::Collective],
        kernels: Option<gpus::Kernels>,
    ) -> Self {
        let (mut cluster, advice) = cluster::survey(cluster, topology, rules, collectives);
        cluster.kernels = kernels;
        Self { facts: Facts::new(name, Basis::Simulated, advice, Subject::Cluster(cluster.into())), atlas: None }
    }

    pub fn of_gpus(name: &str, kernels: gpus::Kernels) -> Self {
        Self { facts: Facts::new(name, Basis::Predicted, Vec::new(), Subject::Gpus(kernels)), atlas: None }
    }

    /// One page, which loads nothing else.
    pub fn html(&self) -> String {
        let figures = match &self.facts.subject {
            Subject::Mesh(mesh) => mesh::figures(mesh, self.atlas.as_ref()),
            Subject::Cluster(cluster) => cluster::figures(cluster),
            Subject::Gpus(_) => Vec::new(),
        };
        html::page(&self.document(), &figures)
    }

    pub fn markdown(&self) -> String {
        plain::markdown(&self.document())
    }

    pub fn json(&self) -> String {
        serde_json::to_string(&self.facts).expect("facts are plain data") + "\n"
    }

    /// In Chrome's trace format, which Perfetto opens.
    pub fn trace(&self) -> String {
        match &self.facts.subject {
            Subject::Mesh(mesh) => trace::of_mesh(mesh, self.facts.basis),
            Subject::Cluster(cluster) => trace::of_cluster(cluster),
            Subject::Gpus(kernels) => trace::of_gpus(kernels),
        }
    }

    /// Reads what [`json`](Self::json) wrote. Its page has no map.
    pub fn from_json(bytes: &[u8]) -> Result<Self, String> {
        Facts::parse(bytes).map(|facts| Self { facts, atlas: None })
    }

    fn document(&self) -> Document {
        let Facts { name, basis, advice, .. } = &self.facts;
        let head = Head { name, basis: *basis, advice };
        match &self.facts.subject {
            Subject::Mesh(mesh) => mesh::document(&head, mesh),
            Subject::Cluster(cluster) => cluster::document(&head, cluster),
            Subject::Gpus(kernels) => kernels.document(name),
        }
    }
}

/// The JSON Schema of [`Report::json`].
pub fn schema() -> String {
    serde_json::to_string_pretty(&schemars::schema_for!(Facts)).expect("a schema is JSON") + "\n"
}
