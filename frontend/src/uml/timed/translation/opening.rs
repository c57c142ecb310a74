//! The same activities, to be joined to other parties at some of their signals.

use super::reading::Reading;
use super::{Options, Translation};
use crate::Diagnostic;
use crate::uml::timed::automata::ordering::Interleaving;
use crate::uml::timed::signals::Signal;
use crate::uml::timed::text::message::Message;

impl Translation {
    /// The same activities with channels for each `external` signal, to be joined to other
    /// processes. It has this translation's queues, but none of its queries or other options.
    ///
    /// A large translation takes independent steps in one order, which the outside cannot tell from
    /// any other. But it would take a signal that it both sends and accepts for such a step, so if
    /// one of those is external, every order is kept.
    pub fn opened(&self, external: Vec<String>) -> Result<Self, Diagnostic> {
        Self::new(self.diagrams.clone(), &self.opening(external, &[]))
    }

    /// As [`opened`](Self::opened), with a channel for each of the `given` messages too, and with
    /// only what the outside can observe. A run passes several nodes in one step, and clocks that
    /// nothing reads are gone, so there is nothing to [check](Self::check_with).
    pub fn exposed(&self, external: &[String], given: &[Message]) -> Result<Self, Diagnostic> {
        let mut options = self.opening(external.to_vec(), given);
        options.is_condensed = true;
        Self::new(self.diagrams.clone(), &options)
    }

    /// The messages with values that the activities may send on the `external` signals, and those
    /// that are worth giving them, if other parties exchange the `given` ones.
    pub fn messages(
        &self,
        external: &[String],
        given: &[Message],
    ) -> Result<Vec<Message>, Diagnostic> {
        if self.symbols.slots.is_empty() {
            return Ok(Vec::new());
        }
        let reading = Reading::new(&self.diagrams, &self.opening(external.to_vec(), given))?;
        let domains = reading.domains.into_iter().zip(reading.signals);
        Ok(domains
            .filter(|it| it.1.is_external)
            .flat_map(|it| it.0.own)
            .collect())
    }

    fn opening(&self, external: Vec<String>, given: &[Message]) -> Options {
        let is_external = |signal: &Signal| {
            let name = signal.name.to_lowercase();
            external.iter().any(|it| it.to_lowercase() == name)
        };
        let mut options = Options::default();
        if (self.signals.iter()).any(|it| it.sent && it.accepted && is_external(it)) {
            options.interleaving = Interleaving::Every;
        }
        (options.external, options.queue, options.given) =
            (external, self.options.queue, given.to_vec());
        options
    }
}
