//! Writes `kernels.md`, the table of each step's predicted time.

use std::fmt::Write;

use crate::predict::{Cost, Step};

pub fn table(steps: &[Step], predicted_us: f64, roofline_us: f64) -> String {
    let mut text = format!(
        "# Predicted times on an H100 SXM\n\n\
         A run is predicted to take {predicted_us:.1} us. The program's roofline is {roofline_us:.1} us.\n\
         Nothing here was timed on a GPU. The figures of a row are for one of its runs, but for the last.\n\n\
         | Step | Line | Runs | Bytes | Flops | Occupancy | Predicted us | In all |\n|---|---|--:|--:|--:|--:|--:|--:|\n"
    );
    for Step { name, place, times, cost: Cost { bytes, flops, occupancy, predicted_us, .. } } in steps {
        let place = place.replace(|it: char| !it.is_ascii_alphanumeric() && !" ./:-".contains(it), "_");
        let (percent, all) = (100.0 * occupancy, times * predicted_us);
        _ = writeln!(
            text,
            "| {name} | {place} | {times} | {bytes:.0} | {flops:.0} | {percent:.0}% | {predicted_us:.1} | {all:.1} |"
        );
    }
    text
}
