//! One concrete state, which moves on by a step at a time.
//!
//! The openers are tried in a random order, and only until a step is good enough. So a step costs what
//! it touches, and the bounds of the processes that have any, but not the size of the network.

use fastrand::Rng;
use hashbrown::HashMap;

use super::clocks::{Clocks, Window};
use super::draw::{Draw, Enough, Judge, Trial};
use super::ground::Ground;
use super::roster::Roster;
use super::run::{Action, Origin, Run};
use crate::network::{ProcessId, Urgency};
use crate::support::hash::hash_words;
use crate::symbolic::compile::{InstanceId, Operand, Role, VectorId};
use crate::symbolic::halt::{Fallible, stopped_early};
use crate::symbolic::successor::{DiscreteState, Opener, Steps};

/// The committed processes are tried before the others, but for one time in so many.
const COMMITTED_LAST: u8 = 8;
/// Of the steps of one opener, such as the ways to receive a broadcast, no more are drawn from.
const MOST_STEPS: u32 = 64;
/// A channel with more listeners is crowded.
const CROWD: usize = 16;

/// A state to come back to, as long as the run up to it stands.
#[derive(Clone)]
pub(super) struct Position {
    state: Vec<u64>,
    clocks: Clocks,
    pub actions: usize,
}

pub(super) struct Runner<'s> {
    pub ground: &'s Ground<'s>,
    pub discrete: DiscreteState<'s>,
    steps: Steps,
    state: Vec<u64>,
    /// Of the discrete state.
    pub hash: u64,
    pub clocks: Clocks,
    /// The delays that are possible.
    pub stay: Window,
    pub run: Run,
    /// The step that has been drawn, or was last taken.
    pub draw: Draw,
    /// The edges that were tried for it and lacked only time, each with its empty window.
    pub near_misses: Vec<(InstanceId, Window)>,
    /// The processes that can start a step, those that have ceilings, and the committed ones.
    leaders: Roster,
    bounded: Roster,
    committed: Roster,
    /// For each crowded channel, the odds against searching it for a second receiver.
    lonely: HashMap<i32, u8>,
    /// About one for each edge that has been tried.
    pub work: u64,
}

/// What a word adds to the hash of a state.
#[inline]
fn word_hash(word: usize, value: u64) -> u64 {
    hash_words(&[word as u64, value])
}

/// The hash that the target of the current step has, if this is the source's.
pub(super) fn target_hash(discrete: &DiscreteState<'_>, source: u64) -> u64 {
    let change = |&word: &usize| {
        word_hash(word, discrete.source[word]) ^ word_hash(word, discrete.step.target[word])
    };
    (discrete.step.changed.iter().map(change)).fold(source, |hash, it| hash ^ it)
}

/// The numbers below `count`, from a random one on, by a random stride.
#[inline]
fn shuffled(count: usize, rng: &mut Rng) -> impl Iterator<Item = usize> + use<> {
    let ring = count.next_power_of_two();
    let (first, stride) = match count {
        0 | 1 => (0, 1),
        _ => (rng.usize(..count), rng.usize(..ring) | 1),
    };
    let numbers = (0..ring).map(move |index| (first + index * stride) & (ring - 1));
    numbers.filter(move |&it| it < count)
}

impl Position {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.state[..]) + self.clocks.bytes()
    }
}

impl<'s> Runner<'s> {
    pub fn new(ground: &'s Ground<'s>) -> Self {
        Self {
            ground,
            discrete: DiscreteState::small(&ground.abstraction),
            steps: Steps::default(),
            state: Vec::new(),
            hash: 0,
            clocks: Clocks::default(),
            stay: Window::NEVER,
            run: Run::default(),
            draw: Draw::default(),
            near_misses: Vec::new(),
            leaders: Roster::default(),
            bounded: Roster::default(),
            committed: Roster::default(),
            lonely: HashMap::new(),
            work: 0,
        }
    }

    /// Goes to an initial state. Gives whether that meets its invariant.
    pub fn restart(&mut self, origin: Origin) -> Fallible<bool> {
        (self.clocks).restart(self.discrete.system.dimension(), origin.grain);
        self.state.clone_from(&self.ground.starts[origin.start]);
        self.run.origin = origin;
        self.load(0)
    }

    pub fn position(&mut self) -> Position {
        self.work += (self.state.len() + self.clocks.bytes() / 8) as u64 / 64;
        Position {
            state: self.state.clone(),
            clocks: self.clocks.clone(),
            actions: self.run.len(),
        }
    }

    pub fn go_back(&mut self, position: &Position) -> Fallible<bool> {
        self.state.clone_from(&position.state);
        self.clocks.clone_from(&position.clocks);
        self.load(position.actions)
    }

    /// Takes up a state that has been set, after so many actions of the run.
    fn load(&mut self, actions: usize) -> Fallible<bool> {
        let processes = self.discrete.system.processes();
        self.work += 4 + (processes.len() + self.state.len()) as u64 / 4;
        self.run.truncate(actions);
        self.discrete.load(&self.state);
        let words = self.state.iter().enumerate();
        self.hash = words.fold(0, |hash, (word, &value)| hash ^ word_hash(word, value));
        for roster in [&mut self.leaders, &mut self.bounded, &mut self.committed] {
            roster.clear(processes.len());
        }
        processes.for_each(|process| self.enrol(process));
        Ok(self.discrete.stay()? && self.settle())
    }

    #[inline]
    fn enrol(&mut self, process: ProcessId) {
        let location = self.discrete.location(process);
        (self.leaders).set(process, location.leading.len() + location.vectors.len() > 0);
        self.bounded.set(process, !location.ceilings.is_empty());
        (self.committed).set(process, location.urgency == Urgency::Committed);
    }

    /// Works out the stay, from a step that has arrived in the state. Gives whether it is possible.
    fn settle(&mut self) -> bool {
        let (discrete, clocks) = (&self.discrete, &mut self.clocks);
        clocks.stop(&discrete.step.stopped);
        self.stay = if discrete.step.can_delay {
            Window::ALWAYS
        } else {
            Window::NOW
        };
        // A step is taken only if the invariant holds after it.
        if discrete.step.can_delay || self.run.len() == 0 {
            self.work += self.bounded.members.len() as u64 / 8;
            self.stay = clocks.narrow_by_all(self.stay, &discrete.step.invariant);
            for &process in &self.bounded.members {
                self.stay = clocks.narrow_by_all(self.stay, &discrete.location(process).ceilings);
            }
        }
        self.stay.earliest() == Some(0)
    }

    /// Takes the step drawn, after a delay that enables it. Gives whether the walk can go on.
    pub fn advance(&mut self, delay: i64) -> Fallible<bool> {
        let (opener, ..) = self.draw.best.expect("a step has been drawn");
        let Draw {
            edges,
            updates,
            words,
            ..
        } = &self.draw;
        self.run.push(Action {
            delay,
            opener,
            edges,
        });
        let is_small = self.clocks.advance(delay, updates);
        for &(word, value) in words {
            let old = std::mem::replace(&mut self.state[word], value);
            self.hash ^= word_hash(word, old) ^ word_hash(word, value);
        }
        (self.discrete).load_words(&self.state, words.iter().map(|it| it.0));
        for index in 0..self.draw.edges.len() {
            self.enrol(self.discrete.edge(self.draw.edges[index]).process);
        }
        self.work += 2;
        self.discrete.stay_as_arrived()?;
        Ok(is_small && self.settle())
    }

    /// Lets the draw have the steps of one opener, and gives how many it had. With none, gets ready for
    /// that.
    #[inline]
    fn visit(
        &mut self,
        opener: Option<Opener>,
        enough: Enough,
        judge: Judge<'_, 's>,
        rng: &mut Rng,
    ) -> Fallible<u32> {
        let trial = &mut Trial {
            draw: &mut self.draw,
            clocks: &self.clocks,
            stay: self.stay,
            judge,
            rng,
            opener: opener.unwrap_or(Opener::Vector(VectorId::default())),
            steps: 0,
            enough,
            work: &mut self.work,
        };
        stopped_early(match opener {
            Some(opener) => self.steps.each_of(opener, &mut self.discrete, trial),
            None => self.steps.prepare(&mut self.discrete, trial),
        })?;
        Ok(trial.steps)
    }

    /// Lets the draw have the steps of one opener. But the more often a crowded channel has had only one
    /// receiver ready, the less often is it searched for a second.
    #[inline]
    fn try_opener(&mut self, opener: Opener, judge: Judge<'_, 's>, rng: &mut Rng) -> Fallible {
        let (system, all) = (self.discrete.system, Enough::Steps(MOST_STEPS));
        if let Opener::Edge(id) = opener
            && let Role::Send(Operand::Constant(channel), _) = system.edges[id].role
            && let Some(listeners) = system.listeners.get(channel as usize)
            && listeners.len() > CROWD
            && !system.network.channels[channel as usize].broadcast
        {
            let lonely = self.lonely.get(&channel).copied().unwrap_or(0);
            if rng.u8(..=lonely) > 0 {
                return self
                    .visit(Some(opener), Enough::Steps(1), judge, rng)
                    .map(drop);
            }
            self.work += listeners.len() as u64 / 4;
            match self.visit(Some(opener), all, judge, rng)? {
                0 => {}
                1 => _ = self.lonely.insert(channel, lonely.saturating_add(4)),
                _ => _ = self.lonely.remove(&channel),
            }
            return Ok(());
        }
        self.visit(Some(opener), all, judge, rng).map(drop)
    }

    fn begin_draw(&mut self, rng: &mut Rng) -> Fallible {
        if self.discrete.system.has_priorities {
            self.work += self.discrete.system.processes().len() as u64;
        }
        self.draw.best = None;
        self.near_misses.clear();
        self.visit(None, Enough::Faultless, &mut |_, _| None, rng)
            .map(drop)
    }

    /// Whether an edge passes the tests that cost next to nothing.
    #[inline]
    fn is_worth_trying(&mut self, id: InstanceId) -> bool {
        let edge = self.discrete.edge(id);
        if !edge.first_test.holds(&self.discrete.machine.memory) {
            return false;
        }
        let window = self.clocks.narrow_by_all(self.stay, &edge.constraints);
        if window.is_empty() && edge.tests.is_empty() && self.discrete.committed == 0 {
            self.near_misses.push((id, window));
        }
        !window.is_empty()
    }

    /// Draws a step. Tries openers until one has a step without a penalty, or until so many more have
    /// been tried since the first that had any step. Gives the delays that enable it.
    pub fn choose(
        &mut self,
        mut patience: u32,
        judge: Judge<'_, 's>,
        rng: &mut Rng,
    ) -> Fallible<Option<Window>> {
        self.begin_draw(rng)?;
        let (weak, leaders) = (
            &self.discrete.system.weak_vectors,
            self.leaders.members.len(),
        );
        let first = match self.committed.members.len() {
            count if count > 0 && rng.u8(..COMMITTED_LAST) != 0 => count,
            _ => 0,
        };
        // The vectors that no process leads have one turn together.
        let weak_turn = if weak.is_empty() {
            usize::MAX
        } else {
            first + rng.usize(..=leaders)
        };
        'turns: for turn in 0..first + leaders + weak.len().min(1) {
            let (edges, vectors) = if turn == weak_turn {
                (Default::default(), weak)
            } else {
                let location = self.discrete.location(match turn.checked_sub(first) {
                    None => self.committed.draw(turn, rng),
                    Some(drawn) => self
                        .leaders
                        .draw(drawn - usize::from(turn > weak_turn), rng),
                });
                (location.leading.clone(), &location.vectors)
            };
            for number in shuffled(edges.len() + vectors.len(), rng) {
                self.work += 1;
                let opener = match number.checked_sub(edges.len()) {
                    Some(vector) => Some(Opener::Vector(vectors[vector])),
                    None => Some(edges.at(number))
                        .filter(|&it| self.is_worth_trying(it))
                        .map(Opener::Edge),
                };
                if let Some(opener) = opener {
                    self.try_opener(opener, judge, rng)?;
                }
                match self.draw.best {
                    Some((_, penalty, _)) if penalty == 0 || patience == 0 => break 'turns,
                    Some(_) => patience -= 1,
                    None => {}
                }
            }
        }
        Ok(self.draw.best.map(|best| best.2))
    }

    /// Draws the step of an action again, or else another of its opener. Gives the possible delay that
    /// is nearest to the action's.
    pub fn choose_again(&mut self, action: Action<'_>, rng: &mut Rng) -> Fallible<Option<i64>> {
        self.work += 1;
        if let Opener::Edge(id) = action.opener {
            let (system, edge) = (self.discrete.system, self.discrete.edge(id));
            if system.location_of(edge.process, &self.discrete.machine.memory) != edge.source {
                return Ok(None);
            }
        }
        self.begin_draw(rng)?;
        let judge = &mut |discrete: &mut DiscreteState<'s>, window: Window| {
            let differs = u64::from(discrete.step.edges != action.edges);
            (window.earliest()).map(|_| 2 * differs + u64::from(!window.contains(action.delay)))
        };
        self.visit(Some(action.opener), Enough::Faultless, judge, rng)?;
        Ok(self.draw.best.and_then(|(.., window)| {
            Some((action.delay).clamp(window.earliest()?, window.latest().unwrap_or(i64::MAX)))
        }))
    }

    /// The delays after which an action is still to come.
    pub fn not_deadlocked(&mut self, rng: &mut Rng) -> Fallible<Window> {
        let (stay, mut until) = (self.stay, Window::NEVER);
        let judge = &mut |_: &mut DiscreteState<'s>, window: Window| {
            until = until.until_either(window);
            (!until.ends_before(stay)).then_some(0)
        };
        self.choose(0, judge, rng)?;
        Ok(until)
    }
}
