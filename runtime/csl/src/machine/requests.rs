//! What a task asks of its scheduler, its queues and its router.

use waferc_fabric::isa::Flow;
use waferc_fabric::routing::{Direction, Directions, Filter, Position, Route};

use super::core::Turn;
use super::transfer::WAIT;
use crate::program::{ColorConfig, Counter, Reg, Request, Sides};

/// A configuration in the routers' terms, and the place among its positions of the one that it is at.
fn route(config: &ColorConfig) -> (Route, u8) {
    let mut sides = Sides::default();
    let positions = config.positions.iter().flatten().map(|changed| {
        sides = Sides { rx: changed.rx.or(sides.rx), tx: changed.tx.or(sides.tx) };
        let outputs = sides.rx.and(sides.tx).unwrap_or(Directions(0));
        Position { input: sides.rx.unwrap_or(Direction::Ramp), outputs }
    });
    let filter = |Counter { limit, maximum }| Filter { period: limit + 1, start: 0, length: maximum + 1 };
    let filter = config.filter.filter(|_| !config.is_bypassed).map(filter);
    let place = config.positions[..config.position.into()].iter().flatten().count() as u8;
    (Route { positions: positions.collect(), ring: config.is_ring, filter }, place)
}

impl Turn<'_, '_> {
    pub fn install(&mut self, color: u8, config: ColorConfig) {
        let (route, position) = route(&config);
        let number = *self.routes.entry(route).or_insert_with_key(|route| self.routers.add_route(route.clone()));
        self.routers.install(self.pe, color, number, (position, config.count), config.pop);
        self.core.colors.insert(color, config);
    }

    /// A colour's configuration, at the position and the count that the router has come to.
    fn config(&self, color: u8) -> ColorConfig {
        let mut config = self.core.colors.get(&color).copied().unwrap_or_default();
        let (place, count) = self.routers.progress(self.pe, color);
        config.positions[0].get_or_insert_default();
        let position = (0..4).filter(|&at| config.positions[usize::from(at)].is_some()).nth(place.into());
        ColorConfig { position: position.unwrap_or(0), count, ..config }
    }

    fn value(&self, reg: Reg) -> u32 {
        self.core.registers[reg as usize]
    }

    fn queue(&self, flow: Flow, reg: Reg) -> Result<u8, String> {
        self.layout.architecture.queue(flow, (self.value(reg) as i32).into())
    }

    fn color(&self, reg: Reg) -> Result<u8, String> {
        self.layout.architecture.color((self.value(reg) as i32).into())
    }

    pub fn request(&mut self, request: Request) -> Result<(), String> {
        match request {
            Request::Signal(signal, id) => {
                self.check_signal(signal, self.value(id)).map(|()| self.signal(signal, self.value(id)))
            }
            Request::Finish => self.finish(),
            Request::Poll(to) => {
                self.poll(to);
                Ok(())
            }
            Request::Flush(flow, queue) => {
                let queue = self.queue(flow, queue)?;
                self.check_free(flow, queue)?;
                self.program.handlers[flow as usize][usize::from(queue)].ok_or_else(|| {
                    format!("{flow} queue {queue} has no handler; give it one with `@set_empty_queue_handler`")
                })?;
                self.core.flushing[flow as usize] |= 1 << queue;
                Ok(())
            }
            Request::ExitFlush(flow, queue) => {
                let queue = self.queue(flow, queue)?;
                self.core.flushed.take_if(|flushed| *flushed == (flow, queue));
                Ok(())
            }
            Request::BindInput { queue, color, is_filtered } => {
                self.bind_input(self.queue(Flow::Input, queue)?, self.color(color)?, self.value(is_filtered) == 1)
            }
            Request::BindOutput { queue, color } => {
                let (queue, color) = (self.queue(Flow::Output, queue)?, self.color(color)?);
                if self.core.unflushed >> queue & 1 == 1 {
                    return Err(format!(
                        "output queue {queue} may still hold words; poll `output_queue_status` or call `@queue_flush` first"
                    ));
                }
                let old = self.core.outputs[usize::from(queue)].replace(color);
                old.map(drop)
                    .ok_or_else(|| format!("output queue {queue} is not initialised; call `@initialize_queue` for it"))
            }
            Request::Reroute(color, sides) => self.reroute(self.color(color)?, sides),
        }
    }

    fn finish(&mut self) -> Result<(), String> {
        if let Some(transfer) = self.core.transfers.iter().find(|transfer| transfer.writes_memory()) {
            return Err(format!(
                "the host may now read what the operation in flight from {} writes; {WAIT}",
                self.place(transfer.pc)
            ));
        }
        let twice = |_| Err("`unblock_cmd_stream` is called twice in one launch; remove one".into());
        self.core.finished.replace(self.core.time).map_or(Ok(()), twice)
    }

    fn bind_input(&mut self, queue: u8, color: u8, is_filtered: bool) -> Result<(), String> {
        let (pe, config) = (self.pe, self.config(color));
        self.check_free(Flow::Input, queue)?;
        if let words @ 1.. = self.routers.queued(pe, Flow::Input, queue) {
            return Err(format!(
                "input queue {queue} still holds {words} words; receive them before it gets another colour"
            ));
        } else if let Some(other) = self.routers.queue_of(pe, Flow::Input, color).filter(|&other| other != queue) {
            return Err(format!("input queue {other} already has colour {color}; give that one another first"));
        } else if is_filtered && config.filter.is_none() {
            return Err(format!("colour {color} has no filter to enable; configure one, or pass `false`"));
        } else if config.filter.is_some() {
            self.install(color, ColorConfig { is_bypassed: !is_filtered, ..config });
        }
        self.routers.bind(pe, Flow::Input, queue, Some(color));
        Ok(())
    }

    fn reroute(&mut self, color: u8, sides: Sides) -> Result<(), String> {
        let mut config = self.config(color);
        config.positions[0] = Some(sides);
        let before = self.routers.selected(self.pe, color);
        self.install(color, config);
        if let Some(old) = before.filter(|old| old.outputs.0 != 0 && before != self.routers.selected(self.pe, color))
            && let words @ 1.. = self.routers.waiting(self.pe, color, old.input)
        {
            return Err(format!(
                "the route of colour {color} is rewritten while {words} words are at its {} port; let them pass first, \
                 as by waiting for a reply from their receiver",
                old.input
            ));
        }
        Ok(())
    }
}
