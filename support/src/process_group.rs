//! Other people's programs, which must not outlive this process, however it ends.
//!
//! No code of ours runs after SIGKILL, so a watchdog does the killing: a shell that waits on a
//! pipe from this process. It leads the program's process group, where a signal to our own group
//! does not reach it, and it is there before the program starts.

use std::io::{self, Write};
use std::process::{Child, Command, Stdio};

/// Reads the program's id, waits for the pipe to close, and kills both groups of [`ProcessGroup`].
const WATCHDOG: &str = "trap '' HUP INT QUIT TERM
read program && read end
[ -n \"$program\" ] && kill -s KILL -- \"-$program\"
kill -s KILL 0";

/// A program and all that it starts: the watchdog's process group, and the one that the program
/// may make for itself, as `timeout` does. Both are killed when this value is dropped.
pub struct ProcessGroup {
    /// The watchdog, which is absent on a system without `/bin/sh`.
    watchdog: Option<Child>,
    program: Option<u32>,
}

impl ProcessGroup {
    /// Starts a program in a new group. The caller waits for the [`Child`].
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut group = Self {
            watchdog: start_watchdog(),
            program: None,
        };
        set_group(command, group.watchdog.as_ref());
        let child = command.spawn()?;
        group.program = Some(child.id());
        if let Some(pipe) = group.watchdog.as_mut().and_then(|it| it.stdin.as_mut()) {
            // This fails only if the program has killed its own group already.
            let _ = pipe.write_all(format!("{}\n", child.id()).as_bytes());
        }
        Ok((child, group))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let leaders = [self.program, self.watchdog.as_ref().map(Child::id)];
        leaders.into_iter().flatten().for_each(kill_group);
        if let Some(watchdog) = &mut self.watchdog {
            let _ = watchdog.wait();
        }
    }
}

fn start_watchdog() -> Option<Child> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", WATCHDOG]).env_clear();
    (shell.stdin(Stdio::piped()).stdout(Stdio::null())).stderr(Stdio::null());
    set_group(&mut shell, None);
    cfg!(unix).then(|| shell.spawn().ok())?
}

/// Makes a command join the group of `leader`, or else lead a new one.
#[cfg(unix)]
fn set_group(command: &mut Command, leader: Option<&Child>) {
    let group = leader.map_or(0, |leader| leader.id().cast_signed());
    std::os::unix::process::CommandExt::process_group(command, group);
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    use nix::sys::signal::{Signal, killpg};
    let group = nix::unistd::Pid::from_raw(leader.cast_signed());
    // This fails only if there is no such group to kill.
    let _ = killpg(group, Signal::SIGKILL);
}

#[cfg(not(unix))]
fn set_group(_: &mut Command, _: Option<&Child>) {}

#[cfg(not(unix))]
fn kill_group(_: u32) {}
