//! Runs an export's text in the interpreter of CSL. The host does what the export's `run.py` does.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use waferc_csl::{Architecture, Layout, Limits, Machine, Options, Rectangle, Width};
use waferc_export::manifest::{Manifest, Piece, Plot, Tensor, VERSION};
use waferc_export::{CONSTANTS, ENTRY, MANIFEST, MEMORY};
use waferc_fabric::array::{Array, DefaultValue, Port};
use waferc_fabric::target::Csl;
use waferc_formats::document::Format;
use waferc_sim::Supply as _;

use crate::arrays::{Side, Signature, Supply};
use crate::error::in_file;
use crate::{Arrays, Comparison, Diagnostic, Error, RunOptions, Target, Tolerance, Weights, files};

const AGAIN: &str = "export the artifact again, with `waferc export ARTIFACT --csl DIR`";
const FORMAT: Format = Format { name: "list of arrays", version: VERSION, remedy: AGAIN };

/// A program in CSL that [`Artifact::export_csl`](crate::Artifact::export_csl) wrote, and that may have been edited since.
pub struct CslProgram {
    layout: Layout,
    manifest: Manifest,
    constants: Vec<u8>,
    /// The arguments, and the results.
    ports: [Vec<Port>; 2],
    target: Target,
    file: String,
    manifest_path: PathBuf,
}

/// What a run of a [`CslProgram`] gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CslRun {
    pub outputs: Arrays,
    /// As the interpreter counts them. It does not know the code that `cslc` would make.
    pub cycles: u64,
}

fn in_csl(file: &str, kind: fn(Diagnostic) -> Error) -> impl Fn(waferc_csl::Error) -> Error {
    move |waferc_csl::Error { place, message, .. }| {
        let (file, line) = place.map_or((file.to_owned(), None), |(file, line)| (file, Some(line as usize)));
        let (cause, remedy) = message.rsplit_once("; ").unwrap_or((&message, "if the text was edited, check the edit"));
        kind(Diagnostic { line, ..Diagnostic::new(file, cause, remedy) })
    }
}

impl CslProgram {
    /// Reads an export from its `layout.csl`. The target is by default that for which the export was written.
    pub fn open(layout: impl AsRef<Path>, target: Option<&Target>) -> Result<Self, Error> {
        let (path, beside) = (layout.as_ref(), |name| layout.as_ref().with_file_name(name));
        let (file, manifest_path) = (path.display().to_string(), beside(MANIFEST));
        if path.is_file() && !manifest_path.exists() {
            let cause = format!("there is no {MANIFEST} beside it, so it is no export, and its arrays are unknown");
            let remedy = "run its own host script on the stand-ins for the SDK, as docs/csl.md shows";
            return Err(Error::Format(Diagnostic::new(path, cause, remedy)));
        }
        files::read(path, 256 * files::MIB)?;
        let text = files::text(&manifest_path, &files::read(&manifest_path, files::MAX_PROGRAM_BYTES)?, AGAIN)?;
        let manifest: Manifest = FORMAT.json(&text).map_err(in_file(&manifest_path))?;
        let constants = files::read(&beside(CONSTANTS), files::MAX_PROGRAM_BYTES)?;
        let (architecture, own) = match manifest.architecture {
            Csl::Wse2 => (Architecture::Wse2, "cs2"),
            _ => (Architecture::Wse3, "cs3"),
        };
        let target = target.cloned().map_or_else(|| Target::open(own), Ok)?;
        if target.0.core.csl != manifest.architecture {
            let cause = format!("it was exported for {own}, and not for {}", target.name());
            return Err(Error::Format(Diagnostic::new(path, cause, format!("use --target {own}, or leave it out"))));
        }
        let ports = |all: &[Tensor]| all.iter().map(|tensor| port(tensor, &constants)).collect::<Option<Vec<_>>>();
        let (Some(arguments), Some(results), Some(_), Ok(fp16)) = (
            ports(&manifest.arguments),
            ports(&manifest.results),
            ports(&manifest.constants),
            manifest.fp16_format.parse(),
        ) else {
            let cause = format!("it names a type that does not exist, or bytes that {CONSTANTS} lacks");
            return Err(Error::Format(Diagnostic::new(&manifest_path, cause, AGAIN)));
        };
        let options = Options { architecture, fp16, params: Vec::new() };
        let layout =
            Layout::compile(path, &target.0, &options).map_err(in_csl(&file, |it| Error::Compile(vec![it])))?;
        Ok(Self { layout, manifest, constants, ports: [arguments, results], target, file, manifest_path })
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The width and the height of its rectangle of PEs.
    pub fn size(&self) -> [u32; 2] {
        self.layout.size()
    }

    fn signature(&self) -> Signature<'_> {
        Signature { ports: self.ports.clone(), file: &self.file }
    }

    /// As [`Artifact::random_inputs_beside`](crate::Artifact::random_inputs_beside) draws them.
    pub fn random_inputs_beside(&self, weights: &Weights, seed: u64) -> Result<Arrays, Error> {
        self.signature().random_inputs(weights, seed)
    }

    /// Holds each result of a run against its expected value.
    pub fn compare(&self, run: &CslRun, expected: &Arrays, tolerance: Tolerance) -> Result<Vec<Comparison>, Error> {
        self.signature().compare(&run.outputs, expected, tolerance)
    }

    /// Of the options it takes the weights, the limit on cycles and the flag that cancels.
    pub fn run(&self, inputs: &Arrays, options: &RunOptions) -> Result<CslRun, Error> {
        let (Self { manifest, ports: [arguments, results], .. }, failed) = (self, in_csl(&self.file, Error::Fault));
        let supply = Supply::new(arguments, &[vec![inputs]], &[], options.weights)?;
        let mut images = manifest.regions.iter().map(|plot| self.blank(plot)).collect::<Result<Vec<_>, _>>()?;
        let mut load = |tensor: &Tensor, bytes: &[u8]| {
            self.visit(tensor, &mut images, |tile, place| {
                bytes.get(place..)?.get(..tile.len()).map(|own| tile.copy_from_slice(own))
            })
        };
        manifest.constants.iter().try_for_each(|it| load(it, &self.constants[it.stored.unwrap_or(0)..]))?;
        for (position, tensor) in manifest.arguments.iter().enumerate() {
            let array =
                supply.array(0, position).ok().flatten().ok_or_else(|| supply.fault().unwrap_or(Error::Cancelled))?;
            load(tensor, &array.bytes)?;
        }
        let mut machine = Machine::new(&self.layout);
        for (plot, image) in manifest.regions.iter().zip(&images) {
            let words = Vec::from_iter(image.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
            machine.write(MEMORY, rectangle(plot), Width::Bits32, &words).map_err(&failed)?;
        }
        let cycles = machine.launch(ENTRY, &[], &Limits { max_cycles: options.max_cycles, cancel: options.cancel });
        let cycles = cycles.map_err(&failed)?;
        for (plot, image) in manifest.regions.iter().zip(&mut images) {
            let words = machine.read(MEMORY, rectangle(plot), Width::Bits32, plot.words).map_err(&failed)?;
            *image = words.into_iter().flat_map(u32::to_le_bytes).collect();
        }
        let mut outputs = Vec::new();
        for (tensor, Port { element, shape, .. }) in manifest.results.iter().zip(results) {
            let mut bytes = vec![0; shape.iter().product::<usize>() * element.bytes()];
            self.visit(tensor, &mut images, |tile, place| {
                bytes.get_mut(place..)?.get_mut(..tile.len()).map(|own| own.copy_from_slice(tile))
            })?;
            outputs.push(Array { element: *element, shape: shape.clone(), bytes });
        }
        Ok(CslRun { outputs: Arrays::labelled(Side::Results, results, outputs.into_iter().enumerate()), cycles })
    }

    fn unsound(&self, what: &str) -> Error {
        Error::Format(Diagnostic::new(&self.manifest_path, format!("{what} does not suit the program"), AGAIN))
    }

    /// The memory of a region's PEs, row by row.
    fn blank(&self, Plot { size, words, .. }: &Plot) -> Result<Vec<u8>, Error> {
        let fits =
            (0..2).all(|axis| size[axis] <= self.size()[axis]) && *words <= self.target.0.sram_bytes as usize / 4;
        fits.then(|| vec![0; size[0] as usize * size[1] as usize * 4 * words]).ok_or_else(|| self.unsound("a region"))
    }

    /// Hands `copy` the bytes on a PE of each element of a tensor, and their place in the host's array.
    fn visit(
        &self,
        tensor: &Tensor,
        images: &mut [Vec<u8>],
        mut copy: impl FnMut(&mut [u8], usize) -> Option<()>,
    ) -> Result<(), Error> {
        let each = |piece: &Piece| {
            let (Plot { size, words, .. }, width) = (self.manifest.regions.get(piece.region)?, piece.width);
            for (pe, memory) in images[piece.region].chunks_mut(4 * words.max(&1)).enumerate() {
                let mut elements = piece.elements([pe % size[0] as usize, pe / size[0] as usize])?.into_iter();
                elements.try_for_each(|[address, place]| copy(memory.get_mut(address..)?.get_mut(..width)?, place))?;
            }
            Some(())
        };
        tensor.pieces.iter().try_for_each(each).ok_or_else(|| self.unsound(&format!("the layout of `{}`", tensor.name)))
    }
}

fn rectangle(&Plot { corner: [x, y], size: [width, height], .. }: &Plot) -> Rectangle {
    Rectangle { x, y, width, height }
}

/// There is none if its type is unknown, it is larger than any wafer, or its stored bytes are missing.
fn port(Tensor { name, element, shape, stored, fixed, weight, .. }: &Tensor, constants: &[u8]) -> Option<Port> {
    let mut port = Port { weight: *weight, ..Port::new(name, element.parse().ok()?, shape.clone()) };
    let length =
        shape.iter().try_fold(port.element.bytes(), |all, &size| all.checked_mul(size)).filter(|&it| it < 1 << 36)?;
    if let Some(first) = *stored {
        let array = Array {
            element: port.element,
            shape: shape.clone(),
            bytes: constants.get(first..)?.get(..length)?.to_vec(),
        };
        port.defaults = vec![Arc::new(DefaultValue { name: name.clone(), array, is_fixed: *fixed })];
    }
    Some(port)
}
