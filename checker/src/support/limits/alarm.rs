//! Flags that cost one load to test, as long as none in the process is raised.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// How many alarms in the process are raised.
static RAISED: AtomicUsize = AtomicUsize::new(0);

#[derive(Default)]
pub(super) struct Alarm(AtomicBool);

impl Alarm {
    #[inline(always)]
    pub fn is_any_raised() -> bool {
        RAISED.load(Relaxed) != 0
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub fn set(&self, raised: bool) {
        match (self.0.swap(raised, Relaxed), raised) {
            (false, true) => _ = RAISED.fetch_add(1, Relaxed),
            (true, false) => _ = RAISED.fetch_sub(1, Relaxed),
            _ => {}
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.set(false);
    }
}
