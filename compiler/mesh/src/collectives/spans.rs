//! States sets of coordinates as periodic spans, so that routes do not grow with the region.

use waferc_fabric::routing::Span;

/// Spans that cover exactly these coordinates, which are in order.
pub fn compress(coordinates: impl IntoIterator<Item = u32>) -> Vec<Span> {
    let mut runs: Vec<(u32, u32)> = Vec::new();
    for at in coordinates {
        match runs.last_mut() {
            Some((start, run)) if *start + *run == at => *run += 1,
            _ => runs.push((at, 1)),
        }
    }
    let mut spans: Vec<Span> = Vec::new();
    for (start, run) in runs {
        let end = start + run;
        match spans.last_mut() {
            Some(span) if span.period == 1 && span.end - span.start == run => {
                *span = Span { start: span.start, end, period: start - span.start, run };
            }
            Some(span) if span.run == run && span.end + span.period == end => span.end = end,
            _ => spans.push(Span::range(start..end)),
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_cover_every_set_exactly() {
        for set in 0..1_u32 << 12 {
            let coordinates: Vec<_> = (0..12).filter(|at| set >> at & 1 == 1).collect();
            let covered: Vec<_> = compress(coordinates.clone()).into_iter().flat_map(Span::iter).collect();
            assert_eq!(covered, coordinates);
        }
    }

    #[test]
    fn a_periodic_set_takes_one_span() {
        let spans = compress((3..998).filter(|at| at % 5 >= 3));
        assert_eq!(spans, [Span { start: 3, end: 995, period: 5, run: 2 }]);
    }
}
