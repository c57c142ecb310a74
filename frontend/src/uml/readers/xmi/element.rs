//! A UML element, however XMI spells it.
//!
//! XMI 2 writes `<guard xmi:type="uml:LiteralString"/>`, and XMI 1 writes
//! `<UML:Transition.guard><UML:Guard/></UML:Transition.guard>`. In both, a reference may be an
//! attribute, a child with an `idref`, or a child with an `href`.

use std::hash::{Hash, Hasher};
use std::iter::successors;

use hashbrown::HashMap;

use super::document::{Document, Entry};
use super::exporter::Tool;
use crate::uml::Origin;
use crate::uml::words::one_line;
use crate::{Diagnostic, DiagnosticKind};

#[derive(Clone, Copy)]
pub(super) struct Element<'d> {
    document: &'d Document<'d>,
    index: u32,
}

impl<'d> Element<'d> {
    pub fn new(document: &'d Document<'d>, index: u32) -> Self {
        Self { document, index }
    }

    pub fn index(self) -> u32 {
        self.index
    }

    pub fn document(self) -> &'d Document<'d> {
        self.document
    }

    pub fn tool(self) -> Tool {
        self.document.tool
    }

    fn entry(self) -> &'d Entry {
        &self.document.entries[self.index as usize]
    }

    pub fn in_extension(self) -> bool {
        self.entry().in_extension
    }

    pub fn tag(self) -> &'d str {
        self.document.string(&self.entry().tag)
    }

    /// The last word of its tag.
    pub fn word(self) -> &'d str {
        last_word(self.tag())
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'d str, &'d str)> {
        let range = &self.entry().attributes;
        let pairs = &self.document.attributes[range.start as usize..range.end as usize];
        (pairs.iter())
            .map(move |(key, value)| (self.document.string(key), self.document.string(value)))
    }

    pub fn attribute(self, key: &str) -> Option<&'d str> {
        self.find_attribute(|own| own == key)
    }

    /// An attribute of XMI itself, such as `xmi:id` or `xmi.id`.
    pub fn xmi(self, key: &str) -> Option<&'d str> {
        self.find_attribute(|own| {
            own.strip_suffix(key)
                .is_some_and(|prefix| matches!(prefix, "xmi:" | "xmi." | "xsi:"))
        })
    }

    fn find_attribute(self, wanted: impl Fn(&str) -> bool) -> Option<&'d str> {
        self.attributes()
            .find(|(key, _)| wanted(key))
            .map(|(_, value)| value)
    }

    pub fn id(self) -> Option<&'d str> {
        self.xmi("id")
    }

    pub fn is_activity(self) -> bool {
        matches!(self.kind(), "Activity" | "ActivityGraph" | "ActivityModel")
    }

    /// The element's metaclass, such as `DecisionNode`.
    pub fn kind(self) -> &'d str {
        if let Some(kind) = self.xmi("type") {
            return last_word(kind);
        }
        // The type is left out where it is the one that the feature declares.
        match self.word() {
            "region" if self.id().is_some() => "Region",
            "transition" if self.id().is_some() => "Transition",
            "ownedComment" => "Comment",
            "structuredNode" => "StructuredActivityNode",
            "ownedGroup" | "partition" | "subpartition" if self.id().is_some() => {
                "ActivityPartition"
            }
            "result" | "outputValue" | "output" => "OutputPin",
            "argument" | "inputValue" | "input" => "InputPin",
            "connectionPoint" | "PseudoState" => "Pseudostate",
            word => word,
        }
    }

    pub fn parent(self) -> Option<Self> {
        self.entry()
            .parent
            .map(|index| Self::new(self.document, index))
    }

    /// The UML elements around it, from the inside out.
    pub fn owners(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |element| element.parent())
            .filter(|element| !element.is_wrapper())
    }

    /// The feature of its owner that holds it.
    pub fn feature(self) -> &'d str {
        self.parent()
            .filter(|parent| parent.is_wrapper())
            .unwrap_or(self)
            .word()
    }

    /// Whether the element only names a feature, in XMI 1.
    fn is_wrapper(self) -> bool {
        let local = self.tag().rsplit(':').next().unwrap_or_default();
        local.contains('.') && self.word().starts_with(char::is_lowercase)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let at = move |index| {
            (index < self.entry().end && self.document.spend(1))
                .then(|| Self::new(self.document, index))
        };
        successors(at(self.index + 1), move |child| at(child.entry().end))
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let allowed = move |_: &u32| self.document.spend(1);
        (self.index + 1..self.entry().end)
            .take_while(allowed)
            .map(move |index| Self::new(self.document, index))
    }

    pub fn is_reference(self) -> bool {
        self.target_id().is_some()
    }

    /// The id that the element refers to, in this file or another.
    pub fn target_id(self) -> Option<&'d str> {
        self.xmi("idref")
            .or_else(|| self.attribute("href")?.rsplit('#').next())
    }

    /// The elements that a feature holds or refers to. A reference to another file stays as it is.
    pub fn all(self, feature: &'d str) -> impl Iterator<Item = Self> {
        let ids = self
            .attribute(feature)
            .filter(|ids| self.document.spend(ids.len()));
        let by_attribute = (ids.unwrap_or_default().split_whitespace())
            .filter_map(move |id| self.document.by_id(id));
        let holders = self.children().filter(move |child| child.word() == feature);
        let held = holders.flat_map(|holder| {
            let wrapped = holder.is_wrapper().then(|| holder.children());
            wrapped
                .into_iter()
                .flatten()
                .chain((!holder.is_wrapper()).then_some(holder))
        });
        let resolve = move |child: Self| {
            child
                .target_id()
                .and_then(|id| self.document.by_id(id))
                .unwrap_or(child)
        };
        by_attribute.chain(held.map(resolve))
    }

    pub fn get(self, feature: &'d str) -> Option<Self> {
        self.all(feature).next()
    }

    /// The text between its tags.
    pub fn content(self) -> &'d str {
        self.document.string(&self.entry().text)
    }

    /// The text of a feature, unless it is blank. Several texts are joined as lines.
    pub fn text(self, feature: &str) -> Option<String> {
        let text = self
            .attribute(feature)
            .map(str::to_owned)
            .unwrap_or_else(|| {
                let holders = self.children().filter(|child| child.word() == feature);
                let texts: Vec<_> = holders
                    .map(|child| child.xmi("value").unwrap_or(child.content()))
                    .collect();
                texts.join("\n")
            });
        self.document.spend(text.len());
        let wanted = !self.document.is_overworked() && !text.trim().is_empty();
        wanted.then(|| self.tool().decode(text))
    }

    pub fn is(self, feature: &str, value: &str) -> bool {
        self.text(feature).is_some_and(|text| text == value)
    }

    pub fn name(self) -> Option<String> {
        Some(one_line(&self.text("name")?)).filter(|name| !name.is_empty())
    }

    pub fn origin(self) -> Origin {
        Origin {
            file: self.document.file.clone(),
            page: None,
            line: self.entry().line,
            id: self.id().map(Into::into),
        }
    }

    /// An error at its start tag.
    pub fn diagnostic(self, kind: DiagnosticKind, message: impl Into<String>) -> Diagnostic {
        let start = self.entry().offset as usize;
        self.document
            .source
            .diagnostic(kind, start..start + 1 + self.tag().len(), message)
    }

    /// The source and target of an edge or transition. Papyrus keeps an edge whose node was
    /// deleted, with that end left out, and does not draw it: that gives `None` and a warning.
    pub fn ends(self, warnings: &mut Vec<Diagnostic>) -> Result<Option<[Self; 2]>, Diagnostic> {
        let ends = self.end("source")?.zip(self.end("target")?);
        if ends.is_none() {
            let message = format!(
                "this {} lacks a source or a target, so it is skipped",
                self.kind()
            );
            warnings.push(self.origin().diagnostic(DiagnosticKind::Warning, message));
        }
        Ok(ends.map(Into::into))
    }

    fn end(self, feature: &'static str) -> Result<Option<Self>, Diagnostic> {
        let end = self.get(feature);
        let Some(id) = end.map_or_else(|| self.attribute(feature), Self::target_id) else {
            return Ok(end);
        };
        let message = format!(
            "the {feature} of this {}, `{id}`, is not in the file",
            self.kind()
        );
        Err(self.diagnostic(DiagnosticKind::Invalid, message))
    }
}

fn last_word(text: &str) -> &str {
    text.rsplit([':', '.']).next().unwrap_or(text)
}

impl PartialEq for Element<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Element<'_> {}

impl Hash for Element<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl Document<'_> {
    /// Finds the elements by their ids, and the tool that wrote them.
    ///
    /// An id means the first element that has it, and one of the model before one of an extension.
    pub fn index(&mut self) {
        let mut ids = HashMap::new();
        for element in self.elements().chain(self.extensions()) {
            if let Some(id) = element.id() {
                ids.entry(id.into()).or_insert(element.index());
            }
        }
        self.ids = ids;
        let exporter = self.elements().find_map(|element| match element.word() {
            "Documentation" => element.text("exporter"),
            "exporter" => Some(element.content().to_owned()),
            _ => None,
        });
        self.tool = Tool::named(&exporter.unwrap_or_default());
    }

    pub fn root(&self) -> Element<'_> {
        Element::new(self, 0)
    }

    pub fn by_id(&self, id: &str) -> Option<Element<'_>> {
        self.ids.get(id).map(|&index| Element::new(self, index))
    }

    /// The model's elements in the order of the file, without references to them.
    pub fn elements(&self) -> impl Iterator<Item = Element<'_>> {
        self.all()
            .filter(|element| !element.in_extension() && !element.is_reference())
    }

    /// The elements of the tool's extensions.
    pub fn extensions(&self) -> impl Iterator<Item = Element<'_>> {
        self.all().filter(|element| element.in_extension())
    }

    fn all(&self) -> impl Iterator<Item = Element<'_>> {
        (0..self.entries.len() as u32).map(|index| Element::new(self, index))
    }
}
