//! Giving the same model the same name in two runs, one of which was of a subfolder of the other.

use std::collections::{HashMap, HashSet};

use crate::best::sole_best;
use crate::journal::Results;

/// Renames the rows of the run of a subfolder as the run of the whole has them, and drops the rows
/// of the whole that lie outside that subfolder. Other runs stay as they are.
pub fn align(a: &mut Results, b: &mut Results) {
    if let Some(folder) = subfolder(a, b) {
        move_into(&folder, a, b);
    } else if let Some(folder) = subfolder(b, a) {
        move_into(&folder, b, a);
    }
}

fn move_into(folder: &str, part: &mut Results, whole: &mut Results) {
    for row in &mut part.rows {
        row.subject.model.insert_str(0, folder);
    }
    (whole.rows).retain(|row| row.subject.model.starts_with(folder));
}

/// The folder of `whole`, with its last `/`, that `part` was a run of.
///
/// The runs may have been on different machines, so a folder is known by the end of its path. If
/// that is not recorded, it is the one folder that has more of the part's models than any other.
fn subfolder(part: &Results, whole: &Results) -> Option<String> {
    if part.root.is_some() && part.root == whole.root {
        return None;
    }
    let (own, mut shared) = (models(part), HashMap::new());
    for model in models(whole) {
        let starts = model.match_indices('/').map(|(at, _)| at + 1).chain([0]);
        for start in starts.filter(|&start| own.contains(&model[start..])) {
            *shared.entry(&model[..start]).or_insert(0) += 1;
        }
    }
    let folders: Vec<_> = match &part.root {
        Some(root) => {
            let root = format!("{root}/");
            let is_its_end = |folder: &&str| root.ends_with(&format!("/{folder}"));
            let ends = shared.into_keys().filter(is_its_end);
            ends.map(|folder| (folder.len(), folder)).collect()
        }
        None => shared.into_iter().map(|(folder, n)| (n, folder)).collect(),
    };
    let folder = sole_best(folders)?;
    (!folder.is_empty()).then(|| folder.to_owned())
}

fn models(results: &Results) -> HashSet<&str> {
    results.rows.iter().map(|row| &*row.subject.model).collect()
}
