//! A storyboard as a folder of web pages: `index.html`, and `step-N.html` for each screen.
//!
//! No file is named after a user's text, and the templates escape all of it. The labels that are
//! held and the values that were typed travel in each address, after its `#`.

mod fields;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use fields::{Enumerations, FormView, Instances};
use serde::Serialize;
use tazo_analysis::{Error, Result};
use tazo_frontend::uml::crud::{Choice, Destination, Label, Screen, Storyboard};
use tazo_frontend::uml::{Diagrams, Node, NodeKind};

use crate::html::{Html, Provenance, Renderer, Sources};
use crate::output::Outputs;

const START: &str = "index.html";

/// The mark that `base.html` gives every page, to tell it from a user's own.
const MARK: &str = r#"<meta name="generator" content="tazo prototype">"#;

const SOURCES: Sources = Sources {
    templates: &[
        ("base.html", include_str!("base.html")),
        ("start.html", include_str!("start.html")),
        ("step.html", include_str!("step.html")),
    ],
    styles: &[include_str!("style.css")],
    modules: &[
        include_str!("scripts/address.js"),
        include_str!("scripts/fields.js"),
        include_str!("scripts/labels.js"),
        include_str!("scripts/main.js"),
    ],
};

#[derive(Serialize)]
struct StartPage<'a> {
    title: &'a str,
    labels: &'a [String],
    use_cases: Vec<UseCaseView<'a>>,
}

#[derive(Serialize)]
struct UseCaseView<'a> {
    name: &'a str,
    page: String,
    pre: LabelsView,
    /// The file and title of each of its pages.
    steps: Vec<(String, &'a str)>,
}

#[derive(Serialize)]
struct StepPage<'a> {
    title: &'a str,
    use_case: &'a str,
    lane: &'a str,
    origin: String,
    forms: Vec<FormView<'a>>,
    actions: Vec<&'a str>,
    question: &'a str,
    choices: Vec<ChoiceView<'a>>,
}

#[derive(Serialize)]
struct ChoiceView<'a> {
    text: &'a str,
    actions: Vec<&'a str>,
    page: String,
    post: LabelsView,
}

#[derive(Serialize)]
struct LabelsView {
    /// The condition for the script, such as `0 !2`.
    code: String,
    /// The condition for people, such as `LoggedIn, not Locked`.
    text: String,
}

/// Replaces any earlier prototype in the folder, and gives the path of the start page.
pub fn write(
    diagrams: &Diagrams,
    board: &Storyboard,
    folder: &Path,
    mut outputs: Outputs,
) -> Result<PathBuf> {
    fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
    let surplus = surplus_pages(folder, board.screens.len())?;
    let start = outputs.claim(&folder.join(START))?;
    let steps =
        (0..board.screens.len()).map(|screen| outputs.claim(&folder.join(file_name(screen))));
    let steps = steps.collect::<Result<Vec<_>>>()?;
    let renderer = Renderer::new(&SOURCES, &Provenance::new(outputs.inputs()));
    let (enumerations, instances) = (Enumerations::new(diagrams), Instances::new(board));
    for (file, screen) in steps.iter().zip(&board.screens) {
        let form = |it| FormView::new(it, instances.key(screen.entry, it), &enumerations);
        let page = step_page(board, screen, screen.forms.iter().map(form).collect());
        file.write(renderer.render(Html::new("step.html", &page)))?;
    }
    start.write(renderer.render(Html::new("start.html", &start_page(board))))?;
    for path in &surplus {
        fs::remove_file(path).map_err(Error::io("remove", path))?;
    }
    Ok(start.path().to_owned())
}

fn file_name(screen: usize) -> String {
    format!("step-{}.html", screen + 1)
}

/// The pages of an earlier run that no new one replaces. Fails if some other file is in the way.
fn surplus_pages(folder: &Path, screens: usize) -> Result<Vec<PathBuf>> {
    let mut wanted: HashSet<_> = (0..screens).map(file_name).collect();
    wanted.insert(START.to_owned());
    let mut surplus = Vec::new();
    for entry in fs::read_dir(folder).map_err(Error::io("read", folder))? {
        let entry = entry.map_err(Error::io("read", folder))?;
        let (path, name) = (
            entry.path(),
            entry.file_name().to_string_lossy().into_owned(),
        );
        let number = (name.strip_prefix("step-")).and_then(|it| it.strip_suffix(".html"));
        let is_page = name == START || number.is_some_and(|it| it.parse::<usize>().is_ok());
        if is_page && path.is_file() && fs::read_to_string(&path).is_ok_and(|it| it.contains(MARK))
        {
            surplus.extend((!wanted.contains(&name)).then_some(path));
        } else if wanted.contains(&name) {
            let path = path.display();
            return Err(Error::Usage(format!(
                "{path} is no page of a prototype; give another folder"
            )));
        }
    }
    Ok(surplus)
}

fn start_page<'a>(board: &'a Storyboard) -> StartPage<'a> {
    let use_cases = board.entries.iter().map(|entry| UseCaseView {
        name: &entry.name,
        page: file_name(entry.screen),
        pre: labels(board, &entry.pre),
        steps: Vec::new(),
    });
    let mut use_cases: Vec<_> = use_cases.collect();
    for (number, screen) in board.screens.iter().enumerate() {
        (use_cases[screen.entry].steps).push((file_name(number), title(board, screen)));
    }
    StartPage {
        title: "Use cases",
        labels: &board.labels,
        use_cases,
    }
}

fn title<'a>(board: &'a Storyboard, screen: &'a Screen) -> &'a str {
    match screen.node.kind {
        NodeKind::Initial => &board.entries[screen.entry].name,
        _ => screen.node.title(),
    }
}

fn step_page<'a>(
    board: &'a Storyboard,
    screen: &'a Screen,
    forms: Vec<FormView<'a>>,
) -> StepPage<'a> {
    let titles = |actions: &[&'a Node]| actions.iter().map(|it| it.title()).collect();
    let choice = |choice: &Choice<'a>| {
        let (page, next, post) = match &choice.destination {
            Destination::Screen(number) => (file_name(*number), "Next", &[][..]),
            Destination::End(post) => (START.to_owned(), "Finish", &post[..]),
        };
        // Of several branches, one without words is known by what it leads to.
        let text = match (choice.text, choice.actions.first(), &choice.destination) {
            ("", ..) if screen.choices.len() == 1 => next,
            ("", Some(action), _) => action.title(),
            ("", None, Destination::Screen(number)) => title(board, &board.screens[*number]),
            ("", ..) => next,
            ("else", ..) => otherwise(screen),
            (text, ..) => text,
        };
        ChoiceView {
            text,
            actions: titles(&choice.actions),
            page,
            post: labels(board, post),
        }
    };
    let title = title(board, screen);
    StepPage {
        title,
        use_case: &board.entries[screen.entry].name,
        lane: screen.lane.unwrap_or_default(),
        origin: screen.node.origin.to_string(),
        forms,
        actions: titles(&screen.actions),
        question: if screen.question == title {
            ""
        } else {
            screen.question
        },
        choices: screen.choices.iter().map(choice).collect(),
    }
}

/// The words for a branch that is taken if no other is: the opposite of a sole `yes` or `no`.
fn otherwise(screen: &Screen) -> &'static str {
    let is_answer = |word| {
        let mut others = screen.choices.iter().filter(|it| it.text != "else");
        screen.choices.len() == 2 && others.any(|it| it.text.eq_ignore_ascii_case(word))
    };
    match (is_answer("yes"), is_answer("no")) {
        (true, _) => "no",
        (_, true) => "yes",
        _ => "otherwise",
    }
}

fn labels(board: &Storyboard, labels: &[Label]) -> LabelsView {
    let each = labels.iter().map(|label| {
        let (sign, not) = if label.held { ("", "") } else { ("!", "not ") };
        let text = &board.labels[label.index];
        (format!("{sign}{}", label.index), format!("{not}{text}"))
    });
    let (codes, texts): (Vec<_>, Vec<_>) = each.unzip();
    LabelsView {
        code: codes.join(" "),
        text: texts.join(", "),
    }
}
