//! Named arrays on the host: a program's arguments and results.
//!
//! Every [`Array`] holds exactly the bytes that its type and shape call for.

mod compare;
mod npy;
mod npz;
mod ports;
mod safetensors;
mod shards;
mod signature;
mod stored;
mod supply;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

pub use compare::{Comparison, Tolerance};
use indexmap::IndexMap;
pub(crate) use ports::{RETYPE, Side, suited};
pub(crate) use signature::Signature;
pub use stored::Weights;
pub(crate) use supply::Supply;
use waferc_fabric::array::{self as dense, Element, Port};

use crate::files::{self, MIB};
use crate::{Diagnostic, Error};

/// The most bytes that a set of arrays may hold.
const MAX_BYTES: u64 = 8192 * MIB;

/// A dense array, row-major and little-endian.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array(pub(crate) dense::Array);

impl Array {
    /// An array of the given bytes, unless their count is wrong for the type and shape.
    pub fn new(element: Element, shape: &[usize], bytes: Vec<u8>) -> Option<Self> {
        let whole = byte_count(element.bytes(), shape) == Some(bytes.len());
        whole.then(|| Self(dense::Array { element, shape: shape.to_vec(), bytes }))
    }

    /// An f32 array, unless the count of values is wrong for the shape.
    pub fn from_f32(shape: &[usize], values: &[f32]) -> Option<Self> {
        Self::new(Element::F32, shape, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn element(&self) -> Element {
        self.0.element
    }

    pub fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// The values of an f32 array.
    pub fn to_f32(&self) -> Option<Vec<f32>> {
        (self.0.element == Element::F32).then(|| self.0.bits().map(|bits| f32::from_bits(bits as u32)).collect())
    }
}

/// Arrays by name, as in a NumPy `.npz` file.
#[derive(Clone, Debug)]
pub struct Arrays {
    /// Where they came from, for messages.
    pub(crate) source: String,
    entries: IndexMap<String, Array>,
    /// The names of those that a model supplied. Each serves only the argument of that name, and only if no other does.
    fallbacks: HashSet<String>,
}

impl Default for Arrays {
    fn default() -> Self {
        Self { source: "arrays".to_owned(), entries: IndexMap::new(), fallbacks: HashSet::new() }
    }
}

impl Arrays {
    /// Reads an `.npz` or a safetensors file, or an `.npy` file as the one array `arr_0`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let entries = read_all(&files::read(path, MAX_BYTES)?);
        let entries = entries.map_err(|cause| Error::Format(Diagnostic::new(path, cause, stored::REMEDY)))?;
        Ok(Self { source: path.display().to_string(), entries, ..Self::default() })
    }

    /// Writes an `.npz` file, atomically. The same arrays always give the same bytes.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let bytes = self.to_npz().map_err(|source| Error::Write { path: path.to_owned(), source })?;
        files::write_atomically(path, &bytes)
    }

    pub(crate) fn to_npz(&self) -> std::io::Result<Vec<u8>> {
        npz::write(&self.entries)
    }

    /// Adds an array, in place of any with that name.
    pub fn insert(&mut self, name: impl Into<String>, array: Array) {
        let name = name.into();
        self.fallbacks.remove(&name);
        self.entries.insert(name, array);
    }

    /// Adds an array for the argument of this name, which any other array for that argument overrides.
    pub(crate) fn insert_fallback(&mut self, name: &str, array: Array) {
        if !self.entries.contains_key(name) {
            self.fallbacks.insert(name.to_owned());
            self.entries.insert(name.to_owned(), array);
        }
    }

    pub fn get(&self, name: &str) -> Option<&Array> {
        self.entries.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Array)> {
        self.entries.iter().map(|(name, array)| (name.as_str(), array))
    }

    /// Arrays for the ports at these positions, under their [labels](Side::labels).
    pub(crate) fn labelled(
        side: Side,
        ports: &[Port],
        arrays: impl IntoIterator<Item = (usize, dense::Array)>,
    ) -> Self {
        let labels = side.labels(ports);
        let entries = arrays.into_iter().map(|(index, array)| (labels[index].clone(), Array(array))).collect();
        Self { entries, ..Self::default() }
    }

    /// Arrays that go by their order, whatever the ports are called.
    pub(crate) fn in_order(arrays: impl IntoIterator<Item = dense::Array>) -> Self {
        let entries =
            arrays.into_iter().enumerate().map(|(index, array)| (Side::unnamed(index), Array(array))).collect();
        Self { entries, ..Self::default() }
    }
}

fn read_all(bytes: &[u8]) -> Result<IndexMap<String, Array>, String> {
    let (mut stored, mut room) = (stored::Stored::open(std::io::Cursor::new(bytes))?, MAX_BYTES);
    let names = stored.names();
    let read = |(place, name): (usize, String)| {
        let array = stored.read(place, &name, room)?;
        room = room.saturating_sub(array.bytes.len() as u64);
        Ok((name, Array(array)))
    };
    names.into_iter().enumerate().map(read).collect()
}

/// The bytes in an array, unless they are beyond counting.
fn byte_count(element_bytes: usize, shape: &[usize]) -> Option<usize> {
    if shape.contains(&0) {
        Some(0)
    } else {
        shape.iter().try_fold(element_bytes, |bytes, &size| bytes.checked_mul(size))
    }
}

/// Shows a type as JAX does: `f32[2,3]`.
struct Typed<'a>(Element, &'a [usize]);

impl fmt::Display for Typed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", self.0, self.1.iter().map(usize::to_string).collect::<Vec<_>>().join(","))
    }
}
