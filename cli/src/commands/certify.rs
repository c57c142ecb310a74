//! `tazo certify`.

use std::path::PathBuf;

use serde::Serialize;
use tazo_analysis::certificate::{Report, Request};
use tazo_analysis::sweep::{self, Setting};
use tazo_analysis::{Error, Result, Status, json};
use tazo_support::text;

use crate::args::{Format, LimitArgs, OutputArgs, OverflowArgs};
use crate::output;

/// Check a certificate of `tazo verify`, without trusting the search
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tazo verify models/train-gate.xml --certificate gate.cert
  tazo certify models/train-gate.xml gate.cert

Exit status:
  0  accepted: every verdict that is listed is proved
  1  rejected
  2  bad input or usage
  3  a limit was reached")]
pub struct Args {
    /// A .xml, .xta, .ta or .tck file
    model: PathBuf,
    /// What `tazo verify --certificate` wrote
    #[arg(value_name = "FILE")]
    certificate: PathBuf,
    /// A query that the certificate must decide, in place of its own; may be repeated
    #[arg(short = 'q', long = "query", value_name = "FORMULA")]
    formulas: Vec<String>,
    /// Override a constant; may be repeated. With this or --query, the certificate's own values are ignored
    #[arg(long = "set", value_name = "NAME=VALUE")]
    settings: Vec<Setting>,
    #[command(flatten)]
    overflow: OverflowArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Serialize)]
struct Document<'a> {
    model: String,
    certificate: String,
    accepted: bool,
    #[serde(flatten)]
    report: &'a Report,
    peak_bytes: u64,
    seconds: f64,
    threads: usize,
}

pub fn run(args: &Args) -> Result<Status> {
    let Ok([constants]) = <[_; 1]>::try_from(sweep::points(&args.settings)?) else {
        return Err(Error::Usage(
            "here --set takes one value for each constant".into(),
        ));
    };
    let (mut request, session) = (Request::default(), args.limits.search().session());
    (request.formulas, request.constants) = (args.formulas.clone(), constants);
    request.overflow = args.overflow.overflow;
    let (report, used) = (
        request.check(&args.model, &args.certificate, &session)?,
        session.resources(),
    );
    output::print(match args.output.format {
        Format::Text => {
            let (time, memory) = (text::seconds(used.seconds), text::bytes(used.peak_bytes));
            format!(
                "{report} ({time}, {memory}, {})\n",
                text::count(used.threads, "thread")
            )
        }
        Format::Json => json::document(&Document {
            model: args.model.display().to_string(),
            certificate: args.certificate.display().to_string(),
            accepted: report.is_accepted(),
            report: &report,
            peak_bytes: used.peak_bytes,
            seconds: used.seconds,
            threads: used.threads,
        }),
    })?;
    Ok(report.status())
}
