//! The rules that an instruction can break. None depends on timing.

use waferc_fabric::routing::Flow;

/// Each reads on from the name of the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Violation {
    #[error("accesses address {address}, outside the {data_bytes} bytes of data in its SRAM")]
    OutsideSram { address: i64, data_bytes: usize },
    #[error("accesses address {address}, which is not aligned to its {width}-byte elements")]
    Unaligned { address: i64, width: usize },
    #[error("lies outside the program: a core must end with `halt`")]
    OutsideProgram,
    #[error("uses descriptor d{0}, which is not open")]
    Closed(u8),
    #[error("uses descriptor d{0} against the direction of its queue")]
    WrongWay(u8),
    #[error("packs elements that are not 16 bits wide, in descriptor d{0}")]
    NotPackable(u8),
    #[error("has a stream of length {0}")]
    NegativeLength(i32),
    #[error("has a stream of more than {0} elements, which is the limit")]
    TooManyElements(u64),
    #[error("has streams of different lengths, {0} and {1}")]
    Mismatched(u32, u32),
    #[error("reads input queue {0} through two descriptors")]
    QueueTwice(u8),
    #[error("runs on a microthread, but has no queue among its streams")]
    NoQueue,
    #[error("starts microthread t{0}, which has not been waited for")]
    ThreadBusy(u8),
    #[error(
        "shares address {address} with instruction {other}, in flight on microthread t{thread}, and one of them writes it"
    )]
    Hazard { address: u32, thread: u8, other: u32 },
    #[error("shares {flow} queue {queue} with instruction {other}, in flight on microthread t{thread}")]
    QueueBusy { flow: Flow, queue: u8, thread: u8, other: u32 },
    #[error("uses {0} queue {1}, which is bound to no colour")]
    Unbound(Flow, u8),
    #[error("binds colour {color}, which {flow} queue {queue} has already")]
    ColorTaken { color: u8, flow: Flow, queue: u8 },
    #[error("names colour {0}, which is not usable on this target")]
    NoColor(u32),
    #[error("names reroute {0}, which the region does not have")]
    NoReroute(u32),
    #[error("gives its router more than the {0} filters that it has")]
    Filters(u32),
}
