//! A warm frame takes nothing from the heap, apart from what wgpu does.

use std::alloc::{GlobalAlloc, Layout, System};
use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::RefCell;
use std::process::Command;

use tilewise::prelude::*;
use tilewise_examples::Gpu;

use crate::examples::shooter;

thread_local! {
    /// Where this thread allocates, while that is noted.
    static TRACES: RefCell<Option<Vec<Backtrace>>> = const { RefCell::new(None) };
}

struct Noting;

#[global_allocator]
static ALLOCATOR: Noting = Noting;

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Noting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // Taking a backtrace allocates too, and finds the list borrowed.
        _ = TRACES.try_with(|traces| {
            if let Ok(Some(traces)) = traces.try_borrow_mut().as_deref_mut() {
                traces.push(Backtrace::force_capture());
            }
        });
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

/// The backtraces of the allocations in `work` that tilewise asks for, and not wgpu.
fn own_allocations(work: impl FnOnce()) -> Vec<String> {
    TRACES.set(Some(Vec::new()));
    work();
    let texts = TRACES.take().unwrap().into_iter().map(|trace| trace.to_string());
    let is_own = |text: &String| {
        let is_wgpu = |line: &str| {
            line.contains(": wgpu") || line.contains(": <wgpu") || line.contains("/wgpu-")
        };
        let is_tilewise = |line: &str| line.contains("runtime/src/") || line.contains("lint/src/");
        text.lines().find(|line| is_wgpu(line) || is_tilewise(line)).is_some_and(is_tilewise)
    };
    texts.filter(is_own).collect()
}

/// Runs the test below in a process where only forced backtraces are taken.
fn rerun_without_backtraces() {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "allocations::a_warm_frame_allocates_nothing"])
        .env("RUST_LIB_BACKTRACE", "0")
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("ok. 1 passed"), "{text}");
}

#[test]
fn a_warm_frame_allocates_nothing() {
    // With `RUST_BACKTRACE` set, wgpu takes backtraces too, and ours would wait on their lock.
    if Backtrace::capture().status() != BacktraceStatus::Disabled {
        return rerun_without_backtraces();
    }
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let gpu = Gpu { device, queue };
    let (surface, world) = (gpu.surface([64, 64]), shooter::World::new(&gpu));
    let look = shooter::Look { taa: true, scope: true, ..Default::default() };
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
    let mut render = |index| {
        gpu.render(&mut renderer, |g| {
            g.scope(1, || shooter::improved(g, &surface, &world, look, index))
        })
        .unwrap();
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    };
    (0..24).for_each(&mut render);
    let own = own_allocations(|| (24..26).for_each(&mut render));
    assert!(own.is_empty(), "{} allocations, such as\n{}", own.len(), own[0]);

    let control = own_allocations(|| drop(Renderer::new(&gpu.device, &gpu.queue)));
    assert!(!control.is_empty(), "tilewise's allocations must be told from others");
}
