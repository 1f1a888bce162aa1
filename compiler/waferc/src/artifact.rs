//! A compiled program, and what can be known of it without running it.

pub(crate) mod paths;

use std::path::Path;

use indexmap::IndexSet;
use serde::Serialize;
use waferc_fabric::array::Element;
use waferc_fabric::artifact::{self, ArtifactError, Guess, Note, Region};

use crate::{Diagnostic, Error, Target, files};

/// A program compiled for one wafer.
#[derive(Clone, Debug)]
pub struct Artifact {
    pub(crate) compiled: artifact::Artifact,
    /// Where it came from, for messages.
    pub(crate) file: String,
    pub(crate) proof: Option<waferc_check::Report>,
}

/// What an artifact uses, and what the compiler expects of it. Nothing here is simulated.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    pub name: String,
    pub target: String,
    pub clock_mhz: u32,
    pub predicted_cycles: u64,
    pub pes: u64,
    pub regions: usize,
    pub wafers: u32,
    /// Each region's logical width and height.
    pub region_sizes: Vec<[usize; 2]>,
    /// The most that any PE needs, code included; then its code alone; then what it has.
    pub peak_sram_bytes: u64,
    pub code_bytes: u64,
    pub sram_bytes: u32,
    /// The most that any region uses, and what it may.
    pub colors: usize,
    pub usable_colors: u32,
    /// Of the weights that the host streams in during each call.
    pub streamed_bytes: u64,
    /// Links that are spare wires, not direct ones.
    pub spare_links: usize,
    /// The PEs within regions that only pass words round holes. They are not among `pes`.
    pub relays: u64,
    /// The program's floating-point operations and those of its integer products, a multiply-add as two.
    pub flops: u64,
    /// Whether a loop or a branch depends on the data, so that `flops` and `predicted_cycles` rest on a guess.
    pub depends_on_data: bool,
    /// The place of each such loop or branch, and what was assumed of it.
    pub guesses: Vec<String>,
    /// The predicted cycles if every loop runs to its bound and every branch takes its longest arm. There are none if a loop
    /// has no bound.
    pub worst_case_cycles: Option<u64>,
    /// Of all its PEs, in multiply-adds: 16-bit ones if an argument is f16 or bf16, and otherwise f32. If the program's own
    /// mix of operations can go faster than those, it is that rate.
    pub peak_flops_per_cycle: u64,
    /// How often the general exchange is used, and its part of `predicted_cycles`.
    pub exchanges: u64,
    pub predicted_exchange_cycles: u64,
}

impl Summary {
    /// The share of the PEs' peak rate that the program reaches if one item takes so many cycles. Where the flops of a
    /// run [are not known](Self::depends_on_data), it is the predicted share.
    pub fn share_of_peak(&self, cycles: u64) -> f64 {
        let cycles = if self.depends_on_data { self.predicted_cycles } else { cycles };
        self.flops as f64 / (self.peak_flops_per_cycle as f64 * cycles as f64).max(1.0)
    }
}

/// A logical PE, and the physical one that plays it. x grows east and y south.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pe {
    pub region: usize,
    /// Which of the program's wafers it lies on, from 0.
    pub wafer: u32,
    pub logical: [u32; 2],
    pub physical: [u32; 2],
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Port {
    pub name: String,
    pub element: Element,
    pub shape: Vec<usize>,
    /// Whether it stays resident between calls.
    pub weight: bool,
    /// For an argument, the name of the result that takes its place in the next call.
    pub donated: Option<String>,
}

impl Port {
    pub(crate) fn of(port: &waferc_fabric::array::Port) -> Self {
        let waferc_fabric::array::Port { name, element, shape, weight, donated, .. } = port.clone();
        Self { name, element, shape, weight, donated }
    }
}

impl Artifact {
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, bytes) = (path.as_ref(), files::read(path.as_ref(), files::MAX_PROGRAM_BYTES)?);
        if !artifact::Artifact::sniff(&bytes) {
            let remedy = "make one with `waferc compile MODEL -o OUT.wafer`";
            return Err(Error::Format(Diagnostic::new(path, ArtifactError::Foreign, remedy)));
        }
        Self::decode(path, &bytes)
    }

    pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let refused = |fault| Error::Format(Diagnostic::new(path, fault, "`waferc compile` makes a new one"));
        let compiled = artifact::Artifact::from_bytes(bytes).map_err(refused)?;
        Ok(Self { compiled, file: path.display().to_string(), proof: None })
    }

    /// From what [`Self::to_bytes`] gave. `file` names it in messages.
    pub fn from_bytes(bytes: &[u8], file: &str) -> Result<Self, Error> {
        Self::decode(Path::new(file), bytes)
    }

    /// They hold no time stamp, and of a file with an absolute path only the name.
    pub fn to_bytes(&self) -> Vec<u8> {
        paths::without_folders(&self.compiled).to_bytes()
    }

    /// Writes it atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        files::write_atomically(path, &self.to_bytes())
    }

    pub fn target(&self) -> Target {
        Target(self.compiled.target.clone())
    }

    pub fn arguments(&self) -> Vec<Port> {
        ports(&self.compiled.wholes()[0])
    }

    pub fn results(&self) -> Vec<Port> {
        ports(&self.compiled.wholes()[1])
    }

    /// Every PE in use, region by region and row by row.
    pub fn pes(&self) -> impl Iterator<Item = Pe> {
        self.compiled.regions.iter().enumerate().flat_map(|(index, region)| {
            positions(region).map(move |[x, y]| Pe {
                region: index,
                wafer: region.binding.number,
                logical: [x, y],
                physical: region.binding.physical(x, y),
            })
        })
    }

    pub fn summary(&self) -> Summary {
        let artifact::Artifact { name, target, regions, arguments, prediction, .. } = &self.compiled;
        let pes = regions.iter().map(|region| u64::from(region.width) * u64::from(region.height)).sum();
        let streamed = arguments.iter().filter(|argument| argument.port.streamed);
        let guesses = self.guesses();
        Summary {
            name: name.clone(),
            target: target.name.clone(),
            clock_mhz: target.clock_mhz,
            predicted_cycles: prediction.cycles,
            pes,
            regions: regions.len(),
            wafers: self.compiled.wafers(),
            streamed_bytes: streamed
                .map(|it| it.port.shape.iter().product::<usize>() as u64 * it.port.element.bytes() as u64)
                .sum(),
            region_sizes: regions.iter().map(Region::size).collect(),
            peak_sram_bytes: regions.iter().map(Region::sram_bytes).max().unwrap_or(0),
            code_bytes: regions.iter().map(Region::code_bytes).max().unwrap_or(0),
            sram_bytes: target.sram_bytes,
            colors: regions.iter().map(|region| region.colors().len()).max().unwrap_or(0),
            usable_colors: target.usable_colors,
            spare_links: regions.iter().map(|it| it.binding.detours(it.width, target).spare_links as usize).sum(),
            relays: regions.iter().map(|region| region.binding.relay_count(region.width)).sum(),
            flops: prediction.flops,
            depends_on_data: !guesses.is_empty(),
            worst_case_cycles: guesses.iter().try_fold(prediction.cycles, |cycles, (guess, _)| match guess {
                Guess::Bounded { margin } => Some(cycles.saturating_add(*margin)),
                Guess::Unbounded => None,
            }),
            guesses: IndexSet::<_>::from_iter(guesses.into_iter().map(|(_, words)| words)).into_iter().collect(),
            peak_flops_per_cycle: peak_rate(&self.compiled) * pes,
            exchanges: prediction.exchanges,
            predicted_exchange_cycles: prediction.exchange_cycles,
        }
    }

    /// Each guess behind the prediction, with its place and the compiler's words for it.
    pub(crate) fn guesses(&self) -> Vec<(Guess, String)> {
        let origins = self.compiled.regions.iter().flat_map(|region| &region.origins);
        let described = |origin: &artifact::Origin| {
            let note = origin.note.as_ref()?;
            let line = if origin.line > 0 { format!(":{}", origin.line) } else { String::new() };
            Some((note.guess?, format!("{}{line}: {}", origin.file, note.algorithm)))
        };
        origins.filter_map(described).collect()
    }
}

fn notes(region: &Region) -> impl Iterator<Item = &Note> {
    region.origins.iter().filter_map(|origin| origin.note.as_ref())
}

/// The flops of one PE in a cycle.
fn peak_rate(artifact::Artifact { target, regions, arguments, prediction, .. }: &artifact::Artifact) -> u64 {
    let is_narrow = arguments.iter().any(|argument| matches!(argument.port.element, Element::F16 | Element::BF16));
    let [usual, most] = [if is_narrow { target.narrow_rate } else { target.other_rate }, target.narrow_rate];
    // A note's cycles are rounded down.
    let least = |region: &Region| {
        let cycles: f64 = notes(region).filter(|note| note.flops > 0).map(|note| note.arithmetic as f64 + 1.0).sum();
        cycles * f64::from(region.width) * f64::from(region.height)
    };
    let cycles: f64 = regions.iter().map(least).sum();
    let own = if cycles > 0.0 { (prediction.flops as f64 / cycles).round() as u64 } else { 0 };
    own.min(2 * u64::from(most)).max(2 * u64::from(usual))
}

fn ports(wholes: &[waferc_fabric::parts::Whole]) -> Vec<Port> {
    wholes.iter().map(|whole| Port::of(&whole.port)).collect()
}

fn positions(region: &Region) -> impl Iterator<Item = [u32; 2]> {
    (0..region.height).flat_map(|y| (0..region.width).map(move |x| [x, y]))
}
