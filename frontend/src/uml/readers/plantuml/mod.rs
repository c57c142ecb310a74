//! PlantUML: activity diagrams in both syntaxes, state diagrams and class diagrams.
//!
//! The language is one statement a line. [`lines`] cuts a file into diagrams and drops comments,
//! [`cursor`] skips what only concerns the picture, and a reader for each kind takes the rest.

mod activity;
mod class;
mod cursor;
mod lanes;
mod legacy;
mod lines;
mod markup;
mod state;
mod syntax;

pub(super) use self::class::attribute;
use self::cursor::{Cursor, Item};
use crate::Diagnostic;
use crate::input::source::Source;
use crate::uml::Diagrams;
use crate::uml::words::{after_words, file_stem};

type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy)]
enum Kind {
    Activity,
    LegacyActivity,
    State,
    Class,
}

/// Adds the diagrams of a file.
pub(super) fn read(source: &Source, into: &mut Diagrams) -> Result<()> {
    let stem = file_stem(source.name());
    for (index, block) in lines::blocks(source, &mut into.warnings)?
        .iter()
        .enumerate()
    {
        let mut cursor = Cursor::new(source, &block.lines);
        let name = |cursor: &mut Cursor| {
            let given = cursor.title.take().or_else(|| block.name.clone());
            given.unwrap_or_else(|| match index {
                0 => stem.clone(),
                _ => format!("{stem} {}", index + 1),
            })
        };
        let origin = cursor.origin(&block.start);
        match kind(Cursor::new(source, &block.lines))? {
            Some(kind @ (Kind::Activity | Kind::LegacyActivity)) => {
                let mut activity = match kind {
                    Kind::Activity => {
                        cursor.has_names = false;
                        activity::read(&mut cursor)?
                    }
                    _ => legacy::read(&mut cursor)?,
                };
                (activity.name, activity.origin) = (name(&mut cursor), origin);
                into.activities.push(activity);
            }
            Some(Kind::State) => {
                let mut machine = state::read(&mut cursor)?;
                (machine.name, machine.origin) = (name(&mut cursor), origin);
                into.state_machines.push(machine);
            }
            Some(Kind::Class) => into.classes.extend(class::read(&mut cursor)?),
            None => cursor.warn(&block.start, lines::OTHER_DIAGRAM),
        }
        into.warnings.append(&mut cursor.warnings);
    }
    Ok(())
}

/// Whether a text has a PlantUML diagram in it.
pub(super) fn is_in(text: &str) -> bool {
    (text.split(['\n', '\r'])).any(|line| lines::opening(line.trim()).is_some())
}

/// A diagram does not declare its kind: the first line that only one kind allows settles it.
fn kind(mut cursor: Cursor) -> Result<Option<Kind>> {
    while let Some(item) = cursor.next()? {
        let Item::Line(line) = item else { continue };
        let text = line.text.as_str();
        let kind = if activity::is_telling(text) {
            Kind::Activity
        } else if text.contains("(*)") || text.contains("(*top)") {
            Kind::LegacyActivity
        } else if text.contains("[*]") && syntax::link(text).is_some()
            || after_words(text, "state").is_some_and(syntax::starts_with_name)
        {
            Kind::State
        } else if class::is_telling(text) {
            Kind::Class
        } else {
            continue;
        };
        return Ok(Some(kind));
    }
    Ok(None)
}
