//! Holds arrays against a program's arguments and results.

use std::borrow::Cow;
use std::sync::Arc;

use waferc_fabric::array::{Array, DefaultValue, Port};

use super::{Arrays, Comparison, Side, Tolerance, Weights};
use crate::Error;

pub(crate) struct Signature<'a> {
    /// The arguments, and the results.
    pub ports: [Vec<Port>; 2],
    pub file: &'a str,
}

impl Signature<'_> {
    pub fn select<'s>(&self, side: Side, arrays: &'s Arrays) -> Result<Vec<Cow<'s, Array>>, Error> {
        arrays.for_ports(side, &self.ports[side as usize])
    }

    pub fn random_inputs(&self, weights: &Weights, seed: u64) -> Result<Arrays, Error> {
        Arrays::random(&self.ports[Side::Arguments as usize], (weights, |_| true), seed, self.file)
    }

    /// The arguments' default values, once those that `arrays` has have been set.
    pub fn defaults(&self, arrays: &Arrays) -> Result<Vec<Arc<DefaultValue>>, Error> {
        let ports = &self.ports[Side::Arguments as usize];
        let given = super::ports::find(&[arrays], Side::Arguments, ports, &|_| true)?;
        let default = |(array, port): (Option<Cow<Array>>, &Port)| match (array, port.default_value()) {
            (Some(array), old) if old.is_none_or(|old| !old.is_fixed) => {
                Some(DefaultValue { name: port.name.clone(), array: array.into_owned(), is_fixed: false })
            }
            (_, old) => old.cloned(),
        };
        Ok(given.into_iter().zip(ports).filter_map(default).map(Arc::new).collect())
    }

    pub fn compare(&self, actual: &Arrays, expected: &Arrays, tolerance: Tolerance) -> Result<Vec<Comparison>, Error> {
        let (expected, actual) = (self.select(Side::Results, expected)?, self.select(Side::Results, actual)?);
        let labels = Side::Results.labels(&self.ports[Side::Results as usize]);
        let compare =
            |(index, (actual, expected)): (usize, _)| Comparison::new(&labels[index], actual, expected, tolerance);
        Ok(actual.iter().map(|it| &**it).zip(expected.iter().map(|it| &**it)).enumerate().map(compare).collect())
    }
}
