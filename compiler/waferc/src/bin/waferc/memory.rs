//! The process's allocator. When the host's memory runs out, the process ends with an error message, and does not abort.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

use mimalloc::MiMalloc;

use crate::diagnostics;

/// It wraps mimalloc, because a compile makes many small allocations on several threads.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: each method passes its caller's guarantees on to mimalloc, and returns mimalloc's answer or does not return.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { MiMalloc.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

#[inline]
fn or_exit(block: *mut u8, bytes: usize) -> *mut u8 {
    if block.is_null() { exit(bytes) } else { block }
}

/// Nothing here may allocate, or run destructors while other threads are still at work.
#[cold]
fn exit(bytes: usize) -> ! {
    const REMEDY: &str = "free some memory or raise the limit on it, or use a smaller --region";
    let cause = format_args!("the host is out of memory: a request for {bytes} more bytes failed");
    let mut out = std::io::stderr().lock();
    _ = if diagnostics::is_json() {
        let (version, place) = (diagnostics::VERSION, r#""file":null,"line":null,"column":null,"source":null"#);
        writeln!(
            out,
            r#"{{"version":{version},"severity":"error","kind":"fault",{place},"cause":"{cause}","remedy":"{REMEDY}"}}"#
        )
    } else {
        writeln!(out, "error: {cause}\n  help: {REMEDY}")
    };
    signal_hook::low_level::exit(1)
}
