//! Limits that a build sets on what it compiles.

use waferc_fabric::artifact::Guess;

use crate::{Artifact, Diagnostic, Error};

/// The default allows anything.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Budget {
    /// Predicted ones, for the worst case where they depend on the data. [`crate::RunOptions::max_cycles`] limits those that are simulated.
    pub cycles: Option<u64>,
    /// On any one PE, code included.
    pub sram_bytes: Option<u64>,
}

impl Artifact {
    /// Names every limit that it is over.
    pub fn hold_to(&self, budget: &Budget) -> Result<(), Error> {
        let summary = self.summary();
        let over = |used: u64, most: Option<u64>, unit: &str, remedy: &str| {
            let most = most.filter(|&most| used > most)?;
            let cause = format!("the program takes {used} {unit}, which is {} over its budget of {most}", used - most);
            Some(Diagnostic::new(&self.file, cause, remedy))
        };
        let cycles = match summary.worst_case_cycles {
            Some(cycles) if summary.depends_on_data => {
                let remedy =
                    "lower its loops' bounds, or raise --max-cycles; `run --max-cycles` limits a run on real inputs";
                over(cycles, budget.cycles, "predicted cycles in the worst case", remedy)
            }
            Some(cycles) => over(
                cycles,
                budget.cycles,
                "predicted cycles",
                "--report FILE.json is still written, with advice, and `waferc diff` takes it; or raise --max-cycles",
            ),
            None => budget.cycles.map(|most| self.unbounded(most)),
        };
        let remedy = "a larger --region needs less; or raise --max-sram";
        let sram = over(summary.peak_sram_bytes, budget.sram_bytes, "bytes of a PE's SRAM", remedy);
        let faults = Vec::from_iter(cycles.into_iter().chain(sram));
        if faults.is_empty() { Ok(()) } else { Err(Error::Budget(faults)) }
    }

    fn unbounded(&self, most: u64) -> Diagnostic {
        let loops = self.guesses().into_iter().filter(|(guess, _)| *guess == Guess::Unbounded);
        let first = loops.map(|(_, words)| words).next().unwrap_or_default();
        let cause = format!("a budget of {most} cycles cannot be met on a guess, and nothing bounds this one: {first}");
        let remedy =
            "let a counter end the loop at a constant too; or leave --max-cycles to `run`, which counts the cycles";
        Diagnostic::new(&self.file, cause, remedy)
    }
}
