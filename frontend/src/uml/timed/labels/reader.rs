//! Gives the parsed texts of an activity their meaning as labels.

use super::condition::{Amount, ClockTest, Condition, Data};
use super::label::{Effect, Label, Labels, SignalUse, Transfer, Wait};
use super::passing::{SignalName, SignalText, WILDCARD};
use super::remarks::{Remarks, Scope};
use super::resolve::{Resolver, Scale, Value};
use super::symbols::{Meaning, Sort, SymbolId, Symbols, TIME};
use super::texts::Texts;
use crate::uml::model::NodeRef;
use crate::uml::semantics::TokenGame;
use crate::uml::timed::slot::Slot;
use crate::uml::timed::text::message::Datum;
use crate::uml::timed::text::syntax::{Clause, Delay, Expr, Name};
use crate::uml::timed::text::timing::has_time;
use crate::uml::timed::text::tokens::{Token, tokens};
use crate::uml::timed::types::Types;
use crate::uml::{NodeId, NodeKind, Origin};
use crate::{Diagnostic, DiagnosticKind};

pub(crate) struct Reader<'r> {
    pub texts: &'r Texts<'r>,
    pub game: &'r TokenGame<'r>,
    pub symbols: &'r Symbols,
    pub signals: &'r [SignalName],
    pub types: &'r Types<'r>,
    pub scale: &'r mut Scale,
    pub remarks: &'r mut Remarks,
}

/// Where a text is written.
pub(super) struct Place<'p> {
    /// The node that it is on, or that its edge leaves.
    pub node: NodeId,
    pub origin: &'p Origin,
    /// Whether `within 5` here can only mean that the next action comes by then.
    pub allows_deadline: bool,
    /// The text is on one of several branches.
    pub is_choice: bool,
}

impl Reader<'_> {
    pub fn read(mut self) -> Result<Labels, Diagnostic> {
        let (texts, activity) = (self.texts, self.game.activity);
        let mut labels = Labels {
            edges: vec![Label::default(); activity.edges.len()],
            nodes: Vec::new(),
        };
        for id in activity.node_ids() {
            let (node, mut label) = (&activity[id], Label::default());
            if node.is_unresolved_call() && node.operation.is_none() {
                let name = node.title();
                let message = format!(
                    "no activity `{name}` was read, so this is a plain action; give its file too"
                );
                self.remarks.warn(&node.origin, message);
            }
            let is_timed = matches!(node.kind, NodeKind::Time { .. });
            let place = Place {
                node: id,
                origin: &node.origin,
                allows_deadline: false,
                is_choice: false,
            };
            self.add(&mut label, &texts.nodes[id.index()], &place, is_timed)?;
            for text in &texts.passing.signals[id.index()] {
                label.signals.push(self.signal(text, &place)?);
            }
            label.transfers = self.transfers(&texts.passing.handed[id.index()], id)?;
            labels.nodes.push(label);
            self.branches(id, &mut labels.edges)?;
        }
        for (index, edge) in activity.edges.iter().enumerate() {
            labels.edges[index].transfers =
                self.transfers(&texts.passing.carried[index], edge.source)?;
        }
        Ok(labels)
    }

    /// The value of an expression that goes into a slot, if the slot's values are known.
    fn passed(
        &mut self,
        slot: Slot,
        value: &Expr,
        node: NodeId,
    ) -> Result<Option<Data>, Diagnostic> {
        let node = &self.game.activity[node];
        let known = self.symbols.slots.contains_key(&slot).then(|| {
            self.resolve(&node.origin, node.title(), |it| {
                it.value(value).and_then(|value| it.integer(value))
            })
        });
        known.transpose()
    }

    fn transfers(
        &mut self,
        values: &[(Slot, Expr)],
        node: NodeId,
    ) -> Result<Vec<Transfer>, Diagnostic> {
        let transfer = |(slot, value): &(Slot, Expr)| Ok((*slot, self.passed(*slot, value, node)?));
        values.iter().map(transfer).collect()
    }

    fn signal(&mut self, text: &SignalText, place: &Place) -> Result<SignalUse, Diagnostic> {
        let (name, title) = (
            &self.signals[text.signal],
            self.game.activity[place.node].title(),
        );
        let is_known = self
            .symbols
            .slots
            .contains_key(&Slot::Signal(text.signal, 0));
        // A parameter of no type for values is a bare signal, unless its value is known.
        let has_type = name
            .types
            .iter()
            .flatten()
            .any(|it| self.types.named(it).is_some());
        let mut own = SignalUse {
            signal: text.signal,
            sends: text.sends,
            values: Vec::new(),
            bindings: Vec::new(),
            hides_values: !is_known && !text.values.is_empty() && (has_type || !name.is_parameter),
        };
        for (position, value) in text.values.iter().enumerate() {
            let slot = Slot::Signal(text.signal, position);
            let variable = match value {
                Expr::Name(name) if self.symbols.literals.named(name).is_none() => Some(name),
                _ => None,
            };
            match variable {
                _ if text.sends => {}
                Some(name) => {
                    if name.own != WILDCARD {
                        own.bindings.extend(self.effect(
                            name,
                            &Expr::Slot(slot),
                            place.origin,
                            title,
                        )?);
                    }
                    own.values.extend(is_known.then_some(None));
                    continue;
                }
                None if Datum::of(value).is_none() => {
                    let why =
                        "an accept binds a name or asks for a constant; test the value afterwards";
                    return Err(fault(place.origin, title, why));
                }
                None if !is_known => {
                    let message =
                        format!("`{title}` asks for a value, but what is sent is not known");
                    self.remarks
                        .gap(self.at(place), Scope::Behind, place.origin, message);
                }
                None => {}
            }
            own.values
                .extend(self.passed(slot, value, place.node)?.map(Some));
        }
        Ok(own)
    }

    fn at(&self, place: &Place) -> NodeRef {
        NodeRef::new(self.texts.index, place.node)
    }

    /// Adds clauses to a label. Tells whether any is only words.
    pub(super) fn add(
        &mut self,
        label: &mut Label,
        clauses: &[(Clause, String)],
        place: &Place,
        is_timed: bool,
    ) -> Result<bool, Diagnostic> {
        let (origin, mut has_words) = (place.origin, false);
        for (clause, text) in clauses {
            let is_understood = match clause {
                Clause::Test(test) => {
                    let condition = self.resolve(origin, text, |it| it.condition(test))?;
                    let is_known = condition != Condition::Unknown;
                    label.tests.extend(is_known.then_some(condition));
                    is_known
                }
                Clause::Assign(name, value) => {
                    label
                        .effects
                        .extend(self.effect(name, value, origin, text)?);
                    true
                }
                Clause::Wait(delay) if delay.is_deadline && !place.allows_deadline => false,
                Clause::Wait(_) if label.wait.is_some() => {
                    return Err(fault(
                        origin,
                        text,
                        "an edge can wait only once; put this on an edge of its own",
                    ));
                }
                Clause::Wait(delay) => self.wait(delay, label, origin, text)?,
                Clause::Prose => false,
            };
            has_words |= !is_understood;
            let awaits_name = || {
                let is_known =
                    |it: &&Name| self.symbols.meaning(self.texts.index, it) != Meaning::Unknown;
                matches!(clause, Clause::Wait(it) if it.least.names().iter().any(is_known))
                    || (self.symbols).is_awaited_in(self.texts.index, text, !place.is_choice)
            };
            if !is_understood
                && (is_timed || has_time(text) || self.looks_timed(text) || awaits_name())
            {
                self.remarks.untimed(self.at(place), origin, text);
            }
        }
        Ok(has_words)
    }

    /// Whether a text has a clock, or `after` or `when` before a number.
    fn looks_timed(&self, text: &str) -> bool {
        let tokens = tokens(text);
        let is_clock = |word: &str| {
            matches!(self.symbols.meaning(self.texts.index, &Name::plain(word)),
                Meaning::Symbol(id) if self.symbols.list[id].sort == Sort::Clock)
        };
        let has_number = tokens.iter().any(|it| matches!(it.0, Token::Number(_)));
        tokens
            .windows(2)
            .any(|pair| match (&pair[0].0, &pair[1].0) {
                (Token::Symbol("after" | "when"), Token::Number(_)) => true,
                (Token::Word(word), Token::Symbol(_)) => is_clock(word),
                (Token::Word(word), _) => has_number && is_clock(word),
                _ => false,
            })
    }

    fn effect(
        &mut self,
        name: &Name,
        value: &Expr,
        origin: &Origin,
        text: &str,
    ) -> Result<Option<Effect>, Diagnostic> {
        let Meaning::Symbol(symbol) = self.symbols.meaning(self.texts.index, name) else {
            return Ok(None);
        };
        if symbol == TIME {
            return Err(fault(
                origin,
                text,
                "`time` is the master clock, and cannot be set",
            ));
        }
        if self.symbols.list[symbol].sort == Sort::Clock && *value != Expr::Number(0.into()) {
            return Err(fault(
                origin,
                text,
                &format!("`{name}` is a clock, and can only be reset to 0"),
            ));
        }
        let value = self.resolve(origin, text, |it| {
            it.value(value).and_then(|value| it.integer(value))
        })?;
        Ok(Some(Effect { symbol, value }))
    }

    /// Tells whether the wait is understood.
    fn wait(
        &mut self,
        delay: &Delay,
        label: &mut Label,
        origin: &Origin,
        text: &str,
    ) -> Result<bool, Diagnostic> {
        let mut amount = |expr| {
            self.resolve(origin, text, |it| {
                it.value(expr).and_then(|value| it.amount(value))
            })
        };
        let (Some(least), most @ (None | Some(Some(_)))) = (
            amount(&delay.least)?,
            delay.most.as_ref().map(amount).transpose()?,
        ) else {
            return Ok(false);
        };
        let most = most.flatten();
        let name = Expr::Name(delay.clock.clone().unwrap_or(Name::plain("time")));
        let clock = match self.resolve(origin, text, |it| it.value(&name))? {
            Value::Clock(clock) => Some(clock),
            _ if delay.relative => None,
            _ => return Ok(false),
        };
        match (&least, &most) {
            (Amount::Fixed(least), _) if *least < 0.into() => {
                return Err(fault(origin, text, "a time cannot be negative"));
            }
            (Amount::Fixed(least), Some(Amount::Fixed(most))) if least > most => {
                return Err(fault(origin, text, "the shorter time comes first"));
            }
            (Amount::Fixed(_), None | Some(Amount::Fixed(_))) => {}
            _ if most.as_ref() == Some(&least) => {}
            _ => {
                return Err(fault(
                    origin,
                    text,
                    "both ends of a range must be constants",
                ));
            }
        }
        let shown = delay
            .clock
            .as_ref()
            .and(clock.as_ref())
            .map(|clock| clock.reads[0]);
        let clock = clock.filter(|_| !delay.relative);
        let in_time = |clock| {
            Condition::Clock(ClockTest {
                clock,
                relation: "<=",
                bound: least.clone(),
            })
        };
        label.tests.extend(clock.clone().map(in_time));
        label.wait = Some(Wait {
            clock,
            least,
            most,
            shown,
        });
        Ok(true)
    }

    pub(super) fn resolve<T>(
        &mut self,
        origin: &Origin,
        text: &str,
        work: impl FnOnce(&mut Resolver) -> Result<T, String>,
    ) -> Result<T, Diagnostic> {
        let (symbols, activity) = (self.symbols, self.texts.index);
        let spell = |id: SymbolId| symbols.list[id].identifier.clone();
        let mut lookup = |name: &Name| Ok(symbols.value(symbols.meaning(activity, name), spell));
        work(&mut Resolver {
            scale: self.scale,
            slots: &symbols.slots,
            lookup: &mut lookup,
        })
        .map_err(|why| fault(origin, text, &why))
    }
}

fn fault(origin: &Origin, text: &str, why: &str) -> Diagnostic {
    origin.diagnostic(DiagnosticKind::Invalid, format!("in `{text}`, {why}"))
}
