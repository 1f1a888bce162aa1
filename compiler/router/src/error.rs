//! Why there is no routing. Each reason names nets and routers, and has a remedy.

use std::fmt;

use waferc_fabric::target::{MAX_COLORS, MAX_SIDE};

use crate::{MAX_PES, Pe};

/// A message shows this many routers, and this many nets of a list.
const SHOWN_ROUTERS: usize = 5;
const SHOWN_NETS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("a mesh of {}x{} PEs cannot be routed", size[0], size[1])]
    Size { size: [u32; 2] },
    #[error("a mesh cannot have {colors} colours")]
    ColorCount { colors: u32 },
    /// A net is at fault whatever the others do.
    #[error("net `{net}` {cause}")]
    Net { net: String, cause: String, remedy: &'static str },
    /// Two nets are pinned to the same colour of one router.
    #[error("nets `{}` and `{}` are both pinned to colour {color} at ({}, {})", nets[0], nets[1], at[0], at[1])]
    Clash { nets: [String; 2], color: u8, at: Pe },
    #[error("{0}")]
    Congested(Congestion),
}

impl Error {
    pub fn remedy(&self) -> String {
        match self {
            Self::Size { .. } => format!("give sides from 1 to {MAX_SIDE}, and at most {MAX_PES} PEs in all"),
            Self::ColorCount { .. } => format!("give from 1 to {MAX_COLORS} colours"),
            Self::Net { remedy, .. } => (*remedy).to_owned(),
            Self::Clash { .. } => "a router has one input for each colour: pin one of them to another".to_owned(),
            Self::Congested(congestion) if congestion.is_proven => {
                "each net needs a colour of its own there: move or merge some, or allow more colours".to_owned()
            }
            Self::Congested(_) => {
                "move or merge some of these nets, widen the way, or allow more colours; a near miss may yield to a \
                 higher --effort"
                    .to_owned()
            }
        }
    }
}

/// The nets do not all fit, or no way to fit them was found within the bound on work.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Congestion {
    /// The nets that were left without a route, by name.
    pub unrouted: Vec<String>,
    /// The routers that those nets want, the fullest first.
    pub routers: Vec<Contested>,
    /// Whether no routing exists: more nets start or end at some router than it has colours.
    pub is_proven: bool,
}

/// A router that cannot serve every net that wants it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contested {
    pub at: Pe,
    /// Its colours that are not reserved.
    pub colors: u32,
    /// The nets that have one of them, and those that wait for one.
    pub holders: Vec<String>,
    pub waiting: Vec<String>,
}

impl fmt::Display for Congestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.unrouted.len();
        let verdict = if self.is_proven { "there is no route" } else { "no route was found" };
        write!(f, "{verdict} for {count} net{}: {}", if count == 1 { "" } else { "s" }, Names(&self.unrouted))?;
        for router in self.routers.iter().take(SHOWN_ROUTERS) {
            write!(f, "\n  {router}")?;
        }
        match self.routers.len().saturating_sub(SHOWN_ROUTERS) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

impl fmt::Display for Contested {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([x, y], held) = (self.at, self.holders.len());
        let state = if held >= self.colors as usize { "is full" } else { "has no colour that is free all the way" };
        write!(f, "router ({x}, {y}) {state}: wanted by {}; ", Names(&self.waiting))?;
        write!(f, "{held} of {} colours held by {}", self.colors, Names(&self.holders))
    }
}

struct Names<'a>(&'a [String]);

impl fmt::Display for Names<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, rest) = self.0.split_at(self.0.len().min(SHOWN_NETS));
        f.write_str(&shown.join(", "))?;
        if rest.is_empty() { Ok(()) } else { write!(f, " and {} more", rest.len()) }
    }
}
