//! Which arguments of a compiled program are weights, and the values that it keeps for them.

use crate::arrays::Side;
use crate::{Arrays, Artifact, CudaProject, Error, Weights};

impl Artifact {
    /// Whether a name, as in [`Mapping::weights`](crate::Mapping::weights), stands for weights of it.
    pub fn has_weights(&self, name: &str) -> bool {
        let arguments = self.arguments();
        let run = crate::pipeline::weights::positions(arguments.iter().map(|port| port.name.as_str()), name);
        run.is_some_and(|run| arguments[run].iter().all(|port| port.weight))
    }

    /// Keeps these arrays in the artifact, for the calls that leave their arguments out.
    pub fn set_defaults(&mut self, arrays: &Arrays) -> Result<(), Error> {
        let defaults = self.signature().defaults(arrays)?;
        self.compiled.arguments.iter_mut().for_each(|argument| argument.port.set_defaults(&defaults));
        Ok(())
    }
}

impl CudaProject {
    /// Adds the arguments that `weights` has to some inputs, whose own go first.
    pub fn add_weights(&self, inputs: &mut Arrays, weights: &Weights) -> Result<(), Error> {
        weights.read_into(inputs, &self.ports[Side::Arguments as usize])
    }

    /// Keeps these arrays in the project's `defaults.npz`, for the runs that leave their arguments out.
    pub fn set_defaults(&mut self, arrays: &Arrays) -> Result<(), Error> {
        let defaults = self.signature().defaults(arrays)?;
        self.ports[Side::Arguments as usize].iter_mut().for_each(|port| port.set_defaults(&defaults));
        self.add_defaults_file()
    }
}
