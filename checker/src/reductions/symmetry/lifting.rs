//! Turns a path through canonical states into a path of the network.

use hashbrown::HashMap;

use super::terms::{Atom, Term};
use super::{Canonicaliser, Quotient, Symmetry};
use crate::network::{EdgeId, Network, ProcessId, Synchronisation, Vector};
use crate::replay::path::Stage;
use crate::symbolic::abstraction::Abstraction;
use crate::symbolic::compile::VectorId;
use crate::symbolic::successor::{DiscreteState, Zones};
use crate::trace::Move;
use crate::zone::{Block, Lane};

pub(crate) struct PathLifter<'s, T> {
    network: &'s Network,
    symmetry: &'s Symmetry,
    pub canonicaliser: Canonicaliser<'s, T>,
    /// For each atom of the current canonical state, the one that it stands for in the real state.
    real: Vec<Atom>,
    /// The vector of the step that was last sorted, if that was a step of events.
    vector: VectorId,
}

impl<'s, T: Lane> PathLifter<'s, T> {
    /// Starts in an initial state, which is never sorted.
    pub fn new(abstraction: &'s Abstraction<'s>, quotient: &'s Quotient) -> Self {
        let symmetry = &*quotient.symmetry;
        Self {
            network: abstraction.system.network,
            symmetry,
            canonicaliser: Canonicaliser::new(abstraction, quotient),
            real: (0..symmetry.description.terms.atoms as Atom).collect(),
            vector: VectorId::default(),
        }
    }

    /// Sorts the target of the current step, as the search did.
    pub fn canonicalise(
        &mut self,
        discrete: &DiscreteState<'_>,
        zones: &Zones<'_, T>,
        key: &mut [Block<T>],
    ) -> &[u64] {
        self.vector = discrete.step.vector;
        self.canonicaliser.canonicalise(discrete, zones, key)
    }

    /// Makes the stage that ends with that step a real one, and moves on to its sorted target.
    pub fn follow(&mut self, stage: &mut Stage) -> Option<()> {
        self.rename_stage(stage)?;
        for (atom, real) in (0..).zip(self.real.clone()) {
            self.real[self
                .symmetry
                .group
                .image(atom, self.canonicaliser.shuffle()) as usize] = real;
        }
        Some(())
    }

    /// Gives the real state behind the target of the current step, and changes its key to match.
    pub fn arrive(
        &mut self,
        discrete: &DiscreteState<'_>,
        zones: &Zones<'_, T>,
        key: &mut [Block<T>],
    ) -> Option<Vec<u64>> {
        let image = |atom: Atom| self.real[atom as usize];
        self.canonicaliser
            .rename(image, discrete, zones, key)
            .map(Vec::from)
    }

    fn rename_stage(&self, stage: &mut Stage) -> Option<()> {
        let layout = self.symmetry.description.layout;
        let real = |clock| layout.renamed_clock(clock, |atom| self.real[atom as usize]);
        for constraint in stage.invariant.iter_mut().chain(&mut stage.guard) {
            (constraint.left, constraint.right) = (real(constraint.left), real(constraint.right));
        }
        for clock in &mut stage.stopped {
            *clock = real((*clock).into()).clock()?;
        }
        for update in &mut stage.updates {
            (update.clock, update.from) = (real(update.clock), real(update.from));
        }
        let mut known = HashMap::new();
        for step in &mut stage.moves {
            *step = self.rename_move(step, &mut known)?;
        }
        let first = stage.moves.first()?;
        let edge = &self.network.processes[first.process.index()].edges[first.edge.index()];
        if let Synchronisation::Event(_) = edge.synchronisation {
            let members = &self.real_vector(&mut known)?.members;
            let place = |step: &Move| members.iter().position(|it| it.process == step.process);
            stage.moves.sort_by_key(place);
        } else {
            // A sender updates first, and its receivers in the order of their processes.
            stage.moves[1..].sort_by_key(|step| step.process);
        }
        Some(())
    }

    /// The vector that the one of the last sorted step stands for.
    fn real_vector(&self, known: &mut HashMap<Term, Term>) -> Option<&'s Vector> {
        let description = &self.symmetry.description;
        let term = description.vectors[self.vector];
        let term = description.terms.image(term, &self.real, known)?;
        let index = description.vectors.iter().position(|&it| it == term)?;
        Some(&self.network.vectors[index])
    }

    fn rename_move(&self, step: &Move, known: &mut HashMap<Term, Term>) -> Option<Move> {
        let description = &self.symmetry.description;
        let (layout, edges) = (description.layout, &description.edges);
        let process = self.real[layout.process(step.process.0) as usize] - layout.process(0);
        let term = edges[step.process.index()][step.edge.index()];
        let term = description.terms.image(term, &self.real, known)?;
        let edge = edges[process as usize].iter().position(|&it| it == term)?;
        let select = &self.network.processes[step.process.index()].edges[step.edge.index()].select;
        let selection = select.iter().zip(&step.selection).map(|(cell, &value)| {
            let name = description.value(&description.sorts[cell.index()], value);
            name.map_or(value, |name| {
                description.numerals[self.real[name as usize] as usize]
            })
        });
        Some(Move {
            process: ProcessId(process),
            edge: EdgeId(edge as u32),
            selection: selection.collect(),
        })
    }
}
