//! Writes a case in each format of the readers, to pass it through them, and to show one that fails.

mod labels;

use tazo_checker::network::*;
use tazo_frontend::{Format, Loader};

use crate::compare::Case;
use labels::{Printer, Space, join};

/// What the readers refuse in a network that the checker takes. Any other refusal is a failure.
const REFUSALS: [&str; 3] = [
    "the model has no initial state",
    "an edge that synchronises weakly cannot have a guard",
    "subtraction is not supported in what a clock is set to",
];

/// A file of the case, its queries, and whether the format can say all of it.
fn write(case: &Case, format: Format) -> (String, Vec<String>, bool) {
    let printer = Printer::new(&case.network);
    let queries = Vec::from_iter(case.queries.iter().map(|it| printer.query(it)));
    let text = match format {
        Format::UppaalXta => xta(&printer),
        Format::UppaalXml => xml(&printer),
        _ => tck(&printer),
    };
    (text, queries, !printer.is_inexact.get())
}

pub fn show(case: &Case) -> String {
    let (text, queries, _) = write(case, Format::UppaalXta);
    format!(
        "{text}\n// overflow: {:?}\n// {}",
        case.overflow,
        queries.join("\n// ")
    )
}

/// The case as a reader makes it of its text; or why a model of that format cannot be so.
pub fn reread(case: &Case, format: Format) -> Result<Result<Case, &'static str>, String> {
    let (text, queries, is_exact) = write(case, format);
    if !is_exact {
        return Ok(Err("the format cannot say it"));
    }
    let read = || {
        let mut model = Loader::new()
            .overflow(case.overflow)
            .parse("case", format, &text)?;
        let queries = queries.iter().map(|it| model.query(it).unwrap().query);
        Ok::<_, tazo_frontend::Diagnostic>(Case {
            queries: queries.collect::<Result<_, _>>()?,
            network: model.network().clone(),
            ..*case
        })
    };
    match read() {
        Ok(case) => Ok(Ok(case)),
        Err(error) => match REFUSALS.iter().find(|it| error.message.contains(*it)) {
            Some(refusal) => Ok(Err(refusal)),
            None => Err(format!("{error}\n{text}")),
        },
    }
}

/// The labels of an edge that are not empty, each after its kind in XML and in XTA.
fn labels(printer: &Printer<'_>, edge: &Edge) -> Vec<(&'static str, &'static str, String)> {
    let channel = |place| printer.place(place, Space::Channels);
    let synchronisation = match &edge.synchronisation {
        Synchronisation::Internal => String::new(),
        Synchronisation::Send(place) => channel(place) + "!",
        Synchronisation::Receive(place) => channel(place) + "?",
        Synchronisation::Event(event) => printer.inexact(format!("e{}", event.0)),
    };
    let labels = [
        (
            "select",
            "select",
            join(&edge.select, ", ", |&it| printer.binding(it)),
        ),
        ("guard", "guard", printer.formula(&edge.guard)),
        ("synchronisation", "sync", synchronisation),
        ("assignment", "assign", printer.list(&edge.update, ", ")),
    ];
    labels.into_iter().filter(|it| !it.2.is_empty()).collect()
}

fn initial(printer: &Printer<'_>, process: &Process) -> String {
    let names = join(&process.initial, " or ", |it| {
        process.locations[it.index()].name.clone()
    });
    if process.initial.len() == 1 {
        names
    } else {
        printer.inexact(names)
    }
}

fn system(printer: &Printer<'_>) -> String {
    let processes = printer.network.processes.iter();
    let ranked = Vec::from_iter(processes.map(|it| (it.priority, &it.name[..])));
    format!("system {};", printer.ranking(&ranked))
}

fn vectors(network: &Network) -> String {
    let member = |it: &Member| {
        let (name, weak) = (
            &network.processes[it.process.index()].name,
            if it.weak { "?" } else { "" },
        );
        format!("{name}@e{}{weak}", it.event.0)
    };
    join(&network.vectors, "", |it| {
        format!("sync:{}\n", join(&it.members, ":", member))
    })
}

fn xta(printer: &Printer<'_>) -> String {
    let processes = join(&printer.network.processes, "", |process| {
        let (locations, name) = (&process.locations, &process.name);
        let states = join(locations, ", ", |it| {
            format!("{} {{ {} }}", it.name, printer.formula(&it.invariant))
        });
        let mut text = format!("process {name}() {{\n  state {states};\n");
        for (word, urgency) in [("commit", Urgency::Committed), ("urgent", Urgency::Urgent)] {
            let marked = Vec::from_iter(locations.iter().filter(|it| it.urgency == urgency));
            text.extend(
                (!marked.is_empty())
                    .then(|| format!("  {word} {};\n", join(&marked, ", ", |it| it.name.clone()))),
            );
        }
        let edges = join(&process.edges, ",", |edge| {
            let [source, target] = [edge.source, edge.target].map(|it| &locations[it.index()].name);
            let labels = join(&labels(printer, edge), " ", |it| {
                format!("{} {};", it.1, it.2)
            });
            format!("\n    {source} -> {target} {{ {labels} }}")
        });
        text += &format!("  init {};\n", initial(printer, process));
        text.extend((!edges.is_empty()).then(|| format!("  trans{edges};\n")));
        text + "}\n"
    });
    let vectors = Some(vectors(printer.network)).filter(|it| !it.is_empty());
    let vectors = vectors.map_or(String::new(), |it| printer.inexact(it));
    format!(
        "{}\n{processes}{vectors}{}",
        printer.declarations(),
        system(printer)
    )
}

fn xml(printer: &Printer<'_>) -> String {
    let escaped = |text: String| text.replace('&', "&amp;").replace('<', "&lt;");
    let label =
        |kind: &str, text: String| format!(r#"<label kind="{kind}">{}</label>"#, escaped(text));
    let templates = join(&printer.network.processes, "", |process| {
        let (locations, owner) = (&process.locations, &process.name);
        let states = join(locations, "", |it| {
            let urgency = ["", "<urgent/>", "<committed/>"][it.urgency as usize];
            let (name, invariant) = (&it.name, label("invariant", printer.formula(&it.invariant)));
            format!(
                r#"<location id="{owner}{name}"><name>{name}</name>{invariant}{urgency}</location>"#
            )
        });
        let edges = join(&process.edges, "\n", |edge| {
            let [source, target] = [edge.source, edge.target].map(|it| &locations[it.index()].name);
            let labels = join(&labels(printer, edge), "", |it| label(it.0, it.2.clone()));
            format!(
                r#"<transition><source ref="{owner}{source}"/><target ref="{owner}{target}"/>{labels}</transition>"#
            )
        });
        let start = initial(printer, process);
        format!(
            r#"<template><name>{owner}</name>{states}<init ref="{owner}{start}"/>{edges}</template>"#
        )
    });
    let [declarations, system] = [printer.declarations(), system(printer)].map(escaped);
    format!(
        "<nta><declaration>{declarations}</declaration>{templates}<system>{system}</system></nta>"
    )
}

/// TChecker has no channels, priorities or functions, and few operators.
fn tck(printer: &Printer<'_>) -> String {
    let network = printer.network;
    let simple = |text: String| {
        let lacking = [
            "||", "?", "**", "<<", ">>", " & ", "|", "^", "abs", ":", "'", "++", "--", ",",
        ];
        let is_call = network.functions.iter().any(|it| text.contains(&it.name));
        match is_call || lacking.iter().any(|it| text.contains(it)) {
            true => printer.inexact(text),
            false => text,
        }
    };
    let mut lines = vec![format!(
        "system:case\nevent:tau\nevent:e0\nevent:e1\nclock:{}:x",
        network.clocks.len()
    )];
    for (first, all) in printer.arrays() {
        let (
            name,
            Variable {
                min, max, initial, ..
            },
        ) = (array_of(&first.name), first);
        if all.iter().all(|it| it.initial == *initial) && first.storage != Storage::Constant {
            lines.push(format!("int:{}:{min}:{max}:{initial}:{name}", all.len()));
        }
    }
    for (id, process) in (0..).map(ProcessId).zip(&network.processes) {
        let name = &process.name;
        let line = format!("process:{name}");
        lines.push(if process.priority == 0 {
            line
        } else {
            printer.inexact(line)
        });
        for (at, it) in (0..).map(LocationId).zip(&process.locations) {
            let initial = if process.initial.contains(&at) {
                " : initial:"
            } else {
                ""
            };
            let urgency = ["", " : urgent:", " : committed:"][it.urgency as usize];
            let invariant = simple(printer.formula(&it.invariant));
            lines.push(format!(
                "location:{name}:{}{{invariant: {invariant}{initial}{urgency}}}",
                it.name
            ));
        }
        for edge in &process.edges {
            let mut members = network.vectors.iter().flat_map(|it| &it.members);
            let event = match edge.synchronisation {
                Synchronisation::Internal if edge.select.is_empty() => "tau".into(),
                // There an edge whose event is in no vector would move alone.
                Synchronisation::Event(event)
                    if edge.select.is_empty()
                        && members.any(|it| (it.process, it.event) == (id, event)) =>
                {
                    format!("e{}", event.0)
                }
                _ => printer.inexact(String::new()),
            };
            let [source, target] =
                [edge.source, edge.target].map(|it| &process.locations[it.index()].name);
            let [guard, update] = [
                printer.formula(&edge.guard),
                printer.list(&edge.update, "; "),
            ]
            .map(simple);
            let update = if update.is_empty() {
                "nop".into()
            } else {
                update
            };
            let guard = if guard == "1" {
                String::new()
            } else {
                format!("provided: {guard} : ")
            };
            lines.push(format!(
                "edge:{name}:{source}:{target}:{event}{{{guard}do: {update}}}"
            ));
        }
    }
    format!("{}\n{}", lines.join("\n"), vectors(network))
}
