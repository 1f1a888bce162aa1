//! The words that the host's channels stream into a running program.

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};

use waferc_fabric::array::Array;
use waferc_fabric::artifact::Artifact;
use waferc_fabric::parts::Whole;

use super::{Supply, bytes_of, missing, planes, supplied};
use crate::Fault;

/// Makes the words of a feed, a delivery at a time.
pub(super) struct Feeder<'a> {
    artifact: &'a Artifact,
    supply: &'a dyn Supply,
    /// Through all items.
    delivered: usize,
    /// By position, the arrays of the item at hand.
    arrays: BTreeMap<usize, Cow<'a, Array>>,
    /// By channel.
    words: Vec<VecDeque<u32>>,
}

impl<'a> Feeder<'a> {
    pub fn new(artifact: &'a Artifact, supply: &'a dyn Supply) -> Self {
        let region = &artifact.regions[0];
        let channels = region.feed.iter().flat_map(|feed| feed.gates(region.height)).count();
        Self { artifact, supply, delivered: 0, arrays: BTreeMap::new(), words: vec![VecDeque::new(); channels] }
    }

    pub fn next(&mut self, channel: usize, arguments: &[Whole]) -> Result<Option<u32>, Fault> {
        if self.words[channel].is_empty() {
            self.deliver(arguments)?;
        }
        Ok(self.words[channel].pop_front())
    }

    fn deliver(&mut self, arguments: &[Whole]) -> Result<(), Fault> {
        let region = &self.artifact.regions[0];
        let Some(feed) =
            region.feed.as_ref().filter(|feed| self.delivered < feed.deliveries.len() * self.supply.items())
        else {
            return Ok(());
        };
        let (item, place) = (self.delivered / feed.deliveries.len(), self.delivered % feed.deliveries.len());
        if place == 0 {
            self.arrays.clear();
        }
        self.delivered += 1;
        let (delivery, mut bytes) = (&feed.deliveries[place], Vec::new());
        let port = &self.artifact.arguments[delivery.argument as usize].port;
        let rows = delivery
            .row
            .map_or(0..bytes_of(port), |row| row as usize * port.row_bytes()..(row as usize + 1) * port.row_bytes());
        let pieces =
            arguments.iter().enumerate().flat_map(|(at, whole)| whole.pieces.iter().map(move |piece| (at, piece)));
        let mut pieces = Vec::from_iter(pieces.filter(|(_, piece)| piece.holder == delivery.argument as usize));
        pieces.retain(|(_, piece)| piece.row.zip(delivery.row).is_none_or(|(own, wanted)| own == wanted as usize));
        pieces.sort_by_key(|(_, piece)| piece.row);
        for (position, piece) in pieces {
            if !self.arrays.contains_key(&position) {
                let whole = &arguments[position].port;
                self.arrays
                    .insert(position, supplied(self.supply, item, position, whole)?.ok_or_else(|| missing(whole))?);
            }
            let array = &self.arrays[&position].bytes;
            bytes.extend_from_slice(if piece.row.is_some() { array } else { &array[piece.offset..][rows.clone()] });
        }
        let (group, each) = ((feed.pitch * region.width) as usize, delivery.words(port));
        let mut tiles = vec![0; 4 * each * group * self.words.len()];
        planes::tiles(
            region,
            delivery.layout,
            (port.element, delivery.shape(&port.shape)),
            &bytes,
            4 * each,
            &mut tiles,
        );
        for (words, tiles) in self.words.iter_mut().zip(tiles.as_chunks::<4>().0.chunks(each * group)) {
            words.extend(
                (0..each).flat_map(|word| (0..group).map(move |pe| u32::from_le_bytes(tiles[pe * each + word]))),
            );
        }
        Ok(())
    }
}
