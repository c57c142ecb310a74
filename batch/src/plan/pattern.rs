//! Patterns that name a file for each model, such as `{dir}/{name}--query.q`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Stands for the folder that the model is in.
const DIR: &str = "{dir}";
/// Stands for the name of the model's file, without its extension.
const NAME: &str = "{name}";

/// Whether a path names another file for each model.
pub fn is_pattern(path: &Path) -> bool {
    (path.to_str()).is_some_and(|text| text.contains(DIR) || text.contains(NAME))
}

/// The file that a pattern names for a model. A plain path names itself.
pub fn expand(pattern: &Path, model: &Path) -> PathBuf {
    let Some(pattern) = pattern.to_str() else {
        return pattern.to_owned();
    };
    let dir = model.parent().filter(|dir| !dir.as_os_str().is_empty());
    let mut path = OsString::new();
    for (index, part) in pattern.split(DIR).enumerate() {
        path.extend(
            dir.or(Some(Path::new(".")))
                .filter(|_| index > 0)
                .map(Path::as_os_str),
        );
        for (index, text) in part.split(NAME).enumerate() {
            path.extend(model.file_stem().filter(|_| index > 0));
            path.push(text);
        }
    }
    path.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_replaced_once() {
        for (pattern, model, path) in [
            ("{dir}/{name}--query.q", "a/b.c.xml", "a/b.c--query.q"),
            ("{dir}/{name}.q", "m.xta", "./m.q"),
            ("logs/{name}/{name}.txt", "a/m.xml", "logs/m/m.txt"),
            ("{dir}/{name}", "{name}/{dir}.xml", "{name}/{dir}"),
            ("all.q", "a/m.xml", "all.q"),
        ] {
            assert_eq!(expand(pattern.as_ref(), model.as_ref()), Path::new(path));
        }
    }
}
