//! Which arguments of an artifact stay resident between calls.

use crate::Artifact;

impl Artifact {
    /// Whether a name, as in [`Mapping::weights`](crate::Mapping::weights), stands for weights of it.
    pub fn has_weights(&self, name: &str) -> bool {
        let arguments = self.arguments();
        let run = crate::pipeline::weights::positions(arguments.iter().map(|port| port.name.as_str()), name);
        run.is_some_and(|run| arguments[run].iter().all(|port| port.weight))
    }
}
