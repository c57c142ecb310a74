//! The subcommands. Each is a module with `Args` and `run(&Args) -> Result<Status>`.

mod batch;
mod certify;
mod check;
mod compare;
mod completions;
mod conform;
mod crud;
mod prototype;
mod simulate;
mod timed;
mod translate;
mod verify;
mod verifyta;

use std::ffi::OsString;
use std::path::Path;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use tazo_analysis::{Result, Status};
use tazo_batch::{Program, TASK_COMMAND, WORKER_COMMAND};

use crate::{interrupt, output};

/// A fast, parallel model checker for networks of timed automata
#[derive(Parser)]
#[command(name = "tazo", version, max_term_width = 100)]
#[command(after_help = "\
Example:
  tazo verify models/train-gate.xml

Exit status:
  0  every query is satisfied, or every expectation is met
  1  a query is not satisfied, or there is a finding or a mismatch
  2  bad input or usage, or an invalid evaluation in the model
  3  undecided: a limit, an unsupported query, or nothing to check")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Verify(verify::Args),
    Certify(certify::Args),
    Check(check::Args),
    Crud(crud::Args),
    Translate(translate::Args),
    Timed(timed::Args),
    Simulate(simulate::Args),
    Conform(Box<conform::Args>),
    Prototype(prototype::Args),
    Batch(Box<batch::Args>),
    Compare(compare::Args),
    Verifyta(verifyta::Args),
    Completions(completions::Args),
    #[command(name = WORKER_COMMAND, hide = true)]
    Worker,
    #[command(name = TASK_COMMAND, hide = true)]
    SlurmTask {
        index: usize,
    },
}

impl Command {
    fn run(&self, program: &Program) -> Result<Status> {
        let serve = |arguments: &[OsString]| {
            tazo_batch::serve(arguments, program, interrupt::flag())
                .expect("it serves these commands")
        };
        match self {
            Self::Verify(args) => verify::run(args),
            Self::Certify(args) => certify::run(args),
            Self::Check(args) => check::run(args),
            Self::Crud(args) => crud::run(args),
            Self::Translate(args) => translate::run(args),
            Self::Timed(args) => timed::run(args),
            Self::Simulate(args) => simulate::run(args),
            Self::Conform(args) => conform::run(args),
            Self::Prototype(args) => prototype::run(args),
            Self::Batch(args) => batch::run(args, program),
            Self::Compare(args) => compare::run(args),
            Self::Verifyta(args) => verifyta::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Worker => serve(&[WORKER_COMMAND.into()]),
            Self::SlurmTask { index } => serve(&[TASK_COMMAND.into(), index.to_string().into()]),
        }
    }
}

/// Runs a whole command line, and reports what stops it.
pub fn run(mut arguments: Vec<OsString>, program: &Program) -> Status {
    let name = arguments
        .first()
        .and_then(|path| Path::new(path).file_stem());
    if name.is_some_and(|name| name == "verifyta") {
        arguments.splice(..1, ["tazo".into(), "verifyta".into()]);
    }
    let parsed = (Cli::command().try_get_matches_from(arguments))
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let (cli, matches) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => {
            // Help is an "error" too. A closed pipe leaves nothing to report to.
            let _ = error.print();
            return match error.use_stderr() {
                true => Status::Invalid,
                false => Status::Success,
            };
        }
    };
    cli.command.run(program).unwrap_or_else(|error| {
        output::note(&error);
        if wants_json(&matches) {
            let _ = output::print(error.to_json());
        }
        error.status()
    })
}

/// A script that asks for JSON gets a document even when the command fails.
fn wants_json(matches: &ArgMatches) -> bool {
    let format = (matches.subcommand()).and_then(|(_, args)| args.try_get_raw("format").ok()?);
    format.is_some_and(|mut values| values.any(|value| value == "json"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_well_formed_and_shows_an_example() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string);
            let example = format!("tazo {}", command.get_name());
            assert!(
                command.is_hide_set() || help.is_some_and(|help| help.contains(&example)),
                "{example}"
            );
        }
    }
}
