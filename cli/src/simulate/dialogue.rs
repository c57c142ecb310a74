//! Stepping by hand: a command on each line of stdin.

use std::fmt::Display;
use std::io::BufRead;

use tazo_analysis::spelling::parse_time;
use tazo_analysis::{Error, Result};
use tazo_checker::Options;
use tazo_checker::simulation::{Choice, Refusal};
use tazo_checker::trace::{Move, Time};
use tazo_support::text::{indented, shortened};

use super::simulator::{Simulator, explain};
use super::wording;
use crate::lines::{self, MAX_LINE};
use crate::output;

pub const HELP: &str = "\
N [DELAY]    take action N of the list, after DELAY or as early as it can be
wait DELAY   let time pass, such as 40, 81/2 or 0.5, with the actions that it forces
go           go on until there is a choice of action or of delay
random [N]   take N random actions, or one
run NODE     go to a node or a location by the fewest actions
back [N]     undo the last N commands that moved, or one
reset        go back to the start
list         list what is enabled, and when
state        show the tokens or locations, the clocks and the variables
trace        show the run so far; `observable` shows only its signals
quit         end the session, as the end of the input does
";

/// The most actions that `go` or `wait` takes, as a loop may never offer a choice.
const MAX_FORCED: usize = 1000;

pub struct Dialogue<'r, 'a> {
    run: &'r mut Simulator<'a>,
    /// The limits of a search for a node.
    options: Options,
    /// Whether stdout is kept for a document.
    is_aside: bool,
    /// The length of the run before each command that moved.
    marks: Vec<usize>,
}

/// Why a command was not carried out.
struct Complaint(String);

impl<'r, 'a> Dialogue<'r, 'a> {
    pub fn new(run: &'r mut Simulator<'a>, options: Options, is_aside: bool) -> Self {
        Self {
            run,
            options,
            is_aside,
            marks: Vec::new(),
        }
    }

    /// Gives whether all went well. At a terminal, a command that is refused does not count.
    pub fn hold(mut self, mut input: impl BufRead, is_terminal: bool) -> Result<bool> {
        let mut all_done = true;
        if is_terminal {
            self.say("Type `help` for the commands.\n")?;
        }
        let menu = self.menu().unwrap_or_else(|Complaint(why)| why + "\n");
        self.say(menu)?;
        loop {
            if is_terminal {
                self.say("> ")?;
            }
            let Some(line) = lines::read(&mut input).map_err(Error::io("read", "stdin"))? else {
                break;
            };
            if line.len() > MAX_LINE {
                output::note(format_args!(
                    "error: a command has at most {MAX_LINE} bytes"
                ));
                return Ok(false);
            }
            let line = String::from_utf8_lossy(&line);
            let line = line.trim_start_matches('\u{feff}').trim();
            if matches!(line, "quit" | "q" | "exit") {
                break;
            }
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            if !is_terminal {
                self.say(format_args!("> {}\n", shortened(line, 100)))?;
            }
            match self.obey(line) {
                Ok(answer) => self.say(answer)?,
                Err(Complaint(why)) => {
                    output::note(format_args!("error: {why}"));
                    all_done = is_terminal;
                }
            }
        }
        Ok(all_done)
    }

    fn say(&self, text: impl Display) -> Result<()> {
        if self.is_aside {
            output::note(text.to_string().trim_end());
            return Ok(());
        }
        output::print(text)
    }

    fn obey(&mut self, line: &str) -> Result<String, Complaint> {
        let (command, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let argument = argument.trim();
        let count = || match argument {
            "" => Ok(1),
            text => {
                (text.parse::<usize>()).map_err(|_| Complaint(format!("{command} takes a number")))
            }
        };
        match command {
            "help" | "h" | "?" => return Ok(HELP.to_owned()),
            "list" | "l" => return self.menu(),
            "state" | "show" | "s" => {
                let state = wording::state(self.run.subject, self.run.simulation.state());
                return Ok(indented(state));
            }
            "trace" | "t" => return Ok(self.run.document(None).to_string()),
            "observable" | "o" => return Ok(self.run.document(Some(&[])).to_string()),
            "back" | "b" | "reset" => {
                let undone = if command == "reset" {
                    usize::MAX
                } else {
                    count()?
                };
                let kept = self.marks.len().saturating_sub(undone);
                let steps = self.marks.drain(kept..).next();
                self.run
                    .truncate(steps.unwrap_or(self.run.simulation.steps().len()));
                return self.menu();
            }
            _ => {}
        }
        let before = self.run.simulation.steps().len();
        // Whatever ended the run before no longer does.
        self.run.truncate(before);
        let moved = match command {
            "wait" | "w" => self.wait(argument),
            "go" | "g" => self.go(),
            "random" | "r" => count().and_then(|it| {
                let wandered = self.run.wander(it as u64, None, &self.options);
                wandered.map_err(|it| self.refused(&it))
            }),
            "run" => self.seek(argument),
            number => self.choose(number, argument),
        };
        if self.run.simulation.steps().len() > before {
            self.marks.push(before);
        }
        moved?;
        Ok(self.news(before) + &self.menu()?)
    }

    fn refused(&self, refusal: &Refusal) -> Complaint {
        Complaint(explain(self.run.subject, refusal))
    }

    fn choices(&self) -> Result<Vec<Choice>, Complaint> {
        let mut choices = (self.run.simulation.choices()).map_err(|it| self.refused(&it))?;
        choices.sort_by_key(|it| (it.delays[0].from.time, it.delays[0].from.strict));
        Ok(choices)
    }

    fn delay(&self, text: &str) -> Result<Time, Complaint> {
        Ok(self.run.ticks(parse_time(text).map_err(Complaint)?))
    }

    /// Actions that are forced on the way are taken. If the wait is refused, they are undone.
    fn wait(&mut self, text: &str) -> Result<(), Complaint> {
        let (start, before) = (self.run.simulation.now(), self.run.simulation.steps().len());
        let end = start + self.delay(text)?;
        for _ in 0..MAX_FORCED {
            let left = end - self.run.simulation.now();
            if self.run.simulation.delays().contains(left) {
                return (self.run.simulation.step(left, &[])).map_err(|it| self.refused(&it));
            }
            if !self.take_forced()? {
                break;
            }
        }
        let waited = self.run.simulation.now() - start;
        let mut possible = self
            .run
            .simulation
            .delays()
            .map(|it| self.run.subject.shown(it + waited));
        possible.from.time = Time::ZERO;
        self.run.truncate(before);
        Err(Complaint(format!(
            "without a choice of action, the only delays possible are {possible}"
        )))
    }

    fn choose(&mut self, number: &str, delay: &str) -> Result<(), Complaint> {
        let Ok(number) = number.parse::<usize>() else {
            let command = shortened(number, 40);
            return Err(Complaint(format!(
                "`{command}` is no command; `help` lists them"
            )));
        };
        let choices = self.choices()?;
        let choice = (choices.get(number.wrapping_sub(1)))
            .ok_or_else(|| Complaint(format!("the list has no action {number}")))?;
        let delay = match delay {
            "" => choice.earliest(),
            text => self.delay(text)?,
        };
        if !choice.delays.iter().any(|window| window.contains(delay)) {
            let when = self.when(choice);
            return Err(Complaint(format!(
                "action {number} is possible only {when}"
            )));
        }
        self.run.take(choice, delay).map_err(|it| self.refused(&it))
    }

    fn go(&mut self) -> Result<(), Complaint> {
        for _ in 0..MAX_FORCED {
            if !self.take_forced()? {
                break;
            }
        }
        Ok(())
    }

    /// Takes the next action if there is no choice of it or of its delay.
    fn take_forced(&mut self) -> Result<bool, Complaint> {
        let choices = self.choices()?;
        let [only] = &choices[..] else {
            return Ok(false);
        };
        let (delay, end) = (only.earliest(), self.run.simulation.delays().to);
        let is_forced = end.is_some_and(|end| end.time == delay);
        if is_forced {
            self.run.take(only, delay).map_err(|it| self.refused(&it))?;
        }
        Ok(is_forced)
    }

    fn seek(&mut self, name: &str) -> Result<(), Complaint> {
        let shown = shortened(name, 60);
        let edges = wording::entrances(self.run.subject, name)
            .ok_or_else(|| Complaint(format!("no node or location is named `{shown}`")))?;
        let enters = |moves: &[Move]| {
            moves
                .iter()
                .any(|it| edges.contains(&(it.process, it.edge)))
        };
        match self.run.simulation.seek(&enters, &self.options) {
            Ok(true) => Ok(()),
            Ok(false) => Err(Complaint(format!("no run from here enters {shown}"))),
            Err(refusal) => Err(self.refused(&refusal)),
        }
    }

    /// The steps after the first `known`.
    fn news(&self, known: usize) -> String {
        let (subject, steps) = (self.run.subject, &self.run.simulation.steps()[known..]);
        let mut now = self.run.simulation.now() - steps.iter().map(|it| it.delay).sum::<Time>();
        let mut lines = Vec::new();
        for step in steps {
            now += step.delay;
            if step.delay != Time::ZERO {
                lines.push(format!("wait {}", subject.shown(step.delay)));
            }
            if !step.moves.is_empty() {
                lines.extend(wording::action(subject, &step.moves, Some(step), now));
            }
        }
        indented(lines.join("\n"))
    }

    fn when(&self, choice: &Choice) -> String {
        let shown = |it: &tazo_checker::Window| it.map(|it| self.run.subject.shown(it)).to_string();
        match choice
            .delays
            .iter()
            .map(shown)
            .collect::<Vec<_>>()
            .join(" or ")
        {
            delays if delays == "0" => "now".to_owned(),
            delays => format!("after {delays}"),
        }
    }

    fn menu(&mut self) -> Result<String, Complaint> {
        let (subject, choices) = (self.run.subject, self.choices()?);
        let now = subject.shown(self.run.simulation.now());
        if choices.is_empty() {
            let state = indented(wording::state(subject, self.run.simulation.state()));
            return Ok(format!(
                "At time {now}, no action is possible any more.\n{state}"
            ));
        }
        let mut menu = format!("At time {now}:\n");
        for (choice, number) in choices.iter().zip(1..) {
            let when = self.when(choice);
            let simulation = &mut self.run.simulation;
            let length = simulation.steps().len();
            let taken = simulation.step(choice.earliest(), &choice.moves);
            let step = taken.ok().and(simulation.steps().last());
            let mut lines = wording::action(subject, &choice.moves, step, simulation.now());
            simulation.truncate(length);
            lines.extend(
                choice
                    .fault
                    .iter()
                    .map(|it| format!("which is invalid: {it}")),
            );
            menu += &format!(
                "{number:>4}  {when}\n        {}\n",
                lines.join("\n        ")
            );
        }
        Ok(menu)
    }
}
