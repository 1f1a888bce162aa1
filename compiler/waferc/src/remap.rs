//! Binds an artifact to another wafer. Only the binding changes, so results keep their bits.

use waferc_fabric::artifact::{self, Region};
use waferc_fabric::binding::Binding;
use waferc_fabric::defects;
use waferc_place::{Floor, NoRoom, Request, Tenant};

use crate::{Artifact, DefectMap, Diagnostic, Error};

/// An artifact on its new wafer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remapped {
    pub artifact: Artifact,
    /// How many logical PEs now lie on another physical one.
    pub moved_pes: usize,
}

impl Artifact {
    /// The same logical program on the wafer of `defects`, with as few PEs moved as can be found.
    pub fn remap(&self, defects: &DefectMap) -> Result<Remapped, Error> {
        let refusal = |cause: String, remedy: String| {
            let cause = format!("the program cannot be bound to the wafer of {}: {cause}", defects.file);
            Error::Wafer(Diagnostic::new(&self.file, cause, remedy))
        };
        let maps =
            Vec::from_iter(defects.of_wafers(self.compiled.wafers() as usize)?.into_iter().map(|wafer| &wafer.map));
        let compiled = match self.shifted(&maps) {
            Ok(compiled) => compiled,
            Err(Some(fault)) if self.compiled.regions.len() == 1 => {
                let again = if fault.largest.is_some() { "compile the model again: " } else { "" };
                return Err(refusal(fault.to_string(), format!("{again}{}", fault.remedy())));
            }
            Err(_) => self.rearranged(&maps).ok_or_else(|| {
                let [width, height] = defects.survey(&self.target()).census().largest_region.unwrap_or_default();
                let remedy =
                    format!("compile the model again for this wafer, whose largest region is {width}x{height}");
                refusal("its regions and their wires do not fit round the defects together".into(), remedy)
            })?,
        };
        let pairs = self.compiled.regions.iter().zip(&compiled.regions);
        let moved_pes = pairs.map(|(old, new)| waferc_place::moved(&old.binding, &new.binding, old.width)).sum();
        let artifact = Self { compiled, file: self.file.clone(), proof: None };
        artifact.check(defects)?;
        Ok(Remapped { artifact, moved_pes })
    }

    /// Each region dodges the new defects by itself, with the others where they are.
    fn shifted(&self, maps: &[&defects::DefectMap]) -> Result<artifact::Artifact, Option<NoRoom>> {
        let mut regions = self.compiled.regions.clone();
        for index in 0..regions.len() {
            let others = regions.iter().enumerate().filter(|&(other, _)| other != index).map(|(_, region)| region);
            let Region { binding, width, .. } = &regions[index];
            let (map, others) =
                (maps[binding.number as usize], others.filter(|it| it.binding.number == binding.number));
            if map.admit(binding, *width, &self.compiled.target).is_ok() {
                regions[index].binding.wafer = map.size();
                continue;
            }
            regions[index].binding =
                waferc_place::remap(binding, *width, &without(map, others), &self.compiled.target)?;
        }
        self.rebound(regions.into_iter().map(|region| region.binding), maps).ok_or(None)
    }

    fn rearranged(&self, maps: &[&defects::DefectMap]) -> Option<artifact::Artifact> {
        let artifact::Artifact { regions, wires, target, .. } = &self.compiled;
        let ask = |region: &Region| Request {
            offers: vec![([region.width, region.height], 1.0)],
            crossings: 1.0,
            ..Request::default()
        };
        let links: Vec<_> =
            wires.iter().map(|wire| ([wire.from.region as usize, wire.to.region as usize], 1.0)).collect();
        let rebound = |picks: &[(usize, Binding)]| self.rebound(picks.iter().map(|pick| pick.1.clone()), maps);
        let requests = Vec::from_iter(regions.iter().map(ask));
        rebound(&Floor::new(maps, target).arrange(&requests, &links, &|picks| rebound(picks).is_some())?)
    }

    /// The program under these bindings. Its wires stay as they are if they still serve.
    fn rebound(
        &self,
        bindings: impl Iterator<Item = Binding>,
        maps: &[&defects::DefectMap],
    ) -> Option<artifact::Artifact> {
        let mut new = self.compiled.clone();
        new.regions.iter_mut().zip(bindings).for_each(|(region, binding)| region.binding = binding);
        if new.validate().is_err() || (0..).zip(maps).any(|(number, map)| map.admit_wafer(&new, number).is_err()) {
            let tenant = |region: &Region| Tenant {
                binding: region.binding.clone(),
                width: region.width,
                colors: region.colors(),
            };
            let (tenants, ends) = (
                Vec::from_iter(new.regions.iter().map(tenant)),
                new.wires.iter().map(|wire| ([wire.from, wire.to], wire.words)),
            );
            new.wires = waferc_place::connect(&tenants, &Vec::from_iter(ends), maps, &new.target).ok()?;
            new.validate().ok()?;
        }
        Some(new)
    }
}

/// The wafer with all that some regions span taken as dead.
fn without<'a>(map: &defects::DefectMap, regions: impl Iterator<Item = &'a Region>) -> defects::DefectMap {
    let (mut listed, [width, height]) = (map.listed().clone(), map.size());
    let spans = regions.flat_map(|region| region.binding.spans(region.width));
    let on_wafer = spans.filter(|&[x, y, ..]| x < width && y < height);
    listed.rects.extend(on_wafer.map(|[x, y, across, _]| [x, y, across.min(width - x), 1]));
    defects::DefectMap::new(map.size(), listed).expect("the rows are cut to the wafer")
}
