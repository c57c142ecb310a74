//! What a batch is asked to do.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use tazo_analysis::sweep::Setting;
use tazo_analysis::{Options, Overflow};

use crate::process::{Launcher, Program};

/// The inputs and options of a batch. Each field is an option of `tazo batch`.
#[derive(Clone)]
#[non_exhaustive]
pub struct Batch {
    /// Folders, models, and manifests with the columns `model`, `query` and `expected`.
    pub inputs: Vec<PathBuf>,
    /// Queries to ask of each model, in place of its own.
    pub formulas: Vec<String>,
    /// Each model's query file, such as `{dir}/{name}-query.q`.
    pub query_file: Option<PathBuf>,
    /// Constants to override, or to sweep over.
    pub settings: Vec<Setting>,
    /// The rule for overflow in automata, in place of their format's own.
    pub overflow: Option<Overflow>,
    /// A table of rows to skip or to expect otherwise.
    pub except: Option<PathBuf>,
    /// A file that is no model though it may lie in an input folder, such as a JUnit report.
    pub ignored: Option<PathBuf>,
    /// Jobs at once; by default, as many as the cores allow.
    pub jobs: Option<NonZeroUsize>,
    /// Give each query a process and an exploration of its own.
    pub separate: bool,
    /// Make a certificate for each row and check it. The check has the row's limits once more.
    pub certify: bool,
    /// Where rows are written as they finish, and resumed from; by default, in `./tazo-results`.
    pub results: Option<PathBuf>,
    /// Redo the rows that the results file already has.
    pub fresh: bool,
    /// A verifyta or tck-reach to run on each row too.
    pub reference: Option<PathBuf>,
    /// Arguments for the reference.
    pub reference_arguments: Vec<OsString>,
    /// Logs of verifyta to compare with: one file, a folder, or a pattern as in `query_file`.
    pub reference_log: Option<PathBuf>,
    /// Submit the jobs as Slurm job arrays, with these arguments for sbatch.
    pub slurm: Option<Vec<OsString>>,
    /// The threads, order, reductions, trace, seed and limits of each row.
    ///
    /// Unless given, the limits are an hour and 80% of the machine's memory (on Slurm, 4 GiB), and
    /// the cores are shared between the jobs. Setting `interrupt` ends the whole batch, with the rows
    /// that have finished. With a `checkpoint`, each row has a process, and a folder in it.
    pub search: Options,
    /// The program that the workers are.
    pub program: Program,
}

impl Batch {
    /// A batch of these inputs, with the default for every option.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>, program: Program) -> Self {
        Self {
            inputs: inputs.into_iter().map(Into::into).collect(),
            formulas: Vec::new(),
            query_file: None,
            settings: Vec::new(),
            overflow: None,
            except: None,
            ignored: None,
            jobs: None,
            separate: false,
            certify: false,
            results: None,
            fresh: false,
            reference: None,
            reference_arguments: Vec::new(),
            reference_log: None,
            slurm: None,
            search: Options::default(),
            program,
        }
    }

    pub(crate) fn launcher(&self) -> Launcher<'_> {
        Launcher {
            program: &self.program,
            interrupt: &self.search.interrupt,
        }
    }
}
