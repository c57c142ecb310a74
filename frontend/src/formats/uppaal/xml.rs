//! From the elements of an XML file to a syntax tree.

use std::sync::Arc;

use hashbrown::HashMap;
use tazo_checker::network::{Site, Urgency};

use super::elements::Element;
use crate::input::error::{Cause, Error, Result};
use crate::input::sites::{Fragment, FragmentId, with_plain_line_ends};
use crate::syntax::parser::{Parser, whole_query};
use crate::syntax::system::{Item, QueryText, System};
use crate::syntax::template::{Label, Location, Node, Template, Transition};
use crate::syntax::tree::Identifier;
use crate::syntax::{Dialect, Texts};
use crate::{Diagnostic, DiagnosticKind, SavedResult};

/// The elements and the kinds of label that make up a model. One that is out of place is an error,
/// where anything else is skipped, as UPPAAL's parser does.
const MEANINGFUL: &str = "nta declaration template parameter location branchpoint init transition \
    source target urgent committed instantiation system invariant exponentialrate select guard \
    synchronisation assignment probability";

/// More warnings about what is skipped would hide the results.
const MOST_WARNINGS: usize = 20;

/// An element, and how messages name it.
struct Place<'e> {
    element: &'e Element,
    path: String,
}

struct Reader<'t> {
    texts: &'t mut Texts,
    file: FragmentId,
    dialect: Dialect,
    /// The name of the template being read.
    template: Option<String>,
    /// About what was skipped.
    warnings: Vec<Diagnostic>,
}

/// The nodes of a template by their `id`, with their names for messages.
type Nodes<'e> = HashMap<&'e str, (Node, &'e str)>;

impl<'e> Place<'e> {
    fn root(element: &'e Element) -> Self {
        let path = format!("/{}", element.name);
        Self { element, path }
    }

    fn children(&self) -> impl Iterator<Item = Place<'e>> {
        let mut seen = HashMap::<&str, usize>::new();
        self.element.children.iter().map(move |element| {
            let name = element.name.as_str();
            let path = match name {
                "template" | "location" | "branchpoint" | "transition" | "label" | "query" => {
                    let count = seen
                        .entry(name)
                        .and_modify(|count| *count += 1)
                        .or_insert(1);
                    format!("{}/{name}[{count}]", self.path)
                }
                _ => format!("{}/{name}", self.path),
            };
            Place { element, path }
        })
    }

    fn name(&self) -> &'e str {
        &self.element.name
    }

    fn kind(&self) -> &'e str {
        self.element.kind()
    }
}

pub(super) fn system(
    texts: &mut Texts,
    file: FragmentId,
    root: &Element,
    dialect: Dialect,
) -> Result<System> {
    let mut reader = Reader::new(texts, file, dialect);
    let root = Place::root(root);
    let mut system = System::default();
    // Whatever order a generator wrote them in, each part sees those before it in this list.
    let order = ["declaration", "template", "lsc", "instantiation", "system"];
    let mut parts: Vec<Place> = root.children().collect();
    parts.sort_by_key(|part| order.iter().position(|&name| name == part.name()));
    for part in parts {
        match part.name() {
            "declaration" | "instantiation" => {
                let mut parser = reader.parser(&part, "global declarations")?;
                parser.items(&mut system.items)?;
                if parser.at("system") {
                    let message = "the `system` line belongs in the system declarations";
                    return Err(parser.error(Cause::Syntax, message));
                }
            }
            "template" => system
                .items
                .push(Item::Template(Arc::new(reader.template(&part)?))),
            "lsc" => system.items.push(Item::Chart(reader.name_of(&part)?)),
            "system" if system.processes.is_empty() => {
                reader
                    .parser(&part, "system declarations")?
                    .system(&mut system)?;
            }
            "queries" => {
                for query in part.children() {
                    let mut formulas = query.children().filter(|it| it.name() == "formula");
                    formulas.try_for_each(|it| reader.only_text(&it))?;
                }
            }
            "imports" | "option" | "options" | "simulator" => {}
            _ => reader.skip(&part)?,
        }
    }
    if system.processes.is_empty() {
        return Err(reader.error(&root, "the model has no `<system>` element"));
    }
    system.warnings.append(&mut reader.warnings);
    system.queries.extend(queries(texts, file, root.element));
    Ok(system)
}

pub(super) fn queries(texts: &mut Texts, file: FragmentId, root: &Element) -> Vec<QueryText> {
    let mut reader = Reader::new(texts, file, Dialect::Current);
    let mut queries = Vec::new();
    for list in Place::root(root)
        .children()
        .filter(|part| part.name() == "queries")
    {
        queries.extend(list.children().filter_map(|query| reader.query(&query)));
    }
    queries
}

impl<'t> Reader<'t> {
    fn new(texts: &'t mut Texts, file: FragmentId, dialect: Dialect) -> Self {
        Self {
            texts,
            file,
            dialect,
            template: None,
            warnings: Vec::new(),
        }
    }

    fn fragment(
        &mut self,
        place: &Place,
        label: &str,
        text: &str,
        anchors: Vec<(u32, u32)>,
    ) -> FragmentId {
        let sites = &mut self.texts.sites;
        sites.add_fragment(Fragment {
            file: sites.fragment(self.file).file,
            text: text.into(),
            anchors,
            element: Some(crate::Element {
                path: place.path.clone(),
                line: 1,
                template: self.template.clone(),
                label: label.to_owned(),
            }),
        })
    }

    fn content(&mut self, place: &Place, label: &str) -> FragmentId {
        self.fragment(
            place,
            label,
            &place.element.text,
            place.element.anchors.clone(),
        )
    }

    /// The site of an element's start tag.
    fn tag(&mut self, place: &Place, label: &str) -> Site {
        let start = place.element.tag.start as u32;
        let opening = format!("<{}", place.name());
        let fragment = self.fragment(place, label, &opening, vec![(0, start)]);
        self.texts.sites.add(fragment, 0..opening.len())
    }

    fn error(&mut self, place: &Place, message: &str) -> Error {
        let label = format!("`<{}>` element", place.name());
        Cause::Structure.at(self.tag(place, &label), message)
    }

    fn unexpected(&mut self, place: &Place) -> Error {
        let message = format!(
            "`{}` is unknown, repeated or out of place here",
            place.kind()
        );
        self.error(place, &message)
    }

    /// Passes over an element that is not known, with a warning if it has text that could matter.
    /// UPPAAL's parser looks for the parts of a model inside it, so none may be there.
    fn skip(&mut self, place: &Place) -> Result<()> {
        let mut has_text = false;
        let mut inside = vec![place.element];
        while let Some(element) = inside.pop() {
            // A label without a kind is an error in UPPAAL too.
            if element.kind() == "label" || MEANINGFUL.split(' ').any(|it| it == element.kind()) {
                return Err(self.unexpected(place));
            }
            has_text |= !element.text.trim().is_empty();
            inside.extend(&element.children);
        }
        if has_text && self.warnings.len() < MOST_WARNINGS {
            let kind = clipped(place.kind());
            let message = format!("`{kind}` has no meaning here, and is skipped, as in UPPAAL");
            let site = self.error(place, "").site;
            let warning = (self.texts.sites).diagnostic(DiagnosticKind::Warning, site, message);
            self.warnings.push(warning);
        }
        Ok(())
    }

    /// [Skips](Self::skip) what is inside an element that has no parts.
    fn skip_inside(&mut self, place: &Place) -> Result<()> {
        let mut parts = place
            .children()
            .filter(|it| it.kind() != "name" && !is_remark(it.kind()));
        parts.try_for_each(|it| self.skip(&it))
    }

    fn only_text(&mut self, place: &Place) -> Result<()> {
        match place.children().next() {
            Some(child) => Err(self.error(&child, "only text can stand here; write `<` as `&lt;`")),
            None => Ok(()),
        }
    }

    fn parser(&mut self, place: &Place, label: &str) -> Result<Parser<'_>> {
        self.only_text(place)?;
        let fragment = self.content(place, label);
        Parser::new(self.texts, fragment, self.dialect)
    }

    /// Parses a label into `slot`, which must be free unless the label is blank.
    fn label<T>(
        &mut self,
        place: &Place,
        label: &str,
        slot: &mut Option<Label<T>>,
        parse: fn(&mut Parser) -> Result<T>,
    ) -> Result<()> {
        let Some(mut parsed) = self.parser(place, label)?.whole(|parser| parse(parser))? else {
            return Ok(());
        };
        parsed.at = place.element.point();
        match slot.replace(parsed) {
            Some(_) => Err(self.unexpected(place)),
            None => Ok(()),
        }
    }

    /// The content of the `<name>` in an element, unless it is blank.
    fn name(&mut self, place: &Place) -> Option<(Identifier, Label<()>)> {
        let name = place.children().find(|child| child.name() == "name")?;
        let text = &name.element.text;
        let start = text.find(|c: char| !c.is_whitespace())?;
        let fragment = self.content(&name, &format!("name of a {}", place.name()));
        let site = self.texts.sites.add(fragment, start..text.trim_end().len());
        let at = name.element.point();
        let name = self.texts.names.intern(text.trim());
        Some((
            Identifier { name, site },
            Label {
                value: (),
                site,
                at,
            },
        ))
    }

    fn name_of(&mut self, place: &Place) -> Result<Identifier> {
        let name = self.name(place).map(|(name, _)| name);
        name.ok_or_else(|| self.error(place, "this element has no `<name>`"))
    }

    fn template(&mut self, place: &Place) -> Result<Template> {
        let mut template = Template::new(self.name_of(place)?);
        self.template = Some(clipped(&self.texts.names[template.name.name]).to_owned());
        let mut nodes = Nodes::new();
        let (mut parameters, mut links) = (None, Vec::new());
        for part in place.children() {
            match part.name() {
                "name" => {}
                "parameter" => {
                    self.label(&part, "parameters", &mut parameters, |p| p.parameters())?
                }
                "declaration" => {
                    let declarations = self.parser(&part, "declarations")?.declarations()?;
                    template.declarations.extend(declarations);
                }
                "location" | "branchpoint" => self.add_node(&part, &mut template, &mut nodes)?,
                "init" | "transition" => links.push(part),
                _ => self.skip(&part)?,
            }
        }
        template.parameters = parameters.map_or_else(Vec::new, |label| label.value);
        for part in links {
            if part.name() == "transition" {
                template.transitions.push(self.transition(&part, &nodes)?);
            } else if let (Node::Location(id), _) = self.node(&part, &nodes)?
                && template.initial.is_empty()
            {
                template.initial.push(id);
            } else {
                return Err(self.error(&part, "a template starts in exactly one location"));
            }
        }
        template.finish()?;
        self.template = None;
        Ok(template)
    }

    fn add_node<'e>(
        &mut self,
        place: &Place<'e>,
        template: &mut Template,
        nodes: &mut Nodes<'e>,
    ) -> Result<()> {
        let Some(id) = place
            .element
            .attribute("id")
            .filter(|id| !nodes.contains_key(id))
        else {
            return Err(self.error(place, "this element needs an `id` of its own"));
        };
        let name = place.element.child("name").map(|name| name.text.trim());
        let name = name.filter(|name| !name.is_empty()).unwrap_or(id);
        let node = if place.name() == "location" {
            let location = self.location(place, id, name)?;
            Node::Location(template.add_location(location, &self.texts.names)?)
        } else {
            self.skip_inside(place)?;
            template.branch_points.push(place.element.point());
            Node::BranchPoint(template.branch_points.len() - 1)
        };
        nodes.insert(id, (node, name));
        Ok(())
    }

    fn location(&mut self, place: &Place, id: &str, shown: &str) -> Result<Location> {
        let shown = clipped(shown);
        let site = self.tag(place, &format!("location {shown}"));
        let (name, label) = match self.name(place) {
            Some((name, label)) => (name.name, Some(label)),
            None => (self.texts.names.intern(&format!("_{id}")), None),
        };
        let mut location = Location {
            label,
            at: place.element.point(),
            ..Location::named(Identifier { name, site })
        };
        let (mut invariant, mut rate) = (None, None);
        for part in place.children() {
            let label = |what| format!("{what} of the location {shown}");
            match part.kind() {
                "invariant" => {
                    self.label(&part, &label("invariant"), &mut invariant, |p| p.guard())?
                }
                "exponentialrate" => self.label(&part, &label("rate"), &mut rate, |p| p.rate())?,
                "urgent" => (self.skip_inside(&part)).and(location.mark(Urgency::Urgent, site))?,
                "committed" => {
                    (self.skip_inside(&part)).and(location.mark(Urgency::Committed, site))?
                }
                kind if kind == "name" || is_remark(kind) => {}
                _ => self.skip(&part)?,
            }
        }
        location.invariant.extend(invariant);
        location.rate = rate.map_or_else(Vec::new, |label| label.value);
        Ok(location)
    }

    /// What an element's `ref` refers to.
    fn node<'e>(&mut self, place: &Place, nodes: &Nodes<'e>) -> Result<(Node, &'e str)> {
        let id = place.element.attribute("ref").unwrap_or_default();
        nodes.get(id).copied().ok_or_else(|| {
            self.error(
                place,
                &format!("no location of this template has the id `{id}`"),
            )
        })
    }

    fn transition(&mut self, place: &Place, nodes: &Nodes) -> Result<Transition> {
        let mut end = |name| {
            let mut ends = place.children().filter(|child| child.name() == name);
            match (ends.next(), ends.next()) {
                (Some(end), None) => self.skip_inside(&end).and_then(|()| self.node(&end, nodes)),
                (_, Some(second)) => Err(self.unexpected(&second)),
                _ => Err(self.error(place, &format!("this transition has no `<{name}>`"))),
            }
        };
        let ((source, from), (target, to)) = (end("source")?, end("target")?);
        let edge = format!("edge {} -> {}", clipped(from), clipped(to));
        let mut transition = Transition::new(source, target, self.tag(place, &edge));
        let (mut guard, mut update, mut weight) = (None, None, None);
        for part in place.children() {
            let label = |what| format!("{what} of the {edge}");
            match part.kind() {
                "select" => self.label(&part, &label("select"), &mut transition.select, |p| {
                    p.select()
                })?,
                "guard" => self.label(&part, &label("guard"), &mut guard, |p| p.guard())?,
                "synchronisation" => {
                    let slot = &mut transition.synchronisation;
                    self.label(&part, &label("synchronisation"), slot, |p| {
                        p.synchronisation()
                    })?;
                }
                "assignment" => self.label(&part, &label("update"), &mut update, |p| p.update())?,
                "probability" => {
                    self.label(&part, &label("weight"), &mut weight, |p| p.expression())?
                }
                "nail" => {
                    self.skip_inside(&part)?;
                    transition.nails.extend(part.element.point());
                }
                kind if kind == "source" || kind == "target" || is_remark(kind) => {}
                _ => self.skip(&part)?,
            }
        }
        transition.guard.extend(guard);
        transition.update.extend(update);
        transition.weight = weight.map(|label| label.value);
        Ok(transition)
    }

    fn query(&mut self, place: &Place) -> Option<QueryText> {
        let formula = place.children().find(|child| child.name() == "formula")?;
        let fragment = self.content(&formula, "query");
        let mut query = whole_query(&self.texts.sites, fragment, 0..formula.element.text.len())?;
        if let Some(comment) = place.element.child("comment") {
            query.comment = with_plain_line_ends(comment.text.trim());
        }
        query.saved = place.element.child("result").map(|result| SavedResult {
            satisfied: match result.attribute("outcome") {
                Some("success") => Some(true),
                Some("failure") => Some(false),
                _ => None,
            },
            value: result.attribute("value").map(str::to_owned),
        });
        Some(query)
    }
}

/// Whether a kind of label is for people or for the test generator, and has no meaning here.
fn is_remark(kind: &str) -> bool {
    kind == "comments" || kind == "comment" || kind.starts_with("testcode")
}

/// A name short enough to repeat in the description of every label.
fn clipped(name: &str) -> &str {
    name.char_indices()
        .nth(80)
        .map_or(name, |(end, _)| &name[..end])
}
