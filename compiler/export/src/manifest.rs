//! `arrays.json`: where the host puts each byte of the arguments and constants, and finds those of the results.

use serde::{Deserialize, Serialize};
use waferc_fabric::array::{Element, Port, Shards, row_major_strides};
use waferc_fabric::artifact::{Artifact, Region, Resident, Storage};
use waferc_fabric::parts::Whole;
use waferc_fabric::target::Csl;

use crate::analysis::Analysis;
use crate::floor::Floor;
use crate::{LAYOUT, program};

pub const VERSION: u32 = 1;
/// The SDK's host I/O takes so many columns and rows, of which these lie before the program's.
const MARGINS: [u32; 2] = [7, 2];
const OFFSETS: [u32; 2] = [4, 1];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub version: u32,
    pub name: String,
    pub architecture: Csl,
    /// `f16` or `bf16`.
    pub fp16_format: String,
    pub size: [u32; 2],
    pub regions: Vec<Plot>,
    pub arguments: Vec<Tensor>,
    pub constants: Vec<Tensor>,
    pub results: Vec<Tensor>,
}

/// A region's PEs, and the words of each one's memory.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Plot {
    pub corner: [u32; 2],
    pub size: [u32; 2],
    pub words: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tensor {
    pub name: String,
    pub element: String,
    pub shape: Vec<usize>,
    /// Where `constants.bin` has a constant's bytes, or an argument's default ones.
    pub stored: Option<usize>,
    /// Whether an argument may have no other value than its default.
    pub fixed: bool,
    pub weight: bool,
    pub pieces: Vec<Piece>,
}

/// `width` bytes of each element of a box in the host's array, of which each PE that holds any has a tile at `address`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Piece {
    pub region: usize,
    pub address: usize,
    pub width: usize,
    /// Its first byte in the host's array.
    pub offset: usize,
    pub dims: Vec<Dim>,
    /// Those that split one dimension come outermost first.
    pub digits: Vec<Digit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dim {
    pub size: usize,
    /// A tile's indices, and the elements between two.
    pub tile: usize,
    pub tile_stride: usize,
    /// The bytes between two indices in the host's array, unless each has its own `places` there, or none.
    pub stride: usize,
    pub places: Option<Vec<Option<usize>>>,
}

/// `coordinate / stride % radix`. PEs hold a tile only where it is among `values`, and each value has a block of the dimension that it `splits`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Digit {
    pub axis: usize,
    pub stride: usize,
    pub radix: usize,
    pub values: [usize; 2],
    pub splits: Option<[usize; 2]>,
}

impl Manifest {
    /// With the bytes of `constants.bin`.
    pub(crate) fn of(artifact: &Artifact, floor: &Floor, analyses: &[Analysis]) -> (Self, Vec<u8>) {
        let mut bytes = Vec::new();
        let mut store = |own: &[u8]| {
            bytes.extend_from_slice(own);
            bytes.len() - own.len()
        };
        let [arguments, results] = artifact.wholes();
        let [arguments, results] =
            [(arguments, &artifact.arguments), (results, &artifact.results)].map(|(wholes, residents)| {
                let tensor = |Whole { port, pieces }: Whole| {
                    let planes =
                        |it: &waferc_fabric::parts::Piece| planes(artifact, &residents[it.holder], it.row, it.offset);
                    let default = port.default_value();
                    Tensor {
                        stored: default.map(|it| store(&it.array.bytes)),
                        fixed: default.is_some_and(|it| it.is_fixed),
                        weight: port.weight,
                        pieces: pieces.iter().flat_map(planes).collect(),
                        ..Tensor::new(&port.name, port.element, &port.shape)
                    }
                };
                wholes.into_iter().map(tensor).collect()
            });
        let mut constants = Vec::new();
        for (index, region) in artifact.regions.iter().enumerate() {
            constants.extend(region.constants.iter().map(|it| Tensor {
                stored: Some(store(&it.array.bytes)),
                pieces: vec![Piece::new((index, region), it.storage, &it.array.shape, [it.array.element.bytes(); 2])],
                ..Tensor::new("", it.array.element, &it.array.shape)
            }));
        }
        let plot = |(plot, region): (&crate::floor::Plot, &Region)| Plot {
            corner: plot.corner,
            size: plot.size,
            words: region.data_bytes.div_ceil(4).max(1) as usize,
        };
        let manifest = Self {
            version: VERSION,
            name: artifact.name.clone(),
            architecture: artifact.target.core.csl,
            fp16_format: program::half_format(analyses).to_string(),
            size: floor.size,
            regions: floor.regions.iter().zip(&artifact.regions).map(plot).collect(),
            arguments,
            constants,
            results,
        };
        (manifest, bytes)
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it is plain data") + "\n"
    }

    pub(crate) fn compile_script(&self) -> String {
        let ([width, height], [x, y]) = ([0, 1].map(|axis| self.size[axis] + MARGINS[axis]), OFFSETS);
        let Self { architecture, fp16_format, .. } = self;
        format!(
            "#!/bin/sh\n\
             # Compiles the program into out/, for the SDK's simulator. For a machine, set FABRIC to its size, as in 762,1172.\n\
             set -e\n\
             cd \"$(dirname \"$0\")\"\n\
             cslc --arch={architecture} {LAYOUT} --fabric-dims=\"${{FABRIC:-{width},{height}}}\" --fabric-offsets={x},{y} \
             --fp16-format={fp16_format} --memcpy --channels=1 -o out\n"
        )
    }
}

impl Tensor {
    fn new(name: &str, element: Element, shape: &[usize]) -> Self {
        let (name, element, shape) = (name.into(), element.to_string(), shape.to_vec());
        Self { name, element, shape, stored: None, fixed: false, weight: false, pieces: Vec::new() }
    }
}

/// Those of a resident, or of one `row` of it, that starts so many bytes into the host's array.
fn planes(
    artifact: &Artifact,
    Resident { port, region, planes }: &Resident,
    row: Option<usize>,
    offset: usize,
) -> Vec<Piece> {
    let (mut shape, pitch, index) = (port.resident_shape(), port.element.bytes(), *region as usize);
    shape.iter_mut().take(row.iter().count()).for_each(|rows| *rows = 1);
    let plane = |(plane, &storage): (usize, &Storage)| {
        let mut piece = Piece::new((index, &artifact.regions[index]), storage, &shape, [pitch.min(4), pitch]);
        piece.address += row.unwrap_or(0) * piece.dims.iter().map(|dim| dim.tile).product::<usize>() * piece.width;
        piece.offset = offset + 4 * plane;
        if let Some(shards) = &port.shards {
            let strides = Vec::from_iter(row_major_strides(&port.shape).into_iter().map(|stride| stride * pitch));
            piece.dims[1..].iter_mut().zip(&strides).for_each(|(dim, &stride)| dim.stride = stride);
            piece.dims[0].places = Some(shard_places(port, shards, &strides));
        }
        piece
    };
    planes.iter().enumerate().map(plane).collect()
}

/// For each seat of a stack of shards, where its device's shard starts in the whole array. Copies have no place.
fn shard_places(port: &Port, shards: &Shards, strides: &[usize]) -> Vec<Option<usize>> {
    let (mut places, pitches) = (vec![None; shards.devices()], row_major_strides(&shards.mesh));
    for device in 0..shards.devices() {
        let position = |axis: usize| device / pitches[axis] % shards.mesh[axis];
        let first = |(dim, axes): (usize, &Vec<usize>)| {
            let (block, blocks) =
                axes.iter().fold((0, 1), |(at, all), &it| (at * shards.mesh[it] + position(it), all * shards.mesh[it]));
            block * (port.shape[dim] / blocks) * strides[dim]
        };
        let is_first = (0..shards.mesh.len())
            .all(|axis| position(axis) == 0 || shards.dims.iter().flatten().any(|&it| it == axis));
        places[shards.seat(device)] = is_first.then(|| shards.dims.iter().enumerate().map(first).sum());
    }
    places
}

impl Piece {
    fn new(
        (index, region): (usize, &Region),
        Storage { layout, address }: Storage,
        shape: &[usize],
        [width, pitch]: [usize; 2],
    ) -> Self {
        let (tile, tile_strides, strides) = (layout.tile(shape), layout.strides(shape), row_major_strides(shape));
        let dim = |at: usize| Dim {
            size: shape[at],
            tile: tile[at],
            tile_stride: tile_strides[at],
            stride: strides[at] * pitch,
            places: None,
        };
        let mut digits = Vec::from_iter(layout.digits().map(|role @ (digit, spread)| {
            let pes = region.size()[digit.axis as usize];
            let (values, splits) = (layout.values(role, shape, pes), spread.split().map(<[usize; 2]>::from));
            let radix = digit.radix.unwrap_or(pes);
            Digit { axis: digit.axis as usize, stride: digit.stride, radix, values: [values.start, values.end], splits }
        }));
        digits.sort_by_key(|digit| digit.splits.map(|[_, block]| std::cmp::Reverse(block)));
        Self {
            region: index,
            address: address as usize,
            width,
            offset: 0,
            dims: (0..shape.len()).map(dim).collect(),
            digits,
        }
    }

    /// The address of each element that the PE at a position of its region holds, and its place in the host's array.
    /// There are none if the piece contradicts itself.
    pub fn elements(&self, position: [usize; 2]) -> Option<Vec<[usize; 2]>> {
        let mut spans = Vec::from_iter(self.dims.iter().map(|dim| [0, dim.size]));
        for &Digit { axis, stride, radix, values: [first, end], splits } in &self.digits {
            let value = position.get(axis)?.checked_div(stride)?.checked_rem(radix)?;
            if !(first..end).contains(&value) {
                return Some(Vec::new());
            } else if let Some([dim, block]) = splits {
                let [start, end] = spans.get_mut(dim)?;
                *start = start.checked_add(value.checked_mul(block)?)?;
                *end = start.saturating_add(block).min(*end);
            }
        }
        let mut elements = vec![[self.address, self.offset]];
        for (dim, [start, end]) in self.dims.iter().zip(spans) {
            (elements.len().checked_mul(end.saturating_sub(start))? <= 1 << 24).then_some(())?;
            let place =
                |index: usize| dim.places.as_ref().map_or(index.checked_mul(dim.stride), |all| *all.get(index)?);
            let pitch = dim.tile_stride.checked_mul(self.width)?;
            let steps = Vec::from_iter(
                (start..end).filter_map(|index| Some([(index - start).checked_mul(pitch)?, place(index)?])),
            );
            let moved = |&[a, b]: &[usize; 2]| {
                steps.iter().map(move |step| [a.saturating_add(step[0]), b.saturating_add(step[1])])
            };
            elements = elements.iter().flat_map(moved).collect();
        }
        Some(elements)
    }
}
