//! The tensors that a model stores, in its own file or in files beside it.
//!
//! A tensor's size is held against the data that is there before any memory is taken for it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use waferc_ir::{Array, Diagnostic, Element, Location, Tensor};

use super::{EXPORT_AGAIN, proto};
use crate::emit::Narrow;
use crate::{Result, limits};

pub const TYPES: &str = "use bool, integers of 2 to 64 bits, or floats of 4, 8, 16, 32 or 64 bits";

/// The type of one of ONNX's codes, if it is one that no machine has.
pub fn narrow(code: i64) -> Option<Narrow> {
    const NAMES: [&str; 10] =
        ["f8E4M3FN", "f8E4M3FNUZ", "f8E5M2", "f8E5M2FNUZ", "ui4", "i4", "f4E2M1FN", "f8E8M0FNU", "ui2", "i2"];
    Narrow::named(NAMES.get(usize::try_from(code).ok()?.checked_sub(17)?)?)
}

/// The element type of one of ONNX's codes, or else its name. That of a [`narrow`] one holds its bits.
pub fn element(code: i64) -> Result<Element, String> {
    use Element::*;
    let name = match code {
        1 => return Ok(F32),
        2 => return Ok(U8),
        3 => return Ok(I8),
        4 => return Ok(U16),
        5 => return Ok(I16),
        6 => return Ok(I32),
        7 => return Ok(I64),
        9 => return Ok(Bool),
        10 => return Ok(F16),
        11 => return Ok(F64),
        12 => return Ok(U32),
        13 => return Ok(U64),
        14 => return Ok(C64),
        16 => return Ok(BF16),
        8 => "string",
        15 => "complex128",
        17..=26 => return Ok(U8),
        27 | 28 => "float6",
        _ => return Err(format!("number {code}")),
    };
    Err(name.into())
}

/// A stored tensor, with what its faults are reported against.
#[derive(Clone, Copy)]
pub struct Stored<'m> {
    pub name: &'m str,
    pub tensor: &'m proto::Tensor,
    /// The model's own file, if it has one.
    pub path: Option<&'m Path>,
    pub location: &'m Location,
}

impl Stored<'_> {
    fn fault(&self, cause: impl std::fmt::Display, remedy: &str) -> Diagnostic {
        Diagnostic::new(self.location, format!("the tensor `{}` {cause}", self.name), remedy)
    }

    /// The type of what is stored. Numbers that share bytes lie in shorter rows or, if rows do not fill bytes, in one.
    pub fn ty(&self) -> Result<Tensor> {
        let (mut ty, count) = (self.unpacked()?, narrow(self.tensor.element.into()).map_or(1, Narrow::per_byte));
        match ty.shape.last_mut() {
            Some(last) if *last % count == 0 => *last /= count,
            _ if count > 1 => ty.shape = vec![ty.elements().div_ceil(count)],
            _ => {}
        }
        Ok(ty)
    }

    /// Its type with a place for each number.
    pub fn unpacked(&self) -> Result<Tensor> {
        let element = element(self.tensor.element.into())
            .map_err(|name| self.fault(format!("has the type {name}, which is not supported"), TYPES))?;
        let shape: Option<Vec<_>> = self.tensor.shape.iter().map(|&size| usize::try_from(size).ok()).collect();
        let shape = shape.filter(|shape| limits::admits(shape));
        let absurd = || self.fault(format!("has the shape {:?}", self.tensor.shape), limits::TENSORS);
        Ok(Tensor::new(element, shape.ok_or_else(absurd)?))
    }

    /// Checks that all its data is there, and reads none that is in another file.
    pub fn check(&self) -> Result<()> {
        let ty = self.ty()?;
        if self.tensor.is_external {
            return self.open(&ty).map(drop);
        }
        let proto::Tensor { floats, narrow, signed, doubles, unsigned, raw, .. } = self.tensor;
        let present = match ty.element {
            _ if !raw.is_empty() => raw.len(),
            Element::F32 | Element::C64 => 4 * floats.len(),
            Element::F64 => 8 * doubles.len(),
            Element::I64 => 8 * signed.len(),
            Element::U32 | Element::U64 => ty.element.bytes() * unsigned.len(),
            _ => ty.element.bytes() * narrow.len(),
        };
        self.holds(&ty, present as u64)
    }

    fn holds(&self, ty: &Tensor, present: u64) -> Result<()> {
        if present == bytes(ty) as u64 {
            return Ok(());
        }
        Err(self.fault(format!("is {ty}, which takes {} bytes, but has {present}", bytes(ty)), EXPORT_AGAIN))
    }

    pub fn read(&self) -> Result<Array> {
        self.check()?;
        let (ty, tensor) = (self.ty()?, self.tensor);
        let (element, shape) = (ty.element, ty.shape.clone());
        let mut array = match element {
            _ if tensor.is_external => Array { element, shape, bytes: self.read_external(&ty)? },
            _ if !tensor.raw.is_empty() => Array { element, shape, bytes: tensor.raw.to_vec() },
            Element::F32 | Element::C64 => {
                Array { element, shape, bytes: tensor.floats.iter().flat_map(|value| value.to_le_bytes()).collect() }
            }
            Element::F64 => Array::from_bits(element, shape, tensor.doubles.iter().map(|value| value.to_bits())),
            Element::I64 => Array::from_bits(element, shape, tensor.signed.iter().map(|&value| value as u64)),
            Element::U32 | Element::U64 => Array::from_bits(element, shape, tensor.unsigned.iter().copied()),
            _ => Array::from_bits(element, shape, tensor.narrow.iter().map(|&value| value as u64)),
        };
        if element == Element::Bool {
            array.bytes.iter_mut().for_each(|byte| *byte = (*byte != 0).into());
        }
        Ok(array)
    }

    fn entry(&self, key: &str) -> Option<&str> {
        self.tensor.external.iter().find(|pair| pair.key == key).map(|pair| pair.value.as_str())
    }

    fn unreadable(&self, cause: impl std::fmt::Display) -> Diagnostic {
        let name = self.entry("location").unwrap_or_default();
        let remedy = "keep the model's data files, whole, in the folder of the model";
        self.fault(format!("has its data in `{name}`, which {cause}"), remedy)
    }

    /// The file that holds its data, as the model names it.
    ///
    /// Links may lead only into the model's folder or, if the model is itself a link, into the folder that it leads to.
    pub fn data_file(&self) -> Result<PathBuf> {
        let name = Path::new(self.entry("location").unwrap_or_default());
        let model = self.path.ok_or_else(|| self.unreadable("a model that is given as bytes cannot reach"))?;
        let outside = || self.unreadable("is outside the model's folder");
        if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(outside());
        }
        let failed = |fault| self.unreadable(format!("cannot be read: {fault}"));
        let named = model.with_file_name("").join(name);
        let real = named.canonicalize().map_err(failed)?;
        let folders =
            [model.with_file_name("").join(".").canonicalize(), model.canonicalize().map(|it| it.with_file_name(""))];
        if !folders.iter().flatten().any(|folder| real.starts_with(folder)) {
            return Err(outside());
        }
        if real.is_file() { Ok(named) } else { Err(self.unreadable("is not a file")) }
    }

    /// That file, at the tensor's first byte.
    fn open(&self, ty: &Tensor) -> Result<File> {
        let number = |key: &str| {
            let invalid = |text| self.fault(format!("has `{text}` for the {key} of its data"), EXPORT_AGAIN);
            self.entry(key).map(|text| text.parse::<u64>().map_err(|_| invalid(text))).transpose()
        };
        let offset = number("offset")?.unwrap_or(0);
        number("length")?.map_or(Ok(()), |length| self.holds(ty, length))?;
        let failed = |fault| self.unreadable(format!("cannot be read: {fault}"));
        let mut file = File::open(self.data_file()?).map_err(failed)?;
        let (size, end) = (file.metadata().map_err(failed)?.len(), offset.saturating_add(bytes(ty) as u64));
        if size < end {
            return Err(self.unreadable(format!("has {size} bytes where {end} are needed")));
        }
        file.seek(SeekFrom::Start(offset)).map_err(failed)?;
        Ok(file)
    }

    fn read_external(&self, ty: &Tensor) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        data.try_reserve_exact(bytes(ty)).map_err(|_| self.unreadable("does not fit this machine's memory"))?;
        let read = self.open(ty)?.take(bytes(ty) as u64).read_to_end(&mut data);
        self.holds(ty, read.map_err(|fault| self.unreadable(format!("cannot be read: {fault}")))? as u64)?;
        Ok(data)
    }
}

pub fn bytes(ty: &Tensor) -> usize {
    ty.elements() * ty.element.bytes()
}
