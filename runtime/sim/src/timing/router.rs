//! The cycle of all the routers in a tile.

use waferc_fabric::routing::{Direction, Directions};

use super::band::{Cores, Mail, Parcel};
use super::bits::{Bits, SIDE};
use super::pipe::Tags;
use super::plan::Plan;
use super::tile::{CORE, Channel, RAMP, Tile};
use crate::bits;
use crate::processor::Mark;

/// The wavelets of one colour that have arrived and have room ahead.
#[derive(Clone, Copy, Default)]
pub(super) struct Bid {
    lanes: Bits,
    /// The lanes that want each output, and then those that come up the ramp.
    ports: [Bits; 6],
    tags: Option<Tags>,
    color: usize,
}

/// The port that faces a link's.
#[inline(always)]
pub(super) fn facing(port: usize) -> usize {
    port ^ 1
}

impl Channel {
    /// Lets wavelets arrive, and says whether any can move.
    #[inline(always)]
    fn bid(&mut self, now: u64, bid: &mut Bid) -> bool {
        for at in bits(self.expecting) {
            let Some(pipe) = &mut self.pipes[at] else { continue };
            pipe.arrive(now);
            self.expecting &= !(u32::from(pipe.quiet_from <= now + 1) << at);
        }
        let (mut front, mut tags) = (Bits::NONE, None::<Tags>);
        for port in bits(self.input_ports) {
            let (Some(pipe), selected) = (&self.pipes[port], self.inputs[port]) else { continue };
            front |= selected & pipe.held.any;
            if let Some(&[a, b]) = pipe.front() {
                let [first, second] = tags.unwrap_or_default();
                tags = Some([first | a & selected, second | b & selected]);
            }
        }
        if !front.any() {
            return false;
        }
        let [first, second] = tags.unwrap_or_default();
        let (leaving, mut stuck) = (front & !(first & second), Bits::NONE);
        bid.ports = [Bits::NONE; 6];
        for port in bits(self.output_ports) {
            bid.ports[port] = self.outputs[port] & if port == RAMP { leaving & !second & !self.shut } else { leaving };
            stuck |= bid.ports[port] & !self.room(port);
        }
        bid.ports[CORE] = self.inputs[RAMP];
        (bid.lanes, bid.tags) = (front & !stuck, tags);
        bid.lanes.any()
    }
}

impl Tile {
    #[inline(always)]
    pub fn route(&mut self, plan: &Plan, now: u64, bids: &mut [Bid], cores: &mut Cores, mail: &mut Mail) {
        let mut count = 0;
        for color in bits(std::mem::take(&mut self.active)) {
            let Some(channel) = &mut self.channels[color] else { continue };
            let has_bid = channel.bid(now, &mut bids[count]);
            self.active |= u32::from(has_bid || channel.expecting != 0) << color;
            (bids[count].color, count) = (color, count + usize::from(has_bid));
        }
        let bids = &mut bids[..count];
        if count > 1 {
            self.arbitrate(bids, cores);
        }
        for bid in bids.iter() {
            self.moved[bid.color] |= bid.lanes;
            for higher in bits(self.colors & !1 << bid.color) {
                self.channels[higher].iter_mut().for_each(|it| it.precedes[bid.color] |= bid.lanes);
            }
        }
        for bid in bids.iter().filter(|bid| bid.lanes.any()) {
            if cores.tally.is_some() {
                self.count_moves(now, bid, cores);
            }
            self.forward(plan, now, bid, mail);
        }
    }

    /// Takes from each bid the lanes where a colour that has rested longer wins a port that it wants.
    #[inline(always)]
    fn arbitrate(&mut self, bids: &mut [Bid], cores: &mut Cores) {
        let (mut wanted, mut contested) = ([Bits::NONE; 6], Bits::NONE);
        for bid in bids.iter() {
            for (wanted, port) in wanted.iter_mut().zip(bid.ports) {
                (contested, *wanted) = (contested | *wanted & port & bid.lanes, *wanted | port & bid.lanes);
            }
        }
        if !contested.any() {
            return;
        }
        // For each two bids that clash anywhere: where the lower colour goes first, and where the higher does.
        let rivals = &mut cores.rivals;
        rivals.clear();
        for (high, higher) in bids.iter().enumerate() {
            for (low, lower) in bids[..high].iter().enumerate() {
                let ports = lower.ports.iter().zip(higher.ports).fold(Bits::NONE, |all, (&a, b)| all | a & b);
                let clash = ports & lower.lanes & higher.lanes;
                if let Some(channel) = self.channels[higher.color].as_ref().filter(|_| clash.any()) {
                    let precedes = channel.precedes[lower.color];
                    rivals.extend([(low, high, clash & !precedes), (high, low, clash & precedes)]);
                }
            }
        }
        // A bid that no live bid stands before wins, and those that it stands before lose. The first of a lane always wins.
        while !cores.rivals.is_empty() {
            cores.hindered[..bids.len()].fill(Bits::NONE);
            cores.rivals.iter().for_each(|&(_, second, lanes)| cores.hindered[second] |= lanes);
            for at in 0..cores.rivals.len() {
                let (first, second, lanes) = cores.rivals[at];
                let lost = lanes & !cores.hindered[first] & bids[second].lanes;
                bids[second].lanes &= !lost;
                if cores.tally.is_some() {
                    lost.lanes().for_each(|lane| {
                        cores.count(self.position(lane), |it, pe| it.lose_turn(pe, bids[second].color as u8))
                    });
                }
            }
            cores.rivals.retain_mut(|(first, second, lanes)| {
                *lanes &= bids[*first].lanes & bids[*second].lanes;
                lanes.any()
            });
        }
    }

    #[inline(always)]
    fn forward(&mut self, plan: &Plan, now: u64, bid: &Bid, mail: &mut Mail) {
        let (color, lanes) = (bid.color, bid.lanes);
        let [first, second] = bid.tags.map_or(Tags::default(), |[a, b]| [a & lanes, b & lanes]);
        let (tags, known) = (Some([first, second]).filter(|_| (first | second).any()), first & !second);
        if known.any() {
            self.forward_words(plan, now, bid, known, mail);
        }
        let Some(channel) = &mut self.channels[color] else { return };
        bits(self.colors & !(u32::MAX << color)).for_each(|lower| channel.precedes[lower] &= !lanes);
        if plan.is_metered {
            channel.passed.add(lanes);
        }
        let mut to_relays = [[Bits::NONE; 2]; 4];
        for port in bits(channel.input_ports) {
            let taken = lanes & channel.inputs[port];
            let Some(pipe) = channel.pipes[port].as_mut().filter(|_| taken.any()) else { continue };
            pipe.pop(taken);
            if port == RAMP {
                channel.adjust_room(CORE, taken, Bits::NONE);
                continue;
            }
            let [inside, beyond] = (taken & !self.links.relayed[port]).toward(port);
            channel.adjust_room(facing(port), inside, Bits::NONE);
            if beyond.any() {
                mail.post(self.corner, port, color, Parcel::Room(beyond));
            }
            to_relays[port][0] = taken & self.links.relayed[port];
        }
        for port in bits(channel.output_ports) {
            let sent = lanes & bid.ports[port];
            if !sent.any() {
                continue;
            }
            channel.adjust_room(port, Bits::NONE, sent);
            if port == RAMP {
                channel.push(plan, CORE, (sent, tags), now + u64::from(plan.program.target.ramp_cycles));
                continue;
            }
            mail.hops += sent.count();
            let direct = sent & !self.links.relayed[port];
            let [inside, beyond] = direct.toward(port);
            let moved = tags.map(|[a, b]| ((a & direct).toward(port), (b & direct).toward(port)));
            channel.enter((plan, &self.links), facing(port), (inside, moved.map(|(a, b)| [a[0], b[0]])), now);
            if beyond.any() {
                mail.post(self.corner, port, color, Parcel::Wavelets(beyond, moved.map(|(a, b)| [a[1], b[1]])));
            }
            to_relays[port][1] = sent & !direct & !known;
        }
        (lanes & channel.filtered & !second).lanes().for_each(|lane| channel.count_for_filter(plan, lane));
        (second & channel.switching).lanes().for_each(|lane| channel.advance_switch(plan, lane));
        if to_relays.as_flattened().iter().fold(Bits::NONE, |all, &it| all | it).any() {
            self.tell_relays(plan, now, (color as u8, second), &to_relays, mail);
        }
    }

    /// Writes to the relays at each port, of the wavelets that have been taken from them and of those sent to them.
    #[inline(never)]
    fn tell_relays(
        &self,
        plan: &Plan,
        now: u64,
        (color, controls): (u8, Bits),
        lanes: &[[Bits; 2]; 4],
        mail: &mut Mail,
    ) {
        for (port, [taken, sent]) in lanes.iter().enumerate() {
            taken.lanes().for_each(|lane| mail.relay(self.position(lane), port, color, None));
            for lane in sent.lanes() {
                let mark = if controls.has(lane) { Mark::Control } else { Mark::Data };
                let arrival = now + plan.latency(self, color, port, lane).map_or(0, u64::from);
                mail.relay(self.position(lane), port, color, Some((arrival, mark, Default::default())));
            }
        }
    }

    /// Moves the known words of a bid, lane by lane.
    #[inline(never)]
    fn forward_words(&mut self, plan: &Plan, now: u64, bid: &Bid, known: Bits, mail: &mut Mail) {
        let color = bid.color as u8;
        for lane in known.lanes() {
            let word = self.take_word(color, self.input(bid.color, lane), lane);
            for port in (0..=RAMP).filter(|&port| bid.ports[port].has(lane)) {
                if port == RAMP {
                    self.put_word(color, CORE, lane, word);
                } else if self.links.relayed[port].has(lane) {
                    let arrival = now + plan.latency(self, color, port, lane).map_or(0, u64::from);
                    mail.relay(self.position(lane), port, color, Some((arrival, Mark::Data, word)));
                } else {
                    let (x, y) = (lane % SIDE + [0, 0, 1, SIDE - 1][port], lane / SIDE + [SIDE - 1, 1, 0, 0][port]);
                    let next = y % SIDE * SIDE + x % SIDE;
                    match Bits::lane(lane).toward(port)[0].any() {
                        true => self.put_word(color, facing(port), next, word),
                        false => mail.post(self.corner, port, bid.color, Parcel::Word(next, word)),
                    }
                }
            }
        }
    }

    /// The port that a lane has selected for a colour that moves.
    fn input(&self, color: usize, lane: usize) -> usize {
        self.channels[color].iter().flat_map(|it| &it.inputs).position(|it| it.has(lane)).unwrap_or(RAMP)
    }

    #[cold]
    fn count_moves(&mut self, now: u64, bid: &Bid, cores: &mut Cores) {
        for lane in bid.lanes.lanes() {
            let (input, position) = (self.input(bid.color, lane), self.position(lane));
            let Some(channel) = &mut self.channels[bid.color] else { return };
            let arrival = channel.pipes[input].as_ref().map_or(0, |pipe| pipe.since[lane]);
            let waited = now - arrival.max(std::mem::replace(&mut channel.rested_from[lane], now + 1));
            let outputs: Directions =
                Direction::ALL.into_iter().filter(|&it| bid.ports[it as usize].has(lane)).collect();
            cores.count(position, |tally, pe| tally.forward(pe, bid.color as u8, outputs, waited));
        }
    }
}
