//! Room for parsers and interpreters, which recurse as deeply as their input nests.

/// Only the pages that are touched take memory.
const BYTES: usize = 512 << 20;

/// Runs `work` on a thread with a large stack.
///
/// # Errors
///
/// If there is no such thread to be had, or `work` panics.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    std::thread::scope(|threads| {
        let thread = std::thread::Builder::new().stack_size(BYTES).spawn_scoped(threads, work);
        let outcome = thread.map_err(|error| error.to_string())?.join();
        outcome.map_err(|_| "tilewise failed on this input; please report it".to_owned())
    })
}
