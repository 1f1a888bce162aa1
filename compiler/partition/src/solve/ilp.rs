//! Solves the integer program over a window of nodes at a time, with the others' picks held.
//!
//! A pair's variable is tied to its ends by marginal constraints, whose relaxation is tight enough for a plain branch
//! and bound. That has no limit on its nodes, so windows are kept small.

use std::collections::{BTreeMap, VecDeque};

use good_lp::{Expression, ProblemVariables, Solution, SolverModel, Variable, microlp, variable};

use super::{Link, Problem};

/// A saving of fewer cycles is not looked for.
pub const NEGLIGIBLE: f64 = 0.5;
/// The variables of a window, and the choices of a node in one if not all fit.
const MOST_VARIABLES: usize = 400;
const SHORTLIST: usize = 5;
const MOST_WINDOWS: usize = 12;

/// The nodes of a window, each with the choices that it may take.
type Window = BTreeMap<usize, Vec<usize>>;

/// No price of the problem is negative.
pub fn improve(problem: &Problem, mut picks: Vec<usize>) -> Vec<usize> {
    let (links, mut visited) = (problem.links(), vec![false; picks.len()]);
    for _ in 0..MOST_WINDOWS {
        let gap = problem.total(&picks);
        let blame = |node: usize| {
            let edges = links[node].iter().map(|link| link.price(picks[node], picks[link.other]));
            problem.prices[node][picks[node]] + edges.sum::<f64>()
        };
        let worst = (0..picks.len()).filter(|&node| !visited[node]).max_by(|&a, &b| blame(a).total_cmp(&blame(b)));
        let Some(seed) = worst.filter(|&seed| blame(seed) >= NEGLIGIBLE) else { break };
        let (whole, is_complete) = window(problem, &links, &picks, seed, (gap, usize::MAX));
        let window = if is_complete { whole } else { window(problem, &links, &picks, seed, (gap, SHORTLIST)).0 };
        window.keys().for_each(|&node| visited[node] = true);
        visited[seed] = true;
        if let Some(found) = solve(problem, &links, &picks, &window, gap).filter(|found| problem.total(found) < gap) {
            picks = found;
        }
    }
    picks
}

/// The nodes nearest to `seed`, and whether that is all it can reach. A choice dearer than the gap cannot be in the best.
fn window(
    problem: &Problem,
    links: &[Vec<Link>],
    picks: &[usize],
    seed: usize,
    (gap, most): (f64, usize),
) -> (Window, bool) {
    let (mut window, mut waiting, mut variables) = (Window::new(), VecDeque::from([seed]), 0);
    while let Some(node) = waiting.pop_front() {
        if window.contains_key(&node) {
            continue;
        }
        let prices = &problem.prices[node];
        let mut choices: Vec<_> =
            (0..prices.len()).filter(|&choice| choice != picks[node] && prices[choice] < gap).collect();
        choices.sort_by(|&a, &b| prices[a].total_cmp(&prices[b]));
        choices.insert(0, picks[node]);
        choices.truncate(most);
        let partners: usize = links[node].iter().filter_map(|link| window.get(&link.other)).map(Vec::len).sum();
        variables += choices.len() * (1 + partners);
        if variables > MOST_VARIABLES {
            return (window, false);
        }
        window.insert(node, choices);
        waiting.extend(links[node].iter().map(|link| link.other));
    }
    (window, true)
}

fn solve(problem: &Problem, links: &[Vec<Link>], picks: &[usize], window: &Window, gap: f64) -> Option<Vec<usize>> {
    // Whatever is dearer than the gap loses anyway, and the solver wants numbers of one size.
    let scaled = |price: f64| 100.0 * (price / gap).min(2.0);
    let (mut variables, mut objective, mut constraints) = (ProblemVariables::new(), Expression::default(), Vec::new());
    let mut taken: BTreeMap<usize, Vec<Variable>> = BTreeMap::new();
    for (&node, choices) in window {
        let own = variables.add_vector(variable().binary(), choices.len());
        constraints.push(own.iter().sum::<Expression>().eq(1));
        for (&choice, &is_taken) in choices.iter().zip(&own) {
            let held = links[node].iter().filter(|link| !window.contains_key(&link.other));
            let outside: f64 = held.map(|link| link.price(choice, picks[link.other])).sum();
            objective.add_mul(scaled(problem.prices[node][choice] + outside), is_taken);
        }
        for (link, theirs) in links[node].iter().filter_map(|link| Some((link, taken.get(&link.other)?))) {
            let pairs: Vec<_> = choices.iter().map(|_| variables.add_vector(variable().min(0), theirs.len())).collect();
            for ((row, &choice), &is_taken) in pairs.iter().zip(choices).zip(&own) {
                constraints.push(row.iter().sum::<Expression>().eq(is_taken));
                row.iter()
                    .zip(&window[&link.other])
                    .for_each(|(&pair, &other)| objective.add_mul(scaled(link.price(choice, other)), pair));
            }
            // The first column follows from the others.
            let column =
                |(at, &is_taken): (usize, &Variable)| pairs.iter().map(|row| row[at]).sum::<Expression>().eq(is_taken);
            constraints.extend(theirs.iter().enumerate().skip(1).map(column));
        }
        taken.insert(node, own);
    }
    let solution = variables.minimise(objective).using(microlp).with_all(constraints).solve().ok()?;
    let mut picks = picks.to_vec();
    for (node, own) in taken {
        picks[node] = window[&node][own.iter().position(|&is_taken| solution.value(is_taken) > 0.5)?];
    }
    Some(picks)
}
