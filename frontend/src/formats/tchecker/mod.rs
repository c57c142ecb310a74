//! TChecker's file format, as `tck-reach` 0.8 reads it.

mod lines;
mod program;

use hashbrown::{HashMap, HashSet};
use tazo_checker::network::{EventId, Member, ProcessId, Site, Urgency, Vector};

use crate::input::error::{Cause, Error, Result};
use crate::input::limits;
use crate::input::sites::FragmentId;
use crate::input::source::{NOT_TEXT, Source};
use crate::syntax::parser::Parser;
use crate::syntax::system::FlatSystem;
use crate::syntax::template::{Label, Location, Node, Synchronisation, Template, Transition};
use crate::syntax::tree::{
    BaseType, Declarator, Dimension, Expr, ExprKind, Identifier, Initialiser,
};
use crate::syntax::{Dialect, Name, Texts};
use crate::{Diagnostic, DiagnosticKind};
use lines::{Field, Line, Lines};

struct Reader<'a> {
    texts: &'a mut Texts,
    file: FragmentId,
    text: &'a str,
    system: FlatSystem,
    processes: HashMap<Name, ProcessId>,
    events: HashMap<Name, EventId>,
    /// The first use of each attribute that has no meaning.
    unknown: Vec<(&'a str, Site)>,
}

/// Parses a file, and warns of the attributes that it ignores.
pub(crate) fn parse(texts: &mut Texts, source: Source) -> Result<(FlatSystem, Vec<Diagnostic>)> {
    let text = source.text().clone();
    let mut reader = Reader {
        file: texts.sites.add_text(source),
        texts,
        text: &text,
        system: FlatSystem::default(),
        processes: HashMap::new(),
        events: HashMap::new(),
        unknown: Vec::new(),
    };
    reader.declarations()?;
    reader.finish()?;
    let warning = |(key, site): (&str, Site)| {
        let message = format!("the attribute `{key}` has no meaning here, and is ignored");
        reader
            .texts
            .sites
            .diagnostic(DiagnosticKind::Warning, site, message)
    };
    Ok((
        reader.system,
        reader.unknown.into_iter().map(warning).collect(),
    ))
}

impl<'a> Reader<'a> {
    fn site(&mut self, field: &Field) -> Site {
        self.texts.sites.add(self.file, field.clone())
    }

    fn error(&mut self, cause: Cause, field: &Field, message: &str) -> Error {
        let is_text = !self.get(field).contains(char::REPLACEMENT_CHARACTER);
        cause.at(self.site(field), if is_text { message } else { NOT_TEXT })
    }

    fn get(&self, field: &Field) -> &'a str {
        &self.text[field.clone()]
    }

    fn declarations(&mut self) -> Result<()> {
        let mut lines = Lines::new(self.text);
        let mut is_first = true;
        while let Some(line) = lines
            .read()
            .map_err(|(at, how)| self.error(Cause::Syntax, &at, how))?
        {
            self.texts.tokens += line.fields.len() + line.attributes.len();
            limits::TOKENS.check(self.texts.tokens, self.site(&line.head))?;
            if is_first != (self.get(&line.fields[0]) == "system") {
                let message = "a TChecker file starts with `system:NAME`, and has only one";
                return Err(self.error(Cause::Syntax, &line.head, message));
            }
            is_first = false;
            self.declaration(&line)?;
        }
        if self.system.processes.is_empty() {
            return Err(Cause::Syntax.at(Site::default(), "the file declares no process"));
        }
        Ok(())
    }

    fn declaration(&mut self, line: &Line) -> Result<()> {
        match (self.get(&line.fields[0]), &line.fields[1..]) {
            ("location", [process, name]) => return self.location(line, process, name),
            ("edge", [process, source, target, event]) => {
                return self.edge(line, process, [source, target], event);
            }
            ("system", [name]) => _ = self.identifier(name)?,
            ("process", [field]) => {
                let (name, id) = (
                    self.identifier(field)?,
                    ProcessId(self.processes.len() as u32),
                );
                limits::PROCESSES.check(id.index() + 1, name.site)?;
                if self.processes.insert(name.name, id).is_some() {
                    return Err(self.error(Cause::Type, field, "this process is already declared"));
                }
                self.system.processes.push(Template::new(name));
            }
            ("event", [field]) => {
                let (name, id) = (self.identifier(field)?, EventId(self.events.len() as u32));
                if self.events.insert(name.name, id).is_some() {
                    return Err(self.error(Cause::Type, field, "this event is already declared"));
                }
            }
            ("clock", [size, name]) => self.variable(BaseType::Clock, size, None, name)?,
            ("int", [size, min, max, initial, name]) => {
                let range = Box::new([self.integer(min)?, self.integer(max)?]);
                let initial = Initialiser::Each(self.integer(initial)?);
                self.variable(BaseType::Int(Some(range)), size, Some(initial), name)?;
            }
            ("sync", members @ [_, ..]) => self.vector(members)?,
            (keyword, _) => {
                let form = match keyword {
                    "system" | "process" | "event" => &format!("`{keyword}:NAME`"),
                    "clock" => "`clock:SIZE:NAME`",
                    "int" => "`int:SIZE:MIN:MAX:INITIAL:NAME`",
                    "location" => "`location:PROCESS:NAME`",
                    "edge" => "`edge:PROCESS:SOURCE:TARGET:EVENT`",
                    "sync" => "`sync:PROCESS@EVENT:PROCESS@EVENT`",
                    _ => "`process`, `event`, `clock`, `int`, `location`, `edge` or `sync`",
                };
                return Err(self.error(Cause::Syntax, &line.head, &format!("expected {form}")));
            }
        }
        line.attributes
            .iter()
            .try_for_each(|(key, _)| self.ignore(key))
    }

    /// TChecker lets a file carry attributes for other tools, but this could be a misspelling.
    fn ignore(&mut self, key: &Field) -> Result<()> {
        const MOST_WARNINGS: usize = 20;
        let (site, key) = (self.identifier(key)?.site, self.get(key));
        if self.unknown.len() < MOST_WARNINGS && self.unknown.iter().all(|(seen, _)| *seen != key) {
            self.unknown.push((key, site));
        }
        Ok(())
    }

    fn identifier(&mut self, field: &Field) -> Result<Identifier> {
        let text = self.get(field);
        let starts_well = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        if !starts_well
            || !text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.'))
        {
            let message = "expected a name, of ASCII letters, digits, `_` and `.`";
            return Err(self.error(Cause::Syntax, field, message));
        }
        let (name, site) = (self.texts.names.intern(text), self.site(field));
        Ok(Identifier { name, site })
    }

    fn integer(&mut self, field: &Field) -> Result<Expr> {
        let Ok(value) = self.get(field).parse() else {
            return Err(self.error(Cause::Syntax, field, "expected a 32-bit integer"));
        };
        let (kind, site) = (ExprKind::Integer(value), self.site(field));
        Ok(Expr { kind, site })
    }

    fn process(&mut self, field: &Field) -> Result<ProcessId> {
        let name = self.identifier(field)?.name;
        let found = self.processes.get(&name).copied();
        found.ok_or_else(|| self.error(Cause::Type, field, "this process is not declared"))
    }

    fn event(&mut self, field: &Field) -> Result<EventId> {
        let name = self.identifier(field)?.name;
        let found = self.events.get(&name).copied();
        found.ok_or_else(|| self.error(Cause::Type, field, "this event is not declared"))
    }

    fn variable(
        &mut self,
        base: BaseType,
        size: &Field,
        initialiser: Option<Initialiser>,
        name: &Field,
    ) -> Result<()> {
        let size =
            Some(self.integer(size)?).filter(|size| !matches!(size.kind, ExprKind::Integer(1)));
        let declarator = Declarator {
            name: self.identifier(name)?,
            dimensions: Vec::from_iter(size.map(Dimension::Expr)),
            initialiser,
        };
        self.system
            .variables
            .push(program::declaration(base, declarator));
        Ok(())
    }

    fn label<T>(
        &mut self,
        value: &Field,
        parse: fn(&mut Parser) -> Result<T>,
    ) -> Result<Option<Label<T>>> {
        Parser::for_range(self.texts, self.file, value.clone(), Dialect::TChecker)?.whole(parse)
    }

    fn location(&mut self, line: &Line, process: &Field, name: &Field) -> Result<()> {
        let process = self.process(process)?;
        let mut location = Location::named(self.identifier(name)?);
        let (mut is_initial, mut labels) = (false, Vec::new());
        for (key, value) in &line.attributes {
            match self.get(key) {
                "initial" => is_initial = true,
                "urgent" => location.urgency = location.urgency.max(Urgency::Urgent),
                "committed" => location.urgency = Urgency::Committed,
                "invariant" => location
                    .invariant
                    .extend(self.label(value, program::formula)?),
                "labels" => {
                    let names = self.get(value).split(',').map(str::trim);
                    self.texts.tokens += names.clone().count();
                    limits::TOKENS.check(self.texts.tokens, location.site)?;
                    labels.extend(names);
                }
                _ => self.ignore(key)?,
            }
        }
        let template = &mut self.system.processes[process.index()];
        let id = template.add_location(location, &self.texts.names)?;
        template.initial.extend(is_initial.then_some(id));
        for label in labels.into_iter().filter(|label| !label.is_empty()) {
            self.system
                .labels
                .push((self.texts.names.intern(label), process, id));
        }
        Ok(())
    }

    fn edge(
        &mut self,
        line: &Line,
        process: &Field,
        ends: [&Field; 2],
        event: &Field,
    ) -> Result<()> {
        let process = self.process(process)?.index();
        let [source, target] = ends.map(|end| {
            let name = self.identifier(end)?;
            self.system.processes[process]
                .location(name, &self.texts.names)
                .map(Node::Location)
        });
        let mut transition = Transition::new(source?, target?, self.site(&line.head));
        let synchronisation = Synchronisation::Event(self.event(event)?);
        transition.synchronisation = Some(Label::new(synchronisation, self.site(event)));
        for (key, value) in &line.attributes {
            match self.get(key) {
                "provided" => transition
                    .guard
                    .extend(self.label(value, program::formula)?),
                "do" => transition
                    .update
                    .extend(self.label(value, program::statements)?),
                _ => self.ignore(key)?,
            }
        }
        self.system.processes[process].transitions.push(transition);
        Ok(())
    }

    fn vector(&mut self, fields: &[Field]) -> Result<()> {
        let (mut members, mut seen) = (Vec::new(), HashSet::new());
        for field in fields {
            let text = self.get(field);
            let strong = text.strip_suffix('?').unwrap_or(text).trim_end();
            let Some((process, event)) = strong.split_once('@') else {
                return Err(self.error(Cause::Syntax, field, "expected `PROCESS@EVENT`"));
            };
            let end = field.start + strong.len();
            let member = Member {
                process: self.process(&(field.start..field.start + process.trim_end().len()))?,
                event: self.event(&(end - event.trim_start().len()..end))?,
                weak: text.ends_with('?'),
            };
            if !seen.insert(member.process) {
                return Err(self.error(
                    Cause::Type,
                    field,
                    "a process can be in a `sync` only once",
                ));
            }
            members.push(member);
        }
        self.system.vectors.push(Vector { members });
        Ok(())
    }

    /// Tells the edges that synchronise from those that do not, now that all vectors are known.
    fn finish(&mut self) -> Result<()> {
        let mut is_weak = HashMap::new();
        for member in self
            .system
            .vectors
            .iter()
            .flat_map(|vector| &vector.members)
        {
            *is_weak.entry((member.process, member.event)).or_default() |= member.weak;
        }
        for (process, template) in (0..).map(ProcessId).zip(&mut self.system.processes) {
            for transition in &mut template.transitions {
                let Some(label) = &mut transition.synchronisation else {
                    continue;
                };
                let Synchronisation::Event(event) = label.value else {
                    continue;
                };
                match (is_weak.get(&(process, event)), transition.guard.first()) {
                    (None, _) => label.value = Synchronisation::Unshared,
                    (Some(true), Some(guard)) => {
                        let message = "an edge that synchronises weakly cannot have a guard";
                        return Err(Cause::Type.at(guard.site, message));
                    }
                    _ => {}
                }
            }
            template.finish()?;
        }
        Ok(())
    }
}
