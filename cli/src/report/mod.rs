//! `--report`: results as one web page that needs no network.
//!
//! The figures are drawn here, and each [`run`] is written as a list of changes. The scripts in
//! `web/scripts` show what is in view of them. The templates in `web/` escape every text, and the
//! scripts never treat one as markup.
//!
//! The [`explorer`] of results, drawings and runs is the whole page for [`automata`], [`diagrams`]
//! and [`conform`]. It is one of several views for [`use_cases`] and for a [`batch`].

mod activity;
pub mod automata;
mod automaton;
pub mod batch;
mod caption;
pub mod conform;
pub mod diagrams;
mod explorer;
mod figure;
mod graph;
mod page;
mod path;
mod placed;
mod run;
mod shape;
pub mod use_cases;

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use tazo_analysis::{Result, TraceKind};
use tazo_support::file;

use crate::args::SearchArgs;
use crate::html::{Html, Provenance, Renderer};
use crate::output::{OutputFile, Outputs};

/// The `--report` option.
#[derive(Args, Clone, Debug)]
pub struct ReportArgs {
    /// Also write the results as one web page
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    #[arg(value_parser = PathBufValueParser::new().try_map(page_name))]
    report: Option<PathBuf>,
}

/// The name of a page. With any other ending, `--report a.puml b.puml` would replace a diagram.
fn page_name(path: PathBuf) -> Result<PathBuf, &'static str> {
    let is_page = ["html", "htm"]
        .iter()
        .any(|it| file::has_extension(&path, it));
    is_page
        .then_some(path)
        .ok_or("give a name that ends in .html")
}

impl ReportArgs {
    /// A page needs a trace for each verdict that has one.
    pub fn with_traces(&self, search: &SearchArgs) -> SearchArgs {
        SearchArgs {
            trace: (search.trace).or(self.report.is_some().then_some(TraceKind::Some)),
            ..search.clone()
        }
    }

    /// Claims the page's file, if a page is wanted.
    pub fn claim(&self, outputs: &mut Outputs) -> Result<ReportFile> {
        let claimed = self.report.as_deref().map(|path| outputs.claim(path));
        let with_provenance = |file| (file, Provenance::new(outputs.inputs()));
        Ok(ReportFile(claimed.transpose()?.map(with_provenance)))
    }
}

/// Where the page goes, if one is wanted.
pub struct ReportFile(Option<(OutputFile, Provenance)>);

impl ReportFile {
    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// Writes the page, if one is wanted.
    pub fn write(&self, html: impl FnOnce() -> Html) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |(file, provenance)| {
            file.write(Renderer::new(&page::SOURCES, provenance).render(html()))
        })
    }
}
