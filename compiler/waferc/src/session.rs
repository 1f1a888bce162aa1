//! Calls of one artifact in a row, between which weights and donated arguments stay in the simulated SRAM.

use waferc_sim::Residence;

use crate::arrays::Side;
use crate::{Array, Arrays, Artifact, Error, Run, RunOptions};

/// An artifact that is loaded on its wafers.
///
/// The first call takes every argument. A later one may leave out weights, and arguments that are donated: each of those
/// then is the result that it was donated to. What is updated in place never passes through the host, and so is not among
/// a call's outputs; [`read`](Self::read) fetches it.
pub struct Session {
    artifact: Artifact,
    residence: Residence,
    /// What the host holds for the next call: streamed weights, and donations that the program could not leave in place.
    kept: Arrays,
}

impl Session {
    pub fn new(artifact: Artifact) -> Self {
        let mut residence = Residence::default();
        residence.leaves_state = true;
        Self { artifact, residence, kept: Arrays::default() }
    }

    /// Simulates one call. After one that fails while it runs, the next must bring every argument again.
    pub fn call(&mut self, inputs: &Arrays, options: &RunOptions) -> Result<Run, Error> {
        let run = self.artifact.simulate(&mut self.residence, &[vec![inputs, &self.kept]], options)?;
        let ([arguments, results], [stays, _]) =
            (self.artifact.signature().ports, waferc_sim::stays(&self.artifact.compiled));
        let given = inputs.paired(Side::Arguments, &arguments);
        for (at, port) in arguments.iter().enumerate().filter(|&(at, _)| !stays[at]) {
            let heir = results.iter().position(|result| port.becomes(result));
            let given = given[at].filter(|_| port.streamed);
            let next = heir.and_then(|heir| run.outputs.get(&Side::Results.name(heir))).or(given);
            next.into_iter().for_each(|array| self.kept.insert(Side::unnamed(at), array.clone()));
        }
        Ok(run)
    }

    /// A result of the last call, such as `out1`, read back from SRAM. There is none of another name, or before a call.
    pub fn read(&mut self, name: &str) -> Result<Option<Array>, Error> {
        let names = Side::Results.pair(&self.artifact.signature().ports[1], false, |known| known == name);
        let Some(position) = names.iter().position(Option::is_some) else { return Ok(None) };
        let array = self.residence.read(&self.artifact.compiled, position);
        array.map(|array| array.map(Array)).map_err(|fault| self.artifact.explain(fault))
    }
}
