//! `tazo._native`: the libraries and the command, for the Python package in `python/tazo`.
//!
//! Each call starts a `Task` on a thread of its own, and Python iterates over its items. Results
//! cross as the command's JSON, of which the package makes records, and options as the command's
//! spellings. So neither is defined a second time here.

#![cfg(feature = "extension")]

mod batch;
mod item;
mod model;
mod options;
mod task;
mod uml;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::{self, Write};

    use pyo3::prelude::*;

    use crate::batch::Program;
    #[pymodule_export]
    use crate::batch::batch;
    #[pymodule_export]
    use crate::item::{Item, Model};
    #[pymodule_export]
    use crate::model::{certify, load, parse, verify, verify_each};
    #[pymodule_export]
    use crate::task::Task;
    #[pymodule_export]
    use crate::uml::{crud, timed};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line of `tazo`, and gives its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>, program: Program) -> u8 {
        let status = py.detach(|| tazo::run(arguments, program.into()));
        // Only the end of a Rust program would do this by itself.
        let _ = io::stdout().flush();
        status
    }
}
