//! Logs of verifyta as the reference. A log names formulas only by position, so its entries are
//! first given to a model, and then to that model's queries.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Reference;
use super::verifyta::{self, Entry};
use crate::answer::Answer;
use crate::batch::manifest::same_formula;
use crate::batch::plan::Listing;
use crate::batch::sheet::read_text;
use crate::commands::check::Listed;
use crate::error::{Error, Result};
use crate::output;

/// A model's path, and its name in the batch.
type Named<'a> = (&'a Path, String);

/// The entries for each model.
#[derive(Default)]
pub struct Logs {
    entries: HashMap<PathBuf, Vec<Entry>>,
    files: Vec<PathBuf>,
}

impl Logs {
    /// Reads one log of all the models, or a folder with a log for each.
    pub fn find(source: Option<&Path>, models: &[Named]) -> Result<Self> {
        let mut logs = Self::default();
        match source {
            None => {}
            Some(folder) if folder.is_dir() => {
                for (model, name) in models {
                    let both = [folder.join(format!("{name}.log")), folder.join(name)];
                    let both = both.map(|path| path.with_extension("log"));
                    if let Some(log) = both.iter().find(|path| path.is_file()) {
                        let entries = verifyta::parse(&read_text(log)?);
                        logs.entries.insert(model.into(), entries);
                        logs.files.push(log.clone());
                    }
                }
            }
            Some(file) => logs.share_out(file, models)?,
        }
        Ok(logs)
    }

    fn share_out(&mut self, file: &Path, models: &[Named]) -> Result<()> {
        let mut by_stem: HashMap<_, Vec<&Named>> = HashMap::new();
        for model in models {
            by_stem.entry(stem(&model.1)).or_default().push(model);
        }
        // The model that a path in the log stands for: itself, or the one its .q file is beside.
        let named = |path: &str| {
            let path = path.replace('\\', "/");
            let namesakes = by_stem.get(stem(&path))?;
            let is_queries = path.ends_with(".q");
            let fits = namesakes.iter().map(|(model, name)| {
                let name = Path::new(name);
                let name = if is_queries {
                    &name.with_extension("q")
                } else {
                    name
                };
                let pairs = name.iter().rev().zip(Path::new(&path).iter().rev());
                (pairs.take_while(|(a, b)| a == b).count(), *model)
            });
            let mut fits: Vec<_> = fits.filter(|(depth, _)| *depth > 0).collect();
            fits.sort();
            let (depth, model) = fits.pop()?;
            (fits.last().is_none_or(|(next, _)| *next < depth)).then_some(model)
        };
        let entries = verifyta::parse(&read_text(file)?);
        self.files.push(file.to_owned());
        if entries.is_empty() {
            let message = "no line reads `Verifying formula`: this is no log of verifyta";
            return Err(Error::in_file(file, None, message));
        }
        let runs = entries.iter().filter(|entry| entry.number == 1).count();
        let (mut current, mut strays) = (None, 0);
        for entry in entries {
            if entry.number == 1 || current.is_none() {
                let words = entry.preamble.iter().rev().flat_map(|line| {
                    let words = line.split(|c: char| c.is_whitespace() || "'\"".contains(c));
                    let words = words.filter(|word| !word.ends_with(".q"));
                    words.map(|word| word.trim_end_matches([':', ',']))
                });
                let queries = entry.position.rsplit_once(':').map(|(file, _)| file);
                let only = (models.len() == 1 && runs <= 1).then(|| models[0].0);
                current = words.chain(queries).find_map(named).or(only);
            }
            match current {
                Some(model) => self.entries.entry(model.into()).or_default().push(entry),
                None => strays += 1,
            }
        }
        if strays > 0 {
            output::warn(format_args!(
                "{}: {strays} results follow no line that names a model of this batch",
                file.display()
            ));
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
        model: &Path,
        listing: &Result<Listing, Box<Answer>>,
        formula: &str,
    ) -> Option<Reference> {
        let mut ended = self.entries.get(model)?.iter().filter(|entry| entry.ended);
        let found = match listing {
            Ok(listing) => {
                let asked = |entry: &&Entry| {
                    let query = query(entry, model, listing);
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

fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn query<'a>(entry: &Entry, model: &Path, listing: &'a Listing) -> Option<&'a Listed> {
    let position = entry.position.as_str();
    if let Some(start) = position.find("/nta/") {
        let path = Some(&position[start..]);
        return listing.own.iter().find(|own| own.path.as_deref() == path);
    }
    // The number would mean another formula in a query file that is not the model's.
    let file = position.rsplit_once(':').map(|(file, _)| stem(file));
    if file.is_some_and(|file| model.file_stem().is_none_or(|own| own != file)) {
        return None;
    }
    let queries = match listing.paired.is_empty() && file.is_none() {
        true => &listing.own,
        false => &listing.paired,
    };
    queries.get(entry.number.checked_sub(1)?)
}
