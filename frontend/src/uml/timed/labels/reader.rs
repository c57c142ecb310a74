//! Gives the parsed texts of an activity their meaning as labels.

use super::condition::{Amount, ClockTest, Condition};
use super::label::{Effect, Label, Labels, Wait};
use super::remarks::Remarks;
use super::resolve::{Resolver, Scale, Value};
use super::symbols::{Meaning, Sort, SymbolId, Symbols, TIME};
use super::texts::Texts;
use crate::uml::semantics::TokenGame;
use crate::uml::timed::text::syntax::{Clause, Delay, Expr, Name, loosely};
use crate::uml::timed::text::tokens::{Token, tokens};
use crate::uml::{EdgeId, NodeId, NodeKind, Origin};
use crate::{Diagnostic, DiagnosticKind};

pub(crate) struct Reader<'r> {
    pub texts: &'r Texts<'r>,
    pub game: &'r TokenGame<'r>,
    pub symbols: &'r Symbols,
    pub scale: &'r mut Scale,
    pub remarks: &'r mut Remarks,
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
            let is_timed = matches!(node.kind, NodeKind::Time { .. });
            self.add(&mut label, &texts.nodes[id.index()], &node.origin, is_timed)?;
            labels.nodes.push(label);
            self.branches(id, &mut labels.edges)?;
        }
        Ok(labels)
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
        let is_asked = activity[node].kind == NodeKind::Decision && !activity[node].name.is_empty();
        let is_binary = is_asked && edges.len() == 2 && has_else;
        let mut bare_elses = Vec::new();
        for &id in edges {
            let (edge, label) = (&activity[id], &mut labels[id.index()]);
            let [guard, other] = &texts.edges[id.index()];
            let is_timed = edge.stereotypes.has("TimedGuard");
            let answer = edge.guard.as_deref().and_then(answer).filter(|_| is_asked);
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
            let mut has_words = false;
            match answer
                .map(asked)
                .or(completed.filter(Condition::is_certain))
            {
                Some(condition) => label.tests.push(condition),
                None => has_words = self.add(label, guard, &edge.origin, is_timed)?,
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
            if is_bare && is_binary && (has_words || !edge.otherwise) {
                label.tests.push(asked(!edge.otherwise));
            } else if is_bare && edge.otherwise && !has_words {
                bare_elses.push(id);
            } else if is_choice && (has_words || is_bare && has_else) && !self.is_caption(id) {
                label.tests.push(Condition::Unknown);
            }
            for clause in other.chunks(1) {
                let doubts = self.remarks.doubts.len();
                if self.add(label, clause, &edge.origin, is_timed)?
                    && self.remarks.doubts.len() == doubts
                {
                    self.remarks.review_caption(&edge.origin, &clause[0].1);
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

    /// Whether a branch's label only names the signal that it leads to.
    fn is_caption(&self, edge: EdgeId) -> bool {
        let edge = &self.game.activity[edge];
        let words = loosely(edge.guard.as_deref().unwrap_or_default());
        matches!(&self.game.activity[edge.target].kind,
            NodeKind::Accept { signals } if signals.iter().any(|signal| loosely(signal) == words))
    }

    /// Adds clauses to a label. Tells whether any is only words.
    fn add(
        &mut self,
        label: &mut Label,
        clauses: &[(Clause, String)],
        origin: &Origin,
        is_timed: bool,
    ) -> Result<bool, Diagnostic> {
        let mut has_words = false;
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
            if !is_understood && (is_timed || self.looks_timed(text)) {
                let message = format!("`{text}` seems to be about time, but is not understood");
                self.remarks.doubt(origin, message);
            }
        }
        Ok(has_words)
    }

    /// Whether a text has a clock, or `after` or `when` before a number.
    fn looks_timed(&self, text: &str) -> bool {
        let tokens = tokens(text);
        let is_clock = |word: &str| {
            let name = Name {
                owner: None,
                own: word.to_owned(),
            };
            matches!(self.symbols.meaning(self.texts.index, &name),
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
        let master = Name {
            owner: None,
            own: "time".to_owned(),
        };
        let name = Expr::Name(delay.clock.clone().unwrap_or(master));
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
            lookup: &mut lookup,
        })
        .map_err(|why| fault(origin, text, &why))
    }
}

fn fault(origin: &Origin, text: &str, why: &str) -> Diagnostic {
    origin.diagnostic(DiagnosticKind::Invalid, format!("in `{text}`, {why}"))
}

/// Whether a branch's label affirms or denies the question.
fn answer(label: &str) -> Option<bool> {
    match loosely(label).as_str() {
        "yes" | "y" | "true" | "oui" | "ja" | "si" | "sí" | "sim" => Some(true),
        "no" | "n" | "false" | "non" | "nein" | "nee" | "não" => Some(false),
        _ => None,
    }
}
