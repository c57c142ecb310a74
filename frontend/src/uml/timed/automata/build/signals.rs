//! How a token sends a signal, and how it accepts one.

use super::{Builder, Exits};
use crate::uml::NodeId;
use crate::uml::generated::any_of;
use crate::uml::timed::automata::automaton::{
    Event, Exchange, Phase, Shortage, Sojourn, Transition,
};
use crate::uml::timed::automata::routes::{Passage, Route};
use crate::uml::timed::labels::condition::{Case, Data};
use crate::uml::timed::labels::label::SignalUse;
use crate::uml::timed::labels::resolve::number_data;
use crate::uml::timed::labels::term::Term;
use crate::uml::timed::slot::Slot;

/// What a trace says where a signal finds its queue full.
const FULL: &str = "finds the queue full";

impl<'b> Builder<'b> {
    /// The signal that a node sends, if it sends one.
    pub fn sent_at(&self, node: NodeId) -> Option<&'b SignalUse> {
        self.labels.nodes[node.index()]
            .signals
            .iter()
            .find(|it| it.sends)
    }

    /// The registers for the values of a signal.
    fn registers(&mut self, signal: usize) -> Vec<String> {
        let slots = (0..).map(|position| Slot::Signal(signal, position));
        slots.map_while(|slot| self.register(slot)).collect()
    }

    /// The variables in which this process offers the values of a signal.
    fn offered(&self, route: &'b Route) -> &'b [String] {
        let own = route
            .meetings
            .iter()
            .find(|it| it.sender == Some(self.process));
        own.map_or(&[], |it| &it.offered)
    }

    /// The values of a signal are computed on arrival, however long it then waits for a receiver.
    pub fn prepare(&mut self, node: NodeId, used: &SignalUse) -> Exits {
        if used.values.is_empty() {
            return self.send(node, used);
        }
        let (registers, mut transition) = (
            self.registers(used.signal),
            Transition::to(Phase::Offering(node)),
        );
        for (register, value) in registers.iter().zip(used.values.iter().flatten()) {
            transition = transition.with_value(register, value);
        }
        let offers = self
            .offered(&self.plan.routes[used.signal])
            .iter()
            .zip(&registers);
        let offers = offers.map(|(offered, register)| format!("{offered} = {register}"));
        (Sojourn::Instant, vec![transition.with_updates(offers)])
    }

    pub fn send(&mut self, node: NodeId, used: &SignalUse) -> Exits {
        let (route, registers) = (&self.plan.routes[used.signal], self.registers(used.signal));
        let done = self.exchange(Transition::to(Phase::Done(node)), node, used);
        if let Some(queue) = &route.queue {
            let full =
                Transition::to(Phase::Overflowing(node)).with_event(Event::Remark(node, FULL));
            let transitions = [
                done.when(Case::of_texts([queue.has_room(1)]))
                    .with_updates(queue.push(&registers)),
                full.when(Case::of_texts([format!("!{}", queue.has_room(1))])),
            ];
            return (
                Sojourn::Instant,
                transitions.map(|it| it.contended(true)).into(),
            );
        }
        if self.plan.signals[used.signal].open && !self.plan.signals[used.signal].is_external {
            return (Sojourn::Instant, vec![done]);
        }
        let meetings = route
            .meetings
            .iter()
            .filter(|it| it.sender.is_none_or(|it| it == self.process));
        let mut transitions = Vec::from_iter(meetings.map(|it| done.clone().sending(it.channel)));
        for output in route.outputs.iter().filter(|it| suits(used, it)) {
            let tests = registers
                .iter()
                .zip(output.texts())
                .map(|(own, it)| format!("{own} == {it}"));
            transitions.extend(
                output
                    .channel
                    .map(|it| done.clone().when(Case::of_texts(tests)).sending(it)),
            );
        }
        if let Some(listed) = &route.listed {
            let is_listed = |(register, values): (&String, &Vec<i32>)| {
                let runs = values.chunk_by(|a, b| a + 1 == *b);
                any_of(runs.map(|run| {
                    let [low, high] = [run[0], run[run.len() - 1]].map(|it| number_data(it).text);
                    format!("{register} >= {low} && {register} <= {high}")
                }))
            };
            let all = Vec::from_iter(registers.iter().zip(listed).map(is_listed)).join(" && ");
            let beyond = Transition::to(Phase::Crowded(node, Shortage::Values));
            let prompt = self.prompt(node, "unlisted");
            transitions.push(
                beyond
                    .when(Case::of_texts([format!("!({all})")]))
                    .sending(prompt),
            );
        }
        (Sojourn::Blocked, transitions)
    }

    /// The transition, for each way in which a signal can come to the node.
    pub fn acceptances(&mut self, transition: &Transition, node: NodeId) -> Vec<Transition> {
        let mut transitions = Vec::new();
        for used in &self.labels.nodes[node.index()].signals {
            let (route, registers) = (&self.plan.routes[used.signal], self.registers(used.signal));
            let accepted = self.exchange(transition.clone(), node, used);
            let taking = |values: &[String]| {
                let loads = registers
                    .iter()
                    .zip(values)
                    .map(|(own, it)| format!("{own} = {it}"));
                accepted
                    .clone()
                    .with_updates(loads)
                    .with_effects(&used.bindings)
            };
            let matching = |values: &[String]| {
                let asked = values.iter().zip(&used.values);
                let test = |(value, asked): (_, &Option<Data>)| {
                    Some(format!("{value} == {}", asked.as_ref()?.text))
                };
                Vec::from_iter(asked.filter_map(test))
            };
            if let Some(queue) = &route.queue {
                let tests = [vec![queue.is_filled()], matching(&queue.head())].concat();
                let transition = taking(&queue.head()).with_updates(queue.pop());
                let transition = transition.when(Case::of_texts(tests)).contended(true);
                transitions.push(transition.sending(self.prompt(node, "accepts")));
                continue;
            }
            for meeting in route
                .meetings
                .iter()
                .filter(|it| it.sender != Some(self.process))
            {
                let transition = taking(&meeting.offered)
                    .with_updates(meeting.offered.iter().map(|it| format!("{it} = 0")))
                    .when(Case::of_texts(matching(&meeting.offered)));
                transitions.push(transition.receiving(meeting.channel));
            }
            for input in route.inputs.iter().filter(|it| suits(used, it)) {
                transitions.push(Transition {
                    channel: input.channel.map(|it| (it, false)),
                    ..taking(&input.texts())
                });
            }
        }
        transitions
    }

    fn exchange(&mut self, transition: Transition, node: NodeId, used: &SignalUse) -> Transition {
        let (signal, sends) = (used.signal, used.sends);
        let symbols = self.plan.symbols;
        let sorts = (0..).map(|it| symbols.slot_sorts[&Slot::Signal(signal, it)]);
        Transition {
            values: self.registers(signal).into_iter().zip(sorts).collect(),
            ..transition.with_event(Event::Signal(node, Exchange { signal, sends }))
        }
    }
}

/// Whether a message agrees with the constants that a node sends or asks for.
fn suits(used: &SignalUse, passage: &Passage) -> bool {
    used.values.iter().zip(&passage.values).all(|(own, value)| {
        match own.as_ref().map(|it| &it.term) {
            Some(Term::Constant(own, _)) => own == value,
            _ => true,
        }
    })
}
