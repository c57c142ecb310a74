//! How a token leaves a node: along an enabled edge, or with the first of several events.

use tazo_checker::limits::poll;

use super::nodes::{STUCK, waiting_for};
use super::{Builder, Exits, Result};
use crate::DiagnosticKind;
use crate::uml::limits::TIMED_CASES;
use crate::uml::semantics::Exit;
use crate::uml::timed::automata::automaton::{Event, Phase, Transition};
use crate::uml::timed::labels::condition::{Case, Condition};
use crate::uml::timed::labels::label::Wait;
use crate::uml::{EdgeId, NodeId, NodeKind};

/// What a token can wait for at a choice, along one edge.
enum Trigger<'b> {
    Signal(NodeId),
    TimeEvent(NodeId, &'b Wait),
    Wait(&'b Wait),
}

impl<'b> Builder<'b> {
    /// A node that has done its work passes on its objects, and then its token.
    pub fn leave(&mut self, node: NodeId) -> Result<Vec<Transition>> {
        if self.game.exit(node) == Exit::EndActivity && self.shared.stores.forwarding.is_some() {
            return Ok(vec![Transition::to(Phase::Settling(node))]);
        }
        match self.pass_objects(node) {
            none if none.is_empty() => self.go_on(node),
            transitions => Ok(transitions),
        }
    }

    pub fn go_on(&mut self, node: NodeId) -> Result<Vec<Transition>> {
        match self.game.exit(node) {
            Exit::EndActivity => Ok(vec![self.end_activity()]),
            Exit::EndToken => Ok(vec![self.end_token()]),
            Exit::Fork => Ok(self.fork(node)),
            Exit::Choice => self.choose(node, self.game.outgoing(node)),
        }
    }

    pub fn choose(&mut self, node: NodeId, edges: &[EdgeId]) -> Result<Vec<Transition>> {
        let mut racing: Vec<_> = edges
            .iter()
            .copied()
            .filter(|&edge| self.trigger(edge).is_some())
            .collect();
        if !self.is_race(&racing) {
            racing.clear();
        }
        let (mut transitions, mut enabled) = (Vec::new(), Vec::new());
        // Which of the racing edges are enabled, in each case.
        let mut subsets = vec![(Vec::new(), Vec::new())];
        for &edge in edges {
            let mut condition = self.labels.edges[edge.index()].condition();
            if !racing.contains(&edge) {
                let transition = self.take(edge);
                transitions.extend(self.guarded(node, &condition, &transition)?);
                enabled.push(condition);
                continue;
            }
            if let Some(Trigger::TimeEvent(event, _)) = self.trigger(edge) {
                condition = Condition::All(vec![
                    condition,
                    self.labels.nodes[event.index()].condition(),
                ]);
            }
            for (racers, tests) in std::mem::take(&mut subsets) {
                for (racer, test) in [
                    (Some(edge), condition.clone()),
                    (None, condition.clone().negated()),
                ] {
                    let tests = [tests.clone(), vec![test]].concat();
                    if !self.cases(node, &Condition::All(tests.clone()))?.is_empty() {
                        subsets.push((racers.iter().copied().chain(racer).collect(), tests));
                    }
                }
            }
            poll();
            if subsets.len() > TIMED_CASES.max {
                return Err(self.too_many_cases(node));
            }
            enabled.push(condition);
        }
        for (racers, tests) in subsets {
            let options = match self.is_race(&racers) {
                true => vec![self.start_race(node, racers)],
                false => racers.iter().map(|&edge| self.take(edge)).collect(),
            };
            for transition in options {
                transitions.extend(self.guarded(
                    node,
                    &Condition::All(tests.clone()),
                    &transition,
                )?);
            }
        }
        transitions.extend(self.stuck(node, Condition::Any(enabled))?);
        Ok(transitions)
    }

    /// The transition, once for each case in which the condition may hold.
    pub fn guarded(
        &self,
        node: NodeId,
        condition: &Condition,
        transition: &Transition,
    ) -> Result<Vec<Transition>> {
        let cases = self.cases(node, condition)?.into_iter();
        Ok(cases.map(|case| transition.clone().when(case)).collect())
    }

    /// The transitions by which a token gets stuck, where the condition cannot hold.
    pub fn stuck(&self, node: NodeId, enabled: Condition) -> Result<Vec<Transition>> {
        let transition = Transition::to(Phase::Stuck(node)).with_event(Event::Remark(node, STUCK));
        self.guarded(node, &enabled.possible().negated(), &transition)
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
    fn take(&mut self, edge: EdgeId) -> Transition {
        match &self.labels.edges[edge.index()].wait {
            Some(wait) => Transition {
                updates: self.timer(wait, 0).updates,
                ..Transition::to(Phase::Waiting(edge))
            },
            None => self.cross(edge),
        }
    }

    pub fn cross(&self, edge: EdgeId) -> Transition {
        let node = self.game.activity[edge].target;
        let target = match self.game.is_join(node) {
            _ if self.objects.inlet_of(edge).is_some() => Phase::Delivering(edge),
            true if self.threads.counted.contains_key(&edge) => Phase::Counting(edge),
            true => Phase::Gathering(node),
            false => Phase::At(node),
        };
        let transition =
            Transition::to(target).with_effects(&self.labels.edges[edge.index()].effects);
        transition.with_event(Event::Enter(node, Some(edge)))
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
                || !self.objects.inlets(node).is_empty()
                || self.objects.inlet_of(next).is_some()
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
    fn trigger(&self, edge: EdgeId) -> Option<Trigger<'b>> {
        let label = &self.labels.edges[edge.index()];
        let node = self.game.activity[*self.approach(edge).last()?].target;
        let is_accept = matches!(self.game.activity[node].kind, NodeKind::Accept { .. });
        match (&label.wait, &self.labels.nodes[node.index()].wait) {
            _ if !label.condition().is_certain() => None,
            (Some(wait), _) => Some(Trigger::Wait(wait)),
            _ if self.game.is_join(node) || !self.objects.inlets(node).is_empty() => None,
            (_, Some(wait)) => Some(Trigger::TimeEvent(node, wait)),
            _ => is_accept.then_some(Trigger::Signal(node)),
        }
    }

    /// A choice among times alone is free. It takes a signal to make a race.
    fn is_race(&self, edges: &[EdgeId]) -> bool {
        edges.len() > 1
            && edges
                .iter()
                .any(|&edge| matches!(self.trigger(edge), Some(Trigger::Signal(_))))
    }

    fn start_race(&mut self, node: NodeId, edges: Vec<EdgeId>) -> Transition {
        let mut updates = Vec::new();
        for (slot, &edge) in edges.iter().enumerate() {
            if let Some(Trigger::Wait(wait) | Trigger::TimeEvent(_, wait)) = self.trigger(edge) {
                updates.extend(self.timer(wait, slot).updates);
            }
        }
        Transition {
            updates,
            ..Transition::to(Phase::Race(node, edges))
        }
    }

    pub fn race(&mut self, edges: &[EdgeId]) -> Exits {
        let (mut transitions, mut limits) = (Vec::new(), Vec::new());
        for (slot, &edge) in edges.iter().enumerate() {
            let (wait, transition) = match self
                .trigger(edge)
                .expect("each edge of a race has a trigger")
            {
                Trigger::Signal(node) => {
                    transitions.extend(self.acceptances(&self.win(edge, node), node));
                    continue;
                }
                Trigger::TimeEvent(node, wait) => (wait, self.win(edge, node)),
                Trigger::Wait(wait) => (wait, self.cross(edge)),
            };
            let timer = self.timer(wait, slot);
            transitions.push(timer.expiring(transition));
            limits.extend(timer.limit);
        }
        (waiting_for(&transitions, limits), transitions)
    }

    fn win(&self, edge: EdgeId, node: NodeId) -> Transition {
        let pass = |transition: Transition, edge: EdgeId| {
            let transition = transition.with_effects(&self.labels.edges[edge.index()].effects);
            transition.with_event(Event::Enter(self.game.activity[edge].target, Some(edge)))
        };
        self.approach(edge)
            .into_iter()
            .fold(Transition::to(Phase::Won(edge, node)), pass)
    }
}
