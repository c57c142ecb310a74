//! Logs of verifyta as the reference. A log names formulas only by position, so its entries are
//! first given to a model, and then to that model's queries.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tazo_analysis::contents::Listed;
use tazo_analysis::{Answer, Error, Result};

use super::verifyta::{self, Entry};
use crate::best::sole_best;
use crate::event::{Event, Notify};
use crate::input::manifest::same_formula;
use crate::input::sheet::read_verbatim;
use crate::listing::{Listing, ModelFiles};
use crate::record::Reference;

/// The entries for each model.
#[derive(Default)]
pub struct Logs {
    entries: HashMap<PathBuf, Vec<Entry>>,
    files: Vec<PathBuf>,
}

impl Logs {
    /// Reads one log of all the models, or a folder with a log for each.
    pub fn find(path: &Path, models: &[ModelFiles], notify: Notify<'_>) -> Result<Self> {
        if !path.is_dir() {
            let mut logs = Self::default();
            return logs.share_out(path, models, notify).map(|()| logs);
        }
        Self::of_each(models.iter().filter_map(|model| {
            let both = [format!("{}.log", model.name), model.name.clone()];
            let both = both.map(|name| path.join(name).with_extension("log"));
            Some((model, both.into_iter().find(|log| log.is_file())?))
        }))
    }

    /// Reads logs that each belong to one model.
    pub fn of_each<'a>(files: impl Iterator<Item = (&'a ModelFiles, PathBuf)>) -> Result<Self> {
        let mut logs = Self::default();
        for (model, log) in files {
            logs.entries.insert(model.path.clone(), read(&log)?);
            logs.files.push(log);
        }
        Ok(logs)
    }

    fn share_out(&mut self, file: &Path, models: &[ModelFiles], notify: Notify<'_>) -> Result<()> {
        let files = FileIndex::new(models);
        let entries = read(file)?;
        self.files.push(file.to_owned());
        if entries.is_empty() {
            let message = "no line reads `Verifying formula`: this is no log of verifyta";
            return Err(Error::in_file(file, None, message));
        }
        let starts_run = |before: &Entry, entry: &Entry| {
            entry.number <= before.number || entry.query_file() != before.query_file()
        };
        let starts = [true]
            .into_iter()
            .chain(entries.windows(2).map(|it| starts_run(&it[0], &it[1])));
        let starts = Vec::from_iter(starts);
        let runs = starts.iter().filter(|&&it| it).count();
        let (mut current, mut strays) = (None, 0);
        for (entry, starts_run) in entries.into_iter().zip(starts) {
            if starts_run || current.is_none() {
                let words = entry.preamble.iter().rev().flat_map(|line| {
                    let words = line.split(|c: char| c.is_whitespace() || "'\"".contains(c));
                    let words = words.filter(|word| !word.ends_with(".q"));
                    words.map(|word| word.trim_end_matches([':', ',']))
                });
                let named = (words.chain(entry.query_file())).find_map(|word| files.model(word));
                let only = || match models {
                    [only] => Some(only.path.as_path()),
                    _ => files.namesake(file),
                };
                current = named.or_else(|| only().filter(|_| runs <= 1));
            }
            match current {
                Some(model) => self.entries.entry(model.into()).or_default().push(entry),
                None => strays += 1,
            }
        }
        if strays > 0 {
            notify(Event::Warning(format!(
                "{}: {strays} results follow no line that names a model of this batch",
                file.display()
            )));
        }
        Ok(())
    }

    /// The logs that were read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Whether there is a log of this model.
    pub fn cover(&self, model: &Path) -> bool {
        self.entries.contains_key(model)
    }

    /// The last result that was logged for a formula. If a limit or an interrupt kept the model's
    /// queries from being listed, the result says so.
    pub fn result(
        &self,
        model: &ModelFiles,
        listing: &Result<Listing, Box<Answer>>,
        formula: &str,
    ) -> Option<Reference> {
        let entries = self.entries.get(&model.path)?;
        let mut ended = entries.iter().filter(|entry| entry.ended);
        let found = match listing {
            Ok(listing) => {
                let file = logged_query_file(entries, model, listing);
                let asked = |entry: &&Entry| {
                    let query = query(entry, file, listing);
                    query.is_some_and(|query| same_formula(&query.formula, formula))
                };
                ended.rfind(asked)?.reference.clone()
            }
            Err(answer) if answer.stopped.is_some() => Answer::clone(answer).into(),
            Err(_) => return None,
        };
        Some(Reference {
            tool: "verifyta".to_owned(),
            ..found
        })
    }
}

fn read(log: &Path) -> Result<Vec<Entry>> {
    let mut entries = verifyta::parse(&read_verbatim(log)?);
    for entry in &mut entries {
        entry.reference.quotation.file = Some(log.to_owned());
    }
    Ok(entries)
}

/// The models by the names that a log may have for them: that of the model's file, and that of its
/// query file.
struct FileIndex<'a>(HashMap<OsString, Vec<(PathBuf, &'a Path)>>);

impl<'a> FileIndex<'a> {
    fn new(models: &'a [ModelFiles]) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for model in models {
            let name = Path::new(&model.name);
            let queries = (model.queries.as_ref()).and_then(|queries| queries.file_name());
            let queries = queries.map_or(name.with_extension("q"), |it| name.with_file_name(it));
            for path in [name.to_owned(), queries] {
                let file = path.file_name().unwrap_or_default().to_owned();
                index.entry(file).or_default().push((path, &*model.path));
            }
        }
        Self(index)
    }

    /// The one model with a file whose path ends most like this one.
    fn model(&self, path: &str) -> Option<&'a Path> {
        let path = PathBuf::from(path.replace('\\', "/"));
        let fits = self.0.get(path.file_name()?)?.iter().map(|(name, model)| {
            let pairs = name.iter().rev().zip(path.iter().rev());
            (pairs.take_while(|(a, b)| a == b).count(), *model)
        });
        sole_best(fits.collect())
    }

    /// The one model that a log is named after, as `m.log` or `m.xml.log`.
    fn namesake(&self, log: &Path) -> Option<&'a Path> {
        let name = log.with_extension("");
        let name = name.to_str()?;
        let names = ["", ".xml", ".xta", ".ta"].map(|extension| format!("{name}{extension}"));
        names.iter().find_map(|name| self.model(name))
    }
}

fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The stem that the model's query file has in its log. The file may have been renamed since, so
/// another name counts if it is the only one in the log, and the file has enough queries.
fn logged_query_file<'a>(
    entries: &'a [Entry],
    model: &ModelFiles,
    listing: &Listing,
) -> Option<&'a str> {
    let own = model.queries.as_ref()?.file_stem()?;
    let mut logged = entries.iter().filter_map(Entry::query_file).map(stem);
    if let Some(same) = logged.clone().find(|logged| own == *logged) {
        return Some(same);
    }
    let first = logged.next()?;
    let fits = |entry: &Entry| entry.query_file().is_none() || entry.number <= listing.paired.len();
    (logged.all(|other| other == first) && entries.iter().all(fits)).then_some(first)
}

/// The query that an entry is about, given the stem of the model's query file in the log.
fn query<'a>(entry: &Entry, query_file: Option<&str>, listing: &'a Listing) -> Option<&'a Listed> {
    if let Some(start) = entry.position.find("/nta/") {
        let path = Some(&entry.position[start..]);
        return listing.own.iter().find(|own| own.path.as_deref() == path);
    }
    let queries = match entry.query_file().map(stem) {
        None if listing.paired.is_empty() => &listing.own,
        // The number would mean another formula in a query file that is not the model's.
        Some(file) if query_file != Some(file) => return None,
        _ => &listing.paired,
    };
    queries.get(entry.number.checked_sub(1)?)
}
