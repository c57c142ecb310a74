//! Threads with enough stack for the deepest model.

use std::io;
use std::thread::{self, JoinHandle};

/// What Rust's runtime exits with after a panic.
pub const PANIC_STATUS: u8 = 101;

/// Readers and the checker recurse over expressions, up to the stated limit on nesting. Only the
/// pages that are touched take memory.
const STACK_BYTES: usize = 256 << 20;

/// Starts a thread on which any model can be read, checked and printed.
pub fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    let builder = thread::Builder::new().name("tazo".to_owned());
    builder.stack_size(STACK_BYTES).spawn(work)
}
