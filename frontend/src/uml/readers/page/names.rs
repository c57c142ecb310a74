//! The names of the pages of a file, and the origins of what is on them.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::uml::Origin;
use crate::uml::limits::NAME_CHARACTERS;
use crate::uml::words::{file_stem, one_line};
use crate::{Diagnostic, DiagnosticKind};

/// Gives no two pages of a file the same name, and no two activities: calls go by name.
pub(in crate::uml::readers) struct Names {
    file: Arc<str>,
    pages: HashMap<String, usize>,
    activities: HashMap<String, usize>,
}

impl Names {
    pub fn new(file: &str) -> Self {
        Self {
            file: file.into(),
            pages: HashMap::new(),
            activities: HashMap::new(),
        }
    }

    /// The origin of the next page.
    pub fn page(&mut self, name: &str) -> Result<Origin, Diagnostic> {
        self.check(name)?;
        Ok(Origin {
            file: self.file.clone(),
            page: Some(numbered(&mut self.pages, one_line(name)).into()),
            line: 0,
            id: None,
        })
    }

    /// The name of the next activity, which is the file's if the user gave none.
    pub fn activity(&mut self, given: Option<&str>) -> Result<String, Diagnostic> {
        let name = self.or_file(given);
        self.check(&name)?;
        Ok(numbered(&mut self.activities, name))
    }

    /// Every message about an element repeats the name of its page, and every call that of its
    /// activity.
    fn check(&self, name: &str) -> Result<(), Diagnostic> {
        let refusal = || {
            Diagnostic::in_file(
                DiagnosticKind::Limit,
                &self.file,
                NAME_CHARACTERS.exceeded(),
            )
        };
        (name.chars().count() <= NAME_CHARACTERS.max)
            .then_some(())
            .ok_or_else(refusal)
    }

    /// The given name, or else the file's. `lend.drawio.png` is called `lend`.
    pub fn or_file(&self, given: Option<&str>) -> String {
        let stem = || file_stem(&self.file).trim_end_matches(".drawio").to_owned();
        given.map_or_else(stem, one_line)
    }
}

fn numbered(counts: &mut HashMap<String, usize>, name: String) -> String {
    let count = counts.entry_ref(&name).or_insert(0);
    *count += 1;
    match *count {
        1 => name,
        count => format!("{name} ({count})"),
    }
}

/// Whether a name is empty, or is one that an editor makes up: one of its words and a number.
pub(in crate::uml::readers) fn is_made_up(name: &str, words: &[&str]) -> bool {
    let stem = name.trim().trim_end_matches(|c: char| c.is_ascii_digit());
    name.trim().is_empty() || stem.len() < name.trim().len() && words.contains(&stem)
}

impl Origin {
    /// The origin of the element that has this index and this id on the page.
    pub(in crate::uml::readers) fn element(&self, index: usize, id: &str) -> Self {
        Self {
            line: index as u32 + 1,
            id: Some(id.into()),
            ..self.clone()
        }
    }
}
