//! Stands in for the SDK's libraries, whose sources are not public. A member is known by its path.

use waferc_fabric::isa::{Lane, LaneOp};

use super::arithmetic::{ZERO, sign_bit};
use super::builtins::any_queue;
use super::colors::routes;
use super::fields::{exactly, fields, required};
use super::types::{Id, Type};
use super::value::{Value, Word};
use super::{Compiler, Outcome};
use crate::architecture::{Architecture, PAYLOADS};
use crate::program::{COORDINATES, Function, Inst, Relation, Request};

/// The members of each library and of each of their parts. Those of `<math>` may also end in `_f16` or `_f32`.
const MEMBERS: [(&str, &str); 13] = [
    ("memcpy/get_params", "get_params"),
    ("memcpy/memcpy", "unblock_cmd_stream"),
    ("layout", "get_x_coord get_y_coord"),
    ("math", "abs ceil floor inv isFinite isInf isNaN max min signbit sqrt NaN NEGATIVE_INF POSITIVE_INF"),
    ("control", "encode_single_payload opcode"),
    ("control.opcode", "NOP SWITCH_ADV"),
    ("tile_config", "color_config input_queue_config output_queue_config output_queue_status queue_flush"),
    ("tile_config.color_config", "get_color_config_addr reset_routes"),
    ("tile_config.input_queue_config", "encode_input_queue"),
    ("tile_config.output_queue_config", "encode_output_queue"),
    ("tile_config.output_queue_status", "get is_empty"),
    ("tile_config.queue_flush", "exit"),
    ("empty", ""),
];

fn members(path: &str) -> Option<&'static str> {
    MEMBERS.iter().find(|it| it.0 == path).map(|it| it.1)
}

/// The number of a value of a library's enum.
fn variant(value: &Value, of: &str) -> Result<usize, String> {
    let found = match value {
        Value::Library(path) => path.rsplit_once('.').filter(|it| it.0 == of),
        _ => None,
    };
    let number = found.and_then(|(_, name)| members(of)?.split(' ').position(|it| it == name));
    number.ok_or_else(|| value.is_no(&format!("a value of `{of}`")))
}

/// One of the special floats of `<math>`.
fn special(name: &str, lane: Lane) -> Option<Value> {
    let all = [("NaN", f32::NAN), ("POSITIVE_INF", f32::INFINITY), ("NEGATIVE_INF", f32::NEG_INFINITY)];
    all.iter().find(|it| it.0 == name).map(|it| Value::Scalar(Type::Number(lane), Word::Known(lane.round(it.1))))
}

impl Compiler<'_> {
    pub fn import_library(&mut self, library: &str, params: &Value) -> Outcome {
        match library {
            "memcpy/get_params" => {
                let [width, height] = fields(params, "the params of <memcpy/get_params>", ["width", "height"])?;
                self.plan.memcpy =
                    Some(([required(width, "width")?.integer()?, required(height, "height")?.integer()?], self.site));
            }
            "memcpy/memcpy" if matches!(params, Value::Memcpy(_)) => self.has_memcpy = true,
            "memcpy/memcpy" => Err("<memcpy/memcpy> lacks its params; pass it what the layout's `get_params` gives")?,
            _ if members(library).is_some() && !library.contains('.') => {
                let [] = fields(params, &format!("the params of <{library}>"), [])?;
            }
            _ => {
                let known =
                    Vec::from_iter(MEMBERS.iter().filter(|it| !it.0.contains('.')).map(|it| format!("<{}>", it.0)));
                return Err(format!("the interpreter has no library <{library}>; use only {}", known.join(", ")))?;
            }
        }
        Ok(Value::Library(library.into()))
    }

    /// A name of `<math>` without its suffix, and the lane that the suffix gives.
    fn split_math<'n>(&self, name: &'n str) -> (&'n str, Option<Lane>) {
        let mut suffixes = [("_f16", self.fp16), ("_f32", Lane::F32)].into_iter();
        suffixes.find_map(|(suffix, lane)| Some((name.strip_suffix(suffix)?, Some(lane)))).unwrap_or((name, None))
    }

    /// The type of a function of `<math>` from one float to another.
    pub fn unary_math(&self, path: &str) -> Option<Type> {
        let (name, lane) = self.split_math(path.strip_prefix("math.")?);
        lane.filter(|_| matches!(name, "abs" | "ceil" | "floor" | "inv" | "sqrt")).map(Type::Number)
    }

    pub fn library_member(&self, path: &str, name: &str) -> Outcome {
        let (known, (stem, lane)) =
            (members(path).unwrap_or(""), if path == "math" { self.split_math(name) } else { (name, None) });
        if !known.split(' ').any(|it| it == stem) {
            return Err(format!(
                "the interpreter knows no `{name}` in `{path}`; use one of: {}",
                known.replace(' ', ", ")
            ))?;
        }
        Ok(lane.and_then(|lane| special(stem, lane)).unwrap_or_else(|| Value::Library(format!("{path}.{name}").into())))
    }

    pub fn library_call(&mut self, path: &str, arguments: &[Value]) -> Outcome {
        let (library, name) = path
            .rsplit_once('.')
            .filter(|_| members(path).is_none())
            .ok_or("this is a module; call one of its functions")?;
        let one = || exactly(name, arguments).map(|[only]| only);
        let request = match name {
            _ if library == "math" => return self.math(name, arguments),
            "get_params" => return Ok(Value::Memcpy(Some(one()?.integer()?))),
            "get_x_coord" | "get_y_coord" => {
                exactly::<_, 0>(name, arguments)?;
                self.require_run_time()?;
                return Ok(Value::Scalar(Type::U16, Word::Held(COORDINATES[usize::from(name == "get_y_coord")])));
            }
            "encode_single_payload" => {
                let [command, is_hidden, task, data] = exactly(name, arguments)?;
                let command = data.word(&Type::U16).and(variant(command, "control.opcode"))?;
                if !is_hidden.flag()? || *task != Value::Void {
                    return Err(
                        "the interpreter has no control tasks; pass `true` and `{}`, to hide the wavelet from cores"
                            .into(),
                    );
                }
                return Ok(Value::Scalar(Type::Number(Lane::U32), Word::Known(PAYLOADS[command])));
            }
            "get" => {
                exactly::<_, 0>(name, arguments)?;
                let empty = self.produce(Type::Number(Lane::U8), |to| Inst::Request(Request::Poll(to)))?;
                return Ok(Value::Struct([(Some("empty".into()), empty)].into()));
            }
            "is_empty" => {
                let [status, queue] = exactly(name, arguments)?;
                let empty = required(fields(status, "a status of queues", ["empty"])?[0], "empty")?
                    .word(&Type::Number(Lane::U8))?;
                let bit =
                    self.lane_op(LaneOp::Shl, Lane::U32, Word::Known(1), queue.word(&Type::Id(Id::OutputQueue))?)?;
                let own = self.compute(Function::And, empty, bit.words()[0])?;
                return self.apply(Type::Bool, Function::Compare(Relation::Ne, Lane::U32), own, ZERO);
            }
            // The colour stands for its address, which is good only for the other functions.
            "get_color_config_addr" => {
                return Ok(Value::Scalar(Type::Id(Id::Color), one()?.word(&Type::Id(Id::Color))?));
            }
            "unblock_cmd_stream" => exactly::<_, 0>(name, arguments).map(|_| Request::Finish)?,
            "exit" => {
                self.architecture.require(Architecture::Wse3, "`queue_flush`")?;
                let (flow, queue) = any_queue(one()?)?;
                one()?.known_id(Id::queue(flow))?;
                Request::ExitFlush(flow, self.register(queue))
            }
            "encode_input_queue" => {
                let [queue, color, is_filtered] = exactly(name, arguments)?;
                let words = [queue.word(&Type::I16)?, color.word(&Type::I16)?, is_filtered.word(&Type::Bool)?];
                let [queue, color, is_filtered] = words.map(|word| self.register(word));
                Request::BindInput { queue, color, is_filtered }
            }
            "encode_output_queue" => {
                self.architecture.require(Architecture::Wse3, "an output queue's colour")?;
                let [queue, color] = exactly(name, arguments)?;
                let [queue, color] = [queue.word(&Type::I16)?, color.word(&Type::I16)?].map(|word| self.register(word));
                Request::BindOutput { queue, color }
            }
            "reset_routes" => {
                let [color, sides] = exactly(name, arguments)?;
                Request::Reroute(self.register(color.word(&Type::Id(Id::Color))?), routes(sides)?)
            }
            _ => Err(format!("`{name}` is no function; do not call it"))?,
        };
        self.request(request)
    }

    fn math(&mut self, full: &str, arguments: &[Value]) -> Outcome {
        let (name, lane) = self.split_math(full);
        let (first, second) = match name {
            "min" | "max" => exactly(full, arguments).map(|[a, b]| (a, b))?,
            _ => exactly(full, arguments).map(|[a]| (a, a))?,
        };
        let takes_integers = matches!(name, "abs" | "min" | "max");
        let lane = match (lane, first) {
            (_, Value::Type(Type::Number(lane)))
                if let Some(value) = special(name, *lane).filter(|_| lane.is_float()) =>
            {
                return Ok(value);
            }
            (Some(lane), _) => lane,
            (_, &Value::Scalar(Type::Number(lane), _)) if lane.is_float() || takes_integers => lane,
            _ => Err(format!("`{full}` does not apply to `{}`; convert it with `@as`", first.ty()))?,
        };
        let ty = Type::Number(lane);
        let (a, b) = (first.word(&ty)?, second.word(&ty)?);
        if matches!(name, "sqrt" | "inv") {
            self.require_run_time()?;
        }
        let op = match name {
            "inv" => return self.lane_op(LaneOp::Div, lane, Word::Known(lane.round(1.0)), a),
            "isNaN" => return self.apply(Type::Bool, Function::Compare(Relation::Ne, lane), a, a),
            "isInf" | "isFinite" => {
                let (size, relation) =
                    (self.lane_op(LaneOp::Abs, lane, a, a)?, if name == "isInf" { Relation::Eq } else { Relation::Lt });
                return self.apply(
                    Type::Bool,
                    Function::Compare(relation, lane),
                    size.words()[0],
                    Word::Known(lane.round(f32::INFINITY)),
                );
            }
            "signbit" => return self.apply(Type::Bool, Function::Compare(Relation::Le, Lane::U32), sign_bit(lane), a),
            _ => name.parse().map_err(|_| format!("`{name}` takes a float type; give it one such as `f32`"))?,
        };
        self.lane_op(op, lane, a, b)
    }
}
