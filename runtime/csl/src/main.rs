//! Serves the stand-ins for `cslc` and `SdkRuntime`, in the folder `sdk`.
//!
//! The first line of the input names a layout, and each further one is a request. All are JSON, and each is answered
//! by a line: `{"Ok": ...}` or `{"Err": "..."}`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use waferc_csl::{Architecture, Error, Layout, Limits, Machine, Options, Rectangle, Width};
use waferc_formats::target::built_in;

#[derive(Deserialize)]
struct Build {
    layout: PathBuf,
    arch: String,
    fp16: String,
    params: BTreeMap<String, i64>,
}

/// Where a copy goes: the symbol, the PEs as x, y, width and height, and whether its elements have 16 bits.
#[derive(Deserialize)]
struct Place(String, [u32; 4], bool);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    Write(Place, Vec<u32>),
    Read(Place, usize),
    Launch(String, Vec<u32>),
}

impl Place {
    fn parts(&self) -> (&str, Rectangle, Width) {
        let &Self(ref symbol, [x, y, width, height], is_narrow) = self;
        (symbol, Rectangle { x, y, width, height }, if is_narrow { Width::Bits16 } else { Width::Bits32 })
    }
}

fn parse<'a, T: Deserialize<'a>>(line: &'a str) -> Result<T, String> {
    serde_json::from_str(line).map_err(|error| format!("the request is malformed: {error}; use the stand-ins in `sdk`"))
}

fn compile(line: &str) -> Result<Layout, Error> {
    let Build { layout, arch, fp16, params } = parse(line)?;
    let architecture = arch.parse().map_err(|_| format!("there is no architecture {arch}; use wse2 or wse3"))?;
    let fp16 = fp16.parse().map_err(|_| format!("the interpreter has no format {fp16}; use f16 or bf16"))?;
    let target = built_in(if architecture == Architecture::Wse2 { "cs2" } else { "cs3" }).expect("both are built in");
    Layout::compile(&layout, &target, &Options { architecture, fp16, params: params.into_iter().collect() })
}

fn serve(machine: &mut Machine, line: &str) -> Result<Value, Error> {
    Ok(match parse(line)? {
        Request::Write(place, words) => {
            let (symbol, pes, width) = place.parts();
            json!(machine.write(symbol, pes, width, &words)?)
        }
        Request::Read(place, count) => {
            let (symbol, pes, width) = place.parts();
            json!(machine.read(symbol, pes, width, count)?)
        }
        Request::Launch(function, arguments) => json!(machine.launch(&function, &arguments, &Limits::default())?),
    })
}

fn answer(outcome: Result<Value, Error>) -> io::Result<()> {
    writeln!(io::stdout(), "{}", json!(outcome.map_err(|error| error.to_string())))
}

fn main() -> io::Result<()> {
    let mut lines = io::stdin().lines();
    let layout = match compile(&lines.next().transpose()?.unwrap_or_default()) {
        Ok(layout) => layout,
        Err(error) => return answer(Err(error)),
    };
    answer(Ok(json!({ "size": layout.size(), "names": layout.names() })))?;
    let mut machine = Machine::new(&layout);
    lines.try_for_each(|line| answer(serve(&mut machine, &line?)))
}
