//! Evaluates a layout and its programs as far as they are known at compile time, and emits the rest.
//!
//! There is one evaluator. An expression gives a value whose words are either known or held in registers; an operation
//! on known words is folded, and any other emits an instruction. In a compile-time context that is an error, loops are
//! run and every call is expanded.

mod arithmetic;
mod builtins;
mod calls;
mod colors;
mod control;
mod descriptors;
mod emit;
mod expressions;
mod fields;
mod libraries;
mod map;
mod modules;
mod places;
mod registers;
mod setup;
mod tiles;
mod types;
mod value;
mod vectors;

use std::path::Path;

use rustc_hash::FxHashMap;
use waferc_fabric::isa::Lane;
use waferc_fabric::target::Target;

use self::calls::Signature;
use self::control::Destination;
use self::modules::{Module, Sources};
use self::places::Place;
use self::tiles::Plan;
use self::types::Id;
use self::value::Value;
use crate::architecture::{Architecture, Options};
use crate::error::{Error, Site};
use crate::layout::Layout;
use crate::program::{Object, Program, Reg};
use crate::syntax::Name;

/// Room for the deepest nesting that is allowed.
const STACK_BYTES: usize = 256 << 20;

/// Why an expression gives no value.
enum Stop {
    /// Until it has a site, it gets that of the innermost expression that it leaves.
    Error(Option<Site>, String),
    /// A `break` or a `return` with its value, or a `continue`, for one of the frame's destinations. It costs a jump
    /// only if it leaves a run-time branch on its way there.
    Leave(usize, Option<Value>),
    /// Every way through it has jumped elsewhere.
    Unreachable,
}

impl<T: Into<String>> From<T> for Stop {
    fn from(message: T) -> Self {
        Self::Error(None, message.into())
    }
}

type Outcome<T = Value> = Result<T, Stop>;

/// The function, or the top-level item, that is being evaluated.
#[derive(Default)]
struct Frame {
    module: usize,
    locals: Vec<(Name, Place)>,
    destinations: Vec<Destination>,
    is_comptime: bool,
}

/// The kind of top-level block that is being evaluated, which decides the builtins that it may call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Other,
    Layout,
    Comptime,
}

/// Compiles the layout's file, or one program.
struct Compiler<'a> {
    architecture: Architecture,
    fp16: Lane,
    target: &'a Target,
    sources: &'a mut Sources,
    plan: &'a mut Plan,
    is_layout: bool,
    modules: Vec<Module>,
    frame: Frame,
    stage: Stage,
    site: Site,
    depth: usize,
    program: Program,
    /// That of each of the program's routines.
    signatures: Vec<Signature>,
    constants: FxHashMap<u32, Reg>,
    /// By file and number.
    dsrs: FxHashMap<(Id, u32), [Reg; 4]>,
    /// The constants that have been put into memory, with their pointers.
    stored: Vec<(Value, u32)>,
    /// The registers of the present routine, of which so many are in use.
    pool: Vec<Reg>,
    in_use: usize,
    /// The register that the last instruction has written, while nothing else knows of it.
    fresh: Option<Reg>,
    /// The SRAM that the variables so far would take.
    data_bytes: u64,
    has_memcpy: bool,
}

impl<'a> Compiler<'a> {
    fn new(
        options: &Options,
        target: &'a Target,
        sources: &'a mut Sources,
        plan: &'a mut Plan,
        is_layout: bool,
    ) -> Self {
        Self {
            architecture: options.architecture,
            fp16: options.fp16,
            target,
            sources,
            plan,
            is_layout,
            modules: Vec::new(),
            frame: Frame::default(),
            stage: Stage::Other,
            site: Site { file: 0, line: 1 },
            depth: 0,
            program: Program { registers: vec![0; 2], objects: vec![Object::default()], ..Program::default() },
            signatures: Vec::new(),
            constants: FxHashMap::default(),
            dsrs: FxHashMap::default(),
            stored: Vec::new(),
            pool: Vec::new(),
            in_use: 0,
            fresh: None,
            data_bytes: 0,
            has_memcpy: false,
        }
    }

    /// Does something for a line of the present module.
    fn at<T>(&mut self, line: u32, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let site = Site { file: self.modules[self.frame.module].file, line };
        let outer = std::mem::replace(&mut self.site, site);
        let outcome = work(self);
        self.site = outer;
        outcome
            .map_err(|stop| if let Stop::Error(None, message) = stop { Stop::Error(Some(site), message) } else { stop })
    }

    /// Does something in a frame of its own.
    fn within<T>(
        &mut self,
        module: usize,
        is_comptime: bool,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let outer = std::mem::replace(&mut self.frame, Frame { module, is_comptime, ..Frame::default() });
        let outcome = work(self);
        self.frame = outer;
        outcome
    }
}

impl Layout {
    /// Reads a layout file and those that it names. The target gives the wafer's size and its timing.
    pub fn compile(path: &Path, target: &Target, options: &Options) -> Result<Self, Error> {
        if !matches!(options.fp16, Lane::F16 | Lane::BF16) {
            return Err(format!("{} is no 16-bit float format; use f16 or bf16", options.fp16).into());
        }
        let work = || {
            let mut sources = Sources::default();
            tiles::compile(path, options.architecture.fit(target), options, &mut sources).map_err(|stop| match stop {
                Stop::Error(Some(site), message) => site.error(&sources.names, message),
                Stop::Error(None, message) => message.into(),
                _ => unreachable!("control never leaves a top-level item"),
            })
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            let thread = thread.map_err(|error| format!("no thread could be started: {error}"))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}
