//! draw.io. A file is a drawing, so meaning comes from the style and the place of each shape.
//!
//! [`file`] unpacks the [`cell`]s of each page, and [`drawing`] places them. [`parts`] joins the
//! cells that make one shape, and [`links`] those that make one arrow. [`kind`] then tells what the
//! page is, and [`classes`] and [`flow`] read it.

mod cell;
mod classes;
mod drawing;
mod file;
mod flow;
mod form;
mod kind;
mod label;
mod links;
mod nodes;
mod parts;
mod route;

use self::cell::Cell;
use self::drawing::Drawing;
use self::form::Form;
use self::kind::{Kind, machine_name};
use super::page::{Names, Page, check_size, is_made_up, quoted};
use crate::Diagnostic;
use crate::input::source::Source;
use crate::uml::Diagrams;
use crate::uml::words::{after_words, non_empty, one_line};

/// The root elements of draw.io's files.
pub(super) const ROOTS: &[&str] = &["mxfile", "mxGraphModel", "svg"];

/// What draw.io calls a new page, in its most used languages.
const NEW_PAGES: &[&str] = &[
    "Page-",
    "Page ",
    "Seite-",
    "Página-",
    "Pagina-",
    "Strona-",
    "Страница ",
    "Страница — ",
    "ページ",
    "Trang-",
];

/// Adds the diagrams of an XML file or an SVG picture.
pub(super) fn read(source: &Source, into: &mut Diagrams) -> Result<(), Diagnostic> {
    read_pages(source.name(), file::pages(source)?, into)
}

/// Adds the diagrams of a PNG picture.
pub(super) fn read_png(name: &str, bytes: &[u8], into: &mut Diagrams) -> Result<(), Diagnostic> {
    read_pages(name, file::pages_of_png(name, bytes)?, into)
}

fn read_pages(file: &str, pages: Vec<file::Sheet>, into: &mut Diagrams) -> Result<(), Diagnostic> {
    let mut names = Names::new(file);
    (pages.into_iter()).try_for_each(|(name, cells)| read_page(&name, &cells, &mut names, into))
}

fn read_page(
    name: &str,
    cells: &[Cell],
    names: &mut Names,
    into: &mut Diagrams,
) -> Result<(), Diagnostic> {
    let origin = names.page(name)?;
    let mut drawing = Drawing::new(cells, &origin)?;
    drawing.join_parts();
    let links = drawing.links();
    check_size(drawing.copied(&links), &origin)?;
    let degrees = flow::degrees(&drawing, &links);
    let given =
        frame_title(&drawing).or_else(|| (!is_made_up(name, NEW_PAGES)).then(|| one_line(name)));
    let title = names.or_file(given.as_deref());
    let kind = Kind::of(&title, &drawing, &links, &degrees);
    let classes = classes::read(&drawing, &links, kind == Kind::Classes);
    into.classes.extend(classes);
    let mut page = Page {
        origin: origin.clone(),
        warnings: std::mem::take(&mut drawing.warnings),
        ..Page::default()
    };
    match kind {
        Kind::Activity => {
            flow::fill(&mut page, &drawing, &links, false);
            if frames(&drawing).count() > 1 {
                page.warn(&origin, SEVERAL_FRAMES);
            }
            page.name = names.activity(Some(without_keyword(&title)))?;
            return page.add_activity(into);
        }
        Kind::Machine | Kind::LikelyMachine => {
            flow::fill(&mut page, &drawing, &links, true);
            if kind == Kind::LikelyMachine {
                page.warn(&origin, LIKELY_MACHINE);
            }
            let name = machine_name(&title).map(without_keyword);
            page.context = name.and_then(|name| non_empty(name.to_owned()));
            page.name = page.context.clone().unwrap_or(title);
            return page.add_machine(into);
        }
        Kind::Other if !drawing.vertices.is_empty() => page.warn(&origin, OTHER_DIAGRAM),
        Kind::Other | Kind::Classes => {}
    }
    into.warnings.append(&mut page.warnings);
    Ok(())
}

const SEVERAL_FRAMES: &str = "this page has several frames, and is read as one activity; give \
                              each diagram a page of its own";
const OTHER_DIAGRAM: &str = "this is no activity, state or class diagram, so it is skipped";
const LIKELY_MACHINE: &str = "most arrows name an event, so this is read as a state machine; to \
                              settle it, start the page's name with `stm` or `act`";

/// The titles of the frames that hold shapes.
fn frames<'d>(drawing: &'d Drawing) -> impl Iterator<Item = &'d str> {
    let wholes = drawing.wholes().map(|(_, it)| it);
    wholes
        .filter(|it| it.form == Form::Frame && it.is_container)
        .map(|it| it.text.as_str())
}

/// The title of the frame around a diagram, if a page has just one.
fn frame_title(drawing: &Drawing) -> Option<String> {
    let mut titles = frames(drawing);
    let title = titles.next().filter(|_| titles.next().is_none())?;
    non_empty(one_line(title))
}

/// The name in a title such as `act Lend`, or SysML's `act [Activity] Lend`.
fn without_keyword(title: &str) -> &str {
    let name = after_words(title, "act").unwrap_or(title);
    let after_type = name.strip_prefix('[').and_then(|name| name.split_once(']'));
    let name = after_type.map_or(name, |(_, name)| name.trim_start());
    if name.is_empty() { title } else { name }
}
