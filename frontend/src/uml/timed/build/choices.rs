//! How a token leaves a node: along an enabled edge, or with the first of several events.

use tazo_checker::limits::checkpoint;

use super::nodes::{STUCK, waiting_for};
use super::{Builder, Exits, Result};
use crate::DiagnosticKind;
use crate::uml::limits::TIMED_CASES;
use crate::uml::semantics::Exit;
use crate::uml::timed::automaton::{Event, Phase, Way};
use crate::uml::timed::condition::{Case, Condition};
use crate::uml::timed::labels::Wait;
use crate::uml::{EdgeId, NodeId, NodeKind};

/// What a token can wait for at a choice, along one edge.
enum Contender<'b> {
    Signal(NodeId),
    TimeEvent(NodeId, &'b Wait),
    Wait(&'b Wait),
}

impl<'b> Builder<'b> {
    pub fn leave(&mut self, node: NodeId) -> Result<Vec<Way>> {
        match self.game.exit(node) {
            Exit::EndActivity => Ok(vec![self.end_activity()]),
            Exit::EndToken => Ok(vec![self.end_token()]),
            Exit::Fork => Ok(self.fork(node)),
            Exit::Choice => self.choose(node, self.game.outgoing(node)),
        }
    }

    pub fn choose(&mut self, node: NodeId, edges: &[EdgeId]) -> Result<Vec<Way>> {
        let mut racing: Vec<_> = edges
            .iter()
            .copied()
            .filter(|&edge| self.contender(edge).is_some())
            .collect();
        if !self.is_race(&racing) {
            racing.clear();
        }
        let (mut ways, mut enabled) = (Vec::new(), Vec::new());
        // Which of the racing edges are enabled, in each case.
        let mut fields = vec![(Vec::new(), Vec::new())];
        for &edge in edges {
            let mut condition = self.labels.edges[edge.index()].condition();
            if !racing.contains(&edge) {
                let way = self.take(edge);
                ways.extend(self.guarded(node, &condition, &way)?);
                enabled.push(condition);
                continue;
            }
            if let Some(Contender::TimeEvent(event, _)) = self.contender(edge) {
                condition = Condition::All(vec![
                    condition,
                    self.labels.nodes[event.index()].condition(),
                ]);
            }
            for (field, tests) in std::mem::take(&mut fields) {
                for (entrant, test) in [
                    (Some(edge), condition.clone()),
                    (None, condition.clone().negated()),
                ] {
                    let tests = [tests.clone(), vec![test]].concat();
                    if !self.cases(node, &Condition::All(tests.clone()))?.is_empty() {
                        fields.push((field.iter().copied().chain(entrant).collect(), tests));
                    }
                }
            }
            checkpoint();
            if fields.len() > TIMED_CASES.max {
                return Err(self.too_many_cases(node));
            }
            enabled.push(condition);
        }
        for (field, tests) in fields {
            let options = match self.is_race(&field) {
                true => vec![self.line_up(node, field)],
                false => field.iter().map(|&edge| self.take(edge)).collect(),
            };
            for way in options {
                ways.extend(self.guarded(node, &Condition::All(tests.clone()), &way)?);
            }
        }
        ways.extend(self.stuck(node, Condition::Any(enabled))?);
        Ok(ways)
    }

    /// The way, once for each case in which the condition may hold.
    pub fn guarded(&self, node: NodeId, condition: &Condition, way: &Way) -> Result<Vec<Way>> {
        let cases = self.cases(node, condition)?.into_iter();
        Ok(cases.map(|case| way.clone().when(case)).collect())
    }

    /// The ways to be stuck where the condition cannot hold.
    pub fn stuck(&self, node: NodeId, enabled: Condition) -> Result<Vec<Way>> {
        let way = Way::to(Phase::Stuck(node)).telling(Event::Say(node, STUCK));
        self.guarded(node, &enabled.possible().negated(), &way)
    }

    fn cases(&self, node: NodeId, condition: &Condition) -> Result<Vec<Case>> {
        condition.cases().map_err(|_| self.too_many_cases(node))
    }

    fn too_many_cases(&self, node: NodeId) -> crate::Diagnostic {
        self.game.activity[node]
            .origin
            .diagnostic(DiagnosticKind::Limit, TIMED_CASES.exceeded())
    }

    /// Commits the token to an edge.
    fn take(&mut self, edge: EdgeId) -> Way {
        match &self.labels.edges[edge.index()].wait {
            Some(wait) => Way {
                updates: self.timer(wait, 0).updates,
                ..Way::to(Phase::Waiting(edge))
            },
            None => self.cross(edge),
        }
    }

    pub fn cross(&self, edge: EdgeId) -> Way {
        let node = self.game.activity[edge].target;
        let target = match self.game.is_join(node) {
            true if self.strands.counted.contains_key(&edge) => Phase::Counting(edge),
            true => Phase::Gathering(node),
            false => Phase::At(node),
        };
        let way = Way::to(target).with_effects(&self.labels.edges[edge.index()].effects);
        way.telling(Event::Enter(node, Some(edge)))
    }

    /// The edge, and those after it that only lead on through merges.
    pub fn approach(&self, edge: EdgeId) -> Vec<EdgeId> {
        let mut path = vec![edge];
        let mut node = self.game.activity[edge].target;
        while let (NodeKind::Merge, &[next]) =
            (&self.game.activity[node].kind, self.game.outgoing(node))
        {
            let label = &self.labels.edges[next.index()];
            if !label.tests.is_empty()
                || label.wait.is_some()
                || path.len() > self.game.activity.edges.len()
            {
                break;
            }
            path.push(next);
            node = self.game.activity[next].target;
        }
        path
    }

    /// An edge whose condition is not understood takes no part: the condition decides.
    fn contender(&self, edge: EdgeId) -> Option<Contender<'b>> {
        let label = &self.labels.edges[edge.index()];
        let node = self.game.activity[*self.approach(edge).last()?].target;
        let is_accept = matches!(self.game.activity[node].kind, NodeKind::Accept { .. });
        match (&label.wait, &self.labels.nodes[node.index()].wait) {
            _ if !label.condition().is_certain() => None,
            (Some(wait), _) => Some(Contender::Wait(wait)),
            _ if self.game.is_join(node) => None,
            (_, Some(wait)) => Some(Contender::TimeEvent(node, wait)),
            _ => is_accept.then_some(Contender::Signal(node)),
        }
    }

    /// A choice among times alone is free. It takes a signal to make a race.
    fn is_race(&self, edges: &[EdgeId]) -> bool {
        edges.len() > 1
            && edges
                .iter()
                .any(|&edge| matches!(self.contender(edge), Some(Contender::Signal(_))))
    }

    fn line_up(&mut self, node: NodeId, edges: Vec<EdgeId>) -> Way {
        let mut updates = Vec::new();
        for (slot, &edge) in edges.iter().enumerate() {
            if let Some(Contender::Wait(wait) | Contender::TimeEvent(_, wait)) =
                self.contender(edge)
            {
                updates.extend(self.timer(wait, slot).updates);
            }
        }
        Way {
            updates,
            ..Way::to(Phase::Race(node, edges))
        }
    }

    pub fn race(&mut self, edges: &[EdgeId]) -> Exits {
        let (mut ways, mut limits) = (Vec::new(), Vec::new());
        for (slot, &edge) in edges.iter().enumerate() {
            let (wait, way) = match self.contender(edge).expect("only contenders race") {
                Contender::Signal(node) => {
                    ways.extend(self.acceptances(&self.win(edge, node), node));
                    continue;
                }
                Contender::TimeEvent(node, wait) => (wait, self.win(edge, node)),
                Contender::Wait(wait) => (wait, self.cross(edge)),
            };
            let timer = self.timer(wait, slot);
            ways.push(timer.expiring(way));
            limits.extend(timer.limit);
        }
        (waiting_for(&ways, limits), ways)
    }

    fn win(&self, edge: EdgeId, node: NodeId) -> Way {
        let pass = |way: Way, edge: EdgeId| {
            let way = way.with_effects(&self.labels.edges[edge.index()].effects);
            way.telling(Event::Enter(self.game.activity[edge].target, Some(edge)))
        };
        self.approach(edge)
            .into_iter()
            .fold(Way::to(Phase::Won(edge, node)), pass)
    }
}
