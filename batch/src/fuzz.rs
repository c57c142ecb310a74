//! The way in for the fuzz target `batch_files`.

use std::path::Path;

use tazo_analysis::spelling::parse_time;

use crate::input::{manifest, sheet};
use crate::journal::Results;
use crate::listing::ModelFiles;
use crate::reference::Logs;

/// Reads one file as each kind that a batch takes, and its words as times.
pub fn read_as_everything(path: &Path) {
    let models = ["m.xml", "d/m.xml", "n.xta"].map(|name| ModelFiles {
        path: name.into(),
        name: name.to_owned(),
        queries: None,
    });
    let errors = [
        manifest::read(path).err(),
        manifest::read_exceptions(path).err(),
        Results::read(path, &drop).err(),
        Logs::find(path, &models, &drop).err(),
    ];
    assert!(errors.iter().flatten().all(|it| !it.to_string().is_empty()));
    let text = sheet::read_text(path).unwrap_or_default();
    let mut times = text.split_whitespace().flat_map(parse_time);
    assert!(times.all(|time| *time.numer() >= 0));
}
