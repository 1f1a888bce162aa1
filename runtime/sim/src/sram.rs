//! The data memory of a region's PEs, in one mapping whose pages the host provides as they are touched.

use std::ops::Range;

use memmap2::MmapMut;
use waferc_fabric::artifact::Region;

const CACHE_LINE: usize = 64;

pub(crate) struct Sram {
    /// Those of the region that this process holds.
    pub rows: Range<u32>,
    pes: Range<usize>,
    map: MmapMut,
    bytes: usize,
    stride: usize,
}

impl Sram {
    /// An odd number of cache lines, so that one address of many PEs does not fall into one cache set.
    pub fn stride(region: &Region) -> usize {
        ((region.data_bytes as usize).div_ceil(CACHE_LINE) | 1) * CACHE_LINE
    }

    pub fn new(region: &Region, rows: Range<u32>) -> std::io::Result<Self> {
        let (pes, stride) =
            ((rows.start * region.width) as usize..(rows.end * region.width) as usize, Self::stride(region));
        let map = MmapMut::map_anon(pes.len() * stride)?;
        // Only a hint: a stream touches a page in every PE that it passes, which is more than a TLB holds.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok();
        Ok(Self { rows, pes, map, bytes: region.data_bytes as usize, stride })
    }

    /// That of each PE.
    pub fn each(&mut self) -> impl Iterator<Item = &mut [u8]> {
        self.map.chunks_mut(self.stride).map(|memory| &mut memory[..self.bytes])
    }

    /// The memory in pieces of `pes` PEs.
    pub fn banks(&mut self, pes: usize) -> impl Iterator<Item = Bank<'_>> {
        let (bytes, stride) = (self.bytes, self.stride);
        self.map.chunks_mut(pes * stride).map(move |memory| Bank { memory, bytes, stride })
    }
}

/// The memory of consecutive PEs.
#[derive(Default)]
pub(crate) struct Bank<'a> {
    memory: &'a mut [u8],
    bytes: usize,
    stride: usize,
}

impl Bank<'_> {
    #[inline(always)]
    pub fn pe(&mut self, pe: usize) -> &mut [u8] {
        &mut self.memory[pe * self.stride..][..self.bytes]
    }
}

impl crate::host::Memory for Sram {
    fn bytes(&mut self, pe: usize, range: Range<usize>) -> Option<&mut [u8]> {
        self.pes.contains(&pe).then(|| &mut self.map[(pe - self.pes.start) * self.stride..][..self.bytes][range])
    }
}
