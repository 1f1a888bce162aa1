//! Reads the configuration of a colour: its routes, its switches and its filter.

use waferc_fabric::routing::{Direction, Directions};
use waferc_sim::Pop;

use super::fields::{choice, fields, flag, items, required};
use super::types::{Id, Type};
use super::value::Value;
use super::{Compiler, Outcome};
use crate::architecture::Architecture;
use crate::program::{ColorConfig, Counter, Sides};

fn directions(value: &Value) -> Result<Directions, String> {
    items(value).into_iter().try_fold(Directions(0), |Directions(all), direction| {
        let bit = 1 << direction.known_id(Id::Direction)?;
        if all & bit == 0 { Ok(Directions(all | bit)) } else { Err("a direction is given twice; remove one".into()) }
    })
}

fn sides(rx: Option<&Value>, tx: Option<&Value>) -> Result<Sides, String> {
    let inputs: Vec<Direction> = rx.map(directions).transpose()?.unwrap_or_default().iter().collect();
    if inputs.len() > 1 {
        return Err("a route with several inputs is undefined when two have words; give one, and switch".into());
    }
    Ok(Sides { rx: inputs.first().copied(), tx: tx.map(directions).transpose()? })
}

pub(super) fn routes(routes: &Value) -> Result<Sides, String> {
    fields(routes, "a colour's routes", ["rx", "tx"]).and_then(|[rx, tx]| sides(rx, tx))
}

fn filter(filter: &Value, config: &mut ColorConfig) -> Result<(), String> {
    let names = ["kind", "count_data", "count_control", "init_counter", "limit1", "max_counter"];
    let [kind, data, control, numbers @ ..] = fields(filter, "a filter", names)?;
    choice(required(kind, "kind")?, "a filter's kind", ["counter"])?;
    if !flag(data)? || flag(control)? {
        return Err("the interpreter's filters count data alone; set `.count_data`, and not `.count_control`".into());
    }
    let [count, limit, maximum] = numbers.map(|number| number.map_or(Ok(0), |number| number.known(&Type::U16)));
    let counter = Counter { limit: limit?, maximum: maximum? };
    (config.count, config.filter) = (count?, Some(counter));
    if config.count > counter.limit {
        return Err("the filter's count starts beyond its limit; keep `.init_counter` at most `.limit1`".into());
    }
    Ok(())
}

impl Compiler<'_> {
    pub fn color_config(&self, color: u8, value: &Value) -> Outcome<ColorConfig> {
        let [plain, switches, counter] = fields(value, "a colour's configuration", ["routes", "switches", "filter"])?;
        let mut config = ColorConfig { site: self.site, ..ColorConfig::default() };
        config.positions[0] = Some(routes(required(plain, "routes")?)?);
        counter.map_or(Ok(()), |counter| filter(counter, &mut config))?;
        let Some(switches) = switches else { return Ok(config) };
        self.architecture.switch(color)?;
        let names = ["current_switch_pos", "ring_mode", "pop_mode", "pos1", "pos2", "pos3"];
        let [current, ring, pop, positions @ ..] = fields(switches, "a colour's switches", names)?;
        for (own, position) in config.positions[1..].iter_mut().zip(positions) {
            let Some(position) = position else { continue };
            *own = match fields(position, "a switch position", ["rx", "tx", "invalid"])? {
                [None, None, invalid] if flag(invalid)? => None,
                [Some(_), Some(_), None] if self.architecture == Architecture::Wse2 => {
                    Err("on wse2 a switch position changes `.rx` or `.tx`, not both; use two positions")?
                }
                [Some(rx), ..] if rx.ty() != Type::Id(Id::Direction) => {
                    Err("a switch position has one input; write it like `.rx = WEST`")?
                }
                [rx, tx, None] if rx.or(tx).is_some() => Some(sides(rx, tx)?),
                _ => Err("this switch position is unclear; give it `.rx`, `.tx` or `.invalid = true`")?,
            };
        }
        let mode = pop.map_or(Ok(0), |pop| choice(pop, "a pop mode", ["no_pop", "always_pop", "pop_on_advance"]))?;
        (config.is_ring, config.pop) = (flag(ring)?, [Pop::Never, Pop::Always, Pop::OnAdvance][mode]);
        let position = current.map_or(Ok(0), |current| current.known(&Type::U16))?;
        if config.positions.get(position as usize).is_none_or(Option::is_none) {
            return Err(format!("switch position {position} is not configured; start at one that is"))?;
        }
        Ok(ColorConfig { position: position as u8, ..config })
    }
}
