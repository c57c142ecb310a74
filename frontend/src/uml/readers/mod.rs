//! From files to diagrams. A file's notation is told by its content, as extensions mislead.

mod archive;
mod astah;
mod drawio;
mod objects;
mod page;
mod plantuml;
mod selection;
mod staruml;
mod xmi;

use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};

use self::archive::Model;
use self::selection::Choice;
use super::{Diagrams, NodeKind};
use crate::Diagnostic;
use crate::input::source::{Source, read_bytes};
use crate::input::xml;

/// The extensions that only UML files have.
const EXTENSIONS: &[&str] = &[
    "puml", "plantuml", "pu", "iuml", "wsd", "uml", "xmi", "mdxml", "mdzip", "zargo", "drawio",
    "dio", "mdj", "mfj", "asta",
];

const PNG: &[u8] = b"\x89PNG";

impl Diagrams {
    /// Reads files of PlantUML, XMI, draw.io, StarUML or Astah into one model.
    ///
    /// `FILE#NAME` takes only the activity of that name from a file, with those that it calls.
    pub fn load<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<Self, Diagnostic> {
        let choices = Vec::from_iter(paths.into_iter().map(|it| Choice::of(it.as_ref())));
        let (mut all, mut read) = (Self::default(), HashSet::new());
        for Choice { path, .. } in choices.iter().filter(|it| read.insert(&it.path)) {
            all.read(&path.display().to_string(), &read_bytes(path)?)?;
        }
        all.link();
        all.choose(&choices)?;
        Ok(all)
    }

    /// The file that a path for [`load`](Self::load) names: the path without its `#NAME`.
    pub fn file_of(path: impl AsRef<Path>) -> PathBuf {
        Choice::of(path.as_ref()).path
    }

    /// Reads the content of a file. The name is used in messages and for untitled diagrams.
    pub fn parse(name: &str, content: impl AsRef<[u8]>) -> Result<Self, Diagnostic> {
        let mut all = Self::default();
        all.read(name, content.as_ref())?;
        all.link();
        Ok(all)
    }

    /// Whether a file is meant as UML, rather than as automata: by its content, or failing that by
    /// its extension. It may still be faulty.
    pub fn recognises(path: impl AsRef<Path>) -> bool {
        let path = &Self::file_of(path);
        let is_named = |known: &&str| {
            path.extension()
                .is_some_and(|own| own.eq_ignore_ascii_case(known))
        };
        // A pipe can be read only once.
        let bytes = || path.is_file().then(|| read_bytes(path).ok())?;
        EXTENSIONS.iter().any(is_named) || bytes().is_some_and(|bytes| is_uml(&bytes))
    }

    fn read(&mut self, name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        if archive::is_zip(bytes) {
            return archive::models(name, bytes)?
                .iter()
                .try_for_each(|model| match model {
                    Model::Xmi(text) => xmi::read(&Source::decode(name, text)?, self),
                    Model::Astah(stream) => astah::read(name, stream, self),
                });
        } else if bytes.starts_with(PNG) {
            return drawio::read_png(name, bytes, self);
        }
        let source = Source::decode(name, bytes)?;
        match is_xml(source.text()) {
            true if is_drawing(source.text()) => drawio::read(&source, self),
            true => xmi::read(&source, self),
            false if is_json(source.text()) => staruml::read(&source, self),
            false => plantuml::read(&source, self),
        }
    }

    /// Resolves what one diagram says of another by name, perhaps across files.
    fn link(&mut self) {
        let activities: HashMap<_, _> = (self.activities.iter())
            .map(|activity| (activity.name.to_lowercase(), activity.name.clone()))
            .collect();
        let classes: HashSet<_> = self.classes.iter().map(|class| &class.name).collect();
        for activity in &mut self.activities {
            if activity.context.is_none() && classes.contains(&activity.name) {
                activity.context = Some(activity.name.clone());
            }
            for node in &mut activity.nodes {
                if node.is_unresolved_call()
                    && let Some(called) = activities.get(&node.name.to_lowercase())
                {
                    let activity = called.clone();
                    node.kind = NodeKind::Call { activity };
                }
            }
        }
    }
}

fn is_uml(bytes: &[u8]) -> bool {
    let is_uml_text = |text: &str| match is_xml(text) {
        true => xmi::is_in(text),
        false => plantuml::is_in(text),
    };
    let is_editors = |text: &str| is_drawing(text) || is_json(text) && text.contains("\"_type\"");
    archive::is_zip(bytes)
        || bytes.starts_with(PNG)
        || Source::decode_lossy("", bytes)
            .is_ok_and(|(source, _)| is_uml_text(source.text()) || is_editors(source.text()))
}

fn is_drawing(text: &str) -> bool {
    xml::root(text).is_some_and(|root| drawio::ROOTS.contains(&root.as_str()))
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{') && !plantuml::is_in(text)
}

/// The text before a PlantUML diagram may be HTML, and an XMI comment may quote PlantUML.
fn is_xml(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with("<?xml")
        || text.starts_with('<') && (xmi::is_in(text) || !plantuml::is_in(text))
}
