//! A router's cycle.
//!
//! Invariant: a colour that can move in a cycle is due in that cycle on the wheel. So a colour that cannot move now
//! either books the time at which it may, or leaves a flag for whoever will make room.

use waferc_fabric::routing::{Direction, Directions};

use super::{Channel, Letter, Pop, RAMP, Routers};
use crate::bits;
use crate::engine::fifo::{CORE_WAITS, Fifo, RELAYED, ROUTER_WAITS, SHARED, Slot};
use crate::processor::Mark;
use crate::sram::Bank;

/// In a set of ports, the ramp on its way up. Links have a buffer for each colour at their far end, so only the ramp
/// is contended as an input.
const FROM_CORE: u8 = 1 << 5;

/// A wavelet that has arrived and has room ahead.
#[derive(Clone, Copy)]
struct Bid {
    wavelet: Slot,
    outputs: u8,
}

impl Routers<'_> {
    /// The word of a control wavelet that has no command, or has lost it. One that advances switches holds 0.
    pub const NO_COMMAND: u32 = 1;
    /// Moves what can move of some colours, and says whether the core was waiting for that.
    #[inline(always)]
    pub(super) fn route(&mut self, pe: usize, colors: u32, bank: &mut Bank) -> bool {
        if !colors.is_power_of_two() {
            return self.arbitrate(pe, colors, bank);
        }
        let color = colors.trailing_zeros() as u8;
        let channel = self.channels[self.index(pe, color)];
        self.bid(pe, color, &channel).is_some_and(|bid| self.forward(pe, color, &channel, bid, bank))
    }

    #[inline(never)]
    fn arbitrate(&mut self, pe: usize, mut colors: u32, bank: &mut Bank) -> bool {
        let (mut taken, mut rouse) = (0, false);
        while let Some(color) = bits(colors).min_by_key(|&color| self.channels[self.index(pe, color as u8)].rested_from)
        {
            colors &= !(1 << color);
            let color = color as u8;
            let channel = self.channels[self.index(pe, color)];
            let Some(bid) = self.bid(pe, color, &channel) else { continue };
            let ports = bid.outputs | if usize::from(channel.input) == RAMP { FROM_CORE } else { 0 };
            if ports & taken == 0 {
                taken |= ports;
                rouse |= self.forward(pe, color, &channel, bid, bank);
            } else {
                self.wheel.wake(self.wheel.now + 1, pe, 1 << color);
                if let Some(tally) = &mut self.tally {
                    tally.lose_turn(pe, color);
                }
            }
        }
        rouse
    }

    /// The ports by which a wavelet leaves.
    #[inline(always)]
    pub(in crate::engine) fn outputs(&self, pe: usize, color: u8, channel: &Channel, wavelet: Slot) -> u8 {
        match wavelet.mark() {
            Mark::Data if !channel.filtered || self.in_window(pe, color) => channel.outputs,
            Mark::Data | Mark::Control => channel.outputs & !(1 << RAMP),
            Mark::Advance => 0,
        }
    }

    #[inline(always)]
    fn bid(&mut self, pe: usize, color: u8, channel: &Channel) -> Option<Bid> {
        let now = self.wheel.now;
        let wavelet = self.fifos.ring(channel.source).front()?;
        if wavelet.time() > now {
            self.wheel.wake(wavelet.time(), pe, 1 << color);
            return None;
        }
        let outputs = self.outputs(pe, color, channel, wavelet);
        for port in bits(outputs.into()) {
            let mut sink = self.fifos.ring(channel.sinks[port]);
            if sink.fifo.bypass > 0 {
                continue;
            }
            match sink.room() {
                Some(time) if time <= now => continue,
                Some(time) => self.wheel.wake(time, pe, 1 << color),
                None => sink.fifo.flags |= ROUTER_WAITS,
            }
            return None;
        }
        Some(Bid { wavelet, outputs })
    }

    #[inline(always)]
    fn forward(&mut self, pe: usize, color: u8, channel: &Channel, bid: Bid, bank: &mut Bank) -> bool {
        let Bid { wavelet, outputs } = bid;
        let (now, index, bit) = (self.wheel.now, self.index(pe, color), 1 << color);
        if let Some(tally) = &mut self.tally {
            tally.forward(pe, color, Directions(outputs), now - wavelet.time().max(channel.rested_from));
        }
        self.channels[index].rested_from = now + 1;
        let input = usize::from(channel.input);
        let mut source = self.fifos.ring(channel.source);
        // The core comes after its router in a cycle, so it may use the slot at once.
        source.pop(now + u64::from(input != RAMP));
        if let Some(next) = source.front() {
            self.wheel.wake(next.time().max(now + 1), pe, bit);
        }
        let mut rouse = false;
        if source.fifo.flags != 0 {
            rouse = source.take_flag(CORE_WAITS);
            if source.take_flag(ROUTER_WAITS) {
                self.wheel.wake(now + 1, pe.wrapping_add(self.offsets[input]), bit);
            } else if source.fifo.flags & SHARED != 0 {
                let flags = source.fifo.flags;
                self.post(pe, color, input, flags, None);
            }
        }
        let word = if wavelet.mark() == Mark::Data { wavelet.word } else { self.command(pe, color, wavelet.word) };
        for port in bits(u32::from(outputs) & 15) {
            let mut sink = self.fifos.ring(channel.sinks[port]);
            let passed = Slot::new(now + u64::from(sink.fifo.latency), word, wavelet.mark());
            sink.push(passed);
            self.hops += 1;
            if sink.fifo.flags & SHARED != 0 {
                let flags = sink.fifo.flags;
                self.post(pe, color, port, flags, Some(passed));
            } else if sink.fifo.len == 1 {
                self.wheel.wake(passed.time(), pe.wrapping_add(self.offsets[port]), bit);
            }
        }
        if outputs >> RAMP != 0 {
            let mut queue = self.fifos.ring(channel.sinks[RAMP]);
            if queue.fifo.bypass > 0 {
                let Fifo { bypass, address, .. } = queue.fifo;
                bank.pe(pe)[*address as usize..][..4].copy_from_slice(&{ wavelet.word }.to_le_bytes());
                (*bypass, *address, self.bypassed_until) = (*bypass - 1, *address + 4, now + self.ramp_cycles + 1);
            } else {
                queue.push(Slot::new(now + self.ramp_cycles, wavelet.word, Mark::Data));
                rouse |= queue.take_flag(CORE_WAITS);
            }
        }
        if wavelet.mark() == Mark::Data && channel.filtered {
            self.count_for_filter(pe, color);
        }
        rouse
    }

    /// Obeys a wavelet that is no data, and returns the word with which it goes on.
    #[inline(never)]
    fn command(&mut self, pe: usize, color: u8, word: u32) -> u32 {
        let has_advanced = word != Self::NO_COMMAND && self.advance_switch(pe, color);
        match self.settings[self.index(pe, color)].pop {
            Pop::Always => Self::NO_COMMAND,
            Pop::OnAdvance if has_advanced => Self::NO_COMMAND,
            _ => word,
        }
    }

    #[inline(never)]
    fn post(&mut self, pe: usize, color: u8, port: usize, flags: u8, wavelet: Option<Slot>) {
        let letter = Letter { pe: self.position(pe), port: Direction::ALL[port], color, wavelet };
        if flags & RELAYED == 0 { &mut self.mail[port] } else { &mut self.relayed }.push(letter);
    }

    #[inline(never)]
    fn in_window(&self, pe: usize, color: u8) -> bool {
        let seen = self.settings[self.index(pe, color)].seen;
        let filter = self.route_of(pe, color).and_then(|route| route.filter);
        filter.is_none_or(|filter| seen >= filter.start && seen - filter.start < filter.length)
    }

    #[inline(never)]
    fn count_for_filter(&mut self, pe: usize, color: u8) {
        let period = self.route_of(pe, color).and_then(|route| route.filter).map_or(1, |filter| filter.period);
        let index = self.index(pe, color);
        let seen = &mut self.settings[index].seen;
        *seen = if *seen + 1 == period { 0 } else { *seen + 1 };
    }
}
