//! `--report`: results as one web page that needs no network.
//!
//! Everything is drawn here, and the templates in `web/` escape every text. The scripts only
//! choose what is lit and sort rows. A [`page`] of drawings, results and [`chart`]s serves
//! [`automata`], [`diagrams`] and [`conform`] alike; a [`batch`] has a page of its own.

mod activity;
pub mod automata;
mod automaton;
pub mod batch;
mod caption;
mod chart;
pub mod conform;
pub mod diagrams;
mod figure;
mod graph;
mod page;
mod placed;
mod plot;
mod shape;

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::Serialize;
use tazo_analysis::{Result, TraceKind};
use tazo_support::{file, text};

use crate::args::SearchArgs;
use crate::output::{OutputFile, Outputs};

/// The templates' names end in `.html`, so they escape what is put into them.
const TEMPLATES: [(&str, &str); 4] = [
    ("base.html", include_str!("web/base.html")),
    ("batch.html", include_str!("web/batch.html")),
    ("page.html", include_str!("web/page.html")),
    ("run.html", include_str!("web/run.html")),
];

/// What the templates include as it is.
const ASSETS: [(&str, &str); 3] = [
    ("style_css", include_str!("web/style.css")),
    ("sort_js", include_str!("web/sort.js")),
    ("step_js", include_str!("web/step.js")),
];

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
    /// Claims the page's file, if a page is wanted.
    pub fn claim(&self, outputs: &mut Outputs) -> Result<ReportFile> {
        let claimed = self.report.as_deref().map(|path| outputs.claim(path));
        claimed.transpose().map(ReportFile)
    }
}

/// Where the page goes, if one is wanted.
pub struct ReportFile(Option<OutputFile>);

impl ReportFile {
    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// A page needs a trace for each verdict that has one.
    pub fn with_traces(&self, search: &SearchArgs) -> SearchArgs {
        SearchArgs {
            trace: (search.trace).or(self.is_wanted().then_some(TraceKind::Some)),
            ..search.clone()
        }
    }

    /// Writes the page, if one is wanted.
    pub fn write(&self, html: impl FnOnce() -> String) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |file| file.write(html()))
    }
}

fn render(template: &str, data: &impl Serialize) -> String {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, text) in ASSETS {
        environment.add_global(name, Value::from_safe_string(text.to_owned()));
    }
    let rendered = (TEMPLATES.iter())
        .try_for_each(|(name, source)| environment.add_template(name, source))
        .and_then(|()| environment.get_template(template)?.render(Serde(data)));
    rendered.expect("the templates fit their data")
}

/// The names of the first few inputs.
fn title(inputs: &[PathBuf]) -> String {
    let names: Vec<_> = inputs.iter().map(|it| it.to_string_lossy()).collect();
    text::shortened(&names.join(", "), 120)
}
