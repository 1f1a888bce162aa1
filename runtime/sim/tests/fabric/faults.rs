//! A run that cannot finish says why, and where.

use std::sync::atomic::AtomicBool;

use waferc_formats::target::wse2;
use waferc_sim::{Fault, Options};

use crate::bench::{Bench, receive, send};

#[track_caller]
fn says(fault: &Fault, parts: &[&str]) {
    let text = fault.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

fn pair(first: &str, second: &str) -> Bench {
    Bench::row(wse2(), &[first, second]).line(0, &["R>E", "W>R"]).line(1, &["E>R", "R>W"])
}

#[test]
fn neighbours_that_both_send_first_deadlock_once_the_buffers_are_full() {
    let exchange = |words| {
        pair(
            &format!("{}; {}", send(0, words), receive(1, words)),
            &format!("{}; {}", send(1, words), receive(0, words)),
        )
    };
    exchange(4).run();
    let fault = exchange(100).fault();
    assert!(matches!(&fault, Fault::Deadlock { circular: true, blocked: 2, waits, .. } if waits.len() == 2));
    says(
        &fault,
        &["PE (0, 0)", "PE (1, 0)", "send colour 0", "send colour 1", "vmove.u32", "a.mlir:108", "closes the cycle"],
    );
}

#[test]
fn a_wait_for_a_halted_core_says_so() {
    says(&pair("", &receive(0, 1)).fault(), &["deadlock", "PE (1, 0)", "receive colour 0", "has halted"]);
}

#[test]
fn a_wavelet_with_no_route_names_its_sender() {
    let fault = Bench::row(wse2(), &[&send(0, 1), ""]).line(0, &["R>E", "-"]).fault();
    says(&fault, &["no route", "colour 0 at PE (1, 0)", "sent by PE (0, 0)", "a.mlir:108"]);
}

#[test]
fn a_word_left_over_names_its_sender() {
    says(&pair(&send(0, 3), &receive(0, 1)).fault(), &["2 of the words", "PE (1, 0)", "unread", "a.mlir:108"]);
}

#[test]
fn a_broken_rule_names_its_instruction() {
    says(&pair("", "load.i32 r0, 4096").fault(), &["PE (1, 0)", "load.i32", "address 4096", "a.mlir:105"]);
    let racing = "open d0, 0; length0 d0, 9; open d1, in0; length0 d1, 9; vmove.u32 d0, d1, t0; load.i32 r0, 8";
    says(&pair(&send(0, 9), racing).fault(), &["shares address 8", "microthread t0"]);
}

#[test]
fn a_run_can_be_limited_cancelled_and_refused() {
    let (endless, stop) = (pair("spin: jump @spin", ""), AtomicBool::new(true));
    let fault = |options| endless.try_run(&options).unwrap_err();
    assert_eq!(fault(Options { max_cycles: Some(1000), ..Options::default() }), Fault::TooLong { limit: 1000 });
    assert_eq!(fault(Options { cancel: Some(&stop), ..Options::default() }), Fault::Cancelled);
    let refusal = fault(Options { memory_limit: Some(4096), ..Options::default() });
    assert!(matches!(refusal, Fault::HostMemory { needed: 8192.., available: 4096 }));
}
