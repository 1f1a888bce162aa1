//! Arrays as the host holds them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

/// The type of an array's elements. `Bool` is one byte, 0 or 1; `C64` is an f32 real part, then the imaginary.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, EnumIter,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Element {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    BF16,
    F32,
    /// Only converted to or from: the fabric has no arithmetic for it.
    F64,
    #[strum(serialize = "complex64")]
    C64,
}

impl Element {
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::BF16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::C64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    pub fn is_integer(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }
}

/// A dense array: row-major, little-endian.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Array {
    pub element: Element,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

impl Array {
    /// Packs elements given as their bits.
    pub fn from_bits(element: Element, shape: Vec<usize>, bits: impl IntoIterator<Item = u64>) -> Self {
        let bytes = bits.into_iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(element.bytes())).collect();
        Self { element, shape, bytes }
    }

    /// Each element's bits, zero-extended.
    pub fn bits(&self) -> impl ExactSizeIterator<Item = u64> + '_ {
        self.bytes.chunks_exact(self.element.bytes()).map(|chunk| {
            let mut wide = [0; 8];
            wide[..chunk.len()].copy_from_slice(chunk);
            u64::from_le_bytes(wide)
        })
    }
}

/// The distance, in elements, between neighbours along each dimension of a row-major array.
pub fn row_major_strides(shape: &[usize]) -> Vec<usize> {
    let mut strides = vec![1; shape.len()];
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = strides[dim] * shape[dim];
    }
    strides
}

/// An argument or result of a program. [`wholes`](crate::parts::wholes) gives them as the caller sees them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Port {
    pub name: String,
    pub element: Element,
    pub shape: Vec<usize>,
    /// Set where the array is divided among devices.
    pub shards: Option<Shards>,
    /// An argument that stays resident between calls: it may be replicated, and is never overwritten.
    pub weight: bool,
    /// A weight that the host sends as the program runs, and that has no place in SRAM.
    pub streamed: bool,
    /// For an argument, the name of the result that takes its place in the next call.
    pub donated: Option<String>,
    pub part: Part,
    /// The dimensions that are, in the caller's array, one with the dimension before them. They are in order.
    pub joined: Vec<usize>,
    /// The default values of the caller's arrays that it holds. An artifact's file lists them after the program.
    #[serde(skip)]
    pub defaults: Vec<Arc<DefaultValue>>,
}

/// The value that an argument has in a call that leaves it out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DefaultValue {
    /// The argument's name.
    pub name: String,
    pub array: Array,
    /// The program's shapes depend on this value, so a call may pass no other.
    pub is_fixed: bool,
}

impl Port {
    /// A whole array, which the host loads or reads in each call.
    pub fn new(name: impl Into<String>, element: Element, shape: Vec<usize>) -> Self {
        let (name, part) = (name.into(), Part::Whole);
        Self {
            name,
            element,
            shape,
            shards: None,
            weight: false,
            streamed: false,
            donated: None,
            part,
            joined: Vec::new(),
            defaults: Vec::new(),
        }
    }

    /// Keeps those of a program's default values that belong to the arrays that it holds.
    pub fn set_defaults(&mut self, defaults: &[Arc<DefaultValue>]) {
        let holds = |default: &&Arc<DefaultValue>| match &self.part {
            Part::Stack(members) => members.iter().any(|member| member.name == default.name),
            _ => self.name == default.name,
        };
        self.defaults = defaults.iter().filter(holds).cloned().collect();
    }

    /// The default value of a port that is one of the caller's arrays.
    pub fn default_value(&self) -> Option<&DefaultValue> {
        self.defaults.iter().map(Arc::as_ref).find(|default| default.name == self.name)
    }

    /// The shape in which the fabric holds it: its own, or the device count followed by a shard's shape.
    pub fn resident_shape(&self) -> Vec<usize> {
        let Some(shards) = &self.shards else { return self.shape.clone() };
        let pieces = |axes: &Vec<usize>| axes.iter().map(|&axis| shards.mesh[axis]).product::<usize>();
        let shard = self.shape.iter().zip(&shards.dims).map(|(size, axes)| size / pieces(axes));
        [shards.devices()].into_iter().chain(shard).collect()
    }
}

/// What a port holds of the caller's arrays. Unless it is whole, dimension 0 of its tensor is not split.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    #[default]
    Whole,
    /// From row `first` on, of an array that has `total`. The ports with its other rows lie next to it, in order.
    Rows { first: usize, total: usize },
    /// Each row is an array of its own.
    Stack(Vec<Member>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// Among the caller's arguments or results. Ports that are no stacks fill the other positions, in order.
    pub position: usize,
    pub name: String,
    /// As [`Port::donated`].
    pub donated: Option<String>,
}

/// How an array is divided evenly among the devices of a mesh, which are numbered in row-major order.
///
/// Along a mesh axis that no dimension names, only the devices at position 0 are loaded or read back: the fabric
/// makes the other copies.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shards {
    /// The size of each mesh axis.
    pub mesh: Vec<usize>,
    /// For each dimension of the array, the mesh axes that divide it, major first.
    pub dims: Vec<Vec<usize>>,
    /// The mesh axis along which devices take the [`seat`]s of a ring, and not their own positions.
    pub interleaved: Option<usize>,
}

impl Shards {
    /// With every device at its own position.
    pub fn new(mesh: Vec<usize>, dims: Vec<Vec<usize>>) -> Self {
        Self { mesh, dims, interleaved: None }
    }

    pub fn devices(&self) -> usize {
        self.mesh.iter().product()
    }

    /// Where a device's shard lies in the stack that the fabric holds.
    pub fn seat(&self, device: usize) -> usize {
        let Some(axis) = self.interleaved else { return device };
        let (size, stride) = (self.mesh[axis], self.mesh[axis + 1..].iter().product::<usize>());
        let place = device / stride % size;
        device - place * stride + seat(place, size) * stride
    }
}

/// The index of a place in a ring of `size` that goes out over the even indices and back over the odd.
pub fn seat(place: usize, size: usize) -> usize {
    if 2 * place < size { 2 * place } else { 2 * (size - place) - 1 }
}
