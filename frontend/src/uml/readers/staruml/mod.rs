//! StarUML's projects (`.mdj`) and fragments (`.mfj`).
//!
//! A project has a model, and diagrams of views that show parts of it. What a user deletes from a
//! diagram stays in the model, so each diagram is read by its views.

mod class;
mod element;
mod json;
mod node;
mod sheet;

use hashbrown::HashMap;

use self::element::{given_name, owner_class, parts};
use self::sheet::Sheet;
use super::objects::{Object, Objects};
use super::page::{Names, Page, warning};
use crate::input::source::Source;
use crate::uml::Diagrams;
use crate::{Diagnostic, DiagnosticKind};

/// Adds the diagrams of a file.
pub(super) fn read(source: &Source, into: &mut Diagrams) -> Result<(), Diagnostic> {
    let (file, objects) = (source.name(), json::parse(source)?);
    if objects
        .iter()
        .next()
        .is_none_or(|root| root.class().is_empty())
    {
        let message = "this JSON is no StarUML project: its root has no `_type`";
        return Err(source.diagnostic(DiagnosticKind::Syntax, 0..0, message));
    }
    objects.within_limit(file, read_project(file, &objects, into))
}

fn read_project(file: &str, objects: &Objects, into: &mut Diagrams) -> Result<(), Diagnostic> {
    let mut names = Names::new(file);
    let mut pages = Vec::new();
    let mut callees = HashMap::new();
    let is_behaviour = |it: &Object| matches!(it.class(), "UMLActivity" | "UMLStateMachine");
    for behaviour in objects.iter().filter(is_behaviour) {
        let sheets = Sheet::all_of(behaviour);
        let is_only = sheets.len() == 1;
        for (index, sheet) in sheets.into_iter().enumerate() {
            let page = page(&sheet, is_only, &mut names)?;
            if index == 0 {
                callees.insert(behaviour, page.name.clone());
                into.warnings.extend(left_out(&sheet, &page));
            }
            pages.push((sheet, page));
        }
    }
    for (sheet, mut page) in pages {
        sheet.fill(&mut page, &callees);
        match sheet.behaviour.class() {
            _ if page.shapes.is_empty() => {}
            "UMLActivity" => page.add_activity(into)?,
            _ => page.add_machine(into)?,
        }
    }
    class::read(objects, &mut names, &mut into.classes)
}

/// An empty page, with the best name that the user gave. A use case or a class has a better one
/// than `Activity1`.
fn page(sheet: &Sheet, is_only: bool, names: &mut Names) -> Result<Page, Diagnostic> {
    let Sheet {
        behaviour, diagram, ..
    } = *sheet;
    let mut owners = behaviour.get("_parent").into_iter();
    let owner = owners.find(|it| matches!(it.class(), "UMLUseCase" | "UMLClass" | "UMLOperation"));
    let candidates = match is_only {
        true => [Some(behaviour), diagram, owner],
        false => [diagram, Some(behaviour), owner],
    };
    let given = candidates.into_iter().flatten().find_map(given_name);
    Ok(Page {
        origin: names.page(diagram.unwrap_or(behaviour).text("name"))?,
        name: match behaviour.class() {
            "UMLActivity" => names.activity(given)?,
            _ => names.or_file(given),
        },
        context: owner_class(behaviour),
        ..Page::default()
    })
}

/// A warning if a behaviour has nodes or edges that none of its diagrams shows.
fn left_out(sheet: &Sheet, page: &Page) -> Option<Diagnostic> {
    let shown = sheet::shown_by(sheet.behaviour);
    let is_hidden = |&part: &Object| {
        (node::is_node(part) || node::is_edge(part) && !node::is_internal(part))
            && !shown.contains(&part)
    };
    let hidden = parts(sheet.behaviour).into_iter().filter(is_hidden).count();
    let message = format!(
        "what the model has but no diagram shows is skipped: {hidden} of its nodes and edges"
    );
    (sheet.diagram.is_some() && hidden > 0).then(|| warning(&page.origin, message))
}
