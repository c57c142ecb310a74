//! Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;

static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let requested = Arc::new(AtomicBool::new(false));
    // Should a handler not register, the signal keeps its default and ends the process.
    let _ = flag::register_conditional_default(SIGINT, Arc::clone(&requested));
    for signal in [SIGINT, SIGTERM] {
        let _ = flag::register(signal, Arc::clone(&requested));
    }
    // A checkpoint past the limit on the size of files must fail as on a full disk, and not kill.
    let _ = flag::register(SIGXFSZ, Arc::default());
    requested
});

/// From the first call on, Ctrl-C or SIGTERM sets this flag, so that what is known so far can be
/// printed. A second Ctrl-C ends the process at once.
pub fn flag() -> Arc<AtomicBool> {
    Arc::clone(&FLAG)
}

/// Whether the [`flag`] is set.
pub fn requested() -> bool {
    FLAG.load(Ordering::Relaxed)
}
