//! Infers from the uses of each name whether it is a clock, a variable or a constant, and whose.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use tazo_checker::network::ProcessId;

use super::symbols::{Key, Meaning, Sort, Symbol, SymbolId, Symbols};
use crate::uml::timed::names::Names;
use crate::uml::timed::text::syntax::{COMPARISONS, Clause, Expr, Name, expression, loosely};
use crate::uml::{Attribute, Diagrams, Origin};
use crate::{Diagnostic, DiagnosticKind};

/// How a name is used.
#[derive(Clone, Default)]
struct Use<'a> {
    /// Used as the clock of a wait.
    timed: bool,
    compared: Option<&'a Origin>,
    /// Given a value that does not depend on its own.
    initialised: bool,
    /// Set to something other than 0, or computed with.
    counted: bool,
    logical: bool,
    /// The values assigned, each with the activity that assigns it.
    values: Vec<(usize, &'a Expr)>,
    users: Vec<usize>,
    declared: Option<&'a Attribute>,
}

/// The uses of all names, before they are given meanings.
pub(crate) struct Uses<'a> {
    diagrams: &'a Diagrams,
    symbols: Symbols,
    uses: BTreeMap<Key, Use<'a>>,
}

impl<'a> Uses<'a> {
    pub fn new(diagrams: &'a Diagrams, names: &mut Names) -> Self {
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
        };
        let symbols = Symbols {
            list: vec![time],
            meanings: HashMap::new(),
            activities,
        };
        let mut uses = Self {
            diagrams,
            symbols,
            uses: BTreeMap::new(),
        };
        for (index, activity) in diagrams.activities.iter().enumerate() {
            for attribute in activity.variables.iter().filter(|it| it.name != "time") {
                let entry = uses
                    .uses
                    .entry((index, attribute.name.clone()))
                    .or_default();
                entry.declared = Some(attribute);
                entry.users.push(index);
            }
        }
        uses
    }

    pub fn record(&mut self, activity: usize, clause: &'a Clause, origin: &'a Origin) {
        match clause {
            Clause::Test(test) => self.read(activity, test, origin),
            Clause::Assign(name, value) => {
                self.read(activity, value, origin);
                self.note(activity, name, |entry| {
                    entry.initialised |= !value.names().contains(&name);
                    entry.counted |= *value != Expr::Number(0.into());
                    entry.logical |= value.is_logical();
                    entry.values.push((activity, value));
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

    pub fn read(&mut self, activity: usize, expr: &'a Expr, origin: &'a Origin) {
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

    pub fn mention(&mut self, activity: usize, name: &Name) {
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
                _ if unknown.contains(&owner_key) => continue,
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
                initial: entry.initial().and_then(as_integer).unwrap_or(0),
                identifier: match process {
                    Some(_) => names.for_labels(&owner_key.1),
                    None => names.fresh_for_labels(&format!("{activity}_{}", owner_key.1)),
                },
                process,
            });
        }
        for (key, owner_key) in &owner_keys {
            let meaning = meanings.get(owner_key).copied().unwrap_or(Meaning::Unknown);
            self.symbols.meanings.insert(key.clone(), meaning);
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
            entry.declared = entry.declared.or(inherited.copied());
            let owner_key = match inherited {
                Some(attribute) if !is_clock(attribute) => firsts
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
                if both.kind() != Ok(Sort::Clock) {
                    owner_keys.insert(key.clone(), owner.clone());
                }
            }
        }
        owner_keys
    }

    /// The variables that are assigned, directly or not, something other than a known integer.
    fn unknowns<'k>(
        &self,
        merged: &BTreeMap<&'k Key, Use>,
        owner_keys: &'k HashMap<Key, Key>,
    ) -> HashSet<&'k Key> {
        let (mut ahead, mut readers) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for (&owner_key, entry) in merged {
            match entry.kind() {
                Err(Meaning::Unknown) => ahead.push(owner_key),
                Ok(Sort::Integer | Sort::Boolean) => {
                    for &(activity, value) in &entry.values {
                        value.walk(&mut |part| match part {
                            Expr::Number(number) if !number.is_integer() => ahead.push(owner_key),
                            Expr::Name(name) => match self
                                .symbols
                                .key(activity, name)
                                .and_then(|key| owner_keys.get(&key))
                            {
                                Some(read) => readers.entry(read).or_default().push(owner_key),
                                None => ahead.push(owner_key),
                            },
                            _ => {}
                        });
                    }
                }
                _ => {}
            }
        }
        let mut unknown = HashSet::new();
        while let Some(owner_key) = ahead.pop() {
            if unknown.insert(owner_key) {
                ahead.extend(readers.remove(owner_key).unwrap_or_default());
            }
        }
        unknown
    }
}

impl<'a> Use<'a> {
    fn absorb(&mut self, other: &Self) {
        self.timed |= other.timed;
        self.compared = self.compared.or(other.compared);
        self.initialised |= other.initialised;
        self.counted |= other.counted;
        self.logical |= other.logical;
        self.values.extend(&other.values);
        self.users.extend(&other.users);
        self.declared = self.declared.or(other.declared);
    }

    fn is_own(&self) -> bool {
        self.timed || self.initialised || self.declared.is_some()
    }

    fn is_only_compared(&self) -> bool {
        !self.is_own() && self.values.is_empty()
    }

    fn initial(&self) -> Option<Meaning> {
        Some(match expression(self.declared?.default.as_deref()?) {
            Some(Expr::Number(value)) => Meaning::Constant(value),
            Some(Expr::Truth(value)) => Meaning::Truth(value),
            Some(Expr::Binary("-", left, right)) => match (*left, *right) {
                (Expr::Number(left), Expr::Number(right)) => Meaning::Constant(left - right),
                _ => Meaning::Unknown,
            },
            _ => Meaning::Unknown,
        })
    }

    /// The name's sort, or else what it is in place of a clock or variable.
    fn kind(&self) -> Result<Sort, Meaning> {
        let type_name = self
            .declared
            .and_then(|it| it.type_name.as_deref())
            .map(str::to_lowercase);
        let (initial, assigned) = (self.initial(), !self.values.is_empty());
        let by_use = type_name.is_none() && initial.is_none();
        if self.declared.is_some_and(is_clock) || self.timed || by_use && assigned && !self.counted
        {
            return Ok(Sort::Clock);
        }
        if !assigned {
            let is_clock = self.declared.is_none() && self.compared.is_some();
            return is_clock
                .then_some(Sort::Clock)
                .ok_or(initial.unwrap_or(Meaning::Unknown));
        }
        match type_name.as_deref() {
            _ if initial.is_some_and(|value| as_integer(value).is_none()) => Err(Meaning::Unknown),
            Some("bool" | "boolean" | "eboolean") => Ok(Sort::Boolean),
            Some(
                "int" | "integer" | "eint" | "long" | "short" | "natural" | "unlimitednatural",
            ) => Ok(Sort::Integer),
            Some(_) => Err(Meaning::Unknown),
            None if self.logical => Ok(Sort::Boolean),
            None => Ok(Sort::Integer),
        }
    }
}

fn is_clock(attribute: &Attribute) -> bool {
    let type_name = attribute.type_name.as_deref().unwrap_or_default();
    attribute.stereotypes.has("clock") || type_name.eq_ignore_ascii_case("clock")
}

fn as_integer(meaning: Meaning) -> Option<i32> {
    match meaning {
        Meaning::Constant(value) if value.is_integer() => value.to_integer().try_into().ok(),
        Meaning::Truth(value) => Some(value.into()),
        _ => None,
    }
}
