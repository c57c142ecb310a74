//! Builds the graph of a use case, with a copy of each activity for each call of it.

use tazo_checker::limits::poll;

use super::actions::{Access, Actions};
use super::guards::Branches;
use super::notes;
use super::reader::Reader;
use super::remarks::Remarks;
use crate::uml::crud::model::condition::Condition;
use crate::uml::crud::model::lifecycle::{CASCADE, READ};
use crate::uml::crud::model::use_case::{
    Arrow, ArrowId, Claim, OUTERMOST, Place, PlaceId, ROOT, Role, ScopeId, UseCase,
};
use crate::uml::limits::USE_CASE_NODES;
use crate::uml::model::NodeRef;
use crate::uml::semantics::Exit;
use crate::uml::{EdgeId, NodeId, NodeKind};
use crate::{Diagnostic, DiagnosticKind};

/// One call of an activity, or the use case's own.
#[derive(Clone, Copy)]
struct Call {
    activity: usize,
    /// The call that makes it.
    caller: Option<usize>,
    scope: ScopeId,
    /// The place that its first token comes from.
    from: PlaceId,
    /// Where the call's token goes in the end, if it can hold only one.
    back: Option<PlaceId>,
}

/// The places of one node.
struct Chain {
    /// Where the edges that it waits for arrive.
    join: Option<PlaceId>,
    first: PlaceId,
    last: PlaceId,
}

struct Expander<'e, 'a> {
    reader: &'e mut Reader<'a>,
    actions: &'e Actions<'a>,
    remarks: &'e mut Remarks,
    calls: Vec<Call>,
    use_case: UseCase,
}

/// The use case of an activity that has nodes.
pub(super) fn expand<'a>(
    reader: &mut Reader<'a>,
    activity: usize,
    actions: &Actions<'a>,
    remarks: &mut Remarks,
) -> Result<UseCase, Diagnostic> {
    let drawn = &reader.diagrams.activities[activity];
    let use_case = UseCase {
        activity,
        name: drawn.name.clone(),
        objects: actions.objects.list.clone(),
        pre: Vec::new(),
        places: Vec::new(),
        arrows: Vec::new(),
        scopes: vec![None],
    };
    let start = reader.games[activity].starts.first();
    let node = start.copied().unwrap_or(NodeId::new(0));
    let mut expander = Expander {
        reader,
        actions,
        remarks,
        calls: vec![Call {
            activity,
            caller: None,
            scope: OUTERMOST,
            from: ROOT,
            back: None,
        }],
        use_case,
    };
    expander.place(NodeRef { activity, node }, Role::Pass, OUTERMOST);
    expander.place(NodeRef { activity, node }, Role::End, OUTERMOST);
    let mut next = 0;
    while let Some(call) = expander.calls.get(next) {
        poll();
        let called = &expander.reader.diagrams.activities[call.activity];
        expander.reader.expanded += called.nodes.len() + called.edges.len();
        if expander.reader.expanded > USE_CASE_NODES.max {
            return Err((drawn.origin).diagnostic(DiagnosticKind::Limit, USE_CASE_NODES.exceeded()));
        }
        expander.add_call(next);
        next += 1;
    }
    Ok(expander.use_case)
}

impl Expander<'_, '_> {
    fn place(&mut self, node_ref: NodeRef, role: Role, scope: ScopeId) -> PlaceId {
        self.use_case.places.push(Place {
            node_ref,
            role,
            scope,
            incoming: Vec::new(),
            outgoing: Vec::new(),
            claims: Vec::new(),
            post: Vec::new(),
            endings: Vec::new(),
            guesses: Vec::new(),
            is_suspect: false,
        });
        PlaceId::new(self.use_case.places.len() - 1)
    }

    /// An arrow that enters no node.
    fn link(&mut self, source: PlaceId, target: PlaceId) -> &mut Arrow {
        let UseCase { places, arrows, .. } = &mut self.use_case;
        places[source].outgoing.push(ArrowId::new(arrows.len()));
        places[target].incoming.push(ArrowId::new(arrows.len()));
        arrows.push(Arrow {
            source,
            target,
            port: 0,
            guard: None,
            enters: false,
            edge: None,
            length: 0,
        });
        arrows.last_mut().expect("one was added")
    }

    fn enter(&mut self, source: PlaceId, target: PlaceId, edge: Option<EdgeId>) -> &mut Arrow {
        let node = self.use_case.places[target]
            .node_ref
            .of(self.reader.diagrams);
        let arrow = self.link(source, target);
        (arrow.enters, arrow.edge, arrow.length) = (true, edge, u32::from(!node.implicit));
        arrow
    }

    /// Gives a place a role, or if it has one, a place after it.
    fn then(&mut self, place: PlaceId, role: Role) -> PlaceId {
        if let Role::Access(object, event) = role {
            self.use_case.objects[object].events.insert(event);
        }
        let last = &mut self.use_case.places[place];
        if last.role == Role::Pass {
            last.role = role;
            return place;
        }
        let (node_ref, scope) = (last.node_ref, last.scope);
        let next = self.place(node_ref, role, scope);
        self.link(place, next);
        next
    }

    fn add_call(&mut self, index: usize) {
        let call = self.calls[index];
        let activity = &self.reader.diagrams.activities[call.activity];
        let game = self.reader.games[call.activity].clone();
        let chains = activity.node_ids().map(|node| self.add_node(index, node));
        let chains: Vec<_> = chains.collect();
        let from = match game.starts.len() {
            0 => self.then(call.from, Role::End),
            1 => call.from,
            _ => self.then(call.from, Role::Fork),
        };
        for start in &game.starts {
            self.enter(from, chains[start.index()].first, None);
        }
        for node in activity.node_ids() {
            let last = chains[node.index()].last;
            match game.exit(node) {
                Exit::EndActivity => self.end(call, last, Role::Finish),
                Exit::EndToken => self.end(call, last, Role::End),
                Exit::Choice | Exit::Fork => self.add_edges(call, node, &chains),
            }
        }
    }

    /// Adds the edges out of a node, given the places of all the nodes of its call.
    fn add_edges(&mut self, call: Call, node: NodeId, chains: &[Chain]) {
        let game = self.reader.games[call.activity].clone();
        let (activity, edges) = (game.activity, game.outgoing(node));
        let mut last = chains[node.index()].last;
        let at = NodeRef::new(call.activity, node);
        let Branches {
            guards,
            looked_up,
            guesses,
        } = Branches::read(self.reader, at, edges, self.actions, self.remarks);
        for object in looked_up {
            last = self.then(last, Role::Access(object, READ));
        }
        self.use_case.places[last].guesses.extend(guesses);
        let is_join = matches!(self.use_case.places[last].role, Role::Join { .. });
        if game.is_fork(node) {
            last = self.then(last, Role::Fork);
        } else if is_join && guards.iter().any(Option::is_some) {
            last = self.then(last, Role::Pass);
        }
        for (&edge, guard) in edges.iter().zip(guards) {
            let chain = &chains[activity[edge].target.index()];
            let port = chain.join.zip(game.port(edge));
            self.add_edge(last, port.unwrap_or((chain.first, 0)), edge, guard);
        }
    }

    fn add_edge(
        &mut self,
        mut source: PlaceId,
        (target, port): (PlaceId, usize),
        edge: EdgeId,
        guard: Option<Condition>,
    ) {
        if guard.is_some() && self.use_case.places[source].role == Role::Fork {
            source = self.then(source, Role::Pass);
        }
        let arrow = self.enter(source, target, Some(edge));
        (arrow.port, arrow.guard) = (port, guard);
    }

    /// Ends a token, or sends it back to the caller.
    fn end(&mut self, call: Call, place: PlaceId, role: Role) {
        match call.back {
            Some(back) => _ = self.link(place, back),
            None => _ = self.then(place, role),
        }
    }

    fn add_node(&mut self, index: usize, node: NodeId) -> Chain {
        let call = self.calls[index];
        let node_ref = NodeRef {
            activity: call.activity,
            node,
        };
        let drawn = node_ref.of(self.reader.diagrams);
        let game = &self.reader.games[call.activity];
        let (ports, awaits) = (game.ports(node), None);
        let join = game
            .is_join(node)
            .then(|| self.place(node_ref, Role::Join { ports, awaits }, call.scope));
        let first = match join {
            Some(join) if drawn.kind == NodeKind::Join => join,
            Some(join) => self.then(join, Role::Pass),
            None => self.place(node_ref, Role::Pass, call.scope),
        };
        let mut last = first;
        for access in self.actions.at(node_ref) {
            last = self.add_access(last, access);
        }
        if let Some(&object) = self.actions.mentions.get(&node_ref) {
            let guess = format!("`{}` is taken to leave it as it is", drawn.name);
            self.use_case.places[first].guesses.push((object, guess));
        }
        match drawn.kind {
            NodeKind::Final => {
                for item in notes::post(drawn, self.reader.settings) {
                    let place = &mut self.use_case.places[first];
                    let not = if item.held { "" } else { "not " };
                    place
                        .claims
                        .extend(self.actions.objects.claim(&item).map(|condition| Claim {
                            text: format!("{not}{}", item.text),
                            condition,
                            needed_by: None,
                        }));
                    (place.post).extend((index == 0).then(|| self.reader.literal(&item)));
                }
            }
            _ => {
                if let Some(callee) = self.reader.callee(drawn) {
                    last = self.call(index, first, callee);
                }
            }
        }
        Chain { join, first, last }
    }

    /// Adds an event at a place or after it, and gives the place of the event.
    fn add_access(&mut self, mut place: PlaceId, access: &Access) -> PlaceId {
        let (objects, &Access { object, event, .. }) = (&self.actions.objects, access);
        let (whole, role) = (&objects.list[object], Role::Access(object, event));
        let removing = whole.lifecycle.removing(event);
        let parts = if removing.is_empty() {
            Vec::new()
        } else {
            objects.parts(object)
        };
        if parts.is_empty() {
            place = self.then(place, role);
        } else {
            // The parts go first, and only if the whole will.
            let choice = self.then(place, Role::Pass);
            let Place {
                node_ref, scope, ..
            } = self.use_case.places[choice];
            let mut last = self.place(node_ref, Role::Pass, scope);
            self.link(choice, last).guard = Some(Condition::Is(object, removing));
            self.reader.expanded += parts.len();
            for part in parts {
                last = self.then(last, Role::Access(part, CASCADE));
            }
            place = self.then(last, role);
            self.link(choice, place).guard = Some(Condition::Is(object, !removing));
        }
        let own = &mut self.use_case.places[place];
        let may_be_no_object =
            !access.is_plain && !whole.is_declared && !self.actions.sought.contains(&object);
        own.is_suspect = may_be_no_object || access.is_for_all;
        if access.is_guess {
            let (text, event) = (
                own.node_ref.of(self.reader.diagrams).title(),
                &whole.lifecycle.events[event],
            );
            own.guesses.push((
                object,
                format!("`{text}` is taken to {event} {}", whole.name),
            ));
        }
        place
    }

    /// Lets a place call an activity, and gives the place that the token comes back to.
    fn call(&mut self, index: usize, place: PlaceId, activity: usize) -> PlaceId {
        let Place {
            node_ref, scope, ..
        } = self.use_case.places[place];
        let mut callers = std::iter::successors(Some(index), |&it| self.calls[it].caller);
        if callers.any(|it| self.calls[it].activity == activity) {
            let origin = &node_ref.of(self.reader.diagrams).origin;
            self.remarks.unsupported(origin, "recursive call");
            return place;
        }
        let back = self.place(node_ref, Role::Pass, scope);
        let mut call = Call {
            activity,
            caller: Some(index),
            scope,
            from: place,
            back: Some(back),
        };
        if self.reader.games[activity].is_concurrent() {
            (call.scope, call.back) = (ScopeId::new(self.use_case.scopes.len()), None);
            self.use_case.scopes.push(Some(back));
            self.use_case.places[place].role = Role::Fork;
            self.use_case.places[back].role = Role::Join {
                ports: 1,
                awaits: Some(call.scope),
            };
            call.from = self.place(node_ref, Role::Pass, call.scope);
            self.link(place, call.from);
            self.link(place, back);
        }
        self.calls.push(call);
        match call.back {
            Some(back) => back,
            None => self.then(back, Role::Pass),
        }
    }
}
