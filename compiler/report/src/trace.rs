//! Chrome's trace format. A track is a region or a GPU, never a PE, so a trace does not grow with a region.

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::facts::Basis;
use crate::gpus::Kernels;
use crate::mesh::{Mesh, Slice};
use crate::{VERSION, cluster};

fn name(what: &str, pid: usize, tid: usize, name: &str) -> Value {
    json!({"ph": "M", "name": what, "pid": pid, "tid": tid, "args": {"name": name}})
}

/// Times are in microseconds, and rounded to the nanoseconds that readers keep, so that neighbours still abut.
fn event(name: &str, category: &str, [pid, tid]: [usize; 2], times: [f64; 2], args: Value) -> Value {
    let [start, end] = times.map(|us| (us * 1e3).round());
    let [ts, dur] = [start / 1e3, (end - start) / 1e3];
    json!({"ph": "X", "name": name, "cat": category, "pid": pid, "tid": tid, "ts": ts, "dur": dur, "args": args})
}

fn file(events: Vec<Value>, basis: Basis) -> String {
    let other = json!({"version": VERSION, "basis": basis});
    json!({"displayTimeUnit": "ns", "otherData": other, "traceEvents": events}).to_string() + "\n"
}

pub fn of_mesh(mesh: &Mesh, basis: Basis) -> String {
    let slice = |it: &Slice, track| {
        let Some(op) = mesh.ops.get(it.op) else { return Value::Null };
        let args = json!({
            "source": op.place.to_string(), "layout": op.layout,
            "cycles": it.end.saturating_sub(it.start), "last_pe": it.pe,
        });
        let times = [it.start, it.end].map(|cycle| cycle as f64 / f64::from(mesh.clock_mhz));
        event(&format!("{}: {}", op.place.short_op(), it.step), &it.step, track, times, args)
    };
    let mut events = vec![name("process_name", 1, 0, &format!("Critical path, {basis}"))];
    events.extend(mesh.critical_path.iter().map(|it| slice(it, [1, 1])));
    let mut threads = 1..;
    for (number, region) in mesh.regions.iter().enumerate() {
        let (pid, [width, height]) = (number + 2, region.size);
        events.push(name("process_name", pid, 0, &format!("Region {number}, {width}x{height}, {basis}")));
        // Steps overlap, as PEs reach them at different times, and the slices of one thread must not.
        let mut lanes = Vec::<(usize, u64)>::new();
        for it in mesh.timeline.iter().filter(|it| it.region == number) {
            let lane = lanes.iter().position(|&(_, end)| end <= it.start).unwrap_or_else(|| {
                lanes.push((1 + threads.next().expect("there is no last"), 0));
                events.push(name("thread_name", pid, lanes[lanes.len() - 1].0, "first PE in, to last PE out"));
                lanes.len() - 1
            });
            lanes[lane].1 = it.end;
            events.push(slice(it, [pid, lanes[lane].0]));
        }
    }
    file(events, basis)
}

/// One call of each collective, end to end, with the rounds of each GPU or, in a large cluster, of each group of them.
pub fn of_cluster(cluster: &Cluster) -> String {
    let mut events = vec![name("process_name", 1, 0, "Collectives, simulated"), name("thread_name", 1, 1, "this plan")];
    events.extend([name("thread_name", 1, 2, "NCCL"), name("process_name", 2, 0, "Sends, simulated")]);
    let (mut now, mut named) = (0.0, std::collections::BTreeSet::new());
    for op in &cluster.ops {
        let args = json!({"source": op.place.to_string(), "bytes": op.bytes, "calls": op.calls});
        for (tid, plan) in [(1, &op.plan), (2, &op.nccl)] {
            let title = |plan: &cluster::Plan| format!("{}: {}", op.collective, plan.algorithm);
            events.extend(
                plan.iter().map(|it| event(&title(it), "call", [1, tid], [now, now + it.time_us], args.clone())),
            );
        }
        for cluster::Sends { gpus: [first, last], round, start_us, end_us } in &op.sends {
            if named.insert(first) {
                let gpus = if first == last { format!("GPU {first}") } else { format!("GPUs {first} to {last}") };
                events.push(name("thread_name", 2, first + 3, &gpus));
            }
            let times = [now + start_us, now + end_us];
            events.push(event(&format!("round {round}"), "sends", [2, first + 3], times, json!({})));
        }
        now += op.plan.iter().chain(&op.nccl).map(|plan| plan.time_us).fold(0.0, f64::max);
    }
    file(events, Basis::Simulated)
}

/// A step in a loop is shown once, with all its runs.
pub fn of_gpus(kernels: &Kernels) -> String {
    let (mut events, mut now) = (vec![name("process_name", 1, 0, "Steps, predicted")], 0.0);
    for step in &kernels.steps {
        let args =
            json!({"source": step.place.to_string(), "runs": step.runs, "bytes": step.bytes, "flops": step.flops});
        events.push(event(&step.name, "step", [1, 1], [now, now + step.total_us()], args));
        now += step.total_us();
    }
    file(events, Basis::Predicted)
}
