//! All use cases as one model, under the navigation model, with the queries of the check.

use std::collections::BTreeMap;

use tazo_checker::network::{LocationId, Urgency};

use super::edges::{Controls, Mode};
use super::threads::Threads;
use super::{Builder, Goal, Liveness, Slice};
use crate::uml::crud::model::use_case::{OUTERMOST, UseCase};
use crate::uml::crud::reading::UseCases;
use crate::uml::generated::any_of;
use crate::uml::generated::document::{Document, Edge, Location, Template};
use crate::uml::model::NodeRef;
use crate::uml::{Diagrams, FindingKind};

/// For each node and kind of finding, the states that bear on it.
type Questions = BTreeMap<(FindingKind, NodeRef), Vec<String>>;

impl UseCases<'_> {
    /// The whole network and its queries, as a UPPAAL model.
    pub fn to_xml(&self) -> String {
        export(&self.list, &self.labels, self.diagrams).to_xml()
    }
}

fn export(use_cases: &[UseCase], labels: &[String], diagrams: &Diagrams) -> Document {
    let mut builder = Builder::default();
    let mut navigation = Template {
        name: builder.names.fresh("Navigation"),
        ..Template::default()
    };
    locate(&mut navigation, "Ready".to_owned(), Urgency::Normal);
    builder.names.fresh("Ready");
    builder
        .processes
        .push((navigation.name.clone(), Vec::new()));
    let mut variables = Vec::new();
    for label in labels {
        let variable = builder.names.fresh(&format!("holds_{label}"));
        builder.declare(format_args!("bool {variable};"));
        variables.push(variable);
    }
    let mut questions = Questions::new();
    for use_case in use_cases {
        let slice = Slice::whole(use_case);
        let threads = Threads::new(&mut builder, &slice, diagrams);
        let [start, end] = ["start", "end"]
            .map(|word| (builder.names).fresh(&format!("{word}_{}", threads.list[0].name)));
        builder.declare(format_args!("chan {start}, {end};"));
        let controls = Controls {
            start,
            end,
            labels: &variables,
        };
        threads.write(
            &mut builder,
            &Liveness::new(use_case),
            Mode::Navigated(&controls),
        );
        navigate(&mut navigation, &threads, &controls);
        ask_of_objects(&mut builder, &threads);
        ask_of_nodes(&mut questions, &threads);
    }
    for ((kind, node_ref), states) in questions {
        let node = node_ref.of(diagrams);
        let formula = match kind {
            FindingKind::Unreachable if node.implicit => continue,
            FindingKind::Unreachable => format!("E<> {}", any_of(states)),
            _ => format!("A[] not {}", any_of(states)),
        };
        builder.ask(
            formula,
            format!("{}: {kind}: {}", node.origin, node.title()),
        );
    }
    let (mut document, _) = builder.finish();
    document.templates.insert(0, navigation);
    document.arranged()
}

fn locate(template: &mut Template, name: String, urgency: Urgency) -> LocationId {
    template.locations.push(Location {
        name,
        urgency,
        ..Location::default()
    });
    LocationId(template.locations.len() as u32 - 1)
}

/// Starts a use case when its labels are held, waits for its end, and resets its objects.
fn navigate(navigation: &mut Template, threads: &Threads, controls: &Controls) {
    let use_case = threads.slice.use_case;
    let ready = LocationId(0);
    let running = locate(navigation, threads.list[0].name.clone(), Urgency::Normal);
    let ended = locate(navigation, String::new(), Urgency::Committed);
    let pre = use_case.pre.iter().map(|literal| {
        let not = if literal.held { "" } else { "!" };
        format!("{not}{}", controls.labels[literal.label])
    });
    let resets = (use_case.objects.iter().zip(&threads.instances)).map(|(it, names)| {
        format!(
            "{} = {}",
            names.variable, names.template.constants[it.first]
        )
    });
    let edge = |source, target| Edge {
        source,
        target,
        ..Edge::default()
    };
    let mut end = Edge {
        update: Vec::from_iter(resets).join(",\n"),
        ..edge(running, ended)
    };
    if threads.is_concurrent {
        let empty = threads.token_counters(OUTERMOST).into_iter();
        end.guard = Vec::from_iter(empty.map(|it| format!("{it} == 0"))).join(" &&\n");
    } else {
        end.synchronisation = format!("{}?", controls.end);
    }
    let start = Edge {
        guard: Vec::from_iter(pre).join(" &&\n"),
        synchronisation: format!("{}!", controls.start),
        ..edge(ready, running)
    };
    let forget = Edge {
        synchronisation: format!("{}!", threads.forget),
        ..edge(ended, ready)
    };
    navigation.edges.extend([start, end, forget]);
}

fn ask_of_objects(builder: &mut Builder, threads: &Threads) {
    let use_case = threads.slice.use_case;
    for (object, instance) in use_case.objects.iter().zip(&threads.instances) {
        for &event in &object.events {
            for error in instance.errors(event) {
                let (object, name) = (&object.name, &use_case.name);
                let comment = format!("{name} keeps to the lifecycle of {object}.");
                builder.ask(format!("A[] not {error}"), comment);
            }
        }
    }
    if threads.is_concurrent {
        let comment = format!("The model follows every token of {}.", use_case.name);
        let crowded = threads.formula(Goal::Crowded);
        builder.ask(format!("A[] not {crowded}"), comment);
    }
}

fn ask_of_nodes(questions: &mut Questions, threads: &Threads) {
    let use_case = threads.slice.use_case;
    for goal in Goal::defects(use_case) {
        let node_ref = use_case.places[goal.place(use_case)].node_ref;
        let states = goal
            .kind(use_case)
            .map(|it| questions.entry((it, node_ref)).or_default());
        states
            .into_iter()
            .for_each(|it| it.push(threads.formula(goal)));
    }
    for (index, place) in use_case.drawn_places() {
        let mut incoming = place.incoming.iter().map(|&it| &use_case.arrows[it]);
        if incoming.any(|arrow| arrow.enters) {
            let states = questions.entry((FindingKind::Unreachable, place.node_ref));
            states.or_default().push(threads.entered(index));
        }
    }
}
