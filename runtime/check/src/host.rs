//! Stands in for the host that streams weights: a region of its own, with a core for each channel.

use std::borrow::Cow;

use waferc_fabric::array::{Element, Port};
use waferc_fabric::artifact::{Artifact, Origin, Region, Resident, Storage};
use waferc_fabric::binding::Binding;
use waferc_fabric::encoding::encode;
use waferc_fabric::isa::Queue;
use waferc_fabric::layout::Layout;
use waferc_fabric::routing::{Area, Direction, Flow, QueueSpan, Route, RouteSpan, Span};

use crate::core::MAX_ELEMENTS;

/// The words that each PE gets from the feed of a valid artifact, if it has one.
pub(crate) fn words_fed(artifact: &Artifact) -> Option<u64> {
    let deliveries = artifact.regions[0].feed.as_ref()?.deliveries.iter();
    Some(deliveries.map(|it| it.words(&artifact.arguments[it.argument as usize].port) as u64).sum())
}

/// A valid artifact with the routes of its feed, if it has one, and with the host as region 1.
pub(crate) fn with_host(artifact: &Artifact) -> Cow<'_, Artifact> {
    let Region { width, height, feed: Some(feed), binding, .. } = &artifact.regions[0] else {
        return Cow::Borrowed(artifact);
    };
    let (mut whole, (routes, queue)) = (artifact.clone(), feed.settings(*width, *height));
    whole.regions[0].routes.extend(routes);
    whole.regions[0].queues.push(queue);

    let tiles = words_fed(artifact).unwrap_or(0) as usize;
    // No limit on work reaches the end of a longer stream.
    let words = tiles.saturating_mul((width * feed.pitch) as usize).min(i32::MAX as usize);
    let part = |first: usize| {
        let length = (words - first).min(MAX_ELEMENTS as usize);
        format!(
            "set r0, {length}; open d0, 0; length0 d0, r0; stride0 d0, 0; open d1, out0; length0 d1, r0; vmove.u32 d1, d0; "
        )
    };
    let text = (0..words).step_by(MAX_ELEMENTS as usize).map(part).collect::<String>() + "halt";
    let code = Vec::from_iter(text.split("; ").map(|inst| inst.parse().expect("it is well formed")));
    let channels = feed.gates(*height).count() as u32;
    let (area, color) = (Area { x: Span::range(0..1), y: Span::range(0..channels) }, feed.color);
    whole.regions.push(Region {
        width: 1,
        height: channels,
        binding: Binding::unbroken(binding.wafer, channels),
        routes: vec![RouteSpan { area, color, route: Route::fixed(Direction::Ramp, [Direction::West]) }],
        queues: vec![QueueSpan { area, flow: Flow::Output, queue: Queue(0), color }],
        feed: None,
        reroutes: Vec::new(),
        data_bytes: 4,
        code: encode(&code).expect("each fits its word"),
        constants: Vec::new(),
        buffers: Vec::new(),
        origins: vec![Origin { step: "feed".into(), op: "the host".into(), ..Origin::default() }],
    });
    // What it sends is data.
    let planes = vec![Storage { layout: Layout::REPLICATED, address: 0 }];
    whole.arguments.push(Resident { port: Port::new("weights", Element::F32, vec![1]), region: 1, planes });
    Cow::Owned(whole)
}
