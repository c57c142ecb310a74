//! Astah's projects (`.asta`): a zip archive around a [`stream`] of Java objects.
//!
//! The model is that of UML 1, where an activity is a kind of state machine. Each diagram lists the
//! presentations that show its elements.

mod class;
mod diagram;
mod element;
mod node;
mod stream;

use hashbrown::HashMap;

use self::element::{has_tag, name};
use super::objects::{Object, Objects};
use super::page::{Names, Page, is_made_up, warning};
use crate::uml::Diagrams;
use crate::uml::words::non_empty;
use crate::{Diagnostic, DiagnosticKind};

/// The member of the archive that holds the project.
pub(super) const MEMBER: &str = "EntityStore";

/// What Astah calls a new diagram, in English and in Japanese.
const NEW_DIAGRAMS: &[&str] = &[
    "Activity Diagram",
    "Flowchart",
    "Statemachine Diagram",
    "アクティビティ図",
    "フローチャート",
    "ステートマシン図",
];

/// Adds the diagrams of a project, from the content of its [`MEMBER`].
pub(super) fn read(file: &str, bytes: &[u8], into: &mut Diagrams) -> Result<(), Diagnostic> {
    let objects = stream::parse(file, bytes)?;
    objects.within_limit(file, read_project(file, &objects, into))
}

fn read_project(file: &str, objects: &Objects, into: &mut Diagrams) -> Result<(), Diagnostic> {
    if !objects.iter().any(|object| object.class() == "EntityRoot") {
        let message =
            "the project has no model; the file is damaged, or of an unknown version of Astah";
        return Err(Diagnostic::in_file(
            DiagnosticKind::Unreadable,
            file,
            message,
        ));
    }
    let mut names = Names::new(file);
    let mut pages = Vec::new();
    let mut callees = HashMap::new();
    let is_behaviour = |it: &Object| is_activity(*it) || it.class() == "UStateChartDiagramImp";
    let mut diagrams: Vec<_> = objects.iter().filter(is_behaviour).collect();
    // The order of a stream is that of a hash table.
    diagrams.sort_by_cached_key(|&diagram| (name(diagram), diagram.text("id")));
    for diagram in diagrams {
        let page = page(diagram, &mut names)?;
        if has_tag(diagram, "jude.dfd.diagram") {
            let message = "this is a data flow diagram, so it is skipped";
            into.warnings.push(warning(&page.origin, message));
        } else {
            callees.extend(
                diagram
                    .get("stateMachine")
                    .map(|it| (it, page.name.as_str().into())),
            );
            pages.push((diagram, page));
        }
    }
    for (diagram, mut page) in pages {
        diagram::fill(&mut page, diagram, &callees);
        match is_activity(diagram) {
            _ if page.shapes.is_empty() => {}
            true => page.add_activity(into)?,
            false => page.add_machine(into)?,
        }
    }
    class::read(objects, &mut names, &mut into.classes)
}

fn is_activity(diagram: Object) -> bool {
    diagram.class() == "UActivityDiagramImp"
}

/// An empty page. A use case or a class has a better name than `Activity Diagram0`.
fn page(diagram: Object, names: &mut Names) -> Result<Page, Diagnostic> {
    let title = name(diagram);
    let owner = diagram.get("stateMachine").and_then(|it| it.get("context"));
    let name_if = |class| non_empty(name(owner.filter(|it| it.class() == class)?));
    let context = name_if("UClassifierImp");
    let given = (!is_made_up(&title, NEW_DIAGRAMS)).then(|| title.clone());
    let given = given
        .or_else(|| name_if("UUseCaseImp"))
        .or_else(|| context.clone());
    Ok(Page {
        origin: names.page(&title)?,
        name: match is_activity(diagram) {
            true => names.activity(given.as_deref())?,
            false => names.or_file(given.as_deref()),
        },
        context,
        ..Page::default()
    })
}
