//! What only the model can tell a report. Neither the runtime nor the checker reads it.

use serde::{Deserialize, Serialize};

/// What is true of a model under every mapping.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelFacts {
    /// The names that it gives its arguments, in order. An empty or a missing one is not known.
    pub names: Vec<String>,
    /// The cycles in which one PE would do all its arithmetic at the full rate, counted before any layout is chosen. A
    /// collective and an early artifact have none.
    pub work: Option<u64>,
}

impl ModelFacts {
    /// The argument at a port such as `arg3`, as its user knows it: `params['w'] (arg3)`, or else by the port's name alone.
    pub fn argument(&self, port: &str) -> String {
        let position = port.strip_prefix("arg").and_then(|number| number.parse::<usize>().ok());
        let name = position.and_then(|at| self.names.get(at)).filter(|name| !name.is_empty());
        name.map_or_else(|| port.into(), |name| format!("{} ({port})", name.replace(char::is_control, " ")))
    }
}

/// The builds of the same model under other options.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trials {
    pub tried: Vec<Trial>,
    /// The options of those for which the budget had no room.
    pub untried: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial {
    /// Of trials with the same words, only the best is shown.
    pub change: String,
    /// What the user must know before taking it, or nothing.
    pub caveat: String,
    pub options: Vec<String>,
    /// The ports that it keeps resident, and which must not change from call to call. Its saving is then one of host I/O.
    pub resident: Vec<String>,
    /// There is none if the compiler refused the options.
    pub outcome: Option<Outcome>,
}

/// The predicted figures of a build, for one item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub cycles: u64,
    /// What each further item of a stream adds.
    pub pace: u64,
    pub io_cycles: u64,
    pub pes: u64,
    /// Among all the origins of the build that it is compared with, one of the op whose cycles fall most.
    pub gains_most: usize,
}
