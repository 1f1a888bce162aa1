//! Files of named arrays, from which each is read only when it is wanted.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use waferc_fabric::array::{Array, Port};
use waferc_import::Onnx;
use zip::ZipArchive;

use super::{Arrays, MAX_BYTES, Side, npy, npz, ports, safetensors, shards};
use crate::files::{self, MAX_PROGRAM_BYTES};
use crate::{Diagnostic, Error};

pub const REMEDY: &str = "save numeric arrays with numpy.savez(FILE, arg0=..., arg1=...), or as safetensors";

/// An open file of any of the formats. Its errors are causes.
#[derive(Debug)]
pub enum Stored<R> {
    /// A lone array goes by the name that `numpy.savez` would give it.
    Npy(R),
    Npz(ZipArchive<R>, npz::Names),
    Safetensors(R, BTreeMap<String, safetensors::Entry>),
    Onnx(Arc<Onnx>),
}

impl<R: Read + Seek> Stored<R> {
    pub fn open(mut file: R) -> Result<Self, String> {
        let mut start = Vec::new();
        file.by_ref().take(9).read_to_end(&mut start).map_err(|fault| fault.to_string())?;
        if start.starts_with(npy::MAGIC) {
            Ok(Self::Npy(file))
        } else if safetensors::sniff(&start) {
            safetensors::index(&mut file).map(|index| Self::Safetensors(file, index))
        } else if start.starts_with(b"PK") {
            npz::index(file).map(|(archive, names)| Self::Npz(archive, names))
        } else {
            Err("this is not an .npz, .npy or safetensors file".to_owned())
        }
    }

    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Npy(_) => vec!["arr_0".to_owned()],
            Self::Npz(_, names) => names.iter().map(|(name, _)| name.clone()).collect(),
            Self::Safetensors(_, index) => index.keys().cloned().collect(),
            Self::Onnx(model) => model.stored_names(),
        }
    }

    /// The array of the name at this place, if it has at most `room` bytes.
    pub fn read(&mut self, place: usize, name: &str, room: u64) -> Result<Array, String> {
        let array = match self {
            Self::Npy(file) => file.rewind().map_err(|fault| fault.to_string()).and_then(|()| npy::read(file, room)),
            Self::Npz(archive, names) => npy::read(archive.by_index(names[place].1).map_err(npz::damaged)?, room),
            Self::Safetensors(file, index) => safetensors::read(file, &index[name]),
            Self::Onnx(model) => return model.stored_array(place).map_err(|fault| fault.cause),
        };
        array.map_err(|cause| format!("the array `{name}` {cause}"))
    }
}

/// Weights in `.npz`, safetensors or ONNX files, by name. The host reads each as it loads it into the simulated SRAM,
/// which then has the only copy.
#[derive(Debug, Default)]
pub struct Weights {
    files: Vec<(PathBuf, Mutex<Stored<BufReader<File>>>)>,
    /// The file of each name, and its place there.
    places: BTreeMap<String, [usize; 2]>,
    /// How many of the files the caller named. Any others are models to fall back on.
    given: usize,
    /// The names that a model has accounted for, as those of its stored tensors.
    taken: BTreeSet<String>,
}

fn lock<T>(file: &Mutex<T>) -> MutexGuard<'_, T> {
    file.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The model in a file whose first bytes look like ONNX, unless the rest shows that it is none.
fn open_onnx(path: &Path) -> Result<Option<Arc<Onnx>>, Error> {
    let (bytes, file) = (files::read(path, MAX_PROGRAM_BYTES)?, path.display().to_string());
    let onnx = Onnx::sniff(&bytes).then(|| Onnx::decode(bytes, &file, Some(path))).transpose();
    Ok(onnx.map_err(|fault| Error::Format(Diagnostic::of_compiler(fault, &file)))?.map(Arc::new))
}

impl Weights {
    /// Reads the names in some files. The index of a sharded checkpoint stands for its shards.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let mut weights = Self::default();
        for path in paths {
            let path = path.as_ref();
            if weights.add(path)? {
                continue;
            }
            for (shard, names) in shards::open(path)? {
                let number = weights.files.len();
                weights.add(&shard)?;
                if let Some(name) = names.iter().find(|&name| weights.places.get(name).is_none_or(|at| at[0] != number))
                {
                    let cause = format!("the index puts `{name}` in {}, which lacks it", shard.display());
                    return Err(Error::Arrays(Diagnostic::new(path, cause, "give the shards that were saved with it")));
                }
            }
        }
        Ok(Self { given: weights.files.len(), ..weights })
    }

    /// Adds a file, unless it is an index.
    fn add(&mut self, path: &Path) -> Result<bool, Error> {
        let unreadable = |source| Error::Read { path: path.to_owned(), source };
        let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
        let start = file.fill_buf().map_err(unreadable)?;
        let model = if Onnx::sniff(start) && !safetensors::sniff(start) { open_onnx(path)? } else { None };
        if model.is_none() && shards::sniff(start) && !safetensors::sniff(start) {
            return Ok(false);
        }
        let stored = model.map_or_else(|| Stored::open(file), |model| Ok(Stored::Onnx(model)));
        let stored = stored.map_err(|cause| Error::Format(Diagnostic::new(path, cause, REMEDY)))?;
        for (place, name) in stored.names().into_iter().enumerate() {
            if let Some([other, _]) = self.places.insert(name.clone(), [self.files.len(), place]) {
                let other = self.files.get(other).map_or(path, |file| &file.0);
                let cause = format!("`{name}` is in {} too", other.display());
                return Err(Error::Arrays(Diagnostic::new(path, cause, "give each weight once")));
            }
        }
        self.files.push((path.to_owned(), Mutex::new(stored)));
        Ok(true)
    }

    /// The files that it reads.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.0.as_path())
    }

    /// Adds what it has for these arguments to some arrays, whose own go first.
    pub(crate) fn read_into(&self, arrays: &mut Arrays, ports: &[Port]) -> Result<(), Error> {
        self.check_used(ports)?;
        for (name, port) in self.names(ports).into_iter().zip(ports).filter_map(|(name, port)| Some((name?, port))) {
            let (array, path) = self.read(&name)?;
            let array = ports::suited(&name, Cow::Owned(array), port);
            let array = array.map_err(|cause| Error::Arrays(Diagnostic::new(path, cause, ports::RETYPE)))?;
            arrays.insert_fallback(&port.name, super::Array(array.into_owned()));
        }
        Ok(())
    }

    /// Whether an array repeats one that an argument takes, as the second name of a tied weight does.
    fn is_tied(&self, name: &str, ports: &[Port]) -> bool {
        let Ok((array, _)) = self.read(name) else { return false };
        let alike = self.names(ports).into_iter().zip(ports).filter(|(_, port)| port.shape == array.shape);
        alike.filter_map(|(name, _)| self.read(&name?).ok()).any(|(other, _)| other == array)
    }

    /// Adds the tensors that an ONNX model stores, under the names that it lacks.
    pub(crate) fn add_fallbacks(&mut self, onnx: Arc<Onnx>) {
        for (place, name) in onnx.stored_names().into_iter().enumerate() {
            self.places.entry(name).or_insert([self.files.len(), place]);
        }
        self.files.push((onnx.file().into(), Mutex::new(Stored::Onnx(onnx))));
    }

    /// The name under which it has each argument, if it does.
    pub(crate) fn names(&self, ports: &[Port]) -> Vec<Option<String>> {
        // The names in a model are never positions.
        let is_in_model = |name: &str| Some(matches!(*lock(&self.files[self.places.get(name)?[0]].1), Stored::Onnx(_)));
        let names = Side::Arguments.pair(ports, true, |name| is_in_model(name) == Some(false));
        let own = |port: &Port| (is_in_model(&port.name) == Some(true)).then(|| port.name.clone());
        names.into_iter().zip(ports).map(|(name, port)| name.or_else(|| own(port))).collect()
    }

    /// Refuses weights that a program would ignore.
    ///
    /// A program whose arguments are only numbered has no tensors with names, so a file may hold more than it needs. So may
    /// an artifact's own ONNX model, whose small tensors are constants. Otherwise a stray name may be meant for a tensor
    /// whose old value would then be used.
    pub(crate) fn check_used(&self, ports: &[Port]) -> Result<(), Error> {
        let used: BTreeSet<_> = self.names(ports).into_iter().flatten().chain(self.taken.iter().cloned()).collect();
        let models = Vec::from_iter(self.files[self.given..].iter().map(|(_, model)| lock(model).names()));
        let stored = BTreeSet::from_iter(models.iter().flatten());
        let has_names = ports.iter().enumerate().any(|(at, port)| port.name != Side::Arguments.name(at));
        for (number, (path, file)) in self.files[..self.given].iter().enumerate() {
            let names = self.places.iter().filter(|(_, place)| place[0] == number).map(|(name, _)| name.clone());
            let (matched, stray): (Vec<_>, Vec<_>) = names.partition(|name| used.contains(name));
            let is_strict = !models.is_empty() || has_names && !matches!(*lock(file), Stored::Onnx(_));
            let is_tied = || models.is_empty() && has_names && stray.iter().all(|name| self.is_tied(name, ports));
            if (matched.is_empty() || is_strict && !stray.is_empty()) && (stray.is_empty() || !is_tied()) {
                let cause = match stray.len() {
                    0 => "this file holds no arrays".to_owned(),
                    _ => format!("the program has no argument for {}", ports::listing(&stray, ", ")),
                };
                let known = ports.iter().map(|port| &port.name).filter(|name| !stored.contains(name));
                let known = ports::listing(&Vec::from_iter(known.chain(stored.iter().copied()).cloned()), ", ");
                let constants =
                    "a small tensor of an ONNX model is a constant of its artifact unless --weights names it";
                let remedy = format!("rename or remove each: the program has {known}; {constants}");
                return Err(Error::Arrays(Diagnostic::new(path, cause, remedy)));
            }
        }
        Ok(())
    }

    /// Notes that a model stores tensors of these names, and has taken the values that it has for them.
    pub(crate) fn mark_taken(&mut self, names: Vec<String>) {
        self.taken.extend(names);
    }

    /// Whether a file that the caller named has this name.
    pub(crate) fn is_given(&self, name: &str) -> bool {
        self.places.get(name).is_some_and(|place| place[0] < self.given)
    }

    /// An array that it has, with its file.
    pub(crate) fn read(&self, name: &str) -> Result<(Array, &Path), Error> {
        let [file, place] = self.places[name];
        let (path, stored) = &self.files[file];
        let array = lock(stored).read(place, name, MAX_BYTES);
        Ok((array.map_err(|cause| Error::Format(Diagnostic::new(path, cause, REMEDY)))?, path))
    }
}
