//! Looks through the nodes for what the translation leaves out: elements that are not supported,
//! actions outside the subset of fUML, and words about time.

use hashbrown::HashSet;

use super::label::Labels;
use super::passing::split;
use super::remarks::{Remarks, Scope};
use super::symbols::{Meaning, Symbols, TIME};
use super::texts::Texts;
use crate::graph::reachable;
use crate::ids::IdSet;
use crate::uml::model::{NodeRef, Operation};
use crate::uml::semantics::CallGraph;
use crate::uml::timed::processes::Processes;
use crate::uml::timed::text::syntax::{Clause, Expr};
use crate::uml::timed::text::timing::{has_cued_time, has_time};
use crate::uml::{EdgeId, NodeId, NodeKind, Note};

pub(super) struct Review<'r> {
    pub texts: &'r Texts<'r>,
    pub labels: &'r Labels,
    pub symbols: &'r Symbols,
    pub processes: &'r Processes<'r>,
    pub calls: &'r CallGraph<'r>,
    /// The names that are a clock, a variable or a constant in some activity.
    pub meaningful: &'r HashSet<&'r str>,
    pub remarks: &'r mut Remarks,
}

impl Review<'_> {
    pub fn run(mut self) {
        let (activity, consumed) = (self.texts.activity, self.consumed());
        for id in activity.node_ids() {
            self.element(id);
            self.words(id);
            if self.processes.objects[self.texts.index].computes {
                self.action(id, consumed[id]);
                self.offers(id);
            }
        }
        // A variable that is given an unread value is unknown. A clock cannot be.
        for (id, name) in &self.texts.unread_writes {
            let meaning = self.symbols.meaning(self.texts.index, name);
            if ![Meaning::Unknown, Meaning::Symbol(TIME)].contains(&meaning) {
                let message = format!(
                    "this sets `{name}` in a text that is not understood; assign it on its own"
                );
                self.gap(*id, Scope::Everything, message);
            }
        }
        for note in activity.notes.iter().filter(|it| has_time(&it.text)) {
            if let Some(first) = activity.node_ids().next() {
                self.remarks
                    .untimed(self.at(first), &note.origin, &note.text);
                (self.remarks.gaps.last_mut().expect("it is new")).scope = Scope::Activity;
            }
        }
    }

    fn at(&self, node: NodeId) -> NodeRef {
        NodeRef::new(self.texts.index, node)
    }

    fn gap(&mut self, node: NodeId, scope: Scope, message: String) {
        (self.remarks).gap(
            self.at(node),
            scope,
            &self.texts.activity[node].origin,
            message,
        );
    }

    fn element(&mut self, id: NodeId) {
        let node = &self.texts.activity[id];
        if let Some(name) = node
            .writes
            .as_deref()
            .filter(|it| self.meaningful.contains(it))
        {
            let message =
                format!("this sets `{name}` to a value that is not read; assign it on an edge");
            self.gap(id, Scope::Everything, message);
        }
        let game = &self.processes.games[self.texts.index];
        let flows = game.incoming(id).iter().filter_map(|&it| game.port(it));
        if game.is_join(id) && flows.count() > game.ports(id) {
            let message =
                "several flows into one of several pins are not supported; merge them first";
            self.gap(id, Scope::Everything, message.to_owned());
        }
        match &node.kind {
            NodeKind::Unsupported { what } => {
                let is_local = what.ends_with("Node") || what.ends_with("Region");
                let scope = if is_local {
                    Scope::Activity
                } else {
                    Scope::Everything
                };
                let message = format!("{what} is not supported, and is read as a plain action");
                self.gap(id, scope, message);
            }
            NodeKind::Call { activity } if self.calls.named_by(node).is_none() => {
                let message = format!("`{activity}` is called, but is in none of the files");
                self.gap(id, Scope::Everything, message);
            }
            _ => {}
        }
    }

    /// The name and the body of a node, and the notes on it and on the edges out of it.
    fn words(&mut self, id: NodeId) {
        let (activity, node) = (self.texts.activity, &self.texts.activity[id]);
        let is_read = !self.texts.nodes[id.index()].is_empty() || node.operation.is_some();
        let is_untimed = match &node.kind {
            NodeKind::Action => {
                let awaits_name = self
                    .symbols
                    .is_awaited_in(self.texts.index, &node.name, true);
                !is_read && (awaits_name || has_time(&node.name))
            }
            NodeKind::Send { .. } | NodeKind::Accept { .. } => has_time(split(&node.name).0),
            NodeKind::Decision => {
                let is_test = self.texts.questions[id.index()]
                    .as_ref()
                    .is_some_and(Expr::is_logical);
                !is_test && has_cued_time(&node.name)
            }
            _ => false,
        };
        if is_untimed {
            self.remarks.untimed(self.at(id), &node.origin, &node.name);
        }
        if let Some(body) = node.body.as_ref().filter(|it| has_time(it)) {
            self.remarks.untimed(self.at(id), &node.origin, body);
        }
        let on_edges = node.outgoing.iter().flat_map(|&it| &activity[it].notes);
        for Note { text, origin } in node.notes.iter().chain(on_edges) {
            if has_time(text) {
                self.remarks.untimed(self.at(id), origin, text);
            }
        }
    }

    /// The nodes whose objects may come to be tested, sent, computed with or returned as values.
    fn consumed(&self) -> IdSet<NodeId> {
        let (activity, index) = (self.texts.activity, self.texts.index);
        let objects = &self.processes.objects[index];
        let is_consumed = |&edge: &EdgeId| {
            let (id, target) = (activity[edge].target, &activity[activity[edge].target]);
            let is_run = match target.operation {
                Some(Operation::Function { .. }) => true,
                Some(_) => false,
                None => target.kind != NodeKind::Action,
            };
            let is_argument =
                is_run && activity[edge].pins[1].is_some_and(|it| target.pins[it].is_argument);
            let mut signals = self.labels.nodes[id.index()].signals.iter();
            let is_result =
                objects.parameter(id).is_some() && !self.processes.roots.contains(&index);
            objects.inlet_of(edge).is_some()
                && (target.kind == NodeKind::Decision
                    || is_argument
                    || is_result
                    || signals.any(|it| it.hides_values && objects.parameter(id).is_some()))
        };
        let sources = activity
            .edge_ids()
            .filter(is_consumed)
            .map(|it| activity[it].source);
        reachable(activity.nodes.len(), sources, |node, ahead| {
            let edges = objects.inlets(node).iter().flat_map(|it| &it.edges);
            ahead.extend(edges.map(|&it| activity[it].source));
        })
    }

    /// Names an action outside the subset. It is run as a plain action, which gives one object of
    /// unknown value at each output.
    fn action(&mut self, id: NodeId, is_consumed: bool) {
        let node = &self.texts.activity[id];
        let takes_list = self.processes.objects[self.texts.index].takes_lists(id);
        let what = match &node.operation {
            _ if matches!(node.kind, NodeKind::Unsupported { .. }) => return,
            Some(Operation::Other(what)) => what.clone(),
            Some(Operation::Function { package, name })
                if self.texts.passing.foreign.contains(&id) =>
            {
                format!("the function {name} of {package}")
            }
            _ if takes_list && (node.operation.is_some() || node.kind != NodeKind::Action) => {
                "a pin that takes no object or several".to_owned()
            }
            None if node.kind == NodeKind::Action && is_consumed => "an opaque action".to_owned(),
            _ => return,
        };
        let outside = format!(
            "`{}` is outside the subset of fUML that is run: {what}",
            node.title()
        );
        match is_consumed || node.kind == NodeKind::Decision {
            true => self.gap(
                id,
                Scope::Behind,
                format!("{outside}; what it gives is not known"),
            ),
            false => self.gap(id, Scope::Findings, outside),
        }
    }

    /// An object goes along every flow that it is offered to. That is wrong for flows that compete
    /// for it, and for those that have a guard, a wait or an assignment.
    fn offers(&mut self, id: NodeId) {
        let (activity, mut pins) = (self.texts.activity, HashSet::new());
        let is_copied = matches!(activity[id].kind, NodeKind::Fork | NodeKind::Join);
        for edge in self.processes.objects[self.texts.index].offers(id) {
            let [guard, other] = &self.texts.edges[edge.index()];
            let has_effect = |(clause, text): &(Clause, String)| match clause {
                Clause::Test(test) => test.is_logical(),
                Clause::Prose => has_time(text),
                Clause::Assign(..) | Clause::Wait(_) => true,
            };
            let pin = activity[edge].pins[0];
            let is_shared = !pins.insert(pin) && (pin.is_some() || !activity[id].kind.is_action());
            let message = if !guard.is_empty() || other.iter().any(has_effect) {
                "the text on this object flow is not read; put a decision or a merge before it"
            } else if is_shared && !is_copied {
                "this object flow competes with another for one object, which is not supported; a fork gives it to both"
            } else {
                continue;
            };
            (self.remarks).gap(
                self.at(id),
                Scope::Behind,
                &activity[edge].origin,
                message.to_owned(),
            );
        }
    }
}
