//! The processes of the network: one for each strand of each running or called activity.

use hashbrown::HashMap;

use super::names::Names;
use super::strands::Strands;
use super::syntax::is_condition;
use crate::uml::limits::TIMED_NODES;
use crate::uml::semantics::CallGraph;
use crate::uml::semantics::{ImplicitJoin, Rules, TokenGame};
use crate::uml::{Activity, NodeId};
use crate::{Diagnostic, DiagnosticKind};

pub(super) const RULES: Rules = Rules {
    implicit_join: ImplicitJoin::ObjectsAtPins,
    is_condition,
};

/// One run of an activity at a time: on its own, or for one caller.
pub(super) struct Frame {
    pub activity: usize,
    /// The process that calls it.
    pub caller: Option<usize>,
    /// For each strand, its processes.
    pub members: Vec<Vec<usize>>,
    /// The frames, this one among them, whose end may remove its tokens.
    pub stoppers: Vec<usize>,
}

/// What one process does.
pub(super) struct Role {
    pub name: String,
    pub frame: usize,
    pub strand: usize,
    /// Which of the strand's processes it is.
    pub copy: usize,
}

pub(super) struct Cast<'d> {
    pub games: Vec<TokenGame<'d>>,
    pub strands: Vec<Strands>,
    pub frames: Vec<Frame>,
    pub roles: Vec<Role>,
    /// How many tokens a strand that is not single can hold.
    pub tokens: usize,
    /// The activity that each call runs.
    pub callees: HashMap<(usize, NodeId), usize>,
    /// The frame in which a process runs an activity.
    pub calls: HashMap<(usize, usize), usize>,
}

impl Frame {
    pub fn main(&self) -> usize {
        self.members[0][0]
    }
}

impl<'d> Cast<'d> {
    pub fn new(
        activities: &'d [Activity],
        tokens: usize,
        names: &mut Names,
    ) -> Result<Self, Diagnostic> {
        let games: Vec<_> = activities
            .iter()
            .map(|it| TokenGame::new(it, RULES))
            .collect();
        let mut cast = Self {
            strands: games.iter().map(Strands::new).collect::<Result<_, _>>()?,
            games,
            frames: Vec::new(),
            roles: Vec::new(),
            tokens,
            callees: callees(activities),
            calls: HashMap::new(),
        };
        let mut size = 0;
        for root in roots(activities, &cast.callees)? {
            cast.add_frame(root, None, &mut size, names)?;
        }
        let mut process = 0;
        while let Some(role) = cast.roles.get(process) {
            let activity = cast.frames[role.frame].activity;
            let nodes = &cast.strands[activity].list[role.strand].nodes;
            let called = nodes
                .iter()
                .filter_map(|&node| cast.callees.get(&(activity, node)).copied());
            for callee in called.collect::<Vec<_>>() {
                if cast
                    .calls
                    .try_insert((process, callee), cast.frames.len())
                    .is_ok()
                {
                    cast.add_frame(callee, Some(process), &mut size, names)?;
                }
            }
            process += 1;
        }
        Ok(cast)
    }

    pub fn activity_of(&self, process: usize) -> usize {
        self.frames[self.roles[process].frame].activity
    }

    /// For each activity, its process, if it has only one.
    pub fn sole_processes(&self) -> Vec<Option<usize>> {
        let mut processes = vec![Vec::new(); self.games.len()];
        (0..self.roles.len())
            .for_each(|process| processes[self.activity_of(process)].push(process));
        processes
            .iter()
            .map(|own| own.first().copied().filter(|_| own.len() == 1))
            .collect()
    }

    fn add_frame(
        &mut self,
        activity: usize,
        caller: Option<usize>,
        size: &mut usize,
        names: &mut Names,
    ) -> Result<(), Diagnostic> {
        let (frame, strands) = (self.frames.len(), &self.strands[activity]);
        let diagram = self.games[activity].activity;
        let outer = caller.map(|caller| self.frames[self.roles[caller].frame].stoppers.clone());
        let mut stoppers = outer.unwrap_or_default();
        stoppers.extend(strands.aborts.then_some(frame));
        let main = names.global(&diagram.name);
        let mut members = Vec::new();
        for (index, strand) in strands.list.iter().enumerate() {
            let copies = if strand.single { 1 } else { self.tokens };
            *size += copies * (strand.nodes.len() + 1) * stoppers.len().max(1);
            if *size > TIMED_NODES.max {
                return Err(diagram
                    .origin
                    .diagnostic(DiagnosticKind::Limit, TIMED_NODES.exceeded()));
            }
            members.push(Vec::from_iter(self.roles.len()..self.roles.len() + copies));
            self.roles.extend((0..copies).map(|copy| Role {
                name: match index {
                    0 => main.clone(),
                    _ => names.global(&format!("{main}_branch{index}")),
                },
                frame,
                strand: index,
                copy,
            }));
        }
        self.frames.push(Frame {
            activity,
            caller,
            members,
            stoppers,
        });
        Ok(())
    }
}

fn callees(activities: &[Activity]) -> HashMap<(usize, NodeId), usize> {
    let calls = CallGraph::new(activities);
    let mut callees = HashMap::new();
    for (index, activity) in activities.iter().enumerate() {
        for node in activity.node_ids() {
            callees.extend((calls.callee(&activity[node])).map(|callee| ((index, node), callee)));
        }
    }
    callees
}

/// The activities that no other calls. Refuses calls that go round in a circle.
fn roots(
    activities: &[Activity],
    callees: &HashMap<(usize, NodeId), usize>,
) -> Result<Vec<usize>, Diagnostic> {
    let calls = |caller: usize| {
        let nodes = activities[caller].node_ids();
        nodes.filter_map(move |node| Some((node, *callees.get(&(caller, node))?)))
    };
    let mut callers = vec![0; activities.len()];
    callees.values().for_each(|&callee| callers[callee] += 1);
    let is_root = |&index: &usize| callers[index] == 0 && !activities[index].nodes.is_empty();
    let roots: Vec<_> = (0..activities.len()).filter(is_root).collect();
    let mut settled = roots.clone();
    while let Some(caller) = settled.pop() {
        for (_, callee) in calls(caller) {
            callers[callee] -= 1;
            settled.extend((callers[callee] == 0).then_some(callee));
        }
    }
    // What is left lies on a circle or below one. Going up from it ends on the circle.
    let mut above = HashMap::new();
    for caller in (0..activities.len()).filter(|&caller| callers[caller] > 0) {
        above.extend(calls(caller).map(|(node, callee)| (callee, (caller, node))));
    }
    let Some(&first) = above.keys().min() else {
        return Ok(roots);
    };
    let callee = (0..activities.len()).fold(first, |callee, _| above[&callee].0);
    let (caller, node) = above[&callee];
    let message = format!(
        "this call makes `{}` call itself, which is not supported; draw a loop",
        activities[callee].name
    );
    Err(activities[caller][node]
        .origin
        .diagnostic(DiagnosticKind::Unsupported, message))
}
