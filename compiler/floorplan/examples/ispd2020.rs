//! Solves a case of the ISPD 2020 wafer-scale placement contest, with the floorplanner that `waferc compile` uses.
//!
//! `ispd2020 CASE.json` prints each kernel's parameters and position. A kernel picks `h` and `w`, and `c` and `k` for each
//! of its convolutions; it is `3 sum(k)` wide and `h w (max(c) + 1)` high, and may be rotated.

use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use waferc_floorplan::{Block, Connection, Placement, Problem, Shape, floorplan};

const EFFORT: usize = 1_200_000;
const LONGEST_SIDE: u32 = 4096;
const MOST_KERNELS: usize = 400;

#[derive(Deserialize)]
struct Case {
    width: u32,
    height: u32,
    memory_limit: f64,
    time_weight: f64,
    distance_weight: f64,
    kernels: Vec<Vec<Convolution>>,
    edges: Vec<[usize; 2]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct Convolution {
    h: u32,
    w: u32,
    r: u32,
    s: u32,
    c: u32,
    k: u32,
    t: u32,
}

#[derive(Serialize)]
struct Answer {
    h: u32,
    w: u32,
    c: Vec<u32>,
    k: Vec<u32>,
    x: u32,
    y: u32,
    rotated: bool,
}

impl Convolution {
    /// The least `k` that keeps within a time and the memory, and the time that it then takes.
    fn narrowest(&self, [h, w, c]: [u32; 3], limit: f64, memory: f64) -> Option<(u32, f64)> {
        let passes = f64::from(self.h.div_ceil(h)) * f64::from(self.w.div_ceil(w)) * f64::from(self.c.div_ceil(c));
        let [rows, columns, r, s, channels, t] = [self.h, self.w, self.r, self.s, self.c, self.t].map(f64::from);
        let each = passes * r * s / (t * t);
        let held = (channels / f64::from(c) * r * s
            + (columns + s - 1.0) / f64::from(w) * (rows + r - 1.0) / f64::from(h))
            * f64::from(self.k);
        let rounds = Some((limit / each * (1.0 + 1e-12)) as u32).filter(|&rounds| rounds > 0)?;
        let k = self.k.div_ceil(rounds).max(((held / (memory + 1.0) * (1.0 + 1e-12)) as u32).saturating_add(1));
        Some((k, each * f64::from(self.k.div_ceil(k))))
    }
}

/// The lowest shape of each width, both ways round. A tag holds `h`, `w`, `c` and the rotation.
fn shapes(case: &Case, kernel: &[Convolution], limit: f64) -> Vec<Shape> {
    let side = case.width.max(case.height);
    let mut lowest: Vec<Option<Shape>> = vec![None; side as usize + 1];
    for (h, w) in (1..=side / 2).flat_map(|h| (1..=side / 2 / h).map(move |w| (h, w))) {
        for c in 1..side / (h * w) {
            let mut parts = kernel.iter().map(|convolution| convolution.narrowest([h, w, c], limit, case.memory_limit));
            let sum = parts.try_fold((0_u64, 0.0_f64), |(width, time), part| {
                part.map(|(k, own)| (width + 3 * u64::from(k), time.max(own)))
            });
            let Some((known, (width, time))) = sum.and_then(|sum| Some((lowest.get_mut(sum.0 as usize)?, sum))) else {
                continue;
            };
            let shape = Shape {
                size: [width as u32, h * w * (c + 1)],
                time,
                tag: [h, w, c, 0].iter().fold(0, |tag, &it| tag << 16 | u64::from(it)),
            };
            *known = known.filter(|known| (known.size[1], known.time) <= (shape.size[1], time)).or(Some(shape));
        }
    }
    lowest
        .into_iter()
        .flatten()
        .flat_map(|shape| [shape, Shape { size: [shape.size[1], shape.size[0]], tag: shape.tag | 1, ..shape }])
        .collect()
}

fn answer(case: &Case, kernel: &[Convolution], Placement { at: [x, y], shape, .. }: Placement) -> Answer {
    let [h, w, c] = [48, 32, 16].map(|shift| u32::from((shape.tag >> shift) as u16));
    let k = kernel
        .iter()
        .filter_map(|convolution| Some(convolution.narrowest([h, w, c], shape.time, case.memory_limit)?.0))
        .collect();
    Answer { h, w, c: vec![c; kernel.len()], k, x, y, rotated: shape.tag & 1 == 1 }
}

fn solve(path: &str) -> Result<String, String> {
    let text = std::fs::read_to_string(path).map_err(|fault| fault.to_string())?;
    let case: Case = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|fault| fault.to_string())?;
    let is_sound = |it: &Convolution| [it.h, it.w, it.r, it.s, it.c, it.k, it.t].iter().all(|&number| number > 0);
    if case.width.max(case.height) > LONGEST_SIDE || case.kernels.len() > MOST_KERNELS {
        return Err(format!("the limits are {LONGEST_SIDE} PEs a side and {MOST_KERNELS} kernels"));
    } else if !case.kernels.iter().flatten().all(is_sound)
        || case.edges.iter().flatten().any(|&end| end >= case.kernels.len())
    {
        return Err("every size must be at least 1, and every edge must join two of the kernels".into());
    }
    let problem = Problem {
        size: [case.width, case.height],
        blocks: case.kernels.iter().map(|kernel| Block::new(|limit| shapes(&case, kernel, limit))).collect(),
        connections: case.edges.iter().map(|&ends| Connection { ends, weight: case.distance_weight }).collect(),
        time_weight: case.time_weight,
        effort: EFFORT,
        ..Problem::default()
    };
    let plan = floorplan(&problem).ok_or("the kernels do not fit the fabric within the memory limit")?;
    eprintln!("score {}", plan.cost);
    let answers = case.kernels.iter().zip(plan.placements).map(|(kernel, placement)| answer(&case, kernel, placement));
    Ok(serde_json::to_string(&Vec::from_iter(answers)).expect("they are plain data"))
}

fn main() -> ExitCode {
    let [path] = &Vec::from_iter(std::env::args().skip(1))[..] else {
        eprintln!("usage: ispd2020 CASE.json");
        return ExitCode::from(2);
    };
    match solve(path) {
        Ok(answers) => println!("{answers}"),
        Err(fault) => {
            eprintln!("error: {path}: {fault}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
