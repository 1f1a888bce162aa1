//! Pairs named arrays with a program's arguments or results, and draws random arguments.
//!
//! What comes out has exactly each port's type and shape.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use half::{bf16, f16};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use waferc_fabric::array::{Array, Element, Port};

use super::{Arrays, MAX_BYTES, Typed, Weights, byte_count};
use crate::{Diagnostic, Error};

/// How many names or faults one message lists.
const LISTED: usize = 8;
const FIXED: &str = "decides a shape, so it cannot differ from the default that the program was compiled for";
pub const RETYPE: &str = "save each array with the type and shape that the program was exported for";

#[derive(Clone, Copy)]
pub(crate) enum Side {
    Arguments,
    Results,
}

impl Side {
    pub fn name(self, index: usize) -> String {
        match self {
            Self::Arguments => format!("arg{index}"),
            Self::Results => format!("out{index}"),
        }
    }

    /// What `numpy.savez` calls an array that it is given no name for. Unlike `arg0`, no exporter calls a port that.
    pub fn unnamed(index: usize) -> String {
        format!("arr_{index}")
    }

    /// The names under which arrays for these ports are written: their positions, unless those are the ports' own names in
    /// another order, and so would be read back differently.
    pub fn labels(self, ports: &[Port]) -> Vec<String> {
        let positions = Vec::from_iter((0..ports.len()).map(|at| self.name(at)));
        let written: HashSet<_> = positions.iter().map(String::as_str).collect();
        let read = self.pair(ports, false, |name| written.contains(name));
        read.into_iter().collect::<Option<_>>().unwrap_or(positions)
    }

    /// What each port's array is called in a set: by its position, by its own name, or as `numpy.savez` would.
    ///
    /// One port's own name may be another's position. So no array serves two of unlike names, and own names go first unless
    /// positions explain the set better: by the ports that are paired, those paired in that one way, and those of the kind that
    /// the set is `for_weights` or not.
    pub fn pair(self, ports: &[Port], for_weights: bool, has: impl Fn(&str) -> bool) -> Vec<Option<String>> {
        type Naming<'a> = &'a dyn Fn(usize) -> String;
        let [position, own, numpy]: [Naming; 3] = [&|at| self.name(at), &|at| ports[at].name.clone(), &Self::unnamed];
        let [by_position, by_own] = [[position, own, numpy], [own, position, numpy]].map(|namings| {
            let (mut names, mut owners) = (vec![None; ports.len()], HashMap::new());
            let [at_first, _, in_all] = namings.map(|naming| {
                for (at, found) in names.iter_mut().enumerate().filter(|(_, found)| found.is_none()) {
                    let (name, own) = (Some(naming(at)).filter(|name| has(name)), &ports[at].name);
                    *found = name.filter(|name| *owners.entry(name.clone()).or_insert(own) == own);
                }
                names.iter().flatten().count()
            });
            let of_its_kind = names.iter().zip(ports).filter(|(name, it)| name.is_some() && it.weight == for_weights);
            ([in_all, at_first, of_its_kind.count()], names)
        });
        if by_own.0 >= by_position.0 { by_own.1 } else { by_position.1 }
    }
}

/// The array for each port, from the first of some sets that has it, or else its default value. Only an optional one may
/// be absent.
pub fn find<'a>(
    sets: &[&'a Arrays],
    side: Side,
    ports: &[Port],
    is_optional: &dyn Fn(usize) -> bool,
) -> Result<Vec<Option<Cow<'a, Array>>>, Error> {
    let (mut arrays, mut faults, mut lacking) = (Vec::new(), Vec::new(), Vec::new());
    let paired = Vec::from_iter(sets.iter().map(|set| set.paired(side, ports)));
    for (index, port) in ports.iter().enumerate() {
        let position = side.name(index);
        let name = if port.name == position { position } else { format!("{position} or `{}`", port.name) };
        match paired.iter().find_map(|set| set[index]) {
            Some(found) => match suited(&name, Cow::Borrowed(&found.0), port) {
                Ok(array) => arrays.push(Some(array)),
                Err(fault) => faults.push(fault),
            },
            None if is_optional(index) => arrays.push(None),
            None if let Some(default) = port.default_value() => arrays.push(Some(Cow::Owned(default.array.clone()))),
            None => {
                faults.push(format!("{name} ({}) is missing", Typed(port.element, &port.shape)));
                lacking.push(port);
            }
        }
    }
    if faults.is_empty() {
        return Ok(arrays);
    }
    let names: Vec<_> = sets[0].iter().map(|(name, _)| name.to_owned()).collect();
    let present = if names.is_empty() { "none".to_owned() } else { listing(&names, ", ") };
    let rename = format!("name the arrays {}, {}... in order; here are: {present}", side.name(0), side.name(1));
    let remedy = match lacking.iter().any(|port| port.weight) {
        true => format!("give the weights' file, or the ONNX model, with --weights-from; or {rename}"),
        false if faults.iter().all(|fault| fault.ends_with(FIXED)) => {
            "leave it out, or change the model's default".into()
        }
        false if lacking.is_empty() => RETYPE.into(),
        false => rename,
    };
    Err(Error::Arrays(Diagnostic::new(&sets[0].source, listing(&faults, "; "), remedy)))
}

/// An array as its port takes it. The error is a cause.
pub fn suited<'a>(name: &str, array: Cow<'a, Array>, port: &Port) -> Result<Cow<'a, Array>, String> {
    let unlike = format!("{name} is {}, not {}", Typed(array.element, &array.shape), Typed(port.element, &port.shape));
    let typed =
        if array.element == port.element { Some(array) } else { narrowed(&array, port.element).map(Cow::Owned) };
    let array = typed.filter(|array| array.shape == port.shape).ok_or(unlike)?;
    match port.default_value() {
        Some(default) if default.is_fixed && default.array != *array => Err(format!("{name} {FIXED}")),
        _ => Ok(array),
    }
}

impl Arrays {
    /// The array for each port, if it has one, whatever its type.
    pub(crate) fn paired(&self, side: Side, ports: &[Port]) -> Vec<Option<&super::Array>> {
        self.names(side, ports).into_iter().map(|name| self.get(&name?)).collect()
    }

    /// The name under which it has each port's array, if it does.
    pub(crate) fn names(&self, side: Side, ports: &[Port]) -> Vec<Option<String>> {
        let given = side.pair(ports, false, |name| self.get(name).is_some() && !self.fallbacks.contains(name));
        given
            .into_iter()
            .zip(ports)
            .map(|(name, port)| name.or_else(|| self.fallbacks.get(&port.name).cloned()))
            .collect()
    }

    /// The array for each port.
    pub(crate) fn for_ports(&self, side: Side, ports: &[Port]) -> Result<Vec<Cow<'_, Array>>, Error> {
        Ok(find(&[self], side, ports, &|_| false)?.into_iter().flatten().collect())
    }

    /// Floats from -1 to 1, and integers from 0 to 7, which are likely to be valid as indices and counts.
    pub(crate) fn random(
        ports: &[Port],
        (weights, is_wanted): (&Weights, fn(&Port) -> bool),
        seed: u64,
        program: &str,
    ) -> Result<Self, Error> {
        let stored = weights.names(ports);
        let drawn =
            ports.iter().enumerate().filter(|&(at, port)| stored[at].is_none() && port.default_value().is_none());
        // Each array has its own stretch of one stream, so it is the same whichever others are drawn.
        let mut end = 0;
        let mut drawn = Vec::from_iter(drawn.map(|(at, port)| {
            let first = end;
            end += port.shape.iter().map(|&size| size as u128).product::<u128>() * random_words(port.element);
            (at, port, first)
        }));
        drawn.retain(|(_, port, _)| is_wanted(port));
        let sizes =
            drawn.iter().map(|(_, port, _)| byte_count(port.element.bytes(), &port.shape).unwrap_or(usize::MAX));
        let total = sizes.fold(0, usize::saturating_add);
        if total as u64 > MAX_BYTES {
            let cause = format!("the arguments take {total} bytes, and a run is limited to {} GiB", MAX_BYTES >> 30);
            return Err(Error::Arrays(Diagnostic::new(
                program,
                cause,
                "use --timing-only, or `compile`, which predicts the cycles",
            )));
        }
        let draw = |(at, port, first): (usize, &Port, u128)| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            rng.set_word_pos(first);
            let bits = (0..port.shape.iter().product()).map(|_| random_bits(port.element, &mut rng));
            (at, Array::from_bits(port.element, port.shape.clone(), bits))
        };
        Ok(Self::labelled(Side::Arguments, ports, drawn.into_par_iter().map(draw).collect::<Vec<_>>()))
    }
}

pub fn listing(items: &[String], separator: &str) -> String {
    let shown = items[..items.len().min(LISTED)].join(separator);
    if items.len() > LISTED { format!("{shown}{separator}and {} more", items.len() - LISTED) } else { shown }
}

/// NumPy's 64-bit defaults stand for the 32-bit types, as they do when JAX is called. Integers must be in range.
fn narrowed(array: &Array, element: Element) -> Option<Array> {
    let narrow = |bits: u64| match (array.element, element) {
        (Element::F64, Element::F32) => Some((f64::from_bits(bits) as f32).to_bits()),
        (Element::I64, Element::I32) => i32::try_from(bits.cast_signed()).ok().map(i32::cast_unsigned),
        (Element::U64, Element::U32) => u32::try_from(bits).ok(),
        _ => None,
    };
    let bits: Option<Vec<_>> = array.bits().map(|bits| narrow(bits).map(u64::from)).collect();
    Some(Array::from_bits(element, array.shape.clone(), bits?))
}

/// The words of the stream that [`random_bits`] takes.
fn random_words(element: Element) -> u128 {
    if matches!(element, Element::F16 | Element::BF16 | Element::F32 | Element::F64) { 1 } else { 2 }
}

fn random_bits(element: Element, rng: &mut ChaCha8Rng) -> u64 {
    let mut real = || rng.random_range(-1.0_f32..1.0);
    match element {
        Element::F16 => f16::from_f32(real()).to_bits().into(),
        Element::BF16 => bf16::from_f32(real()).to_bits().into(),
        Element::F32 => real().to_bits().into(),
        Element::F64 => f64::from(real()).to_bits(),
        Element::C64 => u64::from(real().to_bits()) | u64::from(real().to_bits()) << 32,
        Element::Bool => rng.random_range(0..2),
        _ => rng.random_range(0..8),
    }
}
