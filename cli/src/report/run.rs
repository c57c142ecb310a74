//! A run of any kind, as `web/scripts/run.js` reads it.
//!
//! A step holds only what moves and what changes in it, so a run takes room in proportion to its
//! length, however large its states are. Moves and values that recur are written once.

use indexmap::IndexSet;
use serde::Serialize;
use tazo_checker::trace::Time;

/// A run that is being written, step by step.
#[derive(Default, Serialize)]
pub struct Run {
    /// A heading, such as `Counter-example`.
    title: String,
    /// What follows the last step.
    pub ending: String,
    /// Whether the first step is the initial state, with the number 0.
    has_start: bool,
    /// The index of the first step that repeats for ever.
    loop_start: Option<usize>,
    lifelines: IndexSet<Lifeline>,
    entries: IndexSet<Entry>,
    values: IndexSet<String>,
    moves: IndexSet<Move>,
    steps: Vec<Step>,
    /// The time of the last step.
    #[serde(skip)]
    now: Time,
    /// Each entry's last value, as an index into `values`, and when it was given.
    #[serde(skip)]
    given: Vec<Option<(usize, Time)>>,
}

/// A column of the sequence chart: a process, an activity or a party.
#[derive(PartialEq, Eq, Hash, Serialize)]
struct Lifeline {
    name: String,
    /// The index of its drawing in the scene.
    drawing: Option<usize>,
}

/// A part of the state.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Entry {
    pub name: String,
    kind: EntryKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    Location,
    Variable,
    /// Runs on from the value that it was last given.
    Clock,
}

/// What one lifeline does in a step.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Move {
    /// Where the lifeline's owner is afterwards.
    pub place: String,
    /// What it sends, or does.
    pub event: String,
    /// The ids of the edges that it takes.
    pub taken: Vec<String>,
    /// The ids of the nodes that it occupies afterwards.
    pub held: Vec<String>,
}

/// The time, which may be empty; each lifeline with its move; and each entry with its new value.
#[derive(Serialize)]
struct Step(String, Vec<usize>, Vec<usize>);

#[derive(Clone, Copy)]
pub struct LifelineId(usize);

#[derive(Clone, Copy)]
pub struct EntryId(usize);

/// A finished run. The script parses it only when a reader chooses it.
#[derive(Serialize)]
pub struct WrittenRun {
    title: String,
    json: String,
}

impl Entry {
    pub fn new(name: &str, kind: EntryKind) -> Self {
        let name = name.to_owned();
        Self { name, kind }
    }
}

impl Run {
    pub fn new(title: &str) -> Self {
        Self {
            title: title.to_owned(),
            ..Self::default()
        }
    }

    /// A lifeline, which is added unless the run has it.
    pub fn lifeline(&mut self, name: &str, drawing: Option<usize>) -> LifelineId {
        let name = name.to_owned();
        LifelineId(self.lifelines.insert_full(Lifeline { name, drawing }).0)
    }

    /// An entry, which is added unless the run has it.
    pub fn entry(&mut self, entry: Entry) -> EntryId {
        let index = self.entries.insert_full(entry).0;
        self.given.resize(self.entries.len(), None);
        EntryId(index)
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// Begins step 0, whose moves and values make up the initial state.
    pub fn begin_start(&mut self, time: Time) {
        self.has_start = true;
        self.begin_step(Some(time), false);
    }

    /// Begins a step, at a time since the start.
    pub fn begin_step(&mut self, time: Option<Time>, starts_loop: bool) {
        self.loop_start = self.loop_start.or(starts_loop.then_some(self.steps.len()));
        self.now = time.unwrap_or_default();
        let time = time.map(|it| it.to_string()).unwrap_or_default();
        self.steps.push(Step(time, Vec::new(), Vec::new()));
    }

    /// Adds a move to the last step. The chart draws arrows from a step's first move to its others.
    pub fn add_move(&mut self, lifeline: LifelineId, what: Move) {
        let index = self.moves.insert_full(what).0;
        self.last_step().1.extend([lifeline.0, index]);
    }

    /// Gives an entry a value in the last step. An empty one means that it has none.
    pub fn set(&mut self, entry: EntryId, value: impl ToString) {
        let index = self.values.insert_full(value.to_string()).0;
        self.last_step().2.extend([entry.0, index]);
        self.given[entry.0] = Some((index, self.now));
    }

    /// Sets those entries whose values at a time are not what they would be anyway. If there are
    /// any, and the last step is earlier, that takes a step of its own.
    pub fn update_at(&mut self, time: Time, values: impl IntoIterator<Item = (Entry, String)>) {
        for (entry, value) in values {
            let entry = self.entry(entry);
            if self.value_at(entry, time) != value {
                if self.now < time {
                    self.begin_step(Some(time), false);
                }
                self.set(entry, value);
            }
        }
    }

    fn value_at(&self, entry: EntryId, time: Time) -> String {
        let Some((index, since)) = self.given[entry.0] else {
            return String::new();
        };
        match (
            self.entries[entry.0].kind,
            self.values[index].parse::<Time>(),
        ) {
            (EntryKind::Clock, Ok(value)) => (value + time - since).to_string(),
            _ => self.values[index].clone(),
        }
    }

    fn last_step(&mut self) -> &mut Step {
        self.steps.last_mut().expect("a step has begun")
    }

    /// The run, unless it has no step.
    pub fn finish(self) -> Option<WrittenRun> {
        (!self.steps.is_empty()).then(|| WrittenRun {
            json: serde_json::to_string(&self).expect("it is only text and numbers"),
            title: self.title,
        })
    }
}
