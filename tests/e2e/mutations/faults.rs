//! The kinds of fault. Each plants one at a random place, or finds no place for it.

use rand::Rng;
use rand::seq::{IndexedMutRandom, IndexedRandom, IteratorRandom};
use rand_chacha::ChaCha8Rng;
use waferc_fabric::artifact::{Artifact, Region};
use waferc_fabric::encoding::{decode, encode};
use waferc_fabric::isa::{Desc, Field, Inst, Operand, Queue, Stream};
use waferc_fabric::routing::{Area, Color, Direction, Filter, Position, Route, RouteSpan, Span};

pub type Fault = fn(&mut Artifact, &mut ChaCha8Rng) -> Option<()>;

pub const FAULTS: &[(&str, Fault)] = &[
    ("a route is dropped", |artifact, rng| drop_one(&mut region(artifact, rng).routes, rng)),
    ("a route misses a column", |artifact, rng| span(artifact, rng).map(|span| span.area.x.start += 1)),
    ("a route has another colour", |artifact, rng| span(artifact, rng).map(|span| span.color = color(rng))),
    ("a route has another input", |artifact, rng| position(artifact, rng).map(|position| position.input = port(rng))),
    ("a route gains or loses an output", |artifact, rng| {
        position(artifact, rng).map(|position| position.outputs.0 ^= 1 << port(rng) as u8)
    }),
    ("a router has two routes for a colour", |artifact, rng| {
        let RouteSpan { area: Area { x, y }, color, .. } = *span(artifact, rng)?;
        let area = Area { x: Span::range(x.start..x.start + 1), y };
        let route = Route::fixed(port(rng), [port(rng)]);
        region(artifact, rng).routes.push(RouteSpan { area, color, route });
        Some(())
    }),
    ("a switch lacks its first position", |artifact, rng| {
        let switches = region(artifact, rng).routes.iter_mut().filter(|span| span.route.positions.len() > 1);
        switches.choose(rng).map(|span| _ = span.route.positions.remove(0))
    }),
    ("a filter takes words away", |artifact, rng| {
        let route = &mut span(artifact, rng)?.route;
        route.filter = Some(Filter { period: rng.random_range(2..5), start: 1, length: 4 });
        route.positions[0].outputs.contains(Direction::Ramp).then_some(())
    }),
    ("a reroute leads elsewhere", |artifact, rng| {
        region(artifact, rng).reroutes.choose_mut(rng).map(|route| route.positions[0].input = port(rng))
    }),
    ("a queue is left unbound", |artifact, rng| drop_one(&mut region(artifact, rng).queues, rng)),
    ("a queue has another colour", |artifact, rng| {
        region(artifact, rng).queues.choose_mut(rng).map(|span| span.color = color(rng))
    }),
    ("a wire is dropped, or ends in another row", |artifact, rng| {
        let at = rng.random_range(0..artifact.wires.len().max(1));
        let wire = artifact.wires.get_mut(at)?;
        wire.to.row ^= 1;
        if rng.random() { Some(()) } else { drop_one(&mut artifact.wires, rng) }
    }),
    ("a table of roles is wrong", |artifact, rng| {
        let array = &mut region(artifact, rng).constants.choose_mut(rng)?.array;
        let byte = array.bytes.choose_mut(rng).filter(|byte| **byte != 0 && array.element.is_integer())?;
        *byte -= 1;
        Some(())
    }),
    ("the data is too small", |artifact, rng| {
        let region = region(artifact, rng);
        region.data_bytes = region.data_bytes.checked_sub(4 * rng.random_range(1..4))?;
        Some(())
    }),
    ("an instruction uses another queue", |artifact, rng| {
        let queue = Queue(rng.random_range(0..4));
        edit(artifact, rng, |_, inst| match inst {
            Inst::Open { desc, stream: Stream::Input { packed, .. } } => {
                Some(Inst::Open { desc, stream: Stream::Input { queue, packed } })
            }
            Inst::Send { src, .. } => Some(Inst::Send { queue, src }),
            _ => None,
        })
    }),
    ("a length is off by one", |artifact, rng| {
        edit(artifact, rng, |_, inst| match inst {
            Inst::Describe { desc, field: field @ Field::Length(_), value: Operand::Imm(length) } => {
                Some(Inst::Describe { desc, field, value: Operand::Imm(length + 1) })
            }
            _ => None,
        })
    }),
    ("an address is unaligned, or far off", |artifact, rng| {
        let shift = *[1, 2, 40_000].choose(rng)?;
        edit(artifact, rng, |_, inst| match inst {
            Inst::Open { desc, stream: Stream::Memory(Operand::Imm(address)) } => {
                Some(Inst::Open { desc, stream: Stream::Memory(Operand::Imm(address + shift)) })
            }
            _ => None,
        })
    }),
    ("a transfer's descriptor is not opened", |artifact, rng| {
        edit(artifact, rng, |_, inst| match inst {
            Inst::Open { stream, .. } if inst.queue().is_some() => Some(Inst::Open { desc: Desc(40), stream }),
            _ => None,
        })
    }),
    ("a send or a receive is dropped", |artifact, rng| {
        skip(artifact, rng, |inst| matches!(inst, Inst::Send { .. } | Inst::Receive { .. }))
    }),
    ("a switch is not advanced", |artifact, rng| {
        skip(artifact, rng, |inst| matches!(inst, Inst::Control { .. } | Inst::Advance { .. }))
    }),
    ("a microthread is not waited for", |artifact, rng| skip(artifact, rng, |inst| matches!(inst, Inst::Wait { .. }))),
    ("a rebinding or a reroute is dropped", |artifact, rng| {
        skip(artifact, rng, |inst| {
            matches!(inst, Inst::BindInput { .. } | Inst::BindOutput { .. } | Inst::Reroute { .. })
        })
    }),
    ("every transfer is on the main thread", |artifact, rng| {
        let region = region(artifact, rng);
        let mut code = decode(&region.code).ok()?;
        for inst in &mut code {
            if let Inst::Vector { thread, .. } = inst {
                *thread = None;
            }
        }
        encode(&code).ok().map(|encoded| region.code = encoded)
    }),
    ("a PE takes its neighbour's part", |artifact, rng| {
        edit(artifact, rng, |at, inst| match inst {
            Inst::Branch { when, a, b: Operand::Imm(b), target } if a.0 >= 14 && target > at => {
                Some(Inst::Branch { when, a, b: Operand::Imm(b + 1), target })
            }
            _ => None,
        })
    }),
];

/// Each with some words of its refusal.
pub const MEMORY_FAULTS: &[(&str, Fault, &str)] = &[
    (
        "a buffer lies on another that is live",
        |artifact, rng| {
            let buffers = &mut region(artifact, rng).buffers;
            let other = buffers.choose(rng)?.clone();
            let meets = |[start, end]: [u32; 2]| other.live.iter().any(|life| life[0] < end && start < life[1]);
            let moved = buffers.choose_mut(rng).filter(|it| it.live.iter().copied().any(meets))?;
            moved.address = other.address;
            Some(())
        },
        "share address",
    ),
    (
        "a buffer lives on after its memory is reused",
        |artifact, rng| {
            let buffers = &mut region(artifact, rng).buffers;
            let later = buffers.choose(rng)?.clone();
            let earlier = buffers.iter_mut().filter(|it| it.address == later.address);
            earlier.filter_map(|it| it.live.last_mut()).find(|life| life[1] <= later.live[0][0])?[1] = later.live[0][1];
            Some(())
        },
        "share address",
    ),
    (
        "a buffer is too short",
        |artifact, rng| region(artifact, rng).buffers.choose_mut(rng).map(|buffer| buffer.bytes = buffer.bytes / 2 + 1),
        "past the end of",
    ),
    (
        "a buffer dies before its last use",
        |artifact, rng| {
            let life = region(artifact, rng).buffers.choose_mut(rng)?.live.last_mut()?;
            life[1] = life[0];
            Some(())
        },
        "no buffer is live",
    ),
    (
        "a stream starts a word late",
        |artifact, rng| {
            artifact.regions.iter().all(|region| !region.buffers.is_empty()).then_some(())?;
            edit(artifact, rng, |_, inst| match inst {
                Inst::Open { desc, stream: Stream::Memory(Operand::Imm(address)) } => {
                    Some(Inst::Open { desc, stream: Stream::Memory(Operand::Imm(address + 4)) })
                }
                _ => None,
            })
        },
        "past the end of",
    ),
];

pub fn flip_a_bit(artifact: &mut Artifact, rng: &mut ChaCha8Rng) -> Option<()> {
    region(artifact, rng).code.choose_mut(rng).map(|word| *word ^= 1 << rng.random_range(0..32))
}

fn region<'a>(artifact: &'a mut Artifact, rng: &mut ChaCha8Rng) -> &'a mut Region {
    artifact.regions.choose_mut(rng).expect("an artifact has a region")
}

fn span<'a>(artifact: &'a mut Artifact, rng: &mut ChaCha8Rng) -> Option<&'a mut RouteSpan> {
    region(artifact, rng).routes.choose_mut(rng)
}

fn position<'a>(artifact: &'a mut Artifact, rng: &mut ChaCha8Rng) -> Option<&'a mut Position> {
    span(artifact, rng)?.route.positions.choose_mut(rng)
}

fn port(rng: &mut ChaCha8Rng) -> Direction {
    Direction::ALL[rng.random_range(0..5)]
}

fn color(rng: &mut ChaCha8Rng) -> Color {
    Color(rng.random_range(0..21))
}

fn drop_one<T>(list: &mut Vec<T>, rng: &mut ChaCha8Rng) -> Option<()> {
    (!list.is_empty()).then(|| drop(list.remove(rng.random_range(0..list.len()))))
}

/// Replaces one of the instructions that `change` has another for, given its index.
fn edit(artifact: &mut Artifact, rng: &mut ChaCha8Rng, change: impl Fn(u32, Inst) -> Option<Inst>) -> Option<()> {
    let region = region(artifact, rng);
    let mut code = decode(&region.code).ok()?;
    let changes: Vec<_> = (0..).zip(&code).filter_map(|(at, &inst)| Some((at, change(at, inst)?))).collect();
    let &(at, inst) = changes.choose(rng)?;
    code[at as usize] = inst;
    encode(&code).ok().map(|encoded| region.code = encoded)
}

fn skip(artifact: &mut Artifact, rng: &mut ChaCha8Rng, is_chosen: fn(Inst) -> bool) -> Option<()> {
    edit(artifact, rng, |at, inst| is_chosen(inst).then_some(Inst::Jump { target: at + 1 }))
}
