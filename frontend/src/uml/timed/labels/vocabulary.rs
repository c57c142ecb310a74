//! Tells the names of literals from those of variables.
//!
//! A name that no activity assigns, declares or binds is a literal if an enumeration has it, if it
//! is sent, or if it is compared with a value that was received.

use hashbrown::{HashMap, HashSet};

use super::literals::Literals;
use super::passing::{SignalName, WILDCARD};
use super::texts::Texts;
use crate::uml::Diagrams;
use crate::uml::timed::names::Names;
use crate::uml::timed::text::message::{Datum, Message};
use crate::uml::timed::text::syntax::{Clause, Expr, expression};
use crate::uml::timed::types::{Types, ValueType};

/// `given` are the messages that other parties may exchange with the activities.
pub(super) fn literals(
    diagrams: &Diagrams,
    types: &Types,
    texts: &[Texts],
    signals: &[SignalName],
    given: &[Message],
    names: &mut Names,
) -> Literals {
    let mut used = Vec::new();
    for datum in given.iter().flat_map(|it| &it.values) {
        if let Datum::Literal(text) = datum {
            used.push(text.clone());
        }
    }
    let declared = signals.iter().flat_map(|it| &it.types).flatten();
    let attributes = attributes(diagrams);
    for name in declared.chain(attributes.iter().filter_map(|it| it.type_name.as_ref())) {
        if let Some(ValueType::Enumeration(literals)) = types.named(name) {
            used.extend_from_slice(literals);
        }
    }
    let enumerated = diagrams.classes.iter().flat_map(|it| &it.literals);
    let known: HashSet<_> = enumerated.chain(&used).map(String::as_str).collect();
    let mut bare = bare(texts, known);
    attributes.iter().for_each(|it| _ = bare.remove(&it.name));
    let defaults = attributes
        .iter()
        .filter_map(|it| expression(it.default.as_deref()?));
    let defaults = Vec::from_iter(defaults);
    for expr in texts.iter().flat_map(Texts::expressions).chain(&defaults) {
        let literals = expr.names().into_iter();
        let literals = literals.filter(|it| it.is_quoted || bare.contains(&it.own));
        used.extend(literals.map(|it| it.own.clone()));
    }
    Literals::new(used, bare, names)
}

/// The variables of the activities, and the attributes of their classes.
fn attributes(diagrams: &Diagrams) -> Vec<&crate::uml::Attribute> {
    let contexts: HashSet<_> = diagrams
        .activities
        .iter()
        .flat_map(|it| &it.context)
        .collect();
    let classes = diagrams
        .classes
        .iter()
        .filter(|it| contexts.contains(&it.name));
    let own = diagrams.activities.iter().flat_map(|it| &it.variables);
    own.chain(classes.flat_map(|it| &it.attributes)).collect()
}

fn word(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Name(name) if name.owner.is_none() && !name.is_quoted => Some(&name.own),
        _ => None,
    }
}

/// The literals that are written without quotes, given those that are `known` as such.
fn bare<'t>(texts: &'t [Texts], known: HashSet<&'t str>) -> HashSet<String> {
    let uses = || {
        let each = texts.iter().map(|it| (it.index, &it.passing.signals));
        each.flat_map(|(activity, signals)| signals.iter().flatten().map(move |it| (activity, it)))
    };
    let mut senders: HashMap<_, Vec<_>> = HashMap::new();
    for (activity, text) in uses().filter(|it| it.1.sends) {
        for name in text.values.iter().filter_map(word) {
            senders
                .entry((text.signal, name))
                .or_default()
                .push(activity);
        }
    }
    let (mut variables, mut bound) = (HashSet::from(["time", WILDCARD]), HashSet::new());
    for (activity, text) in uses().filter(|it| !it.1.sends) {
        // `Drink(strong)` in one activity is matched, not bound, by the same words in another.
        let is_echo = |name: &str| {
            let senders = senders.get(&(text.signal, name));
            senders.is_some_and(|all| all.iter().any(|&it| it != activity))
        };
        for name in text.values.iter().filter_map(word) {
            bound.insert(name);
            variables.extend((!known.contains(name) && !is_echo(name)).then_some(name));
        }
    }
    let sent: HashSet<_> = senders.keys().map(|it| it.1).collect();
    let mut candidates: HashSet<_> = known.union(&sent).copied().collect();
    for clause in texts.iter().flat_map(Texts::clauses) {
        match clause {
            Clause::Assign(name, value) => {
                variables.insert(&name.own);
                candidates.extend(word(value).filter(|_| sent.contains(name.own.as_str())));
            }
            Clause::Wait(delay) => variables.extend(delay.clock.as_ref().map(|it| it.own.as_str())),
            Clause::Test(_) | Clause::Prose => {}
        }
    }
    let is_received = |it: &Expr| {
        matches!(it, Expr::Slot(_))
            || word(it).is_some_and(|it| bound.contains(it) && variables.contains(it))
    };
    for own in texts {
        let carried = own.passing.carried.iter().flatten();
        candidates.extend(carried.filter_map(|it| word(&it.1)));
        for expr in own.expressions() {
            expr.walk(&mut |part| {
                if let Expr::Binary("==" | "!=", left, right) = part {
                    candidates.extend(word(right).filter(|_| is_received(left)));
                    candidates.extend(word(left).filter(|_| is_received(right)));
                }
            });
        }
    }
    candidates
        .difference(&variables)
        .map(|&it| it.to_owned())
        .collect()
}
