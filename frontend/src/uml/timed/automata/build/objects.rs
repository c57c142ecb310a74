//! How nodes take objects from their inlets, and pass objects on.

use std::collections::BTreeMap;

use super::stores::Stores;
use super::{Builder, Exits};
use crate::uml::model::NodeRef;
use crate::uml::timed::automata::automaton::{Event, Phase, Shortage, Sojourn, Transition, Update};
use crate::uml::timed::automata::fifo::Fifo;
use crate::uml::timed::labels::condition::{Case, Data};
use crate::uml::timed::labels::label::Transfer;
use crate::uml::timed::processes::threads::Entry;
use crate::uml::timed::slot::Slot;
use crate::uml::{EdgeId, NodeId};

impl<'b> Builder<'b> {
    fn stores(&self) -> &'b Stores {
        &self.shared.stores
    }

    /// Takes an object from each inlet, as soon as all have one.
    pub fn fetch(&mut self, node: NodeId) -> Transition {
        let mut transition = Transition::to(Phase::Ready(node))
            .when(Case::of_texts([self.stores().is_supplied(node)]))
            .sending(self.prompt(node, "takes"))
            .with_event(Event::Objects(node));
        for (inlet, queue) in self.stores().inlets[&node].iter().enumerate() {
            let slot = Slot::Inlet(NodeRef::new(self.activity, node), inlet);
            if let Some(register) = self.register(slot) {
                transition = transition.with_updates([format!("{register} = {}", queue.head()[0])]);
                transition
                    .values
                    .push((register, self.plan.symbols.slot_sorts[&slot]));
            }
            transition = transition.with_updates(queue.pop());
        }
        transition
    }

    /// A control token waits at a node for its objects.
    pub fn await_objects(&mut self, node: NodeId) -> Exits {
        let is_contended = self.threads.can_meet_at(node);
        (
            Sojourn::Blocked,
            vec![self.fetch(node).contended(is_contended)],
        )
    }

    /// Starts the thread of a node that runs on objects. On a cycle, the start must not always come
    /// first, or nothing else would ever move.
    pub fn start_on_objects(&mut self, node: NodeId) -> Transition {
        let mut transition = self.fetch(node).contended(self.objects.is_on_cycle(node));
        transition.events.insert(0, Event::Enter(node, None));
        transition.with_updates(self.forwarding("++"))
    }

    /// Counts this thread in or out among those that only forward an object.
    pub fn forwarding(&self, step: &str) -> Option<String> {
        let forwards =
            matches!(self.entry(), Entry::Objects(node) if self.objects.only_forwards(node));
        let counter = self.stores().forwarding.as_ref().filter(|_| forwards)?;
        Some(format!("{counter}{step}"))
    }

    /// The tests that none of the wanted nodes can start on its objects.
    pub fn none_starts(&self, wanted: impl Fn(NodeId) -> bool) -> Vec<String> {
        let nodes = self.stores().inlets.keys().copied();
        let nodes = nodes.filter(|&it| self.objects.runs_on_objects(it) && wanted(it));
        nodes
            .map(|it| format!("!{}", self.stores().is_supplied(it)))
            .collect()
    }

    /// A final node waits for the objects that are only being forwarded, so that each result that
    /// has been computed reaches its parameter.
    pub fn settle(&mut self, node: NodeId) -> Exits {
        let mut tests = self.none_starts(|it| self.objects.only_forwards(it));
        tests.extend(
            self.stores()
                .forwarding
                .iter()
                .map(|it| format!("{it} == 0")),
        );
        let transition = Transition::to(Phase::Leaving(node)).when(Case::of_texts(tests));
        (
            Sojourn::Blocked,
            vec![
                transition
                    .sending(self.prompt(node, "ends"))
                    .contended(true),
            ],
        )
    }

    /// The transition that stops the network if the thread's node could run again, while its token
    /// waits further on. The second run would start too late.
    pub fn second_run(&mut self, phase: &Phase, sojourn: &Sojourn) -> Option<Transition> {
        let first = match self.entry() {
            // A node that takes a list would have run once.
            Entry::Objects(first) if !self.objects.takes_lists(first) => first,
            _ => return None,
        };
        let has_left = self.node(phase)? != first
            || phase.is_stopped()
            || matches!(phase, Phase::Waiting(_) | Phase::Race(..));
        (has_left && *sojourn != Sojourn::Instant && !matches!(phase, Phase::Settling(_))).then(
            || {
                Transition::to(Phase::Crowded(first, Shortage::Runs))
                    .when(Case::of_texts([self.stores().is_supplied(first)]))
                    .sending(self.prompt(first, "again"))
            },
        )
    }

    /// An input parameter takes the argument of the call.
    pub fn take_argument(&mut self, node: NodeId) -> Option<Transition> {
        let (position, false) = self.objects.parameter(node)? else {
            return None;
        };
        let argument = self.stores().arguments.get(&position)?;
        let register = self.register(Slot::Argument(self.activity, position))?;
        Some(Transition::to(Phase::Done(node)).with_updates([format!("{register} = {argument}")]))
    }

    /// The transition that calls an activity, with the arguments handed over.
    pub fn with_arguments(&self, mut transition: Transition, node: NodeId) -> Transition {
        let callee = &self.callee(node).expect("the node calls").stores;
        for (slot, value) in &self.labels.nodes[node.index()].transfers {
            if let (Slot::Argument(_, position), Some(value)) = (slot, value) {
                transition = transition.with_value(&callee.arguments[position], value);
            }
        }
        transition.with_updates(callee.results.values().flat_map(Fifo::clear))
    }

    /// The transitions by which a node passes its objects on; none if it has no objects. A call
    /// first passes on its results, one at a time.
    pub fn pass_objects(&mut self, node: NodeId) -> Vec<Transition> {
        let own = self.labels.nodes[node.index()].transfers.iter();
        let mut plain = Vec::from_iter(own.filter(|it| matches!(it.0, Slot::Result(..))));
        let mut returned = BTreeMap::<_, Vec<_>>::new();
        for edge in self.objects.offers(node) {
            let transfers = &self.labels.edges[edge.index()].transfers;
            match self.plan.processes.result_on(self.activity, edge) {
                Some(result) => returned.entry(result).or_default().extend(transfers),
                None => plain.extend(transfers),
            }
        }
        if plain.is_empty() && returned.is_empty() {
            return Vec::new();
        }
        let (mut transitions, mut drained) = (Vec::new(), Vec::new());
        let results = self.callee(node).map(|it| &it.stores.results);
        for ((callee, position), transfers) in returned {
            let queue = &results.expect("the node calls")[&position];
            let register = self.register(Slot::Result(callee, position));
            let load = register.map(|it| format!("{it} = {}", queue.head()[0]));
            let transition = Transition::to(Phase::Done(node))
                .with_updates(load)
                .with_updates(queue.pop());
            let tests = [drained.clone(), vec![queue.is_filled()]].concat();
            transitions.extend(self.pushing(transition, tests, &transfers, node));
            drained.push(format!("!{}", queue.is_filled()));
        }
        let unused = results
            .into_iter()
            .flat_map(|it| it.values().flat_map(Fifo::clear));
        let leaving = Transition::to(Phase::Leaving(node)).with_updates(unused);
        transitions.extend(self.pushing(leaving, drained, &plain, node));
        transitions
    }

    /// The token leaves its object at the end of an object flow, and ends.
    pub fn deliver(&self, edge: EdgeId) -> Vec<Transition> {
        let transfers = Vec::from_iter(&self.labels.edges[edge.index()].transfers);
        self.pushing(
            self.end_token(),
            Vec::new(),
            &transfers,
            self.game.activity[edge].source,
        )
    }

    /// The transition with objects put into their queues, where the tests hold and there is room;
    /// and the one that stops the network where there is none.
    fn pushing(
        &self,
        mut transition: Transition,
        tests: Vec<String>,
        transfers: &[&Transfer],
        node: NodeId,
    ) -> Vec<Transition> {
        let mut counts = BTreeMap::new();
        for (slot, value) in transfers {
            let (text, reads) = value
                .clone()
                .map_or_else(Default::default, |Data { text, reads, .. }| (text, reads));
            let updates = self.queue(*slot).push(&[text]).into_iter();
            transition
                .updates
                .extend(updates.map(|it| Update::Own(it, reads.clone())));
            *counts.entry(*slot).or_insert(0) += 1;
            transition = transition.contended(value.is_some() && self.has_rivals(*slot, node));
        }
        let rooms = Vec::from_iter(
            counts
                .iter()
                .map(|(&slot, &count)| self.queue(slot).has_room(count)),
        );
        let crowded = (!rooms.is_empty()).then(|| {
            let lacks = format!("!({})", rooms.join(" && "));
            Transition::to(Phase::Crowded(node, Shortage::Objects))
                .when(Case::of_texts(tests.iter().cloned().chain([lacks])))
        });
        let transition = transition.when(Case::of_texts(tests.into_iter().chain(rooms)));
        [transition].into_iter().chain(crowded).collect()
    }

    fn queue(&self, slot: Slot) -> &'b Fifo {
        match slot {
            Slot::Inlet(at, inlet) => &self.stores().inlets[&at.node][inlet],
            Slot::Result(_, position) => &self.stores().results[&position],
            Slot::Signal(..) | Slot::Argument(..) => unreachable!("no object waits there"),
        }
    }

    /// Whether another token than that at a node may put an object into a queue.
    fn has_rivals(&self, slot: Slot, node: NodeId) -> bool {
        let is_shared = match slot {
            Slot::Inlet(at, inlet) => {
                let edges = &self.objects.inlets(at.node)[inlet].edges;
                edges
                    .iter()
                    .any(|&it| self.game.activity[it].source != node)
            }
            _ => self
                .objects
                .parameters(true)
                .any(|it| it.0 != node && Slot::Result(self.activity, it.1) == slot),
        };
        is_shared || self.threads.can_meet_at(node)
    }
}
