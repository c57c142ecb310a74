//! Slurm's commands.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, Result};
use crate::text::one_line;

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    // A user's defaults for squeue, such as a partition, would hide tasks.
    let filters = std::env::vars_os().map(|(name, _)| name);
    for name in filters.filter(|name| name.as_encoded_bytes().starts_with(b"SQUEUE_")) {
        command.env_remove(name);
    }
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(Error::io("run", &program))?;
    if !output.status.success() {
        let message = one_line(&String::from_utf8_lossy(&output.stderr));
        return Err(Error::Program { program, message });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The most tasks that the site allows in one array.
pub fn max_array_size() -> Result<usize> {
    let config = output(Command::new("scontrol").args(["show", "config"]))?;
    array_size(&config).ok_or_else(|| Error::Program {
        program: "Slurm".to_owned(),
        message: "this site allows no job arrays (MaxArraySize)".to_owned(),
    })
}

fn array_size(config: &str) -> Option<usize> {
    let setting = |name: &str| {
        let (_, rest) = config.split_once(name)?;
        let value = rest.trim_start_matches([' ', '=']);
        value.split([',', '\n', ' ']).next()?.parse::<usize>().ok()
    };
    let size = setting("MaxArraySize")?.min(setting("max_array_tasks").unwrap_or(usize::MAX));
    (size > 0).then_some(size)
}

/// Submits `script`, in the folder `folder`.
pub fn submit(folder: &Path, script: &str, arguments: &[OsString]) -> Result<()> {
    let mut sbatch = Command::new("sbatch");
    output(sbatch.current_dir(folder).args(arguments).arg(script)).map(drop)
}

/// The state of each task that Slurm remembers, by its array's name and its index.
pub fn states(names: &[&str]) -> Result<HashMap<(String, usize), String>> {
    let listing = output(
        Command::new("squeue")
            .args(["--noheader", "--all", "--array", "--states=all"])
            .arg("--format=%j %K %T")
            .arg(format!("--name={}", names.join(","))),
    )?;
    let mut states = HashMap::new();
    for line in listing.lines() {
        if let [name, tasks, state] = line.split_whitespace().collect::<Vec<_>>()[..] {
            let state = |index| ((name.to_owned(), index), state.to_owned());
            states.extend(indices(tasks).map(state));
        }
    }
    Ok(states)
}

/// Tasks that never started may still be listed together, as `0-3,7%2`.
fn indices(list: &str) -> impl Iterator<Item = usize> {
    let list = list.split('%').next().unwrap_or(list);
    let ranges = list.split(',').filter_map(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some(first.parse().ok()?..=last.parse().ok()?)
    });
    ranges.flatten()
}

/// Whether a task in this state will not run again.
pub fn has_ended(state: &str) -> bool {
    const FINAL: [&str; 9] = [
        "BOOT_FAIL",
        "CANCELLED",
        "COMPLETED",
        "DEADLINE",
        "FAILED",
        "NODE_FAIL",
        "OUT_OF_MEMORY",
        "PREEMPTED",
        "TIMEOUT",
    ];
    FINAL.contains(&state)
}

/// Cancels an array.
pub fn cancel(name: &str) -> Result<()> {
    output(Command::new("scancel").arg(format!("--name={name}"))).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lower_of_the_two_site_limits_counts() {
        assert_eq!(array_size("MaxArraySize    = 1001\n"), Some(1001));
        let both = "MaxArraySize = 1001\nSchedulerParameters = defer,max_array_tasks=50,x\n";
        assert_eq!(array_size(both), Some(50));
        assert_eq!(array_size("MaxArraySize = 0\n"), None);
    }

    #[test]
    fn lists_of_tasks_are_expanded() {
        assert_eq!(indices("0-2,7%2").collect::<Vec<_>>(), [0, 1, 2, 7]);
        assert_eq!(indices("N/A").count(), 0);
    }
}
