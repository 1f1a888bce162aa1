//! The small values of a netlist, in each of the ways that programs write them.
//!
//! Each is checked as it is read, so that a fault comes with its line and column.

use serde::Deserialize;
use serde_json::Value;
use waferc_fabric::routing::{Direction, Directions};
use waferc_formats::document::Whole;

use crate::{Pe, table};

const MAX_NAME_BYTES: usize = 200;

/// Declares a value that is read from any JSON by a function, and quoted with its description if that fails.
macro_rules! value {
    ($name:ident($inner:ty), $description:literal, $read:expr) => {
        #[derive(Clone, Deserialize)]
        #[serde(try_from = "Value")]
        pub struct $name(pub $inner);

        impl TryFrom<Value> for $name {
            type Error = String;

            fn try_from(value: Value) -> Result<Self, String> {
                $read(&value).map(Self).ok_or_else(|| format!("{:.60} is not {}", value.to_string(), $description))
            }
        }
    };
}

value!(Number(f64), "a number", number);
value!(Place(Pe), "a position: [x, y], in whole numbers from 0 up", |value| fields(value, ["x", "y"]));
value!(Rect([u32; 4]), "a rectangle: [x, y, width, height]", |value| fields(value, ["x", "y", "width", "height"]));
value!(Palette(Vec<u32>), "a colour, or a list of colours", palette);
value!(Ports(Directions), "ports: some of the letters N, S, E, W and R", ports);
value!(Name(String), "a name: one line of text, from 1 to 200 bytes", name);

impl Ports {
    pub fn single(&self) -> Option<Direction> {
        self.0.iter().next().filter(|_| self.0.0.is_power_of_two())
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

/// A list of whole numbers, or an object that names them.
fn fields<const N: usize>(value: &Value, keys: [&str; N]) -> Option<[u32; N]> {
    let numbers: Option<Vec<_>> = match value {
        Value::Array(items) => items.iter().map(Whole::of).collect(),
        Value::Object(fields) if fields.len() == N => keys.iter().map(|&key| Whole::of(fields.get(key)?)).collect(),
        _ => None,
    };
    numbers?.try_into().ok()
}

fn palette(value: &Value) -> Option<Vec<u32>> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(Whole::of).collect()
}

fn ports(value: &Value) -> Option<Directions> {
    let text = value.as_str()?.trim();
    match text.to_lowercase().parse::<Direction>() {
        Ok(port) => Some([port].into_iter().collect()),
        Err(_) => text.chars().map(table::port).collect(),
    }
}

fn name(value: &Value) -> Option<String> {
    let name = match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    (!name.is_empty() && name.len() <= MAX_NAME_BYTES && !name.contains(char::is_control)).then_some(name)
}
