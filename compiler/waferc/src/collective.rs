//! One collective as a program of its own, made by the generators that `compile` uses.

mod data;

use waferc_fabric::defects;
pub use waferc_mesh::standalone::{Algorithm, Bound, Kind, Limit, Operator};
use waferc_mesh::standalone::{Refusal, Request};

use crate::files::MIB;
use crate::{Array, Arrays, Artifact, Diagnostic, Error, Mapping, Run};

/// Stands in messages where a model's file would.
const NAME: &str = "collective";
/// The most seeded data that the host will make.
const MAX_ARGUMENT_BYTES: u64 = 4096 * MIB;

/// A collective on f32 vectors.
///
/// ```
/// use waferc::collective::{Collective, Kind};
///
/// let mut mapping = waferc::Mapping::default();
/// mapping.region = Some([9, 5]);
/// let program = Collective::new(Kind::AllReduce, 16).compile(&mapping)?;
/// let inputs = program.seeded_inputs(0)?;
/// let run = program.artifact.run(&inputs, &Default::default())?;
/// program.check(&inputs, &run)?;
/// assert!(run.cycles >= program.bound.cycles);
/// # Ok::<(), waferc::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collective {
    pub kind: Kind,
    /// The length of the vector or, where PEs have blocks, of one block.
    pub words: usize,
    /// The width and height of the segments that each run the collective on their own; by default, the region's.
    pub segment: Option<[usize; 2]>,
    /// Where in its segment a broadcast starts, or a reduction ends.
    pub root: [usize; 2],
    pub algorithm: Algorithm,
    /// For [`Algorithm::TwoPhase`]; by default about the square root of the line.
    pub group: Option<usize>,
    pub operator: Operator,
}

/// The program of a collective. Its argument and result are `[height, width, words]`: a vector on each PE.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    pub artifact: Artifact,
    /// No program on this target can take fewer cycles.
    pub bound: Bound,
    request: Request,
}

impl Collective {
    pub fn new(kind: Kind, words: usize) -> Self {
        let (algorithm, operator) = Default::default();
        Self { kind, words, segment: None, root: [0, 0], algorithm, group: None, operator }
    }

    /// Makes the program for the region that `mapping` must name.
    pub fn compile(&self, mapping: &Mapping) -> Result<Program, Error> {
        let Self { kind, words, segment, root, algorithm, group, operator } = *self;
        let wrong = |cause: String, remedy: &str| Error::Option { cause, remedy: remedy.to_owned() };
        let unmet = |cause: String, remedy: &str| Error::Compile(vec![Diagnostic::new(NAME, cause, remedy)]);
        let size = mapping.region.ok_or_else(|| wrong("a collective needs a region".into(), "give --region WxH"))?;
        let request = Request { kind, size, segment: segment.unwrap_or(size), words, root, algorithm, group, operator };

        let target = &mapping.target.0;
        let flawless = defects::DefectMap::flawless(target);
        let map = mapping.defects.as_ref().map_or(&flawless, |defects| &defects.map);
        let binding = waferc_place::place(size, map, target).map_err(|no| unmet(no.to_string(), &no.remedy()))?;
        let compiled = waferc_mesh::standalone::build(&request, target, &binding).map_err(|refusal| match refusal {
            Refusal::Senseless { cause, remedy } => wrong(cause, remedy),
            Refusal::Lack { cause } => unmet(format!("{kind}: {cause}"), "use another algorithm or target"),
            Refusal::Memory { needed } => {
                let cause = format!("{kind} needs {needed} bytes on each PE, which has {}", target.sram_bytes);
                unmet(cause, "give fewer --words")
            }
        })?;
        let bound = waferc_mesh::standalone::bound(&request, target);
        Ok(Program { artifact: Artifact { compiled, file: NAME.to_owned(), proof: None }, bound, request })
    }
}

impl Program {
    /// Random whole numbers, small enough that every sum of them is exact in f32.
    pub fn seeded_inputs(&self, seed: u64) -> Result<Arrays, Error> {
        let shape = &self.artifact.compiled.arguments[0].port.shape;
        let bytes = 4 * shape.iter().product::<usize>() as u64;
        if bytes > MAX_ARGUMENT_BYTES {
            let cause =
                format!("its data would take {} MiB, over the limit of {}", bytes / MIB, MAX_ARGUMENT_BYTES / MIB);
            return Err(Error::Arrays(Diagnostic::new(NAME, cause, "give fewer --words, or a smaller region")));
        }
        let mut inputs = Arrays::default();
        inputs.insert("arg0", Array(data::seeded(&self.request, shape, seed)));
        Ok(inputs)
    }

    /// Checks, bit for bit, that a run on seeded inputs gave each PE what the collective should.
    pub fn check(&self, inputs: &Arrays, run: &Run) -> Result<(), Error> {
        let compiled = &self.artifact.compiled;
        let sides = [(inputs, "arg0", &compiled.arguments[0].port), (&run.outputs, "out0", &compiled.results[0].port)];
        let [argument, result] = sides.map(|(arrays, name, port)| {
            let found = arrays.get(name).filter(|array| array.shape() == port.shape && array.element() == port.element);
            let cause = format!("`{name}` is not that of this collective");
            found.ok_or_else(|| {
                Error::Arrays(Diagnostic::new(NAME, cause, "give the inputs and the run of this program"))
            })
        });
        data::first_wrong_pe(&self.request, &argument?.0, &result?.0).map_or(Ok(()), |[x, y]| {
            let cause = format!("{} left a wrong result on PE ({x}, {y})", self.request.kind);
            Err(Error::Fault(Diagnostic::new(NAME, cause, "please report this")))
        })
    }
}
