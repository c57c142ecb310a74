//! `tazo translate`: UML diagrams as a UPPAAL model.

use std::path::PathBuf;

use clap::Subcommand;
use tazo_analysis::{Result, Status};
use tazo_frontend::uml::crud::{Reading, UseCases};

use crate::args::{ActivityArgs, UseCaseArgs};
use crate::output::{self, Outputs};

/// Write the network and the queries of a UML check as a UPPAAL model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tazo translate crud models/library/library.puml -o library.xml
  tazo translate timed models/coffee/machine.puml -o coffee.xml
  tazo verify library.xml")]
pub struct Args {
    #[command(subcommand)]
    method: Method,
}

#[derive(Subcommand)]
enum Method {
    /// Use cases and the lifecycles of their objects, as in `tazo crud`
    Crud {
        #[command(flatten)]
        input: UseCaseArgs,
        #[command(flatten)]
        target: Target,
    },
    /// Timed activities, as in `tazo timed`
    Timed {
        #[command(flatten)]
        input: ActivityArgs,
        #[command(flatten)]
        target: Target,
    },
}

#[derive(clap::Args)]
struct Target {
    /// The model to write
    #[arg(short, long, value_name = "OUT.xml")]
    output: PathBuf,
}

pub fn run(args: &Args) -> Result<Status> {
    match &args.method {
        Method::Crud { input, target } => crud(input, target),
        Method::Timed { input, target } => timed(input, target),
    }
}

fn crud(input: &UseCaseArgs, target: &Target) -> Result<Status> {
    let export = Outputs::sparing(input.paths()).claim_for_export(&target.output)?;
    let (diagrams, settings) = input.load()?;
    let use_cases = UseCases::new(&diagrams, &settings)?;
    output::warn_of(use_cases.warnings());
    output::warn_of(use_cases.doubts());
    export.write(use_cases.to_xml())?;
    let mut actions = use_cases.actions().into_iter();
    if !actions.any(|action| matches!(action.reading, Reading::Crud { .. })) {
        output::warn("no action is read as CRUD, so the model has nothing to check");
        return Ok(Status::Undecided);
    }
    Ok(Status::Success)
}

fn timed(input: &ActivityArgs, target: &Target) -> Result<Status> {
    let export = Outputs::sparing(input.paths()).claim_for_export(&target.output)?;
    let activities = input.translate()?;
    let Some(translation) = activities.translation() else {
        return Ok(Status::Undecided);
    };
    for query in translation.queries() {
        query.as_ref().map_err(Clone::clone)?;
    }
    output::warn_of(&translation.doubts());
    export.write(translation.to_xml())?;
    Ok(Status::Success)
}
