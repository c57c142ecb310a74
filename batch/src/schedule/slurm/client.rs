//! Slurm's commands.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use tazo_analysis::{Error, Result};
use tazo_support::text::one_line;

/// Which clusters a command is for, as `--clusters` takes them. Empty for the default one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clusters(pub String);

impl Clusters {
    /// The clusters that sbatch submits to, given the user's arguments for it.
    pub fn chosen_by(arguments: &[OsString]) -> Self {
        let mut chosen = std::env::var("SBATCH_CLUSTERS").ok();
        let mut arguments = arguments.iter().filter_map(|argument| argument.to_str());
        while let Some(argument) = arguments.next() {
            let value = match argument.split_once('=') {
                Some(("--clusters" | "--cluster", value)) => Some(value),
                None if matches!(argument, "--clusters" | "--cluster" | "-M") => arguments.next(),
                _ => argument.strip_prefix("-M"),
            };
            chosen = value.map(String::from).or(chosen);
        }
        Self(chosen.unwrap_or_default())
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.args((!self.0.is_empty()).then(|| format!("--clusters={}", self.0)));
        command
    }

    /// Each cluster, as scontrol and scancel take only one. The default one stands in for `all`.
    fn each(&self) -> impl Iterator<Item = Self> {
        let names = self.0.split(',');
        names.map(|name| Self(if name == "all" { "" } else { name }.to_owned()))
    }
}

/// What a command prints. Of several clusters, one may be out of reach and the exit status still
/// be 0, so a complaint of that counts as a failure too.
fn output(command: &mut Command) -> Result<String> {
    /// The words of Slurm's errors for a controller that gave no answer.
    const UNANSWERED: [&str; 4] = [
        "slurm_load_jobs error",
        "Unable to contact",
        "can't be reached",
        "timed out",
    ];
    let program = command.get_program().to_string_lossy().into_owned();
    // A user's defaults for squeue and scancel, such as a partition, would hide tasks.
    for (name, _) in std::env::vars_os() {
        let starts_with = |prefix: &&str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
        if ["SQUEUE_", "SCANCEL_"].iter().any(starts_with) {
            command.env_remove(name);
        }
    }
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(Error::io("run", &program))?;
    let message = one_line(&String::from_utf8_lossy(&output.stderr));
    if !output.status.success() || UNANSWERED.iter().any(|words| message.contains(words)) {
        return Err(Error::Program { program, message });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The most tasks that the site allows in one array.
pub fn max_array_size(clusters: &Clusters) -> Result<usize> {
    clusters.each().try_fold(usize::MAX, |least, cluster| {
        let config = output(cluster.command("scontrol").args(["show", "config"]))?;
        let size = array_size(&config).ok_or_else(|| Error::Program {
            program: "Slurm".to_owned(),
            message: "this site allows no job arrays (MaxArraySize)".to_owned(),
        });
        Ok(least.min(size?))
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

/// Submits a script. Gives the cluster that took it, if sbatch names one.
pub fn submit(script: &Path, arguments: &[OsString]) -> Result<Option<Clusters>> {
    let mut sbatch = Command::new("sbatch");
    let answer = output(sbatch.args(arguments).arg("--parsable").arg(script))?;
    let cluster = answer.lines().find_map(|line| line.split_once(';'));
    Ok(cluster.map(|(_, name)| Clusters(name.trim().to_owned())))
}

/// The state of each task, by its array's name and its index.
pub type States = HashMap<(String, usize), String>;

/// The tasks of these arrays that Slurm remembers.
pub fn states(clusters: &Clusters, names: &[&str]) -> Result<States> {
    let listing = output(
        (clusters.command("squeue"))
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
pub fn cancel(clusters: &Clusters, name: &str) -> Result<()> {
    let name = format!("--name={name}");
    (clusters.each()).try_for_each(|one| output(one.command("scancel").arg(&name)).map(drop))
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
    fn the_last_choice_of_clusters_counts_in_any_spelling() {
        for line in [
            "-Ma,b",
            "-M a,b",
            "-Mx --clusters=a,b",
            "--cluster a,b --mem=1",
        ] {
            let arguments: Vec<_> = line.split(' ').map(OsString::from).collect();
            assert_eq!(Clusters::chosen_by(&arguments).0, "a,b", "{line}");
        }
    }

    #[test]
    fn lists_of_tasks_are_expanded() {
        assert_eq!(indices("0-2,7%2").collect::<Vec<_>>(), [0, 1, 2, 7]);
        assert_eq!(indices("N/A").count(), 0);
    }
}
