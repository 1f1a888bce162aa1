//! One PE's part of an artifact, as text: its routes, queues, memory and code.

use std::fmt::{self, Write};

use waferc_fabric::artifact::{Buffer, Constant, Region, Resident, Storage};
use waferc_fabric::encoding;
use waferc_fabric::routing::Area;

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
        let (gate_routes, gate_queues): (Vec<_>, Vec<_>) = self.compiled.gate_settings(index).unzip();
        for span in region.routes.iter().chain(&gate_routes).filter(|span| covers(&span.area)) {
            writeln!(out, "  colour {:<3}{}", span.color.0, span.route)?;
        }
        writeln!(out, "\nqueues")?;
        for span in region.queues.iter().chain(&gate_queues).filter(|span| covers(&span.area)) {
            writeln!(out, "  {} {} on colour {}", span.flow, span.queue.0, span.color.0)?;
        }
        if !region.reroutes.is_empty() {
            writeln!(out, "\nreroutes")?;
        }
        for (number, route) in region.reroutes.iter().enumerate() {
            writeln!(out, "  {number:<10}{route}")?;
        }
        writeln!(out, "\nmemory, by address and bytes")?;
        for (address, bytes, what) in self.memory_map(index, region, [x, y]) {
            writeln!(out, "  {address:>6} {bytes:>6}  {what}")?;
        }
        if !region.buffers.is_empty() {
            writeln!(out, "\nbuffers, by address and bytes, with the instructions for which they live")?;
        }
        for Buffer { name, address, bytes, live } in &region.buffers {
            let live = Vec::from_iter(live.iter().map(|[start, end]| format!("{start} up to {end}")));
            writeln!(out, "  {address:>6} {bytes:>6}  {name}: {}", live.join(", "))?;
        }
        writeln!(out, "\ncode")?;
        let mut origins = region.origins.iter().peekable();
        for (at, instruction) in (0..).zip(encoding::decode(&region.code).expect("an artifact's code is valid")) {
            if let Some(origin) = std::iter::from_fn(|| origins.next_if(|origin| origin.first <= at)).last() {
                let joint = if origin.op.is_empty() { "" } else { " for " };
                writeln!(out, "  ; {}{joint}{} at {}:{}", origin.step, origin.op, origin.file, origin.line)?;
            }
            writeln!(out, "  {at:>6}  {instruction}")?;
        }
        Ok(())
    }

    /// Covers all of a PE's SRAM. A result may lie where an argument began.
    fn memory_map(&self, index: usize, region: &Region, position: [u32; 2]) -> Vec<(u64, u64, String)> {
        let mut map = Vec::new();
        let mut add = |name: String, Storage { layout, address }, shape: &[usize], width: usize| {
            if layout.is_on(position.map(|at| at as usize), shape, region.size()) {
                let tile = layout.tile(shape);
                let bytes = tile.iter().fold(width, |bytes, &size| bytes.saturating_mul(size));
                map.push((u64::from(address), bytes as u64, format!("{name}{tile:?}")));
            }
        };
        let residents = self.compiled.arguments.iter().chain(&self.compiled.results);
        for Resident { port, planes, .. } in residents.filter(|resident| resident.region as usize == index) {
            let (shape, width) = (port.resident_shape(), port.element.bytes().min(4));
            planes.iter().for_each(|&plane| add(format!("{} {}", port.name, port.element), plane, &shape, width));
        }
        for Constant { array, storage } in &region.constants {
            add(format!("constant {}", array.element), *storage, &array.shape, array.element.bytes());
        }
        map.sort();
        let (mut gaps, mut covered) = (Vec::new(), 0);
        let code = region.sram_bytes() - region.code_bytes();
        for (address, bytes) in map.iter().map(|entry| (entry.0, entry.1)).chain([(code, 0)]) {
            gaps.extend((covered < address).then(|| (covered, address - covered, "temporaries".to_owned())));
            covered = covered.max(address + bytes);
        }
        let free = u64::from(self.compiled.target.sram_bytes) - region.sram_bytes();
        gaps.extend([(code, region.code_bytes(), "code".to_owned()), (region.sram_bytes(), free, "free".to_owned())]);
        map.extend(gaps);
        map.sort();
        map
    }
}
