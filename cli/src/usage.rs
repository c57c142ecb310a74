//! What this process has used of the machine.

use std::time::Duration;

/// The most memory that has been resident, in bytes; 0 where the system does not tell.
pub fn peak_bytes() -> u64 {
    // Linux's getrusage would count the memory of whichever program started this one.
    if cfg!(target_os = "linux") {
        status_bytes("VmHWM:")
    } else {
        rusage().0
    }
}

/// The largest size of the address space, in bytes; the resident peak where it is not known.
pub fn peak_virtual_bytes() -> u64 {
    status_bytes("VmPeak:").max(peak_bytes())
}

/// Processor time in user mode, over all threads; 0 where the system does not tell.
pub fn user_time() -> Duration {
    rusage().1
}

fn status_bytes(field: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let value = status.lines().find_map(|line| line.strip_prefix(field));
    let kib = value.and_then(|value| value.split_whitespace().next()?.parse::<u64>().ok());
    kib.unwrap_or(0) * 1024
}

#[cfg(unix)]
fn rusage() -> (u64, Duration) {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let unit = if cfg!(target_vendor = "apple") {
        1
    } else {
        1024
    };
    getrusage(UsageWho::RUSAGE_SELF).map_or_else(
        |_| Default::default(),
        |usage| {
            let user = Duration::from_micros(usage.user_time().num_microseconds() as u64);
            (usage.max_rss() as u64 * unit, user)
        },
    )
}

#[cfg(not(unix))]
fn rusage() -> (u64, Duration) {
    Default::default()
}
