//! The passes, in order, from a program's text to its artifact. The module is verified after each.

mod passes;

use strum::IntoEnumIterator;
use waferc_fabric::artifact::Artifact;
use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;
use waferc_ir::{Diagnostic, Stage};

pub struct Options<'a> {
    pub target: &'a Target,
    pub defects: &'a DefectMap,
    pub region: Option<[usize; 2]>,
    pub weights: &'a [String],
    pub fast_math: bool,
    pub demote_f64: bool,
}

pub fn compile(
    text: &str,
    file: &str,
    options: &Options,
    _dump: Option<&mut dyn FnMut(&str, &str)>,
) -> Result<Artifact, Vec<Diagnostic>> {
    let mut module = passes::import(text, file, options)?;
    for stage in Stage::iter().skip(1) {
        waferc_ir::verify(&module).map_err(|fault| vec![fault])?;
        module = passes::run(stage, module, options).map_err(|fault| vec![fault])?;
    }
    waferc_ir::verify(&module).and_then(|()| passes::emit(&module, options)).map_err(|fault| vec![fault])
}
