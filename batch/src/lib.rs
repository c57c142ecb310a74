//! Checks many models against expected results, as `tazo batch` does.
//!
//! A [`Batch`] names folders, models and manifests. Each job runs in a worker process under limits,
//! here or on Slurm, so that a bad model costs only its own rows. Rows are appended to a results file
//! as they finish, and the same batch resumes from it. The [`Report`] can be [rendered](render), and
//! two runs [compared](compare).
//!
//! The workers are a [`Program`]: an installed `tazo`, or this very program if it calls [`serve`].
//!
//! ```standalone_crate
//! use tazo_batch::{Batch, Judgement, Program};
//!
//! let arguments: Vec<_> = std::env::args_os().skip(1).collect();
//! if let Some(served) = tazo_batch::serve(&arguments, &Program::current(), Default::default()) {
//!     std::process::exit(served?.code().into());
//! }
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # std::env::set_current_dir(&folder).unwrap();
//! std::fs::write("lamp.xta", "process P() { state a, b; init a; trans a -> b {}; } system P;")?;
//! std::fs::write("expected.tsv", "model,query,expected\nlamp.xta,E<> P.b,satisfied\n")?;
//! let batch = Batch::new(["expected.tsv"], Program::current());
//! let report = batch.run(&|event| eprintln!("{event:?}"))?;
//! assert_eq!(report.rows[0].result, Judgement::Match);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The inputs become a `plan`: one wanted row for each query. Rows that the `journal` lacks are grouped
// into `job`s, which `schedule` runs here or on a cluster, each in a `process` of its own. Records and
// expectations then make the `row`s to `render`.

mod batch;
mod best;
pub mod compare;
mod event;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzz;
mod input;
mod job;
mod journal;
mod listing;
mod plan;
mod process;
mod record;
mod reference;
pub mod render;
mod repeat;
mod row;
mod run;
mod schedule;

pub use batch::Batch;
pub use event::{Event, Phase};
pub use process::{Program, TASK_COMMAND, WORKER_COMMAND};
pub use record::{Checker, Quotation, Record, Reference, Subject};
pub use row::{Judgement, Report, Row};
pub use run::{Prepared, serve};
