//! `tazo simulate`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use tazo_analysis::spelling::parse_time;
use tazo_analysis::sweep::{self, Setting};
use tazo_analysis::{Error, Result, Session, Status, json};
use tazo_checker::trace::Time;
use tazo_support::text;

use crate::args::{Format, LimitArgs, OutputArgs, OverflowArgs, QueueArgs};
use crate::output;
use crate::simulate::dialogue::{Dialogue, HELP};
use crate::simulate::observable;
use crate::simulate::simulator::Simulator;
use crate::subject::Subject;

/// The most steps of a random run, which is kept in memory with every state.
const MAX_STEPS: u64 = 1_000_000;

/// Run timed activities or automata, at random or step by step
#[derive(clap::Args)]
#[command(after_help = format!("\
Examples:
  tazo simulate models/train-gate.xml --seed 7 --steps 20
  tazo simulate models/coffee/machine.puml models/coffee/environment.puml --observable
  tazo simulate models/coffee/machine.puml --interactive

Commands with --interactive:
{}", text::indented(HELP)))]
pub struct Args {
    /// One .xml, .xta, .ta or .tck file, or UML files; FILE#ACTIVITY picks one activity
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Choose each step, by commands on stdin
    #[arg(short, long)]
    interactive: bool,
    /// Seeds every random choice
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// The most actions in a random run [default: 100; with --until, 100000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_STEPS))]
    #[arg(conflicts_with = "interactive")]
    steps: Option<u64>,
    /// End a random run at this time
    #[arg(long, value_name = "TIME", value_parser = parse_time, conflicts_with = "interactive")]
    until: Option<Time>,
    /// Print only signals, delays and quiescence; with names, only those signals or channels
    #[arg(long, value_name = "NAMES", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    observable: Option<Vec<String>>,
    /// Override a constant of the automata (N=5); may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE")]
    settings: Vec<Setting>,
    #[command(flatten)]
    queue: QueueArgs,
    #[command(flatten)]
    overflow: OverflowArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let [constants] = &sweep::points(&args.settings)?[..] else {
        return Err(Error::Usage(
            "a simulation takes one value for each constant".to_owned(),
        ));
    };
    let limits = args.limits.search();
    // In a dialogue, Ctrl-C ends the process.
    let mut session = match args.interactive {
        true => Session::new(limits.options()),
        false => limits.session(),
    };
    let subject = session.within(|| {
        Subject::load(
            &args.files,
            constants,
            args.overflow.overflow,
            args.queue.length,
        )
    })??;
    match subject.translation() {
        Some(translation) => translation.doubts().iter().for_each(output::note),
        None if args.queue.length.is_some() => {
            return Err(Error::Usage(
                "--queue is for UML, not for automata".to_owned(),
            ));
        }
        None => {}
    }
    observable::check_names(&subject, args.observable.as_deref().unwrap_or_default())?;
    let mut run = session.within(|| Simulator::new(&subject, args.seed))??;
    let (mut status, is_json) = (Status::Success, args.output.format == Format::Json);
    if args.interactive {
        // Each command has the whole time limit, and so has the report at the end.
        if !Dialogue::new(&mut run, limits.options(), is_json)
            .hold(io::stdin().lock(), io::stdin().is_terminal())?
        {
            status = Status::Invalid;
        }
        session = limits.session();
    } else {
        let steps = args.steps.unwrap_or(args.until.map_or(100, |_| 100_000));
        let until = args.until.map(|it| run.ticks(it));
        // The document says what cut the run short.
        let _ = run.wander(steps, until, &session.options());
    }
    subject.warn_of_wrap(run.simulation.wrapped());
    let word = |run: &Simulator<'_>| {
        let document = run.document(args.observable.as_deref());
        let text = match is_json {
            true => json::document(&document),
            false if args.interactive && args.observable.is_none() => String::new(),
            false => document.to_string(),
        };
        (text, document.status())
    };
    let (text, ending) = match (session.within(|| word(&run)), run.failure()) {
        (Err(Error::Stopped(_)), Some(failure)) => return Err(Error::Usage(failure)),
        (Err(Error::Stopped(stop)), None) => {
            run.cut_short(stop.reason());
            session.overtime().within(|| word(&run))?
        }
        (worded, _) => worded?,
    };
    output::print(text)?;
    Ok(status.max(ending))
}
