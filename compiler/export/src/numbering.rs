//! The numbers that the SDK leaves for an artifact's colours, queues, microthreads and tasks.

use std::collections::{BTreeMap, BTreeSet};

use waferc_fabric::artifact::Artifact;
use waferc_fabric::isa::{Flow, Queue};
use waferc_fabric::routing::{Color, QueueSpan};
use waferc_fabric::target::{Csl, SWITCHING_COLORS};

use crate::Refusal;
use crate::analysis::Analysis;
use crate::floor::{Floor, Plot};

/// Host I/O takes the first two queues each way, and the colours from this one on.
const FIRST_QUEUE: usize = 2;
const COLORS: usize = 21;
const INPUT_QUEUES: usize = 6;
const SWITCHING: [usize; SWITCHING_COLORS] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 17];
/// On wse2 these local tasks are free, and so is that of each colour with no route.
const FREE_TASKS: [usize; 3] = [24, 25, 26];
const FIRST_WSE3_TASK: usize = 8;

pub struct Numbering {
    pub csl: Csl,
    /// By the artifact's colour.
    pub colors: Vec<usize>,
    /// For each microthread, the task that it activates.
    pub tasks: Vec<usize>,
    pub regions: Vec<Queues>,
}

/// A region's queues, and the colours that they start with on each kind of PE.
pub struct Queues {
    /// Those in use, with their numbers in CSL.
    pub numbers: BTreeMap<(bool, Queue), usize>,
    /// Each has a colour of CSL for each queue in use.
    pub kinds: Vec<Vec<usize>>,
    /// The class of each column and of each row, and the kind of each pair of classes, row by row.
    pub classes: [Vec<usize>; 2],
    pub table: Vec<usize>,
}

impl Numbering {
    pub fn of(Artifact { target, .. }: &Artifact, floor: &Floor, analyses: &[Analysis]) -> Result<Self, Refusal> {
        let (csl, threads) = (target.core.csl, analyses.iter().map(|it| it.threads.count).max().unwrap_or(0));
        let routes = || floor.regions.iter().flat_map(|plot| &plot.routes).chain(&floor.relays);
        let routed = BTreeSet::from_iter(routes().map(|span| usize::from(span.color.0)));
        let spare = (0..COLORS - 1).rev().chain([COLORS - 1]).filter(|color| !routed.contains(color));
        let (tasks, outputs): (Vec<_>, _) = match csl {
            Csl::Wse2 => (FREE_TASKS.into_iter().chain(spare).take(threads).collect(), 4),
            _ => ((FIRST_WSE3_TASK..).take(threads.min(7)).collect(), 6),
        };
        let limits = [
            ("colours", target.usable_colors as usize, COLORS),
            ("input queues", target.input_queues.len(), INPUT_QUEUES),
            ("output queues", target.output_queues.len(), outputs),
            ("microthreads", threads, tasks.len()),
        ];
        if let Some((what, has, most)) = limits.into_iter().find(|limit| limit.1 > limit.2) {
            let cause = format!("target {} has {has} {what}, and the SDK leaves {most}", target.name);
            return Err(Refusal::new(cause, "compile the model again with --target cs3, or cs2"));
        }
        let mut colors = Vec::from_iter(0..COLORS);
        let switching = routes().filter(|span| span.route.positions.len() > 1 && csl == Csl::Wse3);
        let switching = BTreeSet::from_iter(switching.map(|span| usize::from(span.color.0)));
        let able = SWITCHING.into_iter().filter(|color| !switching.contains(color));
        switching.iter().filter(|color| !SWITCHING.contains(color)).zip(able).for_each(|(&a, b)| colors.swap(a, b));
        let mut numbering = Self { csl, colors, tasks, regions: Vec::new() };
        for (plot, analysis) in floor.regions.iter().zip(analyses) {
            numbering.regions.push(numbering.queues(plot, analysis)?);
        }
        Ok(numbering)
    }

    pub fn color(&self, Color(color): Color) -> usize {
        self.colors[usize::from(color)]
    }

    fn queues(&self, plot: &Plot, analysis: &Analysis) -> Result<Queues, Refusal> {
        let clashes = if self.csl == Csl::Wse2 { &analysis.threads.concurrent } else { &BTreeSet::new() };
        let inputs = inputs_apart(clashes, Vec::new()).ok_or_else(|| {
            let cause =
                "on wse2 a microthread has its queue's number, and too many are in flight together to keep them apart";
            Refusal::new(cause, "compile it for cs3, or leave `async` out of some of a kernel's receives")
        })?;
        let used = analysis.flow.code.iter().filter_map(|inst| inst.queue());
        let number = |(flow, queue @ Queue(at)): (Flow, Queue)| {
            let is_output = flow == Flow::Output;
            ((is_output, queue), FIRST_QUEUE + if is_output { at.into() } else { inputs[usize::from(at)] })
        };
        let numbers = BTreeMap::from_iter(used.map(number));
        let [(columns, of_columns), (rows, of_rows)] = [0, 1].map(|axis| classes(plot, axis));
        // The code may give an output queue any colour that has a route and no such queue of its own.
        let mut bindable = BTreeSet::from_iter(plot.routes.iter().map(|span| self.color(span.color)));
        plot.queues
            .iter()
            .filter(|it| it.flow == Flow::Output)
            .for_each(|it| _ = bindable.remove(&self.color(it.color)));
        let mut kinds = Vec::new();
        let mut kind_at = |[x, y]: [u32; 2]| {
            let bound = Vec::from_iter(plot.queues.iter().filter(|it| it.area.x.contains(x) && it.area.y.contains(y)));
            // Every queue must have a colour, so one that a PE never uses gets a colour that it has no use for.
            let is_free =
                |color: &usize| !self.tasks.contains(color) && bound.iter().all(|it| self.color(it.color) != *color);
            let mut free = Vec::from_iter((0..COLORS - 1).filter(is_free));
            free.sort_by_key(|color| !bindable.contains(color));
            let mut free = [free.clone(), free];
            let color = |&(is_output, queue): &(bool, Queue)| {
                let is_it = |it: &&&QueueSpan| (it.flow == Flow::Output, it.queue) == (is_output, queue);
                let own = bound.iter().rfind(is_it).map(|it| self.color(it.color));
                own.or_else(|| free[usize::from(is_output)].pop()).expect("a PE has fewer queues than colours")
            };
            let kind = Vec::from_iter(numbers.keys().map(color));
            kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
                kinds.push(kind);
                kinds.len() - 1
            })
        };
        let table = rows.iter().flat_map(|&y| columns.iter().map(move |&x| [x, y])).map(&mut kind_at).collect();
        Ok(Queues { numbers, kinds, classes: [of_columns, of_rows], table })
    }
}

/// Numbers for the input queues after those `chosen`, such that none has that of an output with which it `clashes`. Each keeps its own
/// if it can.
fn inputs_apart(clashes: &BTreeSet<[Queue; 2]>, chosen: Vec<usize>) -> Option<Vec<usize>> {
    let input = chosen.len();
    if input == INPUT_QUEUES {
        return Some(chosen);
    }
    let suits =
        |number: &usize| !chosen.contains(number) && !clashes.contains(&[input, *number].map(|it| Queue(it as u8)));
    let mut numbers = (input..INPUT_QUEUES).chain(0..input).filter(suits);
    numbers.find_map(|number| inputs_apart(clashes, [&chosen[..], &[number]].concat()))
}

/// The coordinates along an axis that lie in the same spans of queues are a class. Returns one of each, and each one's class.
fn classes(plot: &Plot, axis: usize) -> (Vec<u32>, Vec<usize>) {
    let (mut known, mut firsts) = (BTreeMap::new(), Vec::new());
    let mut class = |at: u32| {
        let spans = Vec::from_iter(plot.queues.iter().map(|it| [it.area.x, it.area.y][axis].contains(at)));
        *known.entry(spans).or_insert_with(|| {
            firsts.push(at);
            firsts.len() - 1
        })
    };
    let classes = (0..plot.size[axis]).map(&mut class).collect();
    (firsts, classes)
}
