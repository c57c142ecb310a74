//! What a batch tells its caller while it runs.

/// News from a running batch. It arrives on the thread that runs the batch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// Something may not be as the user meant, but the batch goes on.
    Warning(String),
    /// A line for the log, such as that a job array was submitted.
    Note(String),
    /// A phase has begun, or come further.
    Progress {
        /// What is counted.
        phase: Phase,
        /// How many are done.
        done: usize,
        /// How many there are.
        total: usize,
    },
    /// A few words on the present, such as the model that finished last. The next replaces them.
    Status(String),
}

/// A part of a batch's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Models are read, to list their queries.
    Reading,
    /// Rows are checked.
    Checking,
}

/// Takes each [`Event`].
pub type Notify<'a> = &'a dyn Fn(Event);
