//! Finds each argument of a run when the host wants it: among those of the call, in SRAM, or in a file of weights.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use waferc_fabric::array::{Array, Port};
use waferc_sim::Fault;

use super::ports::{self, Side};
use super::{Arrays, Weights};
use crate::{Diagnostic, Error};

pub(crate) struct Supply<'a> {
    ports: &'a [Port],
    /// By item and position, what the caller has passed.
    given: Vec<Vec<Option<Cow<'a, Array>>>>,
    /// Which of `given` each item is.
    items: Vec<usize>,
    resident: &'a [bool],
    weights: Option<&'a Weights>,
    /// What `weights` calls each argument.
    stored: Vec<Option<String>>,
    /// Why a file could not be read, which the simulator has no words for.
    fault: Mutex<Option<Error>>,
}

impl<'a> Supply<'a> {
    /// Each item is some sets of arrays, of which the first that has an argument gives it. Those that are `resident` may be
    /// left out.
    pub fn new(
        ports: &'a [Port],
        items: &[Vec<&'a Arrays>],
        resident: &'a [bool],
        weights: Option<&'a Weights>,
    ) -> Result<Self, Error> {
        let stored = weights.map_or_else(|| vec![None; ports.len()], |weights| weights.names(ports));
        weights.iter().try_for_each(|weights| weights.check_used(ports))?;
        let is_optional = |at: usize| resident.get(at) == Some(&true) || stored[at].is_some();
        let (mut given, mut places) = (Vec::new(), Vec::new());
        for same in items
            .chunk_by(|a, b| a.iter().map(|&it| std::ptr::from_ref(it)).eq(b.iter().map(|&it| std::ptr::from_ref(it))))
        {
            places.extend(same.iter().map(|_| given.len()));
            given.push(ports::find(&same[0], Side::Arguments, ports, &is_optional)?);
        }
        Ok(Self { ports, given, items: places, resident, weights, stored, fault: Mutex::default() })
    }

    pub fn fault(&self) -> Option<Error> {
        self.fault.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn stored(&self, position: usize) -> Result<Option<Cow<'a, Array>>, Error> {
        let (port, Some(weights)) = (&self.ports[position], self.weights) else { return Ok(None) };
        let Some(name) = &self.stored[position] else { return Ok(None) };
        let (array, path) = weights.read(name)?;
        let suited = ports::suited(name, Cow::Owned(array), port);
        suited.map(Some).map_err(|cause| Error::Arrays(Diagnostic::new(path, cause, ports::RETYPE)))
    }
}

impl waferc_sim::Supply for Supply<'_> {
    fn items(&self) -> usize {
        self.items.len()
    }

    fn array(&self, item: usize, position: usize) -> Result<Option<Cow<'_, Array>>, Fault> {
        match &self.given[self.items[item]][position] {
            Some(array) => Ok(Some(Cow::Borrowed(array))),
            None if self.resident.get(position) == Some(&true) => Ok(None),
            // From the second item on, a weight that came from a file is in SRAM.
            None if item > 0 && self.ports[position].weight && !self.ports[position].streamed => Ok(None),
            None => self.stored(position).map_err(|error| {
                *self.fault.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
                Fault::Cancelled
            }),
        }
    }
}
