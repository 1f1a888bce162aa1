//! Passes that the user picks. Each runs only on a module that keeps the rules it relies on.

use std::fmt;
use std::str::FromStr;

use strum::IntoEnumIterator;
use waferc_ir::{Diagnostic, Location, Stage};
use waferc_mlir::{Ir, Upstream};

use super::{Options, Source, source};

/// A pass, by name: one of the compiler's stages, or MLIR's `canonicalize`, `cse` or `symbol-dce`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Stage(Stage),
    Upstream(Upstream),
}

impl Pass {
    /// The stages in order, then MLIR's passes.
    pub fn all() -> impl Iterator<Item = Self> {
        Stage::iter().map(Kind::Stage).chain(Upstream::iter().map(Kind::Upstream)).map(Self)
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Kind::Stage(stage) => stage.fmt(f),
            Kind::Upstream(upstream) => upstream.fmt(f),
        }
    }
}

impl FromStr for Pass {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::all().find(|pass| pass.to_string().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            format!("the passes are {}", Self::all().map(|pass| pass.to_string()).collect::<Vec<_>>().join(", "))
        })
    }
}

/// The text of a module after some passes. A model is imported first, whether or not `import` is named.
pub fn opt(
    source: Source,
    file: &str,
    passes: &[Pass],
    options: &Options,
    locations: bool,
) -> Result<String, Vec<Diagnostic>> {
    source::with_module(source, file, options, |ir| {
        Ok(passes.iter().try_fold(ir, |ir, &pass| apply(ir, pass, options))?.print(locations))
    })
}

fn apply<'c>(ir: Ir<'c>, pass: Pass, options: &Options) -> Result<Ir<'c>, Diagnostic> {
    let done = ir.stage()?;
    let out_of_order = || {
        let remedy = match Stage::iter().find(|&next| next > done) {
            Some(next) => format!("the next pass is `{next}`"),
            None => "this is the last stage: give an earlier dump".to_owned(),
        };
        Diagnostic::new(&Location::default(), format!("`{pass}` cannot follow `{done}`"), remedy)
    };
    let stage = match pass.0 {
        Kind::Upstream(upstream) if done < Stage::Partition => return ir.run_upstream(&[upstream]),
        Kind::Stage(Stage::Import) if done == Stage::Import => return Ok(ir),
        Kind::Upstream(_) | Kind::Stage(Stage::Import) => return Err(out_of_order()),
        Kind::Stage(stage) => stage,
    };
    // Between `legalize` and `partition`, passes may be left out or repeated.
    let is_free =
        (Stage::Legalize..Stage::Partition).contains(&done) && (Stage::Simplify..=Stage::Partition).contains(&stage);
    if is_free || stage as usize == done as usize + 1 {
        waferc_mapper::advance(ir, stage, &options.mapper)
    } else {
        Err(out_of_order())
    }
}
