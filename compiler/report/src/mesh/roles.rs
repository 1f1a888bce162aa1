//! Which of the arguments that the host moves in each call may be state, and which may be weights. Only the caller knows, so
//! advice that rests on this says "if".

use std::collections::HashMap;

use waferc_fabric::array::Port;
use waferc_fabric::artifact::Artifact;

/// An argument with less than this share of the largest one's bytes has little to gain as a weight, and is likelier an input.
/// The largest counts as no less than this share of all that is moved.
const LEAST_WEIGHT: f64 = 0.1;
/// So many of the largest arguments may be weights, and all of a type that so many have, as the layers of a network do.
const MOST_WEIGHTS: usize = 3;
const FEWEST_LAYERS: usize = 4;

pub struct Roles {
    /// Arguments, each with the result that has its type. They are paired in order, where there are as many of either.
    pub state: Vec<[Port; 2]>,
    /// Large or like arguments whose type no result has, the largest first. If that is all of them, the smallest is left out, since
    /// something must change from call to call.
    pub weights: Vec<Port>,
    /// Of all the arguments and results that are moved.
    pub moved_bytes: f64,
}

pub fn bytes(port: &Port) -> f64 {
    port.shape.iter().map(|&size| size as f64).product::<f64>() * port.element.bytes() as f64
}

impl Roles {
    pub fn of(artifact: &Artifact) -> Self {
        let [mut arguments, mut results] =
            artifact.wholes().map(|side| Vec::from_iter(side.into_iter().map(|it| it.port)));
        results.retain(|result| arguments.iter().all(|it| it.donated.as_ref() != Some(&result.name)));
        arguments.retain(|it| !it.weight && it.donated.is_none());
        let moved_bytes: f64 = arguments.iter().chain(&results).map(bytes).sum();
        let mut alike = HashMap::<_, [Vec<&Port>; 2]>::new();
        for (side, ports) in [&arguments, &results].into_iter().enumerate() {
            ports.iter().for_each(|it| alike.entry((it.element, &it.shape)).or_default()[side].push(it));
        }
        let (mut state, mut weights) = (Vec::new(), Vec::new());
        for argument in &arguments {
            let [peers, heirs] = &alike[&(argument.element, &argument.shape)];
            if heirs.is_empty() {
                weights.push(argument.clone());
            } else if peers.len() == heirs.len() {
                let heir = peers.iter().zip(heirs).find(|(peer, _)| peer.name == argument.name);
                state.extend(heir.map(|(_, &heir)| [argument.clone(), heir.clone()]));
            }
        }
        weights.sort_by(|a, b| bytes(b).total_cmp(&bytes(a)));
        state.sort_by(|a, b| bytes(&b[0]).total_cmp(&bytes(&a[0])));
        let largest = weights.first().map_or(0.0, bytes).max(LEAST_WEIGHT * moved_bytes);
        let mut places = 0..;
        weights.retain(|port| {
            let is_large = places.next() < Some(MOST_WEIGHTS) && bytes(port) >= LEAST_WEIGHT * largest;
            is_large || port.element.is_float() && alike[&(port.element, &port.shape)][0].len() >= FEWEST_LAYERS
        });
        weights.truncate(arguments.len().saturating_sub(1));
        Self { state, weights, moved_bytes }
    }
}
