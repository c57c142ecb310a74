//! Gives the parsed texts of an activity their meaning as labels.

use super::condition::{Amount, ClockTest, Condition, Data};
use super::decisions::answer;
use super::label::{Effect, Label, Labels, SignalUse, Transfer, Wait};
use super::passing::{SignalName, SignalText, WILDCARD, split};
use super::remarks::{Remarks, Scope};
use super::resolve::{Resolver, Scale, Value};
use super::symbols::{Meaning, Sort, SymbolId, Symbols, TIME};
use super::texts::Texts;
use crate::uml::model::NodeRef;
use crate::uml::semantics::TokenGame;
use crate::uml::timed::slot::Slot;
use crate::uml::timed::text::message::Datum;
use crate::uml::timed::text::syntax::{Clause, Delay, Expr, Name, loosely};
use crate::uml::timed::text::timing::has_time;
use crate::uml::timed::text::tokens::{Token, tokens};
use crate::uml::timed::types::Types;
use crate::uml::{EdgeId, NodeId, NodeKind, Origin};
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
struct Place<'p> {
    /// The node that it is on, or that its edge leaves.
    node: NodeId,
    origin: &'p Origin,
    /// Whether `within 5` here can only mean that the next action comes by then.
    allows_deadline: bool,
    /// The text is on one of several branches.
    is_choice: bool,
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

    /// Reads the edges out of a node.
    fn branches(&mut self, node: NodeId, labels: &mut [Label]) -> Result<(), Diagnostic> {
        let (texts, activity, edges) = (self.texts, self.game.activity, self.game.outgoing(node));
        let origin = &activity[node].origin;
        let is_choice = edges.len() > 1 && !self.game.is_fork(node);
        let question = match &texts.questions[node.index()] {
            Some(question) => {
                self.resolve(origin, &activity[node].name, |it| it.condition(question))?
            }
            None => Condition::Unknown,
        };
        // `if`, `while` and `repeat` have one branch for the question, and one for its denial.
        let has_else = edges.iter().any(|&edge| activity[edge].otherwise);
        let is_asked = activity[node].kind == NodeKind::Decision
            && !activity[node].name.is_empty()
            && !texts.value_decisions.contains(&node);
        let is_binary = is_asked && edges.len() == 2 && has_else;
        // After a branch that compares a value, as in `if (mode) is (1)`, the other is for all the rest.
        let (mut bare_elses, mut has_compared) = (Vec::new(), false);
        for &id in edges {
            let (edge, label) = (&activity[id], &mut labels[id.index()]);
            let [guard, other] = &texts.edges[id.index()];
            let is_timed = edge.stereotypes.has("TimedGuard");
            let place = Place {
                node,
                origin: &edge.origin,
                is_choice,
                allows_deadline: !is_choice
                    && matches!(
                        activity[edge.target].kind,
                        NodeKind::Action
                            | NodeKind::Send { .. }
                            | NodeKind::Final
                            | NodeKind::FlowFinal
                    ),
            };
            let answer_of = |edge| self.answer(edge, is_binary).filter(|_| is_asked);
            let sibling = edges.iter().find(|&&it| it != id).filter(|_| is_binary);
            let left_over = sibling.and_then(|&it| answer_of(it)).map(|yes| !yes);
            let answer = answer_of(id);
            let completed = match &texts.completions[id.index()] {
                Some(test) if answer.is_none() => {
                    let text = edge.guard.as_deref().unwrap_or_default();
                    Some(self.resolve(&edge.origin, text, |it| it.condition(test))?)
                }
                _ => None,
            };
            let asked = |holds| {
                if holds {
                    question.clone()
                } else {
                    question.clone().negated()
                }
            };
            let is_rest = is_binary && has_compared && edge.otherwise;
            let mut has_words = false;
            match (answer, completed.filter(Condition::is_certain)) {
                (Some(yes), _) => {
                    label.tests.extend((yes || !is_rest).then(|| asked(yes)));
                    self.add(label, guard.get(1..).unwrap_or_default(), &place, is_timed)?;
                }
                (None, Some(comparison)) => {
                    has_compared = true;
                    label.tests.push(comparison);
                }
                (None, None) => has_words = self.add(label, guard, &place, is_timed)?,
            }
            let is_bare = label.tests.is_empty();
            if is_choice
                && is_bare
                && label.wait.is_none()
                && !label.effects.is_empty()
                && !is_asked
            {
                let message = "`=` assigns, so this branch has no condition; `==` compares";
                self.remarks.warn(&edge.origin, message);
            }
            if is_bare && is_rest {
                bare_elses.push(id);
            } else if is_bare && is_binary && (has_words || !edge.otherwise) {
                label
                    .tests
                    .push(asked(left_over.unwrap_or(!edge.otherwise)));
            } else if is_bare && edge.otherwise && !has_words {
                bare_elses.push(id);
            } else if is_choice && (has_words || is_bare && has_else) && !self.is_caption(id) {
                label.tests.push(Condition::Unknown);
            }
            for clause in other.chunks(1) {
                let gaps = self.remarks.gaps.len();
                if self.add(label, clause, &place, is_timed)? && self.remarks.gaps.len() == gaps {
                    self.review_caption(&edge.origin, &clause[0].1);
                }
            }
        }
        let others = edges.iter().filter(|edge| !bare_elses.contains(edge));
        let others = Condition::Any(
            others
                .map(|edge| labels[edge.index()].condition())
                .collect(),
        );
        for edge in bare_elses.iter().filter(|_| is_choice) {
            labels[edge.index()].tests.push(others.clone().negated());
        }
        Ok(())
    }

    /// Whether the guard of an edge starts with yes or no. A variable `y` or `n` is taken for one only
    /// where it stands alone, on one of two branches.
    fn answer(&self, edge: EdgeId, is_binary: bool) -> Option<bool> {
        let (_, first) = self.texts.edges[edge.index()][0].first()?;
        let is_alone = self.game.activity[edge].guard.as_ref() == Some(first);
        let is_name =
            self.symbols.meaning(self.texts.index, &Name::plain(first)) != Meaning::Unknown;
        answer(first).filter(|_| !is_name || is_binary && is_alone)
    }

    /// Warns of a text on an edge that has no effect, if it may be meant as a delay.
    fn review_caption(&mut self, origin: &Origin, text: &str) {
        let is_telling =
            |token: &Token| matches!(token, Token::Number(_) | Token::Symbol("after" | "when"));
        if tokens(text).iter().any(|it| is_telling(&it.0)) {
            let message = format!("`{text}` is read as a caption; a delay is written `after 5`");
            self.remarks.warn(origin, message);
        }
    }

    /// Whether a branch's label only names the signal that it leads to, or calls its wait a timeout.
    fn is_caption(&self, edge: EdgeId) -> bool {
        let mut clauses = self.texts.edges[edge.index()][1].iter();
        let edge = &self.game.activity[edge];
        let words = loosely(edge.guard.as_deref().unwrap_or_default());
        let is_wait = |it: &(Clause, _)| matches!(it.0, Clause::Wait(_));
        words == "timeout"
            && (clauses.any(is_wait) || self.texts.nodes[edge.target.index()].iter().any(is_wait))
            || matches!(&self.game.activity[edge.target].kind,
            NodeKind::Accept { signals } if signals.iter().any(|signal| loosely(split(signal).0) == words || loosely(signal) == words))
    }

    /// Adds clauses to a label. Tells whether any is only words.
    fn add(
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

    fn resolve<T>(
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
