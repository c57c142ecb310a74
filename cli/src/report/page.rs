//! What every report is made of.

use std::path::PathBuf;

use serde::Serialize;
use tazo_support::text;

use super::explorer::Explorer;
use crate::html::{Html, Sources};

pub const SOURCES: Sources = Sources {
    templates: &[
        ("base.html", include_str!("web/base.html")),
        ("batch.html", include_str!("web/batch.html")),
        ("explorer.html", include_str!("web/explorer.html")),
        ("page.html", include_str!("web/page.html")),
        ("text.html", include_str!("web/text.html")),
        ("use_cases.html", include_str!("web/use_cases.html")),
    ],
    styles: &[
        include_str!("web/styles/page.css"),
        include_str!("web/styles/drawings.css"),
        include_str!("web/styles/explorer.css"),
        include_str!("web/styles/tables.css"),
    ],
    modules: &[
        include_str!("web/scripts/dom.js"),
        include_str!("web/scripts/time.js"),
        include_str!("web/scripts/names.js"),
        include_str!("web/scripts/run.js"),
        include_str!("web/scripts/rows.js"),
        include_str!("web/scripts/zoom.js"),
        include_str!("web/scripts/chart.js"),
        include_str!("web/scripts/state.js"),
        include_str!("web/scripts/drawings.js"),
        include_str!("web/scripts/jumps.js"),
        include_str!("web/scripts/explorer.js"),
        include_str!("web/scripts/keys.js"),
        include_str!("web/scripts/sort.js"),
        include_str!("web/scripts/views.js"),
        include_str!("web/scripts/main.js"),
    ],
};

#[derive(Serialize)]
pub struct Page {
    /// The command that made it.
    pub command: &'static str,
    /// The files that were checked.
    pub title: String,
    pub summary: String,
    pub explorer: Explorer,
}

impl Page {
    /// A page that is only its explorer.
    pub fn html(&self) -> Html {
        Html::new("page.html", self)
    }

    /// A page whose template makes further views out of the fields of `views`.
    pub fn html_with<T: Serialize>(&self, template: &'static str, views: T) -> Html {
        #[derive(Serialize)]
        struct Both<'a, T> {
            #[serde(flatten)]
            page: &'a Page,
            #[serde(flatten)]
            views: T,
        }
        Html::new(template, &Both { page: self, views })
    }
}

/// The names of the first few inputs.
pub fn title(inputs: &[PathBuf]) -> String {
    let names: Vec<_> = inputs.iter().map(|it| it.to_string_lossy()).collect();
    text::shortened(&names.join(", "), 120)
}
