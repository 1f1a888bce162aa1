//! What is known of a region's code before any of it is written.

pub mod flow;
pub mod held;
pub mod live;
pub mod parts;
pub mod streams;
pub mod threads;

use waferc_fabric::artifact::Region;

use self::flow::Flow;
use self::held::Held;
use self::live::Liveness;
use self::parts::Parts;
use self::streams::Streams;
use self::threads::Threads;
use crate::Refusal;

pub struct Analysis {
    pub flow: Flow,
    pub streams: Streams,
    pub threads: Threads,
    pub parts: Parts,
    pub held: Held,
    pub live: Liveness,
}

impl Analysis {
    pub fn of(region: &Region) -> Result<Self, Refusal> {
        let flow = Flow::of(region)?;
        let streams = Streams::of(&flow);
        let threads = Threads::of(&flow, &streams);
        let parts = Parts::of(&flow, &threads);
        let held = Held::of(&flow, &streams, &parts);
        let live = Liveness::of(&flow, &streams, &parts, &held);
        Ok(Self { flow, streams, threads, parts, held, live })
    }
}
