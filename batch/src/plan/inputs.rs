//! From a batch's inputs to models and their names.

use std::collections::HashSet;
use std::path::{self, Component, Path, PathBuf};

use tazo_analysis::{Error, Format, Result};
use walkdir::WalkDir;

use crate::input::manifest::{self, Entry};

/// A manifest of this name speaks for the folder that it is in.
const MANIFEST: &str = "expected.tsv";

/// What a batch's inputs hold.
#[derive(Default)]
pub struct Found {
    /// The models and the manifests' rows, in a fixed order.
    pub entries: Vec<Entry>,
    pub manifests: Vec<PathBuf>,
}

/// Finds the models and manifests. In a folder, the `ignored` file is not taken for a model.
pub fn find(inputs: &[PathBuf], ignored: Option<&Path>) -> Result<Found> {
    let mut found = Found::default();
    for input in inputs {
        if input.is_dir() {
            found.add_folder(input, ignored)?;
        } else if Format::of(input).is_some() {
            found.entries.push(model(input.clone()));
        } else {
            found.add_manifest(input)?;
        }
    }
    Ok(found)
}

impl Found {
    fn add_manifest(&mut self, path: &Path) -> Result<()> {
        self.entries.extend(manifest::read(path)?);
        self.manifests.push(path.to_owned());
        Ok(())
    }

    fn add_folder(&mut self, root: &Path, ignored: Option<&Path>) -> Result<()> {
        let (earlier, mut models) = (self.entries.len(), Vec::new());
        for path in files_under(root)? {
            if path.file_name().is_some_and(|name| name == MANIFEST) {
                self.add_manifest(&path)?;
            } else if Format::of(&path).is_some() {
                models.push(path);
            }
        }
        let listed = self.entries[earlier..]
            .iter()
            .map(|entry| entry.path.as_path());
        let identity = |path: &Path| (full(path), path.canonicalize().ok());
        let taken: HashSet<_> = listed.chain(ignored).map(identity).collect();
        models.retain(|path| !taken.contains(&identity(path)));
        self.entries.extend(models.into_iter().map(model));
        Ok(())
    }
}

fn model(path: PathBuf) -> Entry {
    Entry {
        path,
        ..Entry::default()
    }
}

/// The files under a folder that are not hidden, in the order of their names.
fn files_under(root: &Path) -> Result<Vec<PathBuf>> {
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
    let walk = walk.into_iter();
    let mut files = Vec::new();
    for found in walk.filter_entry(|found| found.depth() == 0 || !is_hidden(found.file_name())) {
        match found {
            Ok(found) if found.file_type().is_file() => files.push(found.into_path()),
            Ok(_) => {}
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                // A link to nowhere costs a row if it is named as a model, and nothing otherwise.
                if !path.is_symlink() {
                    return Err(Error::io("read", path)(error.into()));
                }
                files.push(path);
            }
        }
    }
    Ok(files)
}

/// Names models by their path from the deepest folder that holds all the inputs, so that a name
/// does not depend on where the batch is run from.
pub struct Names {
    root: PathBuf,
}

impl Names {
    pub fn new(inputs: &[PathBuf]) -> Self {
        let folders = inputs.iter().map(|input| match input.is_dir() {
            true => full(input),
            false => full(&input.join("..")),
        });
        let common = |left: PathBuf, right: PathBuf| {
            let pairs = left.components().zip(right.components());
            pairs.map_while(|(a, b)| (a == b).then_some(a)).collect()
        };
        let root = folders.reduce(common).unwrap_or_default();
        Self { root }
    }

    pub fn root(&self) -> String {
        slashed(&self.root)
    }

    pub fn of(&self, model: &Path) -> String {
        let model = full(model);
        let name = (self.root.ancestors().enumerate()).find_map(|(ups, ancestor)| {
            let below = model.strip_prefix(ancestor).ok()?;
            Some(Path::new(&"../".repeat(ups)).join(below))
        });
        slashed(&name.unwrap_or(model))
    }
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
}

/// An absolute path without `..`. It only names a file: links are not followed.
pub fn full(path: &Path) -> PathBuf {
    let absolute = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut full = PathBuf::new();
    for component in absolute.components() {
        match component {
            Component::ParentDir => drop(full.pop()),
            other => full.push(other),
        }
    }
    full
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn names_are_relative_to_what_the_inputs_share() {
        let one = Names::new(&["/x/a/expected.tsv".into()]);
        assert_eq!(one.of(Path::new("/x/a/./m.xml")), "m.xml");
        assert_eq!(one.of(Path::new("/x/a/../b/m.xml")), "../b/m.xml");
        let two = Names::new(&["/x/a/expected.tsv".into(), "/x/b/expected.tsv".into()]);
        assert_eq!(two.of(Path::new("/x/a/m.xml")), "a/m.xml");
    }
}
