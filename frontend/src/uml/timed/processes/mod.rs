//! The processes of the network: one for each thread of each running or called activity.

pub(super) mod objects;
pub(super) mod threads;

use hashbrown::HashMap;
use tazo_checker::network::ProcessId;

use self::objects::ObjectFlows;
use self::threads::{MAIN, ThreadId, Threads};
use crate::ids::{Id, ids, list_id, with_ids};
use crate::uml::limits::TIMED_NODES;
use crate::uml::model::NodeRef;
use crate::uml::semantics::CallGraph;
use crate::uml::semantics::{ImplicitJoin, Rules, TokenGame};
use crate::uml::timed::names::Names;
use crate::uml::timed::text::syntax::is_condition;
use crate::uml::timed::types::Types;
use crate::uml::{Activity, Diagrams, EdgeId};
use crate::{Diagnostic, DiagnosticKind};

const RULES: Rules = Rules {
    implicit_join: ImplicitJoin::ObjectsAtPins,
    is_condition,
};

list_id! {
    /// An index into [`Processes::frames`].
    FrameId
}

/// The processes that run an activity, once at a time: on its own, or for one caller.
pub(crate) struct Frame {
    pub activity: usize,
    /// The process that calls it.
    pub caller: Option<ProcessId>,
    /// For each thread, its processes.
    pub members: Vec<Vec<ProcessId>>,
    /// The frames, this one among them, whose end may remove its tokens.
    pub aborting_frames: Vec<FrameId>,
}

/// A process of the network, which runs one thread of one frame.
pub(crate) struct Process {
    pub name: String,
    pub frame: FrameId,
    pub thread: ThreadId,
    /// Which of its thread's processes this one is.
    pub copy: usize,
}

pub(crate) struct Processes<'d> {
    pub games: Vec<TokenGame<'d>>,
    pub objects: Vec<ObjectFlows<'d>>,
    /// The activities that no other calls.
    pub roots: Vec<usize>,
    pub threads: Vec<Threads>,
    pub frames: Vec<Frame>,
    pub list: Vec<Process>,
    /// How many tokens a thread that is not single can hold.
    pub tokens: usize,
    /// The activity that each call runs.
    pub callees: HashMap<NodeRef, usize>,
    /// The frame in which a process runs an activity.
    pub calls: HashMap<(ProcessId, usize), FrameId>,
}

impl Frame {
    pub fn main(&self) -> ProcessId {
        self.members[MAIN][0]
    }
}

impl<'d> Processes<'d> {
    /// Only the roots that are `wanted` get processes.
    pub fn new(
        diagrams: &'d Diagrams,
        types: &Types,
        tokens: usize,
        wanted: impl Fn(usize) -> bool,
        names: &mut Names,
    ) -> Result<Self, Diagnostic> {
        let (objects, callees) = (
            ObjectFlows::all(diagrams, types),
            callees(&diagrams.activities),
        );
        let games: Vec<_> = objects.iter().map(|it| it.game(RULES)).collect();
        let threads = games
            .iter()
            .zip(&objects)
            .map(|(game, objects)| Threads::new(game, objects));
        let mut processes = Self {
            threads: threads.collect::<Result<_, _>>()?,
            games,
            objects,
            roots: roots(&diagrams.activities, &callees)?,
            frames: Vec::new(),
            list: Vec::new(),
            tokens,
            callees,
            calls: HashMap::new(),
        };
        let mut size = 0;
        for root in processes.roots.clone().into_iter().filter(|&it| wanted(it)) {
            processes.add_frame(root, None, &mut size, names)?;
        }
        let mut process = ProcessId(0);
        while let Some(own) = processes.list.get(process.index()) {
            let activity = processes.frames[own.frame].activity;
            let nodes = &processes.threads[activity].list[own.thread].nodes;
            let called = nodes
                .iter()
                .filter_map(|&node| processes.callees.get(&NodeRef { activity, node }).copied());
            for callee in called.collect::<Vec<_>>() {
                if processes
                    .calls
                    .try_insert((process, callee), FrameId::new(processes.frames.len()))
                    .is_ok()
                {
                    processes.add_frame(callee, Some(process), &mut size, names)?;
                }
            }
            process.0 += 1;
        }
        Ok(processes)
    }

    pub fn activity_of(&self, process: ProcessId) -> usize {
        self.frames[self.list[process.index()].frame].activity
    }

    /// The activity and the output parameter whose objects an edge out of a call takes.
    pub fn result_on(&self, activity: usize, edge: EdgeId) -> Option<(usize, usize)> {
        let diagram = self.games[activity].activity;
        let (source, pin) = (diagram[edge].source, diagram[edge].pins[0]?);
        let callee = *self.callees.get(&NodeRef::new(activity, source))?;
        let position = diagram[source].pins[..pin]
            .iter()
            .filter(|it| it.output)
            .count();
        let mut outputs = self.objects[callee].parameters(true);
        outputs
            .any(|it| it.1 == position)
            .then_some((callee, position))
    }

    /// The activity that runs on its own, and has called that of a process or is it.
    pub fn root_of(&self, process: ProcessId) -> usize {
        let caller = |it: &ProcessId| self.frames[self.list[it.index()].frame].caller;
        let outermost = std::iter::successors(Some(process), caller).last();
        self.activity_of(outermost.unwrap_or(process))
    }

    /// For each activity, its process, if it has only one.
    pub fn sole_processes(&self) -> Vec<Option<ProcessId>> {
        let mut processes = vec![Vec::new(); self.games.len()];
        ids(&self.list).for_each(|process| processes[self.activity_of(process)].push(process));
        processes
            .iter()
            .map(|own| own.first().copied().filter(|_| own.len() == 1))
            .collect()
    }

    fn add_frame(
        &mut self,
        activity: usize,
        caller: Option<ProcessId>,
        size: &mut usize,
        names: &mut Names,
    ) -> Result<(), Diagnostic> {
        let (frame, threads) = (FrameId::new(self.frames.len()), &self.threads[activity]);
        let diagram = self.games[activity].activity;
        let outer = caller.map(|caller| {
            self.frames[self.list[caller.index()].frame]
                .aborting_frames
                .clone()
        });
        let mut aborting_frames = outer.unwrap_or_default();
        aborting_frames.extend(threads.aborts.then_some(frame));
        let main = names.global(&diagram.name);
        let mut members = Vec::new();
        for (index, thread) in with_ids(&threads.list) {
            let copies = if thread.has_copies() { self.tokens } else { 1 };
            *size += copies * (thread.nodes.len() + 1) * aborting_frames.len().max(1);
            if *size > TIMED_NODES.max {
                return Err(diagram
                    .origin
                    .diagnostic(DiagnosticKind::Limit, TIMED_NODES.exceeded()));
            }
            members.push(Vec::from_iter(
                (self.list.len()..self.list.len() + copies).map(ProcessId::from_index),
            ));
            self.list.extend((0..copies).map(|copy| Process {
                name: match index {
                    MAIN => main.clone(),
                    _ => names.global(&format!("{main}_branch{}", index.index())),
                },
                frame,
                thread: index,
                copy,
            }));
        }
        self.frames.push(Frame {
            activity,
            caller,
            members,
            aborting_frames,
        });
        Ok(())
    }
}

/// The token game of each activity.
pub(crate) fn games(diagrams: &Diagrams) -> Vec<(TokenGame<'_>, ObjectFlows<'_>)> {
    let flows = ObjectFlows::all(diagrams, &Types::new(diagrams)).into_iter();
    flows.map(|it| (it.game(RULES), it)).collect()
}

fn callees(activities: &[Activity]) -> HashMap<NodeRef, usize> {
    let calls = CallGraph::new(activities);
    let mut callees = HashMap::new();
    for (index, activity) in activities.iter().enumerate() {
        for node in activity.node_ids() {
            callees.extend(
                (calls.callee(&activity[node])).map(|callee| (NodeRef::new(index, node), callee)),
            );
        }
    }
    callees
}

/// The activities that no other calls. Refuses calls that go round in a circle.
fn roots(
    activities: &[Activity],
    callees: &HashMap<NodeRef, usize>,
) -> Result<Vec<usize>, Diagnostic> {
    let calls = |caller: usize| {
        let nodes = activities[caller].node_ids();
        nodes.filter_map(move |node| Some((node, *callees.get(&NodeRef::new(caller, node))?)))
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
