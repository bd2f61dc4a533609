//! Room for parsers and interpreters, which recurse as deeply as their input nests.

use std::cell::Cell;

/// Only the pages that are touched take memory.
const BYTES: usize = 512 << 20;

thread_local! {
    /// Where the stack begins, on a thread of [`with_deep_stack`].
    static BASE: Cell<Option<usize>> = const { Cell::new(None) };
}

fn here() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Runs `work` on a thread with a large stack, which is this one if it has such a stack.
///
/// # Errors
///
/// If there is no such thread to be had, or `work` panics.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    let outcome = match BASE.get() {
        Some(_) => std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)),
        None => std::thread::scope(|threads| {
            let thread =
                std::thread::Builder::new().stack_size(BYTES).spawn_scoped(threads, || {
                    BASE.set(Some(here()));
                    work()
                });
            thread.map(|thread| thread.join())
        })
        .map_err(|error| format!("cannot reserve {} MiB for a stack: {error}", BYTES >> 20))?,
    };
    outcome.map_err(|_| "tilewise failed on this input; please report it".to_owned())
}

/// Whether recursion along calls or imports, which no limit on nesting bounds, should give up.
/// The rest of the stack is kept for the files that may yet be parsed on top of it.
#[cfg(feature = "syntax")]
pub(crate) fn is_low() -> bool {
    BASE.get().is_some_and(|base| base.abs_diff(here()) > BYTES / 4)
}
