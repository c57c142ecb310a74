//! Where the objects of one frame wait.

use std::collections::BTreeMap;

use super::Plan;
use crate::uml::model::NodeRef;
use crate::uml::timed::automata::automaton::Automata;
use crate::uml::timed::automata::fifo::Fifo;
use crate::uml::timed::names::Names;
use crate::uml::timed::processes::Frame;
use crate::uml::timed::slot::Slot;
use crate::uml::{NodeId, NodeKind};

#[derive(Default)]
pub(super) struct Stores {
    /// The queue of each inlet of each node.
    pub inlets: BTreeMap<NodeId, Vec<Fifo>>,
    /// The variable of each input parameter whose value is known, by position.
    pub arguments: BTreeMap<usize, String>,
    /// The queue of each output parameter, which the caller empties.
    pub results: BTreeMap<usize, Fifo>,
    /// If a final node must wait for them: how many nodes are forwarding an object.
    pub forwarding: Option<String>,
    /// The call that empties the inlets.
    pub clear: Option<String>,
}

impl Stores {
    /// `room` is the length of each queue.
    pub fn new(
        plan: &Plan,
        frame: &Frame,
        room: usize,
        automata: &mut Automata,
        names: &mut Names,
    ) -> Self {
        let (processes, mut stores) = (plan.processes, Self::default());
        let (objects, activity) = (
            &processes.objects[frame.activity],
            processes.games[frame.activity].activity,
        );
        let own = &processes.list[frame.main().index()].name;
        let is_known = |slot| plan.symbols.slots.contains_key(&slot);
        let mut fifo = |node: NodeId, slot| {
            let title = format!("{own} {}", activity[node].title());
            Fifo::new(&title, is_known(slot).into(), room, automata, names)
        };
        for node in activity
            .node_ids()
            .filter(|&it| !objects.inlets(it).is_empty())
        {
            let slots = (0..objects.inlets(node).len())
                .map(|it| Slot::Inlet(NodeRef::new(frame.activity, node), it));
            stores
                .inlets
                .insert(node, slots.map(|slot| fifo(node, slot)).collect());
        }
        for (node, position) in objects.parameters(true).filter(|_| frame.caller.is_some()) {
            stores
                .results
                .entry(position)
                .or_insert_with(|| fifo(node, Slot::Result(frame.activity, position)));
        }
        let integer = automata.integer.clone();
        let mut declare = |what: &str, declaration: &dyn Fn(&str) -> String| {
            let name = names.fresh_for_labels(&format!("{own}_{what}"));
            automata.declarations.push(declaration(&name));
            name
        };
        for (_, position) in objects.parameters(false) {
            if is_known(Slot::Argument(frame.activity, position)) {
                let name = declare("argument", &|name| format!("{integer} {name};"));
                stores.arguments.insert(position, name);
            }
        }
        let has_final = activity.nodes.iter().any(|it| it.kind == NodeKind::Final);
        if has_final && activity.node_ids().any(|it| objects.only_forwards(it)) {
            stores.forwarding = Some(declare("forwarding", &|name| format!("int {name};")));
        }
        if !stores.inlets.is_empty() {
            let updates = stores.inlets.values().flatten().flat_map(Fifo::clear);
            let updates = updates.chain(stores.forwarding.iter().map(|it| format!("{it} = 0")));
            let body = String::from_iter(updates.map(|it| format!("\n    {it};")));
            stores.clear =
                Some(declare("clear", &|name| format!("void {name}() {{{body}\n}}")) + "()");
        }
        stores
    }

    /// The test that a node has an object at each inlet.
    pub fn is_supplied(&self, node: NodeId) -> String {
        let tests = self.inlets[&node].iter().map(Fifo::is_filled);
        format!("({})", Vec::from_iter(tests).join(" && "))
    }
}
