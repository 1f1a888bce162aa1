//! Random programs mean the same after `legalize` as before, and hold only what it may leave.

use rayon::prelude::*;
use waferc_ir::{Module, Stage, verify, verify_graph};
use waferc_legalize::{Options, legalize};
use waferc_oracle::random::{MOST_STEPS, SMALL, program};
use waferc_oracle::{difference, interpret, listing};

#[test]
fn random_programs_keep_their_results() {
    (0..1000).into_par_iter().for_each(|seed| {
        let program = program(seed, SMALL, MOST_STEPS);
        let fail = |fault: &dyn std::fmt::Display| -> ! { panic!("seed {seed}: {fault}\n{}", listing(&program.graph)) };
        verify_graph(&program.graph).unwrap_or_else(|fault| fail(&fault));
        let expected = interpret(&program.graph, &program.inputs).unwrap_or_else(|fault| fail(&fault));
        let legal = legalize(program.graph.clone(), &Options::default()).unwrap_or_else(|fault| fail(&fault));
        let module = Module { stage: Stage::Legalize, graph: Some(legal.clone()), mesh: None, program: None };
        verify(&module).unwrap_or_else(|fault| fail(&fault));
        let found = interpret(&legal, &program.inputs).unwrap_or_else(|fault| fail(&fault));
        if let Some(fault) = difference(&found, &expected, &program.approximate) {
            fail(&fault);
        }
    });
}
