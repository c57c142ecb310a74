//! The limits that all the searches of one check share.

use std::time::Instant;

use tazo_checker::{Options, Overflow};

/// The options of a check, and when it began.
pub(crate) struct Budget<'o> {
    options: &'o Options,
    started: Instant,
}

impl<'o> Budget<'o> {
    pub fn new(options: &'o Options) -> Self {
        let started = Instant::now();
        Self { options, started }
    }

    /// The options for the next search of a generated model, with what is left of the time limit.
    pub fn remaining(&self) -> Options {
        let (mut options, spent) = (self.options.clone(), self.started.elapsed());
        options.time_limit = options.time_limit.map(|limit| limit.saturating_sub(spent));
        options.overflow = Overflow::Error;
        options
    }
}
