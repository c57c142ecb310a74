//! The values of the signals that lead to the outside, where each message needs an edge of its own.
//!
//! Within the network any value can be sent. From the outside come those of a signal's declared
//! type, or else those that it is [`compared`] with and their neighbours. To the outside go those
//! that the [`sets`] of the variables allow.

mod compared;
mod facts;
mod sets;
mod sorts;

use std::collections::BTreeMap;

use hashbrown::HashMap;

use self::compared::Compared;
use self::facts::Facts;
use self::sets::{Set, Sets, nearest_zero};
use self::sorts::Sorts;
use super::labels::Meanings;
use super::labels::remarks::Scope;
use super::labels::term::{Holder, Sort, Term};
use super::signals::Signal;
use super::slot::Slot;
use super::text::message::{Datum, Message};
use super::types::{Types, ValueType};
use crate::ids::with_ids;
use crate::uml::Diagrams;
use crate::uml::limits::SIGNAL_MESSAGES;

/// Messages, each with its values as the network holds them.
pub(crate) type Messages = BTreeMap<Message, Vec<i32>>;

/// What one signal exchanges with the outside.
#[derive(Default)]
pub(crate) struct Domain {
    /// How many values it has in the network.
    pub arity: usize,
    pub inputs: Messages,
    pub outputs: Messages,
    /// If it may be sent with other values than those of `outputs`: the listed ones, by position.
    pub listed: Option<Vec<Vec<i32>>>,
    /// The messages that the activities themselves make worth exchanging.
    pub own: Vec<Message>,
    /// The messages that other parties exchange.
    pub given: Vec<Message>,
}

struct Analysis<'a> {
    diagrams: &'a Diagrams,
    types: &'a Types<'a>,
    meanings: &'a mut Meanings,
    signals: &'a [Signal],
    facts: &'a Facts,
    domains: Vec<Domain>,
}

/// Works out the sorts of the variables and slots too.
pub(crate) fn domains(
    diagrams: &Diagrams,
    types: &Types,
    meanings: &mut Meanings,
    signals: &[Signal],
    given: &[Message],
) -> Vec<Domain> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for message in given {
        by_name
            .entry(message.signal.to_lowercase())
            .or_default()
            .push(&message.values);
    }
    let domain = |(number, signal): (usize, &Signal)| {
        let is_known = meanings
            .symbols
            .slots
            .contains_key(&Slot::Signal(number, 0));
        let given = by_name
            .get(&signal.name.to_lowercase())
            .filter(|_| signal.is_external);
        let given = given.into_iter().flatten();
        Domain {
            arity: if is_known {
                meanings.signals[number].arity
            } else {
                0
            },
            given: given
                .map(|&values| message(signal, values.clone()))
                .collect(),
            ..Domain::default()
        }
    };
    let domains = signals.iter().enumerate().map(domain).collect();
    let has_values = !meanings.symbols.slots.is_empty() || meanings.symbols.literals.other() > 0;
    let facts = &match has_values {
        true => Facts::new(&diagrams.activities, &meanings.labels),
        false => Facts::default(),
    };
    let mut analysis = Analysis {
        diagrams,
        types,
        meanings,
        signals,
        facts,
        domains,
    };
    analysis.infer_sorts();
    let sets = analysis.find_inputs();
    analysis.find_outputs(sets);
    analysis.domains
}

fn message(signal: &Signal, values: Vec<Datum>) -> Message {
    let signal = signal.name.clone();
    Message { signal, values }
}

fn sort_of(value_type: ValueType) -> Sort {
    match value_type {
        ValueType::Boolean => Sort::Boolean,
        ValueType::Integer | ValueType::Range(..) => Sort::Integer,
        ValueType::String | ValueType::Enumeration(_) => Sort::Literal,
    }
}

impl<'a> Analysis<'a> {
    /// The slots of the wanted signals, each as its signal and position.
    fn positions(&self, wanted: fn(&Signal) -> bool) -> Vec<(usize, usize)> {
        let signals = (0..self.signals.len()).filter(|&it| wanted(&self.signals[it]));
        signals
            .flat_map(|it| (0..self.domains[it].arity).map(move |at| (it, at)))
            .collect()
    }

    fn holders(&self, wanted: fn(&Signal) -> bool) -> Vec<Holder> {
        let slots = self.positions(wanted).into_iter();
        slots
            .map(|(signal, at)| Holder::Slot(Slot::Signal(signal, at)))
            .collect()
    }

    fn sort(&self, signal: usize, position: usize) -> Sort {
        self.meanings.symbols.slot_sorts[&Slot::Signal(signal, position)]
    }

    /// The type that the signal's class declares, or else that of a variable that takes the value.
    fn declared(&self, signal: usize, position: usize) -> Option<ValueType<'a>> {
        let own = self.meanings.signals[signal]
            .types
            .get(position)
            .and_then(Option::as_ref);
        let slot = Term::Held(Holder::Slot(Slot::Signal(signal, position)));
        let mut bindings = self.facts.assignments.iter().filter(|it| it.value == slot);
        let bound = || {
            bindings.find_map(|it| match it.target {
                Holder::Symbol(id) => self.meanings.symbols.list[id].type_name.as_ref(),
                Holder::Slot(_) => None,
            })
        };
        self.types.named(own.or_else(bound)?)
    }

    fn infer_sorts(&mut self) {
        let (mut declared, mut hints) = (HashMap::new(), Vec::new());
        for (id, symbol) in with_ids(&self.meanings.symbols.list) {
            if symbol.sort != Sort::Integer || symbol.type_name.is_some() {
                declared.insert(Holder::Symbol(id), symbol.sort);
            }
        }
        for (signal, position) in self.positions(|_| true) {
            let holder = Holder::Slot(Slot::Signal(signal, position));
            declared.extend(
                self.declared(signal, position)
                    .map(|it| (holder, sort_of(it))),
            );
            let given = self.domains[signal].given.iter();
            hints.extend(
                given
                    .filter_map(|it| it.values.get(position))
                    .max()
                    .map(|it| match it {
                        Datum::Boolean(_) => (holder, Sort::Boolean),
                        Datum::Integer(_) => (holder, Sort::Integer),
                        Datum::Literal(_) => (holder, Sort::Literal),
                    }),
            );
        }
        let (sorts, symbols) = (
            Sorts::infer(self.facts, declared, &hints),
            &mut self.meanings.symbols,
        );
        for (id, symbol) in crate::ids::ids(&symbols.list).zip(&mut symbols.list) {
            symbol.sort = sorts.of(Holder::Symbol(id));
        }
        let slots = symbols.slots.keys();
        symbols.slot_sorts = slots.map(|&it| (it, sorts.of(Holder::Slot(it)))).collect();
        for at in sorts.conflicts() {
            let (node, remarks) = (at.of(self.diagrams), &mut self.meanings.remarks);
            let message = format!(
                "a value at or after `{}` meets one of another kind: numbers, truth values and literals do not mix",
                node.title()
            );
            remarks.gap(at, Scope::Behind, &node.origin, message);
        }
    }

    /// Gives the values that occur without the inputs.
    fn find_inputs(&mut self) -> Sets {
        let (mut sets, inputs) = (Sets::default(), self.holders(comes_in));
        for (id, symbol) in with_ids(&self.meanings.symbols.list) {
            sets.add(Holder::Symbol(id), [symbol.initial]);
        }
        sets.close(
            self.facts,
            &self.facts.upstream(Compared::needs(self.facts, &inputs)),
        );
        let compared = Compared::new(self.facts, &sets, &inputs);
        if let Some(at) = compared.shortened.first() {
            let message = "an input is compared with a counter that may have no bound, so only small values are tried; declare the input's range, as in `n : 0..15`";
            let is_undeclared = |&(signal, at): &_| {
                self.declared(signal, at)
                    .and_then(ValueType::values)
                    .is_none()
            };
            if self.positions(comes_in).iter().any(is_undeclared) {
                self.meanings
                    .remarks
                    .warn(&at.of(self.diagrams).origin, message);
            }
        }
        for (number, signal) in self.signals.iter().enumerate().filter(|it| comes_in(it.1)) {
            let tried = (0..self.domains[number].arity).map(|position| {
                let boundaries = compared
                    .boundaries
                    .get(&Holder::Slot(Slot::Signal(number, position)));
                self.tried(number, position, boundaries.cloned().unwrap_or_default())
            });
            let (mut inputs, listed) = self.combinations(number, tried.collect());
            if listed.is_some() {
                let (at, limit) = (signal.first_node(), SIGNAL_MESSAGES.exceeded());
                let scope = if signal.is_external {
                    Scope::Findings
                } else {
                    Scope::Behind
                };
                let message = format!("not every message of `{}` is tried: {limit}", signal.name);
                (self.meanings.remarks).gap(at, scope, &at.of(self.diagrams).origin, message);
            }
            let given = self.domains[number].given.iter();
            let given = given.filter_map(|it| Some((it.clone(), self.encode(number, it)?)));
            let given = Vec::from_iter(given);
            // An accept that takes no values is content with those of the others.
            if self.domains[number].arity == 0 && !given.is_empty() {
                inputs.clear();
            }
            self.domains[number]
                .own
                .extend(inputs.keys().filter(|it| !it.values.is_empty()).cloned());
            inputs.extend(given);
            self.domains[number].inputs = inputs;
        }
        sets
    }

    /// The values to try at one position of an input.
    fn tried(&self, signal: usize, position: usize, boundaries: Set) -> Set {
        let (sort, declared) = (self.sort(signal, position), self.declared(signal, position));
        let literals = &self.meanings.symbols.literals;
        if let Some(all) = declared.and_then(ValueType::values) {
            return all
                .iter()
                .filter_map(|it| literals.encode(it, sort))
                .collect();
        }
        let mut values: Set = match sort {
            Sort::Boolean => return Set::from([0, 1]),
            Sort::Literal => boundaries.into_iter().filter(|&it| it > 0).collect(),
            _ => (boundaries.iter())
                .flat_map(|it| it.saturating_sub(1).max(-i32::MAX)..=it.saturating_add(1))
                .collect(),
        };
        if let Some(ValueType::Range(low, high)) = declared {
            values.retain(|it| (low..=high).contains(it));
            values.extend([low, high]);
        }
        if values.is_empty() {
            let given = self.domains[signal]
                .given
                .iter()
                .filter_map(|it| it.values.get(position));
            values.extend(given.filter_map(|it| literals.encode(it, sort)));
        }
        match sort {
            Sort::Literal => values.extend([literals.other()]),
            _ if values.is_empty() => values.extend([0, 1]),
            _ => {}
        }
        values
    }

    /// The values of an input that another party gives, unless they do not suit the signal.
    fn encode(&self, signal: usize, message: &Message) -> Option<Vec<i32>> {
        let value = |position: usize| {
            let datum = message.values.get(position)?;
            let declared = self.meanings.signals[signal]
                .types
                .get(position)
                .and_then(Option::as_ref);
            let fits = declared
                .and_then(|it| self.types.named(it))
                .is_none_or(|it| it.contains(datum));
            (self.meanings.symbols.literals)
                .encode(datum, self.sort(signal, position))
                .filter(|_| fits)
        };
        (0..self.domains[signal].arity).map(value).collect()
    }

    fn find_outputs(&mut self, mut sets: Sets) {
        for (signal, position) in self.positions(comes_in) {
            let values = self.domains[signal].inputs.values().map(|it| it[position]);
            sets.add(Holder::Slot(Slot::Signal(signal, position)), values);
        }
        sets.close(self.facts, &self.facts.upstream(self.holders(goes_out)));
        for number in (0..self.signals.len()).filter(|&it| goes_out(&self.signals[it])) {
            let holders =
                (0..self.domains[number].arity).map(|it| Holder::Slot(Slot::Signal(number, it)));
            let values = Vec::from_iter(holders.clone().map(|it| sets.of(it)));
            let whole = || {
                values
                    .iter()
                    .map(|it| Vec::from_iter(it.iter().copied()))
                    .collect()
            };
            let is_cut = holders.clone().any(|it| sets.is_cut(it));
            let (outputs, listed) = self.combinations(number, values.clone());
            let domain = &mut self.domains[number];
            domain
                .own
                .extend(outputs.keys().filter(|it| !it.values.is_empty()).cloned());
            (domain.outputs, domain.listed) = (outputs, listed.or(is_cut.then(whole)));
        }
    }

    /// A message for each choice of a value at each position. If there are too many, the values
    /// nearest to zero are kept, and listed.
    fn combinations(
        &self,
        signal: usize,
        mut values: Vec<Set>,
    ) -> (Messages, Option<Vec<Vec<i32>>>) {
        let count = |values: &[Set]| values.iter().map(Set::len).fold(1, usize::saturating_mul);
        let is_cut = count(&values) > SIGNAL_MESSAGES.max;
        while count(&values) > SIGNAL_MESSAGES.max {
            let most = values
                .iter_mut()
                .max_by_key(|it| it.len())
                .expect("there is a position");
            *most = nearest_zero(most.clone(), most.len() - 1);
        }
        let values = Vec::from_iter(values.into_iter().map(Vec::from_iter));
        let tuples = values.iter().fold(vec![Vec::new()], |tuples, own| {
            let longer = |tuple: &Vec<i32>| {
                Vec::from_iter(own.iter().map(|&it| [&tuple[..], &[it]].concat()))
            };
            tuples.iter().flat_map(longer).collect()
        });
        let spelt = |tuple: Vec<i32>| {
            let literals = &self.meanings.symbols.literals;
            let data = tuple
                .iter()
                .enumerate()
                .map(|(at, &it)| literals.decode(it, self.sort(signal, at)));
            (message(&self.signals[signal], data.collect()), tuple)
        };
        (
            tuples.into_iter().map(spelt).collect(),
            is_cut.then_some(values),
        )
    }
}

fn comes_in(signal: &Signal) -> bool {
    signal.accepted && (signal.open || signal.is_external)
}

fn goes_out(signal: &Signal) -> bool {
    signal.sent && signal.is_external
}
