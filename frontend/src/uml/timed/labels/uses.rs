//! Infers from the uses of each name whether it is a clock, a variable or a constant, and whose.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use tazo_checker::network::ProcessId;

use super::condition::Data;
use super::literals::Literals;
use super::passing::{SignalName, WILDCARD};
use super::symbols::{Key, Meaning, Sort, Symbol, SymbolId, Symbols};
use super::term::{Holder, Term};
use super::texts::Texts;
use super::usage::{Declared, Use};
use crate::uml::timed::names::Names;
use crate::uml::timed::slot::Slot;
use crate::uml::timed::text::syntax::{COMPARISONS, Clause, Expr, Name, loosely};
use crate::uml::timed::types::Types;
use crate::uml::{Diagrams, Origin};
use crate::{Diagnostic, DiagnosticKind};

/// What takes values: a name, by its owner's key, or a slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Taker<'k> {
    Name(&'k Key),
    Slot(Slot),
}

/// The uses of all names, before they are given meanings.
pub(crate) struct Uses<'a> {
    diagrams: &'a Diagrams,
    types: &'a Types<'a>,
    symbols: Symbols,
    uses: BTreeMap<Key, Use<'a>>,
    /// The values that go into each slot, each with the activity that gives it.
    slots: BTreeMap<Slot, Vec<(usize, Expr)>>,
}

impl<'a> Uses<'a> {
    pub fn new(
        diagrams: &'a Diagrams,
        types: &'a Types,
        literals: Literals,
        names: &mut Names,
    ) -> Self {
        let mut activities: HashMap<_, Vec<_>> = HashMap::new();
        for (index, activity) in diagrams.activities.iter().enumerate() {
            activities
                .entry(loosely(&activity.name))
                .or_default()
                .push(index);
        }
        let time = Symbol {
            name: "time".to_owned(),
            owner: None,
            sort: Sort::Clock,
            initial: 0,
            identifier: names.for_labels("time"),
            process: None,
            type_name: None,
            is_dropped: false,
        };
        let symbols = Symbols {
            list: vec![time],
            meanings: HashMap::new(),
            numbers: HashSet::new(),
            activities,
            literals,
            slots: HashMap::new(),
            slot_sorts: HashMap::new(),
        };
        let mut uses = Self {
            diagrams,
            types,
            symbols,
            uses: BTreeMap::new(),
            slots: BTreeMap::new(),
        };
        for (index, activity) in diagrams.activities.iter().enumerate() {
            for attribute in activity.variables.iter().filter(|it| it.name != "time") {
                let entry = uses
                    .uses
                    .entry((index, attribute.name.clone()))
                    .or_default();
                entry.declared = Some(Declared::new(attribute, types, &uses.symbols.literals));
                entry.users.push(index);
            }
        }
        uses
    }

    /// Notes how the texts of an activity use names and slots.
    pub fn add(&mut self, texts: &'a Texts) {
        let (activity, passing) = (texts.index, &texts.passing);
        for (index, edge) in texts.activity.edges.iter().enumerate() {
            for (clause, _) in texts.edges[index].iter().flatten() {
                self.record(activity, clause, &edge.origin);
            }
            // `switch (kind)` with `case (1)` does not make a clock of `kind`.
            for name in texts.completions[index].iter().flat_map(Expr::names) {
                self.mention(activity, name);
            }
        }
        for (index, node) in texts.activity.nodes.iter().enumerate() {
            for (clause, _) in &texts.nodes[index] {
                self.record(activity, clause, &node.origin);
            }
            if let Some(question) = &texts.questions[index] {
                self.read(activity, question, &node.origin);
            }
        }
        for (_, name) in &texts.unread_writes {
            self.note(activity, name, |entry| {
                entry.counted = true;
                entry.values.push((activity, Expr::Unknown));
            });
        }
        for (slot, value) in passing.handed.iter().chain(&passing.carried).flatten() {
            self.pass(activity, *slot, value);
        }
        for text in passing.signals.iter().flatten() {
            for (position, value) in text.values.iter().enumerate() {
                let slot = Slot::Signal(text.signal, position);
                match value {
                    _ if text.sends => self.pass(activity, slot, value),
                    Expr::Name(name) if name.own != WILDCARD => {
                        self.note(activity, name, |entry| {
                            (entry.initialised, entry.counted) = (true, true);
                            entry.values.push((activity, Expr::Slot(slot)));
                        })
                    }
                    _ => {}
                }
            }
        }
    }

    /// A signal's values are known together or not at all, and not if one is of another type.
    pub fn add_signals(&mut self, signals: &[SignalName]) {
        for (number, signal) in signals.iter().enumerate() {
            for position in 0..signal.arity {
                let declared = signal.types.get(position).and_then(Option::as_deref);
                let values = self
                    .slots
                    .entry(Slot::Signal(number, position))
                    .or_default();
                if declared.is_some_and(|it| self.types.named(it).is_none()) {
                    values.push((0, Expr::Unknown));
                }
                let next = Slot::Signal(number, (position + 1) % signal.arity);
                values.push((0, Expr::Slot(next)));
            }
        }
    }

    fn pass(&mut self, activity: usize, slot: Slot, value: &Expr) {
        for name in value.names() {
            self.note(activity, name, |entry| entry.passed = true);
        }
        self.slots
            .entry(slot)
            .or_default()
            .push((activity, value.clone()));
    }

    fn record(&mut self, activity: usize, clause: &'a Clause, origin: &'a Origin) {
        match clause {
            Clause::Test(test) => self.read(activity, test, origin),
            Clause::Assign(name, value) => {
                self.read(activity, value, origin);
                self.note(activity, name, |entry| {
                    entry.initialised |= !value.names().contains(&name);
                    entry.counted |= *value != Expr::Number(0.into());
                    entry.logical |= value.is_logical();
                    entry.values.push((activity, value.clone()));
                });
            }
            Clause::Wait(delay) => {
                (delay.most.iter().chain([&delay.least]))
                    .for_each(|it| self.read(activity, it, origin));
                // `retry after failure` is no wait.
                let is_sure = delay.least.names().is_empty() || !delay.relative;
                if let Some(clock) = &delay.clock {
                    self.note(activity, clock, |entry| entry.timed |= is_sure);
                }
            }
            Clause::Prose => {}
        }
    }

    fn read(&mut self, activity: usize, expr: &'a Expr, origin: &'a Origin) {
        expr.walk(&mut |part| match part {
            Expr::Name(name) => self.mention(activity, name),
            Expr::Binary(operator, left, right) if COMPARISONS.contains(operator) => {
                for (side, other) in [(left, right), (right, left)] {
                    if let (Expr::Name(name), Expr::Number(_)) = (&**side, &**other) {
                        self.note(activity, name, |entry| {
                            _ = entry.compared.get_or_insert(origin)
                        });
                    }
                }
            }
            _ => {}
        });
    }

    fn mention(&mut self, activity: usize, name: &Name) {
        self.note(activity, name, |_| {});
    }

    fn note(&mut self, activity: usize, name: &Name, change: impl FnOnce(&mut Use<'a>)) {
        if let Some(key) = self
            .symbols
            .key(activity, name)
            .filter(|key| !key.1.contains(' '))
        {
            let entry = self.uses.entry(key).or_default();
            if entry.users.last() != Some(&activity) {
                entry.users.push(activity);
            }
            change(entry);
        }
    }

    /// Gives every name its meaning. `sole` has the process of each activity that has only one.
    pub fn settle(
        mut self,
        sole: &[Option<ProcessId>],
        names: &mut Names,
        warnings: &mut Vec<Diagnostic>,
    ) -> Symbols {
        let owner_keys = self.owner_keys();
        let mut merged: BTreeMap<&Key, Use> = BTreeMap::new();
        for (key, entry) in &self.uses {
            merged.entry(&owner_keys[key]).or_default().absorb(entry);
        }
        let unknown = self.unknowns(&merged, &owner_keys);
        let mut meanings = HashMap::new();
        for (&owner_key, entry) in &merged {
            let activity = &self.diagrams.activities[owner_key.0].name;
            let sort = match entry.kind() {
                _ if unknown.contains(&Taker::Name(owner_key)) => continue,
                Err(meaning) => {
                    meanings.insert(owner_key, meaning);
                    continue;
                }
                Ok(sort) => sort,
            };
            if let Some(origin) = entry.compared.filter(|_| entry.is_only_compared()) {
                let message = format!(
                    "nothing sets `{}`, so it is read as a clock that runs from the start; declare it if it is data",
                    owner_key.1
                );
                warnings.push(origin.diagnostic(DiagnosticKind::Warning, message));
            }
            let process =
                sole[owner_key.0].filter(|_| entry.users.iter().all(|&user| user == owner_key.0));
            meanings.insert(
                owner_key,
                Meaning::Symbol(SymbolId::new(self.symbols.list.len())),
            );
            self.symbols.list.push(Symbol {
                name: owner_key.1.clone(),
                owner: Some(owner_key.0),
                sort,
                initial: entry.initial_value().unwrap_or(0),
                identifier: match process {
                    Some(_) => names.for_labels(&owner_key.1),
                    None => names.fresh_for_labels(&format!("{activity}_{}", owner_key.1)),
                },
                process,
                type_name: entry
                    .declared
                    .and_then(|it| it.type_name)
                    .map(str::to_owned),
                is_dropped: false,
            });
        }
        for (key, owner_key) in &owner_keys {
            let meaning = meanings.get(owner_key).copied().unwrap_or(Meaning::Unknown);
            self.symbols.meanings.insert(key.clone(), meaning);
            (self.symbols.numbers).extend(merged[owner_key].may_be_number().then(|| key.clone()));
        }
        for &slot in self
            .slots
            .keys()
            .filter(|&&it| !unknown.contains(&Taker::Slot(it)))
        {
            let data = Data {
                term: Term::Held(Holder::Slot(slot)),
                ..Data::own(names.for_labels(&slot.register().title()))
            };
            self.symbols.slots.insert(slot, data);
        }
        self.symbols
    }

    /// Whose each name is. Activities share the variables of their class. And a variable that an
    /// activity uses without giving it a first value is that of the one activity that does.
    fn owner_keys(&mut self) -> HashMap<Key, Key> {
        let classes: HashMap<_, _> = (self.diagrams.classes.iter())
            .flat_map(|class| {
                class
                    .attributes
                    .iter()
                    .map(move |it| ((&class.name, &it.name), it))
            })
            .collect();
        let (mut owner_keys, mut firsts) = (HashMap::new(), HashMap::new());
        let mut owners: HashMap<String, Vec<Key>> = HashMap::new();
        for (key, entry) in &mut self.uses {
            let class = self.diagrams.activities[key.0].context.as_ref();
            let class = class.filter(|_| entry.declared.is_none());
            let inherited = class.and_then(|class| classes.get(&(class, &key.1)));
            let inherited =
                inherited.map(|it| Declared::new(it, self.types, &self.symbols.literals));
            entry.declared = entry.declared.or(inherited);
            let owner_key = match inherited {
                Some(attribute) if !attribute.is_clock => firsts
                    .entry((class, key.1.clone()))
                    .or_insert_with(|| key.clone()),
                _ => key,
            };
            if owner_key == key && entry.is_own() {
                owners.entry_ref(&key.1).or_default().push(key.clone());
            }
            owner_keys.insert(key.clone(), owner_key.clone());
        }
        for (key, entry) in self.uses.iter().filter(|(_, entry)| !entry.is_own()) {
            if let Some([owner]) = owners.get(&key.1).map(Vec::as_slice) {
                let mut both = self.uses[owner].clone();
                both.counted |= entry.counted;
                both.passed |= entry.passed;
                if both.kind() != Ok(Sort::Clock) {
                    owner_keys.insert(key.clone(), owner.clone());
                }
            }
        }
        owner_keys
    }

    /// The variables and slots that are given, directly or not, something other than a known value.
    fn unknowns<'k>(
        &self,
        merged: &BTreeMap<&'k Key, Use>,
        owner_keys: &'k HashMap<Key, Key>,
    ) -> HashSet<Taker<'k>> {
        let (mut ahead, mut readers) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let mut takers = Vec::from_iter(self.slots.iter().map(|(&it, all)| (Taker::Slot(it), all)));
        for (&owner_key, entry) in merged {
            match entry.kind() {
                Err(Meaning::Unknown) => ahead.push(Taker::Name(owner_key)),
                Ok(Sort::Clock) | Err(_) => {}
                Ok(_) => takers.push((Taker::Name(owner_key), &entry.values)),
            }
        }
        for (taker, values) in takers {
            for (activity, value) in values {
                let source = |part: &Expr| match part {
                    Expr::Unknown => Err(()),
                    Expr::Number(number) if !number.is_integer() => Err(()),
                    Expr::Slot(slot) if self.slots.contains_key(slot) => {
                        Ok(Some(Taker::Slot(*slot)))
                    }
                    Expr::Slot(_) => Err(()),
                    Expr::Name(name) if self.symbols.literals.named(name).is_some() => {
                        (part == value || value.is_logical())
                            .then_some(None)
                            .ok_or(())
                    }
                    Expr::Name(name) => {
                        let key = self.symbols.key(*activity, name).ok_or(())?;
                        let key = owner_keys.get(&key).ok_or(())?;
                        let is_time = matches!(taker, Taker::Slot(_))
                            && merged[key].kind() == Ok(Sort::Clock);
                        (!is_time).then_some(Some(Taker::Name(key))).ok_or(())
                    }
                    _ => Ok(None),
                };
                value.walk(&mut |part| match source(part) {
                    Ok(Some(source)) => readers.entry(source).or_default().push(taker),
                    Ok(None) => {}
                    Err(()) => ahead.push(taker),
                });
            }
        }
        let mut unknown = HashSet::new();
        while let Some(taker) = ahead.pop() {
            if unknown.insert(taker) {
                ahead.extend(readers.remove(&taker).unwrap_or_default());
            }
        }
        unknown
    }
}
