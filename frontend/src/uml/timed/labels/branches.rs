//! The labels of the edges out of a node, which depend on each other and on the node's question.

use super::condition::Condition;
use super::decisions::answer;
use super::label::Label;
use super::passing::split;
use super::reader::{Place, Reader};
use super::symbols::Meaning;
use crate::Diagnostic;
use crate::uml::timed::text::syntax::{Clause, Name, loosely};
use crate::uml::timed::text::tokens::{Token, tokens};
use crate::uml::{EdgeId, NodeId, NodeKind, Origin};

/// The stereotype of an edge whose words are about time.
const TIMED: &str = "TimedGuard";

/// A node, as the edges out of it see it.
struct Branching<'e> {
    edges: &'e [EdgeId],
    question: Condition,
    /// A token takes only one of several edges.
    is_choice: bool,
    has_else: bool,
    /// The node is a decision whose name asks something.
    is_asked: bool,
    /// As in `if`, `while` and `repeat`, one branch is for the question, and one for its denial.
    is_binary: bool,
    /// An earlier branch compares a value, as in `if (mode) is (1)`.
    has_compared: bool,
    /// The branches that hold where no other does.
    bare_elses: Vec<EdgeId>,
}

impl Branching<'_> {
    fn answered(&self, yes: bool) -> Condition {
        match yes {
            true => self.question.clone(),
            false => self.question.clone().negated(),
        }
    }
}

impl Reader<'_> {
    pub(super) fn branches(
        &mut self,
        node: NodeId,
        labels: &mut [Label],
    ) -> Result<(), Diagnostic> {
        let (texts, activity, edges) = (self.texts, self.game.activity, self.game.outgoing(node));
        let own = &activity[node];
        let question = match &texts.questions[node.index()] {
            Some(question) => self.resolve(&own.origin, &own.name, |it| it.condition(question))?,
            None => Condition::Unknown,
        };
        let has_else = edges.iter().any(|&edge| activity[edge].otherwise);
        let is_asked = own.kind == NodeKind::Decision
            && !own.name.is_empty()
            && !texts.value_decisions.contains(&node);
        let mut from = Branching {
            edges,
            question,
            is_choice: edges.len() > 1 && !self.game.is_fork(node),
            has_else,
            is_asked,
            is_binary: is_asked && edges.len() == 2 && has_else,
            has_compared: false,
            bare_elses: Vec::new(),
        };
        for &edge in edges {
            let meets_deadline = matches!(
                activity[activity[edge].target].kind,
                NodeKind::Action | NodeKind::Send { .. } | NodeKind::Final | NodeKind::FlowFinal
            );
            let place = Place {
                node,
                origin: &activity[edge].origin,
                is_choice: from.is_choice,
                allows_deadline: !from.is_choice && meets_deadline,
            };
            let label = &mut labels[edge.index()];
            self.add_guard(edge, label, &place, &mut from)?;
            self.add_other_text(edge, label, &place)?;
        }
        let others = edges.iter().filter(|edge| !from.bare_elses.contains(edge));
        let others = Condition::Any(
            others
                .map(|edge| labels[edge.index()].condition())
                .collect(),
        );
        for edge in from.bare_elses.iter().filter(|_| from.is_choice) {
            labels[edge.index()].tests.push(others.clone().negated());
        }
        Ok(())
    }

    /// Adds what the guard of a branch says, or else what follows from the question and the other branches.
    fn add_guard(
        &mut self,
        id: EdgeId,
        label: &mut Label,
        place: &Place,
        from: &mut Branching,
    ) -> Result<(), Diagnostic> {
        let (texts, edge) = (self.texts, &self.game.activity[id]);
        let ([guard, _], is_timed) = (&texts.edges[id.index()], edge.stereotypes.has(TIMED));
        let sibling = from
            .edges
            .iter()
            .find(|&&it| it != id)
            .filter(|_| from.is_binary);
        let left_over = sibling
            .and_then(|&it| self.answer(it, from))
            .map(|yes| !yes);
        let answer = self.answer(id, from);
        let completed = match &texts.completions[id.index()] {
            Some(test) if answer.is_none() => {
                let text = edge.guard.as_deref().unwrap_or_default();
                Some(self.resolve(&edge.origin, text, |it| it.condition(test))?)
            }
            _ => None,
        };
        let is_rest = from.is_binary && from.has_compared && edge.otherwise;
        let mut has_words = false;
        match (answer, completed.filter(Condition::is_certain)) {
            (Some(yes), _) => {
                label
                    .tests
                    .extend((yes || !is_rest).then(|| from.answered(yes)));
                self.add(label, guard.get(1..).unwrap_or_default(), place, is_timed)?;
            }
            (None, Some(comparison)) => {
                from.has_compared = true;
                label.tests.push(comparison);
            }
            (None, None) => has_words = self.add(label, guard, place, is_timed)?,
        }
        let is_bare = label.tests.is_empty();
        let only_assigns = is_bare && label.wait.is_none() && !label.effects.is_empty();
        if only_assigns && from.is_choice && !from.is_asked {
            let message = "`=` assigns, so this branch has no condition; `==` compares";
            self.remarks.warn(&edge.origin, message);
        }
        if is_bare && is_rest {
            from.bare_elses.push(id);
        } else if is_bare && from.is_binary && (has_words || !edge.otherwise) {
            label
                .tests
                .push(from.answered(left_over.unwrap_or(!edge.otherwise)));
        } else if is_bare && edge.otherwise && !has_words {
            from.bare_elses.push(id);
        } else if from.is_choice && (has_words || is_bare && from.has_else) && !self.is_caption(id)
        {
            label.tests.push(Condition::Unknown);
        }
        Ok(())
    }

    /// Adds the text that an edge has beside its guard, where words are only a caption.
    fn add_other_text(
        &mut self,
        id: EdgeId,
        label: &mut Label,
        place: &Place,
    ) -> Result<(), Diagnostic> {
        let [_, other] = &self.texts.edges[id.index()];
        let is_timed = self.game.activity[id].stereotypes.has(TIMED);
        for clause in other.chunks(1) {
            let gaps = self.remarks.gaps.len();
            if self.add(label, clause, place, is_timed)? && self.remarks.gaps.len() == gaps {
                self.review_caption(place.origin, &clause[0].1);
            }
        }
        Ok(())
    }

    /// Whether the guard of an edge starts with yes or no to a question. A variable `y` or `n` is taken
    /// for one only where it stands alone, on one of two branches.
    fn answer(&self, edge: EdgeId, from: &Branching) -> Option<bool> {
        let (_, first) = self.texts.edges[edge.index()][0].first()?;
        let is_alone = self.game.activity[edge].guard.as_ref() == Some(first);
        let is_name =
            self.symbols.meaning(self.texts.index, &Name::plain(first)) != Meaning::Unknown;
        answer(first).filter(|_| from.is_asked && (!is_name || from.is_binary && is_alone))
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
}
