//! What the machine has, and what processes have used of it.
//!
//! `sysinfo` tells the present, of the machine and of other processes. It knows no peaks, so those
//! come from `getrusage`, or on Linux for this process from `/proc`.

use std::num::NonZeroUsize;
use std::time::Duration;

use sysinfo::{MemoryRefreshKind, Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The cores that this process may use.
pub fn cores() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// The memory of the machine, or of this process's container if that is less, in bytes.
pub fn machine_bytes() -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let container = system.cgroup_limits().map(|limits| limits.total_memory);
    system.total_memory().min(container.unwrap_or(u64::MAX))
}

/// The most memory that this process has had resident, in bytes; 0 where the system does not tell.
pub fn peak_bytes() -> u64 {
    // Linux's getrusage would count the memory of whichever program started this one.
    if cfg!(target_os = "linux") {
        status_bytes("VmHWM:")
    } else {
        Usage::of(Whose::Own).peak_bytes
    }
}

/// The largest size of this process's address space, in bytes; where that is not known,
/// [`peak_bytes`].
pub fn peak_virtual_bytes() -> u64 {
    status_bytes("VmPeak:").max(peak_bytes())
}

/// The most memory that any child of this process had resident, in bytes, of the children that
/// have ended and been waited for; 0 where the system does not tell.
pub fn peak_child_bytes() -> u64 {
    Usage::of(Whose::Children).peak_bytes
}

/// This process's time in user mode, over all threads; 0 where the system does not tell.
pub fn user_time() -> Duration {
    Usage::of(Whose::Own).user_time
}

fn status_bytes(field: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let value = status.lines().find_map(|line| line.strip_prefix(field));
    let kib = value.and_then(|value| value.split_whitespace().next()?.parse::<u64>().ok());
    kib.unwrap_or(0) * 1024
}

enum Whose {
    Own,
    Children,
}

/// What `getrusage` tells.
#[derive(Default)]
struct Usage {
    peak_bytes: u64,
    user_time: Duration,
}

impl Usage {
    #[cfg(unix)]
    fn of(whose: Whose) -> Self {
        use nix::sys::resource::{UsageWho, getrusage};
        use nix::sys::time::TimeValLike;

        const UNIT: u64 = if cfg!(target_vendor = "apple") {
            1
        } else {
            1024
        };
        let usage = getrusage(match whose {
            Whose::Own => UsageWho::RUSAGE_SELF,
            Whose::Children => UsageWho::RUSAGE_CHILDREN,
        });
        let usage = usage.map(|usage| Self {
            peak_bytes: usage.max_rss() as u64 * UNIT,
            user_time: Duration::from_micros(usage.user_time().num_microseconds() as u64),
        });
        usage.unwrap_or_default()
    }

    #[cfg(not(unix))]
    fn of(_: Whose) -> Self {
        Self::default()
    }
}

/// Which processes a [`Monitor`] covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// One process alone.
    Process,
    /// A process and its descendants. Finding them costs more.
    Tree,
}

/// Measures the memory of another process while it runs.
pub struct Monitor {
    system: System,
    root: Pid,
    scope: Scope,
    peak_bytes: u64,
}

impl Monitor {
    /// A monitor of the process with this id.
    pub fn new(pid: u32, scope: Scope) -> Self {
        Self {
            system: System::new(),
            root: Pid::from_u32(pid),
            scope,
            peak_bytes: 0,
        }
    }

    /// The most that [`Self::resident_bytes`] has given.
    pub fn peak_bytes(&self) -> u64 {
        self.peak_bytes
    }

    /// The memory that the processes have resident now.
    pub fn resident_bytes(&mut self) -> u64 {
        let which = match self.scope {
            Scope::Process => ProcessesToUpdate::Some(&[self.root]),
            Scope::Tree => ProcessesToUpdate::All,
        };
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        self.system.refresh_processes_specifics(which, true, memory);
        let resident = self.members().iter().map(|member| member.memory()).sum();
        self.peak_bytes = self.peak_bytes.max(resident);
        resident
    }

    fn members(&self) -> Vec<&Process> {
        let mut members: Vec<_> = self.system.process(self.root).into_iter().collect();
        let mut next = 0;
        while let Some(parent) = members.get(next).map(|member| member.pid()) {
            let all = self.system.processes().values();
            members.extend(all.filter(|process| process.parent() == Some(parent)));
            next += 1;
        }
        members
    }

    /// Kills the processes that were last measured.
    pub fn kill(&self) {
        for member in self.members() {
            member.kill();
        }
    }
}
