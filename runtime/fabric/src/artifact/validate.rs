//! What an artifact must satisfy before anything indexes by its numbers. Nothing here visits each PE.

use super::{Artifact, ArtifactError, Region, Resident, Storage};
use crate::array::Port;
use crate::binding::{Binding, EAST_REACH, Relays, SOUTH_REACH};
use crate::encoding::decode;
use crate::isa::{Inst, Operand, Queue};
use crate::layout::{Axis, Digit, Spread};
use crate::parts::Part;
use crate::routing::{Area, Color, Flow, Route};
use crate::target::{Form, MAX_SIDE, Target};

/// The most elements in one array. It keeps every size and offset far from overflow.
const MAX_ELEMENTS: usize = 1 << 40;

pub const MAX_WAFERS: u32 = 256;

type Checked = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

mod csl;
mod feeds;
mod sharing;

impl Artifact {
    /// Checks that the artifact is well formed, and keeps within its target and the rules for arguments and results.
    pub fn validate(&self) -> Result<(), ArtifactError> {
        self.check().map_err(ArtifactError::Invalid)
    }

    fn check(&self) -> Checked {
        self.target.validate().map_err(|error| format!("the target's {error}"))?;
        for (index, region) in self.regions.iter().enumerate() {
            region.check(&self.target).map_err(|problem| format!("region {index}: {problem}"))?;
        }
        csl::check(&self.regions, &self.target)?;
        sharing::check(self)?;
        for (role, residents) in [("argument", &self.arguments), ("result", &self.results)] {
            for resident in residents {
                self.check_resident(resident, role == "result")
                    .map_err(|problem| format!("{role} `{}` {problem}", resident.port.name))?;
            }
            crate::parts::wholes(residents.iter().map(|resident| &resident.port))?;
        }
        (0..self.regions.len())
            .try_for_each(|index| feeds::check(self, index).map_err(|it| format!("region {index}: {it}")))?;
        self.check_results_lie_apart()
    }

    fn check_resident(&self, resident: &Resident, is_result: bool) -> Checked {
        let Resident { port, region, planes } = resident;
        let region = self.regions.get(*region as usize).ok_or(format!("lies in region {region}, which is absent"))?;
        check_port(port)?;
        let is_weight = port.weight && !is_result;
        let shape = port.resident_shape();
        let expected = if shape.contains(&0) || port.streamed { 0 } else { port.element.bytes().div_ceil(4) };
        require!(planes.len() == expected, "has {} planes, but needs {expected}", planes.len());
        require!(!port.streamed || is_weight, "is streamed, as only weights may be");
        for storage in planes {
            require!(port.admits(storage.layout), "has its rows split, or lies neither in blocks nor cyclically");
            region.check_storage(storage, &shape, port.element.bytes().min(4))?;
            for role @ (Digit { axis, .. }, spread) in storage.layout.digits() {
                let copies = storage.layout.values(role, &shape, region.size()[axis as usize]).len() > 1;
                match spread {
                    Spread::Partial { .. } if copies => return Err(format!("is a partial result along {axis}")),
                    Spread::Replicated if copies && !is_weight && !is_result => {
                        return Err(format!("is replicated along {axis}, as only weights and results may be"));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Otherwise the host, by reading one place twice, would make a copy that the fabric did not pay for.
    fn check_results_lie_apart(&self) -> Checked {
        let mut boxes = Vec::new();
        for Resident { port, region, planes } in &self.results {
            let (shape, size) = (port.resident_shape(), self.regions[*region as usize].size());
            for Storage { layout, address } in planes {
                let bytes = layout.tile(&shape).iter().product::<usize>() * port.element.bytes().min(4);
                let [x, y] = Axis::BOTH.map(|axis| layout.holders(axis, &shape, size[axis as usize]));
                let (region, address) = (*region as usize, *address as usize);
                boxes.push((&port.name, [address..address + bytes, x, y, region..region + 1]));
            }
        }
        boxes.sort_by_key(|(_, extents)| extents[0].start);
        for (index, (name, extents)) in boxes.iter().enumerate() {
            for (other, others) in boxes[index + 1..].iter().take_while(|(_, next)| next[0].start < extents[0].end) {
                let apart = extents.iter().zip(others).any(|(a, b)| a.end <= b.start || b.end <= a.start);
                require!(apart, "results `{name}` and `{other}` share storage");
            }
        }
        Ok(())
    }
}

fn check_shape(shape: &[usize]) -> Checked {
    let elements = shape.iter().try_fold(1_usize, |product, &size| product.checked_mul(size.max(1)));
    require!(elements.is_some_and(|elements| elements <= MAX_ELEMENTS), "has too large a shape, {shape:?}");
    Ok(())
}

fn check_port(port: &Port) -> Checked {
    check_shape(&port.shape)?;
    require!(port.is_sound_part(), "is no part of what it names");
    if let Part::Rows { total, .. } = port.part {
        check_shape(&[&[total], &port.shape[1..]].concat())?;
    }
    let Some(shards) = &port.shards else { return Ok(()) };
    check_shape(&shards.mesh)?;
    let mut named: Vec<_> = shards.dims.iter().flatten().collect();
    named.sort();
    let distinct = named.is_sorted_by(|a, b| a < b) && named.iter().all(|&&axis| axis < shards.mesh.len());
    let divides =
        |(size, axes): (&usize, &Vec<usize>)| size % axes.iter().map(|&a| shards.mesh[a]).product::<usize>() == 0;
    require!(
        distinct
            && !shards.mesh.contains(&0)
            && shards.interleaved.is_none_or(|axis| axis < shards.mesh.len())
            && shards.dims.len() == port.shape.len()
            && port.shape.iter().zip(&shards.dims).all(divides),
        "is not divided evenly among its devices"
    );
    check_shape(&port.resident_shape())
}

impl Region {
    fn check(&self, target: &Target) -> Checked {
        check_binding(&self.binding, self.width, self.height)?;
        let needed = self.sram_bytes();
        require!(needed <= target.sram_bytes.into(), "it needs {needed} bytes of SRAM, of {}", target.sram_bytes);
        for span in &self.routes {
            check_area(span.area)?;
            check_color(span.color, target)?;
            check_route(&span.route, target).map_err(|problem| format!("colour {} has {problem}", span.color.0))?;
        }
        for (index, route) in self.reroutes.iter().enumerate() {
            check_route(route, target).map_err(|problem| format!("reroute {index} has {problem}"))?;
        }
        for span in &self.queues {
            check_area(span.area)?;
            check_color(span.color, target)?;
            check_queue(span.flow, span.queue, target)?;
        }
        let program = decode(&self.code).map_err(|error| error.to_string())?;
        require!(!program.is_empty(), "it has no code");
        for (index, &inst) in program.iter().enumerate() {
            check_instruction(inst, program.len(), self.reroutes.len(), target)
                .map_err(|problem| format!("instruction {index}, `{inst}`: {problem}"))?;
        }
        for (index, constant) in self.constants.iter().enumerate() {
            let (array, width) = (&constant.array, constant.array.element.bytes());
            check_shape(&array.shape)
                .and_then(|()| self.check_storage(&constant.storage, &array.shape, width))
                .map_err(|problem| format!("constant {index} {problem}"))?;
            let elements: usize = array.shape.iter().product();
            require!(array.bytes.len() == elements * width, "constant {index} does not fill its shape");
        }
        self.buffers.iter().try_for_each(|buffer| check_buffer(buffer, self.data_bytes, program.len()))?;
        require!(self.origins.is_sorted_by_key(|origin| origin.first), "its origins are out of order");
        Ok(())
    }

    fn check_storage(&self, storage: &Storage, shape: &[usize], width: usize) -> Checked {
        let Storage { layout, address } = *storage;
        let overlaps = layout.has(|spread| matches!(spread, Spread::Window { .. }));
        require!(!overlaps && layout.suits(shape, self.size()), "has a layout that does not suit its shape and region");
        let end = layout.tile(shape).into_iter().fold(width, usize::saturating_mul).saturating_add(address as usize);
        require!(end <= self.data_bytes as usize, "ends at byte {end}, past the {} bytes of data", self.data_bytes);
        Ok(())
    }
}

/// Its life counts in something of which the program has `length`.
pub fn check_buffer(
    super::Buffer { name, address, bytes, live }: &super::Buffer,
    data_bytes: u32,
    length: usize,
) -> Checked {
    let end = u64::from(*address) + u64::from(*bytes);
    require!(*bytes > 0 && end <= data_bytes.into(), "{name} is empty, or ends past the {data_bytes} bytes of data");
    let edges = live.as_flattened();
    let is_sound = edges.is_sorted() && edges.last().is_none_or(|&last| last as usize <= length);
    require!(is_sound, "the life of {name} is out of order, or outlasts the program");
    Ok(())
}

/// Only what makes every link exist. Whether the PEs are alive is a matter for a defect map.
pub fn check_binding(binding: &Binding, width: u32, height: u32) -> Checked {
    require!(
        binding.wafer.iter().all(|&side| side <= MAX_SIDE)
            && (1..=binding.wafer[0]).contains(&width)
            && (1..=binding.wafer[1].saturating_sub(binding.top) as usize).contains(&binding.rows.len()),
        "{width}x{height} PEs do not fit on the wafer, which has {}x{}",
        binding.wafer[0],
        binding.wafer[1]
    );
    require!(
        binding.number < MAX_WAFERS,
        "it lies on wafer {}, and a program has at most {MAX_WAFERS}",
        binding.number
    );
    let Relays { rows: relay_rows, across } = &binding.relays;
    require!(
        relay_rows.is_sorted_by(|a, b| a < b)
            && relay_rows.iter().all(|&row| (1..binding.rows.len() - 1).contains(&(row as usize)))
            && across.is_sorted_by(|a, b| (a[1], a[0]) < (b[1], b[0])),
        "its relays are out of order, or do not lie between rows that compute"
    );
    require!(binding.height() == height, "its binding has {} rows, not {height}", binding.height());
    let mut used = 0;
    for (y, row) in (0..).zip(&binding.rows) {
        let column = |x, y| binding.in_row(x, y)[0];
        require!(
            row.first().is_some_and(|run| run.x == 0)
                && row.is_sorted_by(|a, b| a.x < b.x)
                && row.iter().all(|run| run.x < width && run.physical_x < binding.wafer[0])
                && column(width - 1, y) < binding.wafer[0],
            "row {y} of its binding is out of order, or leaves the wafer"
        );
        for run in &row[1..] {
            let (west, east) = (column(run.x - 1, y), run.physical_x);
            let mut reaches = west < east;
            if !binding.is_relay_row(y) {
                let relays = binding.relays.between([west, east], binding.top + y);
                let columns = || relays.iter().map(|relay| relay[0]);
                let mut steps = [west].into_iter().chain(columns()).zip(columns().chain([east]));
                reaches &= steps.all(|(from, to)| to <= from + EAST_REACH);
                used += relays.len();
            }
            require!(reaches, "no wire reaches PE ({}, {y}) from the west", run.x);
        }
        let Some(above) = y.checked_sub(1) else { continue };
        for run in row.iter().chain(&binding.rows[above as usize]) {
            let aside = column(run.x, y).abs_diff(column(run.x, above));
            require!(aside <= SOUTH_REACH, "no wire reaches PE ({}, {y}) from the north", run.x);
        }
    }
    require!(used == across.len(), "one of its relays lies between no two PEs of a row that computes");
    Ok(())
}

/// One instruction of a program of this `length`, in a region with so many `reroutes`.
pub fn check_instruction(mut inst: Inst, length: usize, reroutes: usize, target: &Target) -> Checked {
    let below = |index: u8, count: u32, what: &str| {
        require!(u32::from(index) < count, "the target has only {count} {what}");
        Ok(())
    };
    let color = |color| match color {
        Operand::Imm(color) => check_color(Color(color.try_into().unwrap_or(u8::MAX)), target),
        Operand::Reg(_) => Ok(()),
    };
    let mut highest = 0;
    inst.map_registers(|reg| highest = reg.0.max(highest));
    below(highest, target.registers, "registers")?;
    require!(inst.target_mut().is_none_or(|to| (*to as usize) < length), "it leaves the program");
    inst.descriptors().try_for_each(|desc| below(desc.0, target.descriptors, "descriptors"))?;
    inst.queue().map_or(Ok(()), |(flow, queue)| check_queue(flow, queue, target))?;
    match inst {
        Inst::Vector { op, dst, sources, thread: Some(_) }
            if !target.suits_microthread(op, Form::of(&dst, &sources)) =>
        {
            Err("on this target it is a scalar loop, which no microthread can run".into())
        }
        Inst::Vector { thread: Some(thread), .. } | Inst::Wait { thread } => {
            below(thread, target.microthreads, "microthreads")
        }
        Inst::BindInput { color: bound, .. } | Inst::BindOutput { color: bound, .. } => color(bound),
        Inst::Reroute { route: Operand::Imm(route), .. } if route as usize >= reroutes => {
            Err(format!("the region has only {reroutes} reroutes"))
        }
        Inst::Reroute { color: changed, .. } => color(changed),
        _ => Ok(()),
    }
}

fn check_area(Area { x, y }: Area) -> Checked {
    require!(x.period > 0 && y.period > 0, "a span has a period of zero");
    Ok(())
}

pub fn check_color(Color(color): Color, target: &Target) -> Checked {
    require!(u32::from(color) < target.usable_colors, "colour {color} is past the {} usable", target.usable_colors);
    Ok(())
}

pub fn check_queue(flow: Flow, Queue(queue): Queue, target: &Target) -> Checked {
    let count = if flow == Flow::Input { target.input_queues.len() } else { target.output_queues.len() };
    require!(usize::from(queue) < count, "{flow} queue {queue} is past the target's {count}");
    Ok(())
}

pub fn check_route(route: &Route, target: &Target) -> Checked {
    let (count, most) = (route.positions.len(), target.switch_positions as usize);
    require!((1..=most).contains(&count), "{count} switch positions, where 1 to {most} are possible");
    require!(route.positions.iter().all(|position| position.outputs.0 < 32), "an output that is no port");
    // In a ring, the first position also follows the last.
    let mut steps =
        route.positions.iter().zip(route.positions[1..].iter().chain(route.ring.then_some(&route.positions[0])));
    let changes_both = steps.any(|(from, to)| from.input != to.input && from.outputs != to.outputs);
    require!(target.switch_both_sides || !changes_both, "a switch position that changes both input and outputs");
    require!(route.filter.is_none_or(|filter| filter.period > 0), "a filter with a period of zero");
    Ok(())
}
