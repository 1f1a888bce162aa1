//! Bisects a program, between a cut at which every live value agrees with the reference and one at which some does not.
//!
//! If that leads to a loop, its body is run trip by trip, each side on its own state, and the trip in which the states part
//! is bisected in turn.

use waferc_fabric::array::Array;
use waferc_interpreter::{Error, Evaluation, evaluate};
use waferc_ir::{Graph, Location, OpKind, Value};

use super::parts::{self, maker};
use crate::{Arrays, Comparison, Tolerance};

/// The points that the interpreter may visit in a program: some tens of seconds.
const MOST_WORK: f64 = 4e8;
/// The cuts of one block that are tried, those that do not compile among them.
const MOST_PROBES: usize = 24;
const MOST_TRIPS: usize = 128;

/// Runs a program that has been compiled.
pub type Runner<'a> = Box<dyn Fn(&Arrays) -> Option<Arrays> + 'a>;

pub struct Search<'a> {
    /// Compiles a graph as the run's model was compiled.
    pub compile: &'a dyn Fn(Graph) -> Option<Runner<'a>>,
    pub tolerance: Tolerance,
}

/// One program twice: as it is compiled, and as it is imported without fast math, for the reference.
pub struct Twins<'a> {
    pub graphs: [&'a Graph; 2],
    /// Those of the first.
    pub inputs: &'a Arrays,
    pub reference: &'a Evaluation<'a>,
}

/// A value that differs from the reference's.
pub struct Found {
    pub location: Location,
    pub comparison: Comparison,
    /// For each loop that it lies in, from the outermost: the loop's line, and the trip, from 0.
    pub trips: Vec<(u32, usize)>,
    /// Whether every cut that mattered could be run.
    pub is_sure: bool,
}

pub fn reference<'a>(graph: &'a Graph, inputs: &[Array]) -> Result<Evaluation<'a>, Error> {
    evaluate(graph, inputs, MOST_WORK)
}

impl Search<'_> {
    fn differs(&self, found: &Array, reference: &Array) -> Option<Comparison> {
        Some(Comparison::new("result", found, reference, self.tolerance)).filter(|it| it.differing > 0)
    }

    /// `found` is what a run gave for a result. There is no answer if the reference gives the same.
    pub fn first(&self, twins: &Twins, result: usize, found: &Array) -> Option<Found> {
        let ([own, exact], reference) = (twins.graphs, twins.reference);
        let mut comparison = self.differs(found, &reference.outputs[result])?;
        let mut wrong = [parts::result(own, result)?, parts::result(exact, result)?];
        let mut cuts = Vec::from_iter(parts::cuts(own, wrong[0]).into_iter().zip(parts::cuts(exact, wrong[1])));
        let count = cuts.len();
        cuts.retain(|(a, b)| own.tensors_of(&a.alive) == exact.tensors_of(&b.alive));
        let (mut is_sure, mut untried) = (cuts.len() == count, &mut cuts[..]);
        for _ in 0..MOST_PROBES {
            let middle = untried.len() / 2;
            let Some((cut, twin)) = untried.get(middle) else { break };
            let Some(outputs) = (self.compile)(cut.of(own)).and_then(|run| run(twins.inputs)) else {
                untried[..=middle].rotate_right(1);
                (untried, is_sure) = (&mut untried[1..], false);
                continue;
            };
            let compare = |(at, (_, found)): (usize, (&str, &crate::Array))| {
                Some(([cut.alive[at], twin.alive[at]], self.differs(&found.0, &reference.value(twin.alive[at])?)?))
            };
            match outputs.iter().enumerate().find_map(compare) {
                Some(earlier) => ((wrong, comparison), untried) = (earlier, &mut untried[..middle]),
                None => untried = &mut untried[middle + 1..],
            }
        }
        let location = maker(exact, wrong[1]).map_or(&exact.location, |op| &op.location).clone();
        let found =
            self.within_loop(twins, wrong).unwrap_or(Found { location, comparison, trips: Vec::new(), is_sure });
        Some(Found { is_sure: found.is_sure && is_sure && untried.is_empty(), ..found })
    }

    /// Both sides start from the reference's state, with which the run's agrees.
    fn within_loop(&self, Twins { graphs, reference: outer, .. }: &Twins, wrong: [Value; 2]) -> Option<Found> {
        let [own, exact] = [maker(graphs[0], wrong[0])?, maker(graphs[1], wrong[1])?];
        let (OpKind::While { body: own_body, .. }, OpKind::While { condition, body }) = (&own.kind, &exact.kind) else {
            return None;
        };
        let ((own_body, _), (body, captured)) = (parts::alone(graphs[0], own_body), parts::alone(graphs[1], body));
        let (condition, tested) = parts::alone(graphs[1], condition);
        let values = |values: &[Value]| values.iter().map(|&value| outer.value(value)).collect::<Option<Vec<_>>>();
        let (mut state, captured, tested) = (values(&exact.operands)?, values(&captured)?, values(&tested)?);
        let (run, mut own_state) = ((self.compile)(own_body.clone())?, state.clone());
        for trip in 0..MOST_TRIPS {
            reference(&condition, &[&state[..], &tested].concat()).ok()?.outputs[0].bits().find(|&holds| holds != 0)?;
            let inputs = Arrays::in_order(own_state.into_iter().chain(captured.clone()));
            let reference = reference(&body, &[&state[..], &captured].concat()).ok()?;
            own_state = run(&inputs)?.iter().map(|(_, array)| array.0.clone()).collect();
            let twins = Twins { graphs: [&own_body, &body], inputs: &inputs, reference: &reference };
            if let Some(mut found) = own_state.iter().enumerate().find_map(|(at, it)| self.first(&twins, at, it)) {
                found.trips.insert(0, (exact.location.line, trip));
                return Some(found);
            }
            state = reference.outputs;
        }
        None
    }
}
