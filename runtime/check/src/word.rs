//! What is known of a 32-bit word. Trust is kept for each byte, because a predicate may travel in one word with data.

use waferc_fabric::isa::Lane;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trust {
    /// The same for all arguments.
    Known,
    /// Computed from a guess at data. It is kept, so that all who get it agree.
    Guessed,
    /// Data.
    Blank,
}

/// The masks have a bit for each byte. The default is a known zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Word {
    pub bits: u32,
    pub guessed: u8,
    pub blank: u8,
}

pub(crate) const ALL_BYTES: u8 = 0xf;

impl Word {
    pub const BLANK: Self = Self { bits: 0, guessed: 0, blank: ALL_BYTES };

    pub fn known(bits: u32) -> Self {
        Self { bits, guessed: 0, blank: 0 }
    }

    pub fn new(bits: u32, trust: Trust) -> Self {
        let all_if = |holds: bool| if holds { ALL_BYTES } else { 0 };
        Self { bits, guessed: all_if(trust == Trust::Guessed), blank: all_if(trust == Trust::Blank) }
    }

    /// That of its least trusted byte.
    pub fn trust(self) -> Trust {
        match (self.blank, self.guessed) {
            (0, 0) => Trust::Known,
            (0, _) => Trust::Guessed,
            _ => Trust::Blank,
        }
    }

    pub fn is_known(self) -> bool {
        self.blank | self.guessed == 0
    }

    /// As a register holds it: data has the guess for its bits.
    #[inline]
    pub fn or_guess(self, guess: u32) -> Self {
        if self.blank != 0 { Self::new(guess, Trust::Blank) } else { self }
    }

    pub fn has_value(self) -> bool {
        self.blank != ALL_BYTES
    }

    /// The element that starts at a byte, as a register holds it.
    pub fn element(self, byte: u32, lane: Lane) -> Self {
        let own = (1 << lane.bytes()) - 1;
        let extend = |mask: u8| if mask >> byte & own == 0 { 0 } else { mask >> byte | ALL_BYTES & !own };
        Self { bits: lane.extend(self.bits >> (8 * byte)), guessed: extend(self.guessed), blank: extend(self.blank) }
    }

    /// With the low `width` bytes of `element` from a byte on.
    pub fn with(self, byte: u32, width: u32, element: Self) -> Self {
        let (bytes, bits) = (((1 << width) - 1) << byte, u32::MAX >> (32 - 8 * width) << (8 * byte));
        let merge = |old: u8, new: u8| old & !bytes | new << byte & bytes;
        Self {
            bits: self.bits & !bits | element.bits << (8 * byte) & bits,
            guessed: merge(self.guessed, element.guessed),
            blank: merge(self.blank, element.blank),
        }
    }
}
