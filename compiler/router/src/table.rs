//! The table of routes: a row for each router that a net uses, with ports as the letters `N S E W R`.

use std::fmt::Write;

use waferc_fabric::routing::Direction;

use crate::{Net, Routing};

/// In the order of `Direction::ALL`.
const LETTERS: [char; 5] = ['N', 'S', 'E', 'W', 'R'];

pub(crate) fn port(letter: char) -> Option<Direction> {
    LETTERS.iter().position(|&known| known == letter.to_ascii_uppercase()).map(|index| Direction::ALL[index])
}

/// The routes of `nets` as CSV. Nets come by name, so that their order leaves no trace.
pub fn to_csv(nets: &[Net], routing: &Routing) -> String {
    let mut routed: Vec<_> = nets.iter().zip(&routing.trees).collect();
    routed.sort_by_key(|(net, _)| &net.name);
    let mut text = String::from("net,x,y,color,input,outputs\n");
    for (Net { name, .. }, tree) in routed {
        let needs_quotes = name.contains([',', '"', '\n', '\r']);
        let name = if needs_quotes { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.clone() };
        for stop in &tree.stops {
            let [x, y] = stop.at;
            write!(text, "{name},{x},{y},{},{},", tree.color.0, LETTERS[stop.input as usize]).expect("a string grows");
            text.extend(stop.outputs.iter().map(|port| LETTERS[port as usize]));
            text.push('\n');
        }
    }
    text
}
