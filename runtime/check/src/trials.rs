//! Which runs of the machine a check makes. One is enough unless data steers, or routers change.
//!
//! A fault is returned only from a run in which nothing had been guessed.

use waferc_fabric::artifact::Artifact;

use crate::classes::{self, Classes};
use crate::core::Data;
use crate::ledger::Ledger;
use crate::machine::{Machine, Order};
use crate::nets::Nets;
use crate::program::Program;
use crate::report::{Finding, Reason, Site};

/// Guesses count up from 0, for as long as they take branches new ways.
const MAX_GUESSES: u32 = 8;
/// A late order only tests an assumption that stands in any case, so it gets one part in so many of the work.
const LATE_SHARE: i64 = 8;

pub(crate) struct Trials<'a> {
    pub artifact: &'a Artifact,
    pub programs: &'a [Program<'a>],
    pub nets: &'a Nets,
    pub limit: i64,
    /// Follows classes of PEs, in one order, and tries no samples.
    pub by_class: bool,
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// Where the work ran out.
    pub unread: Option<Site>,
    pub doubt: Option<Finding>,
}

impl Trials<'_> {
    pub fn run(&self, ledger: &mut Ledger) -> Result<Outcome, Finding> {
        let mut classes = self.by_class.then(|| Classes::new(self.programs, self.nets));
        for guess in 0..MAX_GUESSES {
            let ways = ledger.guessed.len();
            ledger.certain = true;
            let run = match &mut classes {
                Some(classes) => classes::run(classes, self.artifact, self.programs, self.nets, guess, ledger),
                None => self.both_orders(Data::Unknown(guess), ledger),
            };
            let unread = match run {
                Ok(unread) => unread,
                Err(finding) if ledger.certain => return Err(finding),
                Err(finding) => {
                    if !self.by_class {
                        self.try_samples(ledger)?;
                    }
                    // Any table has an index 0, but a higher guess may lie beyond those that the data can hold.
                    let doubt = Some(finding).filter(|_| guess == 0 || !ledger.has_guessed_index);
                    return Ok(Outcome { unread: None, doubt });
                }
            };
            let is_news = guess == 0 || ledger.guessed.len() > ways && ledger.has_one_way_branch();
            if unread.is_some() || !ledger.has_assumed(Reason::DataProtocol) || !is_news {
                return Ok(Outcome { unread, doubt: None });
            }
        }
        Ok(Outcome::default())
    }

    fn both_orders(&self, data: Data, ledger: &mut Ledger) -> Result<Option<Site>, Finding> {
        let run = |order, ledger: &mut Ledger| {
            ledger.certain = true;
            Machine::new(self.programs, self.nets.clone(), data, order, ledger).run()
        };
        let unread = run(Order::Early, ledger)?;
        if unread.is_none() && ledger.has_assumed(Reason::Timing) {
            let reserve = (ledger.left - self.limit / LATE_SHARE).max(0);
            ledger.left -= reserve;
            let late = run(Order::Late, ledger);
            ledger.left += reserve;
            late?;
        }
        Ok(unread)
    }

    /// Looks for arguments on which the program certainly fails.
    fn try_samples(&self, books: &mut Ledger) -> Result<(), Finding> {
        let mut ledger = Ledger::new(books.left.max(0) as u64);
        for value in [1, 0] {
            if let Err(finding) = self.both_orders(Data::Sample(value), &mut ledger)
                && ledger.certain
            {
                let cause = format!("with every argument all {value}: {}", finding.cause);
                return Err(Finding { cause, ..finding });
            }
        }
        books.left = ledger.left;
        Ok(())
    }
}
