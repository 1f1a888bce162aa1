//! One PE's part of an artifact, as text: its routes, queues, tiles and code.

use std::fmt::{self, Write};

use waferc_fabric::artifact::{Region, Resident};
use waferc_fabric::encoding;
use waferc_fabric::layout::Axis;
use waferc_fabric::routing::{Area, Position, Route};

use crate::{Artifact, Error};

impl Artifact {
    /// Lists the PE at a logical position, in each region that has one.
    pub fn listing(&self, [x, y]: [u32; 2]) -> Result<String, Error> {
        let mut text = String::new();
        for (index, region) in self.compiled.regions.iter().enumerate() {
            if x < region.width && y < region.height {
                self.list(&mut text, index, region, [x, y]).expect("a string takes any text");
            }
        }
        if text.is_empty() {
            let cause = format!("{} has no PE {x},{y}", self.file);
            return Err(Error::Option { cause, remedy: "`waferc inspect --pes` lists those that it has".to_owned() });
        }
        Ok(text)
    }

    fn list(&self, out: &mut String, index: usize, region: &Region, [x, y]: [u32; 2]) -> fmt::Result {
        let [column, row] = region.binding.physical(x, y);
        let covers = |area: &Area| area.x.contains(x) && area.y.contains(y);
        writeln!(out, "PE {x},{y} of region {index}, at ({column}, {row}) on the wafer\n\nroutes")?;
        for span in region.routes.iter().filter(|span| covers(&span.area)) {
            writeln!(out, "  colour {:<3}{}", span.color.0, describe(&span.route))?;
        }
        writeln!(out, "\nqueues")?;
        for span in region.queues.iter().filter(|span| covers(&span.area)) {
            writeln!(out, "  {} {} on colour {}", span.flow, span.queue.0, span.color.0)?;
        }
        writeln!(out, "\ntiles, by address")?;
        let residents = self.compiled.arguments.iter().chain(&self.compiled.results);
        for Resident { port, planes, .. } in residents.filter(|resident| resident.region as usize == index) {
            let shape = port.resident_shape();
            for plane in planes {
                let holds = |axis: Axis| {
                    let holders = plane.layout.holders(axis, &shape, region.size()[axis as usize]);
                    holders.contains(&([x, y][axis as usize] as usize))
                };
                if Axis::BOTH.into_iter().all(holds) {
                    writeln!(
                        out,
                        "  {:>6}  {} {}{:?}",
                        plane.address,
                        port.name,
                        port.element,
                        plane.layout.tile(&shape)
                    )?;
                }
            }
        }
        writeln!(out, "\ncode")?;
        let mut origins = region.origins.iter().peekable();
        for (at, instruction) in (0..).zip(encoding::decode(&region.code).expect("an artifact's code is valid")) {
            if let Some(origin) = std::iter::from_fn(|| origins.next_if(|origin| origin.first <= at)).last() {
                writeln!(out, "  ; {} for {} at {}:{}", origin.step, origin.op, origin.file, origin.line)?;
            }
            writeln!(out, "  {at:>6}  {instruction}")?;
        }
        Ok(())
    }
}

fn describe(Route { positions, ring, filter }: &Route) -> String {
    let position = |Position { input, outputs }: &Position| {
        format!("{input} -> {}", outputs.iter().map(|output| output.to_string()).collect::<Vec<_>>().join(" "))
    };
    let positions = positions.iter().map(position).collect::<Vec<_>>().join(", then ");
    let filter = filter.map(|it| format!("; the core takes {} of each {}, from {}", it.length, it.period, it.start));
    format!("{positions}{}{}", if *ring { ", in a ring" } else { "" }, filter.unwrap_or_default())
}
