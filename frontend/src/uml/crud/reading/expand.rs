//! Builds the graph of a use case, with a copy of each activity for each call of it.

use tazo_checker::limits::checkpoint;

use super::objects::Objects;
use super::{Reader, Remarks, guards, notes};
use crate::uml::crud::condition::Condition;
use crate::uml::crud::use_case::{Arrow, Place, ROOT, Role, ScopeId, Spot, SpotId, UseCase};
use crate::uml::limits::USE_CASE_NODES;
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
    /// The spot that its first token comes from.
    from: SpotId,
    /// Where its token goes in the end, if it can hold only one.
    back: Option<SpotId>,
}

/// The spots of one node.
struct Chain {
    /// Where the edges that it waits for arrive.
    join: Option<SpotId>,
    first: SpotId,
    last: SpotId,
}

struct Expander<'e, 'a> {
    reader: &'e mut Reader<'a>,
    objects: &'e Objects<'a>,
    remarks: &'e mut Remarks,
    calls: Vec<Call>,
    use_case: UseCase,
}

/// The use case of an activity that has nodes.
pub(super) fn expand<'a>(
    reader: &mut Reader<'a>,
    activity: usize,
    objects: Objects<'a>,
    remarks: &mut Remarks,
) -> Result<UseCase, Diagnostic> {
    let drawn = &reader.diagrams.activities[activity];
    let pre = notes::pre(drawn, reader.settings);
    let use_case = UseCase {
        activity,
        name: drawn.name.clone(),
        objects: Vec::new(),
        pre: pre.iter().map(|item| reader.literal(item)).collect(),
        spots: Vec::new(),
        arrows: Vec::new(),
        scopes: vec![None],
    };
    let start = reader.games[activity].starts.first();
    let node = start.copied().unwrap_or(NodeId::new(0));
    let mut expander = Expander {
        reader,
        objects: &objects,
        remarks,
        calls: vec![Call {
            activity,
            caller: None,
            scope: 0,
            from: ROOT,
            back: None,
        }],
        use_case,
    };
    expander.spot(Place { activity, node }, Role::Pass, 0);
    expander.spot(Place { activity, node }, Role::End, 0);
    let mut next = 0;
    while let Some(call) = expander.calls.get(next) {
        checkpoint();
        let called = &expander.reader.diagrams.activities[call.activity];
        expander.reader.expanded += called.nodes.len() + called.edges.len();
        if expander.reader.expanded > USE_CASE_NODES.max {
            return Err((drawn.origin).diagnostic(DiagnosticKind::Limit, USE_CASE_NODES.exceeded()));
        }
        expander.add_call(next);
        next += 1;
    }
    let use_case = expander.use_case;
    Ok(UseCase {
        objects: objects.list,
        ..use_case
    })
}

impl Expander<'_, '_> {
    fn spot(&mut self, place: Place, role: Role, scope: ScopeId) -> SpotId {
        self.use_case.spots.push(Spot {
            place,
            role,
            scope,
            incoming: Vec::new(),
            outgoing: Vec::new(),
            claims: Vec::new(),
            post: Vec::new(),
        });
        self.use_case.spots.len() - 1
    }

    /// An arrow that enters no node.
    fn link(&mut self, source: SpotId, target: SpotId) -> &mut Arrow {
        let UseCase { spots, arrows, .. } = &mut self.use_case;
        spots[source].outgoing.push(arrows.len());
        spots[target].incoming.push(arrows.len());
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

    fn enter(&mut self, source: SpotId, target: SpotId, edge: Option<EdgeId>) -> &mut Arrow {
        let node = self.use_case.spots[target].place.of(self.reader.diagrams);
        let arrow = self.link(source, target);
        (arrow.enters, arrow.edge, arrow.length) = (true, edge, u32::from(!node.implicit));
        arrow
    }

    /// Gives a spot a role, or if it has one, a spot after it.
    fn then(&mut self, spot: SpotId, role: Role) -> SpotId {
        let last = &mut self.use_case.spots[spot];
        if last.role == Role::Pass {
            last.role = role;
            return spot;
        }
        let (place, scope) = (last.place, last.scope);
        let next = self.spot(place, role, scope);
        self.link(spot, next);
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

    /// Adds the edges out of a node, given the spots of all the nodes of its call.
    fn add_edges(&mut self, call: Call, node: NodeId, chains: &[Chain]) {
        let game = self.reader.games[call.activity].clone();
        let (activity, edges) = (game.activity, game.outgoing(node));
        let mut last = chains[node.index()].last;
        let guards = guards::read(activity, node, edges, self.objects, self.remarks);
        let is_join = matches!(self.use_case.spots[last].role, Role::Join { .. });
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
        mut source: SpotId,
        (target, port): (SpotId, usize),
        edge: EdgeId,
        guard: Option<Condition>,
    ) {
        if guard.is_some() && self.use_case.spots[source].role == Role::Fork {
            source = self.then(source, Role::Pass);
        }
        let arrow = self.enter(source, target, Some(edge));
        (arrow.port, arrow.guard) = (port, guard);
    }

    /// Ends a token, or sends it back to the caller.
    fn end(&mut self, call: Call, spot: SpotId, role: Role) {
        match call.back {
            Some(back) => _ = self.link(spot, back),
            None => _ = self.then(spot, role),
        }
    }

    fn add_node(&mut self, index: usize, node: NodeId) -> Chain {
        let call = self.calls[index];
        let place = Place {
            activity: call.activity,
            node,
        };
        let drawn = place.of(self.reader.diagrams);
        let access = self.objects.accesses.get(&place);
        let role = access.map_or(Role::Pass, |&(object, event)| Role::Access(object, event));
        let game = &self.reader.games[call.activity];
        let (ports, awaits) = (game.ports(node), None);
        let join = game
            .is_join(node)
            .then(|| self.spot(place, Role::Join { ports, awaits }, call.scope));
        let first = match join {
            Some(join) if drawn.kind == NodeKind::Join => join,
            Some(join) => self.then(join, role),
            None => self.spot(place, role, call.scope),
        };
        let mut last = first;
        match drawn.kind {
            NodeKind::Final => {
                for item in notes::post(drawn, self.reader.settings) {
                    let spot = &mut self.use_case.spots[first];
                    let not = if item.held { "" } else { "not " };
                    let claim = self.objects.claim(&item);
                    (spot.claims).extend(claim.map(|it| (format!("{not}{}", item.text), it)));
                    (spot.post).extend((index == 0).then(|| self.reader.literal(&item)));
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

    /// Lets a spot call an activity, and gives the spot that the token comes back to.
    fn call(&mut self, index: usize, spot: SpotId, activity: usize) -> SpotId {
        let Spot { place, scope, .. } = self.use_case.spots[spot];
        let mut callers = std::iter::successors(Some(index), |&it| self.calls[it].caller);
        if callers.any(|it| self.calls[it].activity == activity) {
            let origin = &place.of(self.reader.diagrams).origin;
            self.remarks.unsupported(origin, "recursive call");
            return spot;
        }
        let back = self.spot(place, Role::Pass, scope);
        let mut call = Call {
            activity,
            caller: Some(index),
            scope,
            from: spot,
            back: Some(back),
        };
        if self.reader.games[activity].is_concurrent() {
            (call.scope, call.back) = (self.use_case.scopes.len(), None);
            self.use_case.scopes.push(Some(back));
            self.use_case.spots[spot].role = Role::Fork;
            self.use_case.spots[back].role = Role::Join {
                ports: 1,
                awaits: Some(call.scope),
            };
            call.from = self.spot(place, Role::Pass, call.scope);
            self.link(spot, call.from);
            self.link(spot, back);
        }
        self.calls.push(call);
        match call.back {
            Some(back) => back,
            None => self.then(back, Role::Pass),
        }
    }
}
