//! The host's part: it copies arguments into SRAM and results out, by their layouts, and computes nothing.

mod channels;
mod io;
pub(crate) mod planes;

use std::borrow::Cow;
use std::ops::Range;

use waferc_fabric::array::{Array, Port};
use waferc_fabric::artifact::{Artifact, Region};
use waferc_fabric::parts::{Piece, Whole};

use self::channels::Feeder;
pub(crate) use self::io::io_cycles;
use crate::Fault;

/// The data memory of a region's PEs, which count row by row.
pub(crate) trait Memory {
    /// Some bytes of a PE, unless another process holds it.
    fn bytes(&mut self, pe: usize, range: Range<usize>) -> Option<&mut [u8]>;

    /// Whether this process holds any of them.
    fn is_here(&self) -> bool {
        true
    }
}

/// Gives the host each argument as it is needed, so that no more than one need be in memory beside the SRAM.
pub trait Supply: Sync {
    /// How many sets of arguments there are.
    fn items(&self) -> usize;

    /// `None` keeps what the last call left in SRAM, which only [`stays`] allows.
    fn array(&self, item: usize, position: usize) -> Result<Option<Cow<'_, Array>>, Fault>;
}

impl Supply for &[&[Array]] {
    fn items(&self) -> usize {
        self.len()
    }

    fn array(&self, item: usize, position: usize) -> Result<Option<Cow<'_, Array>>, Fault> {
        Ok(self[item].get(position).map(Cow::Borrowed))
    }
}

/// For each argument, whether it is still in SRAM after a call: as a weight, or as the result that it is donated to. And for
/// each result, whether it is such a one.
pub fn stays(artifact: &Artifact) -> [Vec<bool>; 2] {
    let [arguments, results] = artifact.wholes();
    let is_in_place = |old: &Piece, new: &Piece| {
        let (before, after) = (&artifact.arguments[old.holder], &artifact.results[new.holder]);
        before.port.becomes(&after.port) && (before.region, &before.planes) == (after.region, &after.planes)
    };
    let is_heir = |old: &Whole, new: &Whole| {
        let pieces = || old.pieces.iter().zip(&new.pieces);
        old.port.becomes(&new.port) && pieces().all(|(old, new)| is_in_place(old, new))
    };
    let remains = |old: &Whole| old.port.weight && !old.port.streamed || results.iter().any(|new| is_heir(old, new));
    let is_kept = |new: &Whole| arguments.iter().any(|old| is_heir(old, new));
    [arguments.iter().map(remains).collect(), results.iter().map(is_kept).collect()]
}

/// Whether a run without data follows an argument all the same. Indices and lengths are integers, and no weights.
pub fn steers(port: &Port) -> bool {
    !port.weight && !port.element.is_float()
}

/// The words that each of the host's channels streams in one call.
pub(crate) fn channel_words(Artifact { regions, arguments, .. }: &Artifact) -> u64 {
    let Some(feed) = &regions[0].feed else { return 0 };
    let each: usize = feed.deliveries.iter().map(|it| it.words(&arguments[it.argument as usize].port)).sum();
    each as u64 * u64::from(feed.pitch * regions[0].width)
}

pub(crate) fn bytes_of(port: &Port) -> usize {
    port.shape.iter().product::<usize>() * port.element.bytes()
}

/// An argument from the supply, unless it is not what its port takes.
pub(crate) fn supplied<'a>(
    supply: &'a dyn Supply,
    item: usize,
    position: usize,
    port: &Port,
) -> Result<Option<Cow<'a, Array>>, Fault> {
    match supply.array(item, position)? {
        Some(array)
            if (port.element, &port.shape, bytes_of(port)) != (array.element, &array.shape, array.bytes.len()) =>
        {
            Err(Fault::Arguments(format!(
                "argument `{}` must be {} {:?}, but is {} {:?} in {} bytes",
                port.name,
                port.element,
                port.shape,
                array.element,
                array.shape,
                array.bytes.len()
            )))
        }
        array => Ok(array),
    }
}

fn missing(port: &Port) -> Fault {
    Fault::Arguments(format!("argument `{}` is missing", port.name))
}

/// Hands each region the items of a stream in turn. A region gets the next when all its cores have halted.
pub(crate) struct Host<'a> {
    artifact: &'a Artifact,
    supply: &'a dyn Supply,
    /// The arguments and the results, and which of them stay.
    wholes: [Vec<Whole>; 2],
    stays: [Vec<bool>; 2],
    /// Whether SRAM holds what an earlier call left, and whether results that stay there are left unread.
    is_warm: bool,
    leaves_state: bool,
    /// For each region, how many items it has finished.
    done: Vec<usize>,
    feeder: Feeder<'a>,
    /// By item, then result.
    pub outputs: Vec<Option<Array>>,
    /// For each item, when its last region finished it.
    pub finishes: Vec<u64>,
}

impl<'a> Host<'a> {
    pub fn new(artifact: &'a Artifact, supply: &'a dyn Supply, is_warm: bool, leaves_state: bool) -> Self {
        let (wholes, stays, done) = (artifact.wholes(), stays(artifact), vec![0; artifact.regions.len()]);
        let (outputs, finishes) = (vec![None; supply.items() * wholes[1].len()], vec![0; supply.items()]);
        let feeder = Feeder::new(artifact, supply);
        Self { artifact, supply, wholes, stays, is_warm, leaves_state, done, feeder, outputs, finishes }
    }

    /// Loads the constants and the arguments of a region.
    pub fn start(&self, index: usize, memory: &mut dyn Memory) -> Result<(), Fault> {
        if !memory.is_here() {
            return Ok(());
        }
        let (artifact, item, region) = (self.artifact, self.done[index], &self.artifact.regions[index]);
        let is_here = |piece: &&Piece| artifact.arguments[piece.holder].region as usize == index;
        let own = self.wholes[0]
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.port.streamed && it.pieces.iter().any(|it| is_here(&it)));
        let is_warm = self.is_warm || item > 0;
        if is_warm {
            let lasting = own.clone().filter(|(position, _)| self.stays[0][*position]).flat_map(|(_, it)| &it.pieces);
            let kept = lasting.filter(is_here).flat_map(|piece| planes::extents(&artifact.arguments[piece.holder]));
            clear(memory, region, kept.collect());
        }
        let write = &mut |pe, address, bytes: &[u8]| {
            memory.bytes(pe, address..address + bytes.len()).into_iter().for_each(|own| own.copy_from_slice(bytes));
        };
        region.constants.iter().for_each(|constant| planes::load_constant(region, constant, write));
        for (position, Whole { port, pieces }) in own {
            match supplied(self.supply, item, position, port)? {
                Some(array) => pieces.iter().filter(is_here).for_each(|piece| {
                    planes::load(
                        region,
                        &artifact.arguments[piece.holder],
                        piece.row,
                        &array.bytes[piece.offset..],
                        write,
                    )
                }),
                None if is_warm && self.stays[0][position] => {}
                None => return Err(missing(port)),
            }
        }
        Ok(())
    }

    pub fn is_done_with(&self, region: usize) -> bool {
        self.done[region] == self.supply.items()
    }

    /// Reads the results of a region that has halted, and says whether it has been loaded with another item.
    pub fn finish(&mut self, index: usize, cycle: u64, memory: &mut dyn Memory) -> Result<bool, Fault> {
        self.read_results(index, memory)?;
        self.conclude(index, cycle, memory)
    }

    pub fn read_results(&mut self, index: usize, memory: &mut dyn Memory) -> Result<(), Fault> {
        let (item, results) = (self.done[index], &self.wholes[1]);
        for (position, whole) in results.iter().enumerate().filter(|(at, _)| !(self.leaves_state && self.stays[1][*at]))
        {
            read(self.artifact, index, whole, &mut self.outputs[item * results.len() + position], memory)?;
        }
        Ok(())
    }

    /// The rest of [`Self::finish`], once the results have been read.
    pub fn conclude(&mut self, index: usize, cycle: u64, memory: &mut dyn Memory) -> Result<bool, Fault> {
        let item = self.done[index];
        self.finishes[item] = self.finishes[item].max(cycle);
        self.done[index] += 1;
        if !self.is_done_with(index) {
            self.start(index, memory)?;
        }
        Ok(!self.is_done_with(index))
    }

    /// The next word of a host channel that streams weights, if any is left.
    pub fn feed(&mut self, channel: usize) -> Result<Option<u32>, Fault> {
        self.feeder.next(channel, &self.wholes[0])
    }
}

/// Reads what a region has of a result.
pub(crate) fn read(
    artifact: &Artifact,
    index: usize,
    Whole { port, pieces }: &Whole,
    output: &mut Option<Array>,
    memory: &mut dyn Memory,
) -> Result<(), Fault> {
    for piece in pieces.iter().filter(|piece| artifact.results[piece.holder].region as usize == index) {
        let blank = || Array { element: port.element, shape: port.shape.clone(), bytes: vec![0; bytes_of(port)] };
        let bytes = &mut output.get_or_insert_with(blank).bytes[piece.offset..];
        planes::read(&artifact.regions[index], &artifact.results[piece.holder], piece.row, bytes, memory)?;
    }
    Ok(())
}

/// Sets all of each PE's data to zero, but for what is `kept`.
fn clear(memory: &mut dyn Memory, region: &Region, mut kept: Vec<Range<usize>>) {
    kept.sort_by_key(|bytes| bytes.start);
    kept.dedup();
    for pe in 0..region.size().iter().product() {
        let (Some(data), mut from) = (memory.bytes(pe, 0..region.data_bytes as usize), 0) else { continue };
        for bytes in &kept {
            data[from.min(bytes.start)..bytes.start].fill(0);
            from = from.max(bytes.end);
        }
        data[from..].fill(0);
    }
}
