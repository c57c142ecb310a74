//! State diagrams.

use hashbrown::HashMap;

use super::Result;
use super::cursor::{Cursor, Item};
use super::lines::Line;
use super::markup::plain;
use super::syntax::{self, Declared, Link, is_words};
use crate::uml::words::{after_words, take_stereotypes, transition};
use crate::uml::{Origin, State, StateId, StateKind, StateMachine, Stereotypes};

/// A composite state, if any, and one of its regions.
type Region = (Option<StateId>, u32);

#[derive(Default)]
struct Reader<'a> {
    machine: StateMachine,
    named: HashMap<&'a str, StateId>,
    /// `[*]` and `[H]` mean one state for each region.
    marks: HashMap<(Region, &'static str), StateId>,
    region: Region,
    /// The lines that opened the composite states around this line, and the regions that they are
    /// in.
    outer: Vec<(&'a Line, Region)>,
}

pub(super) fn read(cursor: &mut Cursor) -> Result<StateMachine> {
    let mut reader = Reader::default();
    while let Some(item) = cursor.next()? {
        if let Item::Line(line) = item {
            reader.line(line, cursor)?;
        }
    }
    match reader.outer.last() {
        Some((line, _)) => Err(cursor.unclosed(line, "}")),
        None => Ok(reader.machine),
    }
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a Line, cursor: &Cursor) -> Result<()> {
        let text = line.text.as_str();
        let origin = cursor.origin(line);
        if let Some(link) = syntax::link(text) {
            self.link(&link, origin);
        } else if let Some(declared) = after_words(text, "state").and_then(syntax::declared) {
            let state = self.declare(declared, origin);
            if text.ends_with('{') || text.ends_with(" begin") {
                cursor.check_depth(line, self.outer.len())?;
                self.outer.push((line, self.region));
                self.region = (Some(state), 0);
            }
        } else if after_words(text, "frame").is_some() && text.ends_with('{') {
            // A frame only groups states in the picture.
            cursor.check_depth(line, self.outer.len())?;
            self.outer.push((line, self.region));
        } else if text == "}" || is_words(text, "end state") {
            let outer = self.outer.pop();
            self.region = outer
                .ok_or_else(|| cursor.error(line, "no state is open here"))?
                .1;
        } else if text.len() > 1 && text.chars().all(|c| matches!(c, '-' | '|')) {
            self.region.1 += 1;
        } else if let Some((key, rest)) = syntax::name(text)
            && let Some(description) = rest.strip_prefix(':')
        {
            let state = self.state(key, &origin);
            self.describe(state, description, origin);
        } else {
            return Err(cursor.error(line, "this is not a state, a transition or a description"));
        }
        Ok(())
    }

    fn declare(&mut self, declared: Declared<'a>, origin: Origin) -> StateId {
        let id = self.state(declared.key, &origin);
        let state = &mut self.machine.states[id.index()];
        if declared.name != declared.key {
            state.name = declared.name;
        }
        let mut stereotypes = Stereotypes::default();
        let rest = take_stereotypes(declared.rest, &mut stereotypes);
        for stereotype in stereotypes.iter() {
            state.kind = match stereotype.to_lowercase().as_str() {
                "start" => StateKind::Initial,
                "end" => StateKind::Final,
                "choice" => StateKind::Choice,
                "fork" | "join" | "history" | "history*" | "entrypoint" | "exitpoint" => {
                    StateKind::Other(stereotype.to_owned())
                }
                _ => continue,
            };
        }
        if let Some(description) = syntax::after_colour(rest.trim()).strip_prefix(':') {
            self.describe(id, description, origin);
        }
        id
    }

    /// A description of the form `event / effect` is an internal transition.
    fn describe(&mut self, state: StateId, text: &str, origin: Origin) {
        let text = plain(text);
        let text = after_words(&text, "internal")
            .map_or(text.as_str(), |rest| rest.trim_start_matches(':'));
        let is_behaviour = ["entry", "exit", "do"]
            .iter()
            .any(|word| after_words(text, word).is_some());
        let internal = transition(state, state, text, origin);
        let is_event = |trigger: &String| !trigger.contains([' ', ':']);
        if !is_behaviour
            && internal.effect.is_some()
            && !internal.triggers.is_empty()
            && internal.triggers.iter().all(is_event)
        {
            self.machine.transitions.push(internal);
        }
    }

    fn link(&mut self, link: &Link<'a>, origin: Origin) {
        let (from, to) = match link.arrow.heads {
            _ if link.arrow.hidden => return,
            ("<", _) => (link.right, link.left),
            (_, ">") => (link.left, link.right),
            // A line without a head ties a note to a state.
            _ => return,
        };
        let source = self.end(from, "initial", &origin);
        let target = self.end(to, "final", &origin);
        self.machine
            .transitions
            .push(transition(source, target, &plain(link.label), origin));
    }

    /// The state at an end of a transition, where `[*]` is the pseudostate `star`.
    fn end(&mut self, text: &'a str, star: &'static str, origin: &Origin) -> StateId {
        let (owner, mark) = match text.rsplit_once('[') {
            Some((owner, "*]")) => (owner, star),
            Some((owner, "H]")) => (owner, "shallowHistory"),
            Some((owner, "H*]")) => (owner, "deepHistory"),
            _ => return self.state(text, origin),
        };
        let region = match owner.trim() {
            "" => self.region,
            owner => (Some(self.state(owner, origin)), 0),
        };
        *self.marks.entry((region, mark)).or_insert_with(|| {
            let kind = match mark {
                "initial" => StateKind::Initial,
                "final" => StateKind::Final,
                _ => StateKind::Other(mark.to_owned()),
            };
            add(&mut self.machine, "", kind, region, origin)
        })
    }

    /// The state of this name. It belongs to the region where it first appears.
    fn state(&mut self, key: &'a str, origin: &Origin) -> StateId {
        let new = || {
            add(
                &mut self.machine,
                key,
                StateKind::State,
                self.region,
                origin,
            )
        };
        *self.named.entry(key).or_insert_with(new)
    }
}

fn add(
    machine: &mut StateMachine,
    name: &str,
    kind: StateKind,
    (parent, region): Region,
    origin: &Origin,
) -> StateId {
    machine.states.push(State {
        name: name.to_owned(),
        kind,
        parent,
        region,
        origin: origin.clone(),
    });
    StateId::new(machine.states.len() - 1)
}
