//! Stepping through a network, one exact state at a time.

mod random;
mod seek;

use fastrand::Rng;
use num_traits::Zero;

use crate::concrete::Stay;
use crate::model::arithmetic::Arithmetic;
use crate::network::{ChannelId, Network, Site};
use crate::replay::is_exactly_computable;
use crate::symbolic::product::largest_constant;
use crate::trace::{Ending, Move, State, Step, Time, Trace};
use crate::{Fault, InvalidNetwork, Obstacle, Overflow, Undecided, Window};

/// The most actions that are listed for one state.
const MAX_CHOICES: usize = 100_000;

/// A run that can be extended and taken back.
pub struct Simulation<'a> {
    network: &'a Network,
    arithmetic: Arithmetic,
    initial: State,
    /// A wait is a step of its own here.
    steps: Vec<Step>,
    /// The time after each step, and the common denominator of the delays up to it.
    clock: Vec<(Time, i128)>,
    random: Rng,
    /// How long a random wait may be where nothing bounds it.
    patience: i128,
}

/// An action that is possible, now or after a wait.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// The edges taken together.
    pub moves: Vec<Move>,
    /// The channel that they synchronise on.
    pub channel: Option<ChannelId>,
    /// The delays after which they can be taken; at least one window.
    pub delays: Vec<Window>,
    /// The invalid evaluation that taking the edges runs into.
    pub fault: Option<Fault>,
}

/// Why a [`Simulation`] cannot do what is asked. It stays as it was.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The network is malformed.
    #[error(transparent)]
    Network(#[from] InvalidNetwork),
    /// The semantics do not allow it, as this clause says.
    #[error("{0}")]
    Impossible(String),
    /// The step runs into an invalid evaluation.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// A limit was reached.
    #[error(transparent)]
    Undecided(#[from] Undecided),
}

impl<'a> Simulation<'a> {
    /// Starts in an initial state. The seed decides which, and every later random choice.
    ///
    /// # Errors
    ///
    /// If the network is malformed, or the state breaks an invariant.
    pub fn new(network: &'a Network, seed: u64) -> Result<Self, Refusal> {
        Self::with_overflow(network, seed, Overflow::default())
    }

    /// As [`Self::new`], with a rule for arithmetic past 32 bits.
    ///
    /// # Errors
    ///
    /// As for [`Self::new`].
    pub fn with_overflow(
        network: &'a Network,
        seed: u64,
        overflow: Overflow,
    ) -> Result<Self, Refusal> {
        network.validate()?;
        let arithmetic = Arithmetic::new(overflow);
        let mut random = Rng::with_seed(seed);
        let starts = network.processes.iter().map(|it| &it.initial);
        let locations = starts.map(|it| it[random.usize(..it.len())]);
        let initial = State::initial(network, locations.collect());
        if !Stay::new(network, &arithmetic, &initial)?.is_allowed() {
            return Err(Refusal::Impossible(Obstacle::NoInitialState.to_string()));
        }
        Ok(Self {
            network,
            arithmetic,
            initial,
            steps: Vec::new(),
            clock: Vec::new(),
            random,
            patience: 2 * i128::from(largest_constant(network).max(1)),
        })
    }

    /// The current state.
    pub fn state(&self) -> &State {
        self.steps.last().map_or(&self.initial, |step| &step.state)
    }

    /// The time since the start.
    pub fn now(&self) -> Time {
        self.clock.last().map_or(Time::zero(), |it| it.0)
    }

    /// What has been done. A step without moves is a wait.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// An expression whose result has [wrapped](Overflow::Wrap), in a step or a choice so far.
    pub fn wrapped(&self) -> Option<Site> {
        self.arithmetic.wrapped()
    }

    /// How long the current state can last.
    pub fn delays(&self) -> Window {
        self.stay().delays().windows()[0]
    }

    /// The actions of the current state.
    ///
    /// # Errors
    ///
    /// If there are too many to list.
    pub fn choices(&self) -> Result<Vec<Choice>, Refusal> {
        let stay = self.stay();
        let attempts = stay
            .attempts(MAX_CHOICES)
            .ok_or(Undecided::from(Obstacle::TooManyActions(MAX_CHOICES)))?;
        let choices = attempts.into_iter().map(|attempt| Choice {
            channel: stay.channel(&attempt.moves[0]),
            moves: attempt.moves,
            delays: attempt.delays.windows(),
            fault: attempt.fault,
        });
        Ok(choices.collect())
    }

    /// Waits, and then takes the edges together, if any are given.
    ///
    /// # Errors
    ///
    /// If the delay or the action is not possible, or the times would cease to be exact.
    pub fn step(&mut self, delay: Time, moves: &[Move]) -> Result<(), Refusal> {
        let (now, grain) = self.clock.last().copied().unwrap_or((Time::zero(), 1));
        if !is_exactly_computable([now, Time::new(1, grain), delay].into_iter()) {
            return Err(Undecided::from(Obstacle::InexactTimes).into());
        }
        let stay = self.stay();
        if !stay.delays().contains(delay) {
            return Err(Refusal::Impossible("that much time cannot pass".to_owned()));
        }
        let state = match moves {
            [] => stay.after(delay),
            _ => stay.act(delay, moves).map_err(Refusal::Impossible)?.0,
        };
        let moves = moves.to_vec();
        self.steps.push(Step {
            delay,
            moves,
            state,
        });
        (self.clock).push((
            now + delay,
            grain * Time::new(grain, *delay.denom()).denom(),
        ));
        Ok(())
    }

    /// Goes back to just after this many [`steps`](Self::steps).
    pub fn truncate(&mut self, steps: usize) {
        self.steps.truncate(steps);
        self.clock.truncate(steps);
    }

    /// The run so far. It ends in a deadlock if no action is left, and in a fault if a choice with
    /// one is given, which must be possible now.
    pub fn trace(&self, failing: Option<&Choice>) -> Trace {
        let mut steps: Vec<Step> = Vec::new();
        for step in &self.steps {
            let waited = steps.pop_if(|last| last.moves.is_empty());
            steps.push(Step {
                delay: step.delay + waited.map_or(Time::zero(), |it| it.delay),
                ..step.clone()
            });
        }
        let stay = self.stay();
        let ending = match failing {
            Some(choice) => Ending::Fault {
                moves: choice.moves.clone(),
            },
            None if self.choices().is_ok_and(|it| it.is_empty()) => Ending::Deadlock {
                time_locked: stay.delays().is_bounded(),
                edges: stay.disabled_edges(),
            },
            None => Ending::Reached,
        };
        Trace {
            initial: self.initial.clone(),
            steps,
            ending,
            overflow: self.arithmetic.overflow,
        }
    }

    fn stay(&self) -> Stay<'_> {
        Stay::new(self.network, &self.arithmetic, self.state())
            .expect("its invariants were evaluated on arrival")
    }
}
