//! Replicas need one proof. A check follows neither data nor time, so it cannot tell apart regions that differ only in their
//! place on the wafer, in the cycles that are predicted for them there, and in the rows of the caller's arrays that they hold.

use std::borrow::Cow;

use waferc_fabric::artifact::{Artifact, Region, Resident};

/// A valid artifact without the regions after the first, if it has no wires and they are all its replicas.
pub(crate) fn first(artifact: &Artifact) -> Cow<'_, Artifact> {
    let Artifact { name, target, regions, wires, arguments, results, prediction, .. } = artifact;
    let in_region = |residents: &[Resident], number: usize| {
        Vec::from_iter(residents.iter().filter(|resident| resident.region as usize == number).cloned())
    };
    let form = |number: usize| {
        let held = |it: Resident| (it.port.element, it.port.resident_shape(), it.planes);
        let residents = [arguments, results].map(|side| Vec::from_iter(in_region(side, number).into_iter().map(held)));
        let mut region = Region { binding: regions[0].binding.clone(), ..regions[number].clone() };
        region.origins.iter_mut().for_each(|origin| origin.note = None);
        (region, residents)
    };
    let model = (regions.len() > 1 && wires.is_empty()).then(|| form(0));
    if !model.is_some_and(|model| (1..regions.len()).all(|number| form(number) == model)) {
        return Cow::Borrowed(artifact);
    }
    let (name, target, regions, wires, trade) =
        (name.clone(), target.clone(), regions[..1].to_vec(), Vec::new(), Vec::new());
    let [arguments, results] = [arguments, results].map(|side| in_region(side, 0));
    let (prediction, model, trials) = (*prediction, Default::default(), None);
    Cow::Owned(Artifact { name, target, regions, wires, arguments, results, prediction, trade, model, trials })
}
