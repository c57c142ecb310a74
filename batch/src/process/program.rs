//! The command that starts a process of a batch.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

/// The argument that makes a [`Program`] a worker.
pub const WORKER_COMMAND: &str = "batch-worker";

/// The argument that makes a [`Program`] a task of a Slurm array. The task's index follows it.
pub const TASK_COMMAND: &str = "batch-task";

/// A command that hands its further arguments to [`serve`](crate::serve), as `tazo` does. It must be
/// of the same version as this library, and on Slurm every node must be able to run it.
#[derive(Clone, Debug)]
pub struct Program {
    /// The executable, unless it is this process's.
    path: Option<PathBuf>,
    arguments: Vec<OsString>,
    /// The file that holds tazo's code, if that is not the executable.
    library: Option<PathBuf>,
}

impl Program {
    /// The executable of this process.
    pub fn current() -> Self {
        Self {
            path: None,
            arguments: Vec::new(),
            library: None,
        }
    }

    /// Another executable, by its absolute path or by its name in `PATH`, such as `tazo`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: Some(path.into()),
            ..Self::current()
        }
    }

    /// An interpreter, with the arguments that make it call the `library` that holds tazo's code.
    pub fn interpreted(interpreter: PathBuf, arguments: Vec<OsString>, library: PathBuf) -> Self {
        Self {
            path: Some(interpreter),
            arguments,
            library: Some(library),
        }
    }

    fn executable(&self) -> io::Result<PathBuf> {
        self.path.clone().map_or_else(std::env::current_exe, Ok)
    }

    /// The file that is another once tazo is installed anew.
    pub(crate) fn build(&self) -> Option<PathBuf> {
        let executable = || which::which(self.executable().ok()?).ok();
        self.library.clone().or_else(executable)
    }

    /// The executable and its arguments, for a script.
    pub(crate) fn words(&self) -> io::Result<Vec<OsString>> {
        Ok([vec![self.executable()?.into()], self.arguments.clone()].concat())
    }

    pub(super) fn command(&self) -> io::Result<Command> {
        let mut path = self.executable()?;
        // tazo may be installed anew during the night. Linux keeps a way to the old one.
        if cfg!(target_os = "linux") && self.path.is_none() && !path.exists() {
            path = "/proc/self/exe".into();
        }
        let mut command = Command::new(path);
        command.args(&self.arguments);
        Ok(command)
    }
}
