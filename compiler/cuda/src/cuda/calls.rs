//! Calls to cuBLAS, CUB and NCCL.

use waferc_collectives::{Job, Kind};
use waferc_ir::{Collective, CollectiveKind, Diagnostic, Element, Op, Reduction, ScalarOp, Value};

use super::Writer;
use super::tables::{array, numbers};
use super::text::{Code, comment, list};
use crate::network::{Communication, Participants};
use crate::product::{Matrix, Product};
use crate::routines::sort::Sort;

impl Writer<'_> {
    /// `op` is the product itself, or a call with an `epilogue`, which says whether it rectifies.
    pub(super) fn multiply(&mut self, op: &Op, product: &Product<'_>, epilogue: Option<bool>) -> Option<String> {
        let matrices = product.matrices(self.graph)?.into_iter().zip(product.operands).map(|(matrix, (value, _))| {
            let Matrix { offset, transposed, leading, batch_stride } = matrix;
            let start = if offset == 0 { self.pointer(value) } else { format!("{} + {offset}", self.pointer(value)) };
            format!("{{{start}, {transposed}, {leading}, {batch_stride}}}")
        });
        let math = match self.graph[op.operands[0]].element {
            Element::F16 => "kF16",
            Element::BF16 => "kBf16",
            Element::I8 => "kI8",
            Element::F64 => "kF64",
            Element::C64 => "kC64",
            _ if self.options.fast_math => "kTf32",
            _ => "kF32",
        };
        let epilogue = epilogue.map_or(String::new(), |rectifies| {
            let bias = op.operands.get(2).map_or("nullptr".into(), |&bias| self.pointer(bias));
            format!(", {{{bias}, {rectifies}, {}}}", self.graph[op.results[0]].element != Element::F32)
        });
        let call = format!(
            "rank.gemm({{Math::{math}, {}}}, {}, {}{epilogue});",
            list(product.sizes()),
            list(matrices),
            self.pointer(op.results[0])
        );
        self.statistics.products += 1;
        Some(call)
    }

    pub(super) fn sort(&self, op: &Op, sort @ Sort { count, bits }: &Sort) -> String {
        let pointers = list(op.operands.iter().chain(&op.results).map(|&it| self.pointer(it)));
        let (scratch, bytes) = (self.arena.scratch(op), sort.scratch_bytes());
        format!("sort_pairs(rank, {count}, {bits}, {pointers}, rank.at<char>({scratch}), {bytes});")
    }

    /// The world communicator if the group is all ranks in order. Otherwise a communicator is split off, once for all
    /// the collectives that use these groups.
    fn communicator(&mut self, groups: &[Vec<usize>]) -> String {
        if groups[0].iter().copied().eq(0..self.statistics.ranks) {
            return "rank.world()".into();
        }
        if !self.splits.iter().any(|known| known == groups) {
            self.splits.push(groups.to_vec());
        }
        format!("rank.split({})", self.splits.iter().take_while(|known| *known != groups).count())
    }

    /// Writes a ragged all-to-all. Its sizes are known only as it runs, so it is planned then.
    fn ragged(&mut self, op: &Op, number: usize, groups: &[Vec<usize>]) -> Code {
        let ([input, output, slices], mut code) = ([0, 1, 2].map(|at| op.operands[at]), Code::default());
        let rows =
            |value: Value| format!("{{rank.at<char>({}), {}}}", self.arena.address(value), self.graph[value].shape[1]);
        let (row_bytes, members) = (self.bytes(input) / self.graph[input].shape[1], groups[0].len());
        code.line(format_args!(
            "rank.copy({}, {}, {});",
            self.pointer(op.results[0]),
            self.pointer(output),
            self.bytes(output)
        ));
        code.scope("", |code| {
            array(code, ("int", "kGroups"), numbers(groups.concat()), "");
            let table = format!("{{{}, {}, kGroups, {members}}}", self.pointer(slices), self.graph[slices].shape[2]);
            code.line(format_args!(
                "trade_slices(rank, {number}, {table}, {}, {}, {row_bytes});",
                rows(input),
                rows(op.results[0])
            ));
        });
        self.statistics.planned += usize::from(self.plans.routes.is_some());
        code
    }

    pub(super) fn communicate(&mut self, op: &Op, collective: &Collective) -> Result<Code, Diagnostic> {
        let (number, ranks) = (self.communications.len(), self.statistics.ranks);
        let what = match collective.kind {
            CollectiveKind::AllReduce(_) => "all-reduce",
            CollectiveKind::ReduceScatter { .. } => "reduce-scatter",
            CollectiveKind::AllGather { .. } => "all-gather",
            CollectiveKind::AllToAll { .. } => "all-to-all",
            CollectiveKind::Ragged => "ragged all-to-all",
            CollectiveKind::Permute => "permute",
            CollectiveKind::Broadcast => "broadcast",
        };
        let communication = Communication::new(
            format!("the {what} of {}", super::text::place(&op.location)),
            collective,
            ranks,
            self.bytes(op.operands[0]),
        );
        let refusal =
            |cause| Diagnostic::new(&op.location, cause, "give each device one place among the groups or pairs");
        communication.prove(ranks).map_err(refusal)?;
        if collective.kind == CollectiveKind::Ragged {
            self.communications.push(communication);
            return Ok(self.ragged(op, number, &collective.groups));
        }

        let ([from, to], bytes) = (
            [op.operands[0], op.results[0]].map(|it| format!("rank.at<char>({})", self.arena.address(it))),
            communication.bytes,
        );
        let clear = format!("CHECK(cudaMemsetAsync({to}, 0, {bytes}, stream));");
        let mut code = Code::default();
        if let Some((table, verdict)) = self
            .plans
            .choose(job(collective, ranks, self.bytes(op.operands[0])))
            .map_err(crate::refusal(&op.location))?
        {
            let (unserved, how) =
                (unserved(collective, ranks), reduction(collective).map_or("ncclUint8, ncclSum".into(), operation));
            code.line(comment(verdict));
            if !unserved.is_empty() {
                let is_unserved =
                    Vec::from_iter(unserved.iter().map(|rank| format!("rank.rank() == {rank}"))).join(" || ");
                code.line(format_args!("if ({is_unserved}) CHECK(cudaMemsetAsync({to}, 0, {bytes}, rank.stream()));"));
            }
            code.line(format_args!("follow(rank, {number}, rank.stream(), {table}, {from}, {to}, {how});"));
            self.communications.push(communication);
            self.statistics.planned += 1;
            return Ok(code);
        }
        code.scope_with(format!("rank.communicate({number}, [&](cudaStream_t stream)"), ");", |code| match &communication.participants {
            Participants::Peers { targets, sources } => {
                for (name, peers) in [("kTargets", targets), ("kSources", sources)] {
                    array(code, ("int", name), peers.iter().map(|peer| peer.map_or("-1".into(), |peer| peer.to_string())).collect(), "");
                }
                code.line("const int target = kTargets[rank.rank()], source = kSources[rank.rank()];");
                code.line(format_args!("if (target >= 0) CHECK(ncclSend({from}, {bytes}, ncclUint8, target, rank.world(), stream));"));
                code.line(format_args!("if (source >= 0) CHECK(ncclRecv({to}, {bytes}, ncclUint8, source, rank.world(), stream));"));
                sources.contains(&None).then(|| code.line(format_args!("if (source < 0) {clear}")));
            }
            Participants::Groups(groups) => {
                let comm = self.communicator(groups);
                let reduce = |function: &str, reduction: &Reduction| {
                    let (element, result) = (reduction.combine.result_elements()[0], &self.graph[op.results[0]]);
                    let count = result.elements() * if element == Element::C64 { 2 } else { 1 };
                    format!("CHECK({function}({from}, {to}, {count}, {}, {comm}, stream));", operation(reduction))
                };
                match &collective.kind {
                    CollectiveKind::AllReduce(reduction) => code.line(reduce("ncclAllReduce", reduction)),
                    CollectiveKind::ReduceScatter { reduction, .. } => code.line(reduce("ncclReduceScatter", reduction)),
                    CollectiveKind::AllGather { .. } => code.line(format_args!("CHECK(ncclAllGather({from}, {to}, {bytes}, ncclUint8, {comm}, stream));")),
                    CollectiveKind::AllToAll { .. } => code.scope(format!("for (size_t peer = 0; peer < {}; ++peer)", groups[0].len()), |code| {
                        for (function, buffer) in [("ncclSend", &from), ("ncclRecv", &to)] {
                            code.line(format_args!("CHECK({function}({buffer} + peer * {bytes}, {bytes}, ncclUint8, int(peer), {comm}, stream));"));
                        }
                    }),
                    _ => {
                        code.line(format_args!("if ({comm}) CHECK(ncclBroadcast({from}, {to}, {bytes}, ncclUint8, 0, {comm}, stream));"));
                        (groups.concat().len() < ranks).then(|| code.line(format_args!("if (!{comm}) {clear}")));
                    }
                }
            }
        });
        self.communications.push(communication);
        Ok(code)
    }
}

fn reduction(collective: &Collective) -> Option<&Reduction> {
    match &collective.kind {
        CollectiveKind::AllReduce(reduction) | CollectiveKind::ReduceScatter { reduction, .. } => Some(reduction),
        _ => None,
    }
}

/// The ranks that receive nothing, and so end with zeros.
fn unserved(Collective { kind, groups }: &Collective, ranks: usize) -> Vec<usize> {
    let served =
        Vec::from_iter(groups.iter().flat_map(|group| &group[usize::from(*kind == CollectiveKind::Permute)..]));
    (0..ranks).filter(|rank| !served.contains(&rank)).collect()
}

/// The job that a collective gives the network, for an operand of `bytes` bytes.
pub(super) fn job(
    collective: &Collective,
    ranks: usize,
    bytes: usize,
) -> impl FnOnce() -> Result<Job, waferc_collectives::Fault> {
    let (groups, bytes) = (&collective.groups, bytes as u64);
    let grain = reduction(collective).map_or(1, |it| it.combine.result_elements()[0].bytes() as u64);
    let regular = move |kind, bytes| Job::regular(kind, ranks, groups.clone(), bytes, grain);
    move || match collective.kind {
        CollectiveKind::AllReduce(_) => regular(Kind::AllReduce, bytes),
        CollectiveKind::ReduceScatter { .. } => regular(Kind::ReduceScatter, bytes),
        CollectiveKind::AllGather { .. } => regular(Kind::AllGather, bytes * groups[0].len() as u64),
        CollectiveKind::AllToAll { .. } => regular(Kind::AllToAll, bytes),
        CollectiveKind::Broadcast => regular(Kind::Broadcast, bytes),
        CollectiveKind::Ragged => unreachable!("it is planned as it runs"),
        CollectiveKind::Permute => {
            Job::permute(ranks, &Vec::from_iter(groups.iter().map(|pair| [pair[0], pair[1]])), bytes, 1)
        }
    }
}

/// NCCL's names for a reduction's type and operator, which `spmd` has made sure that it has.
fn operation(reduction: &Reduction) -> String {
    let operator = match reduction.combine.as_binary() {
        Some(ScalarOp::Mul) => "ncclProd",
        Some(ScalarOp::Min) => "ncclMin",
        Some(ScalarOp::Max) => "ncclMax",
        _ => "ncclSum",
    };
    match reduction.combine.result_elements()[0] {
        element if element.is_integer() => {
            format!("nccl{}{}, {operator}", if element.is_signed() { "Int" } else { "Uint" }, 8 * element.bytes())
        }
        Element::F16 => format!("ncclFloat16, {operator}"),
        Element::BF16 => format!("ncclBfloat16, {operator}"),
        Element::F64 => format!("ncclFloat64, {operator}"),
        _ => format!("ncclFloat32, {operator}"),
    }
}
