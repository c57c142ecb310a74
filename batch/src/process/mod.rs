//! The processes of a batch.
//!
//! A [`Launcher`] starts a worker, which is a [`Program`] that calls [`serve`], and writes one request
//! to its stdin. When stdin then closes, the batch has gone, even if by `kill -9`, and the worker
//! stops too.

mod launcher;
mod program;
mod request;
mod supervise;
mod worker;

pub use launcher::Launcher;
pub use program::{Program, TASK_COMMAND, WORKER_COMMAND};
pub use request::{Check, Checked, Strategy};
pub use supervise::{Finished, Limits};
pub use worker::serve;
