//! Stereotypes, comments and constraints on time, which stand apart from the elements that they
//! are about. Such a constraint is a note that names its metaclass.

use hashbrown::HashMap;

use super::document::Document;
use super::element::Element;
use super::tools;
use crate::uml::words::tidy_lines;
use crate::uml::{Note, Stereotypes};

#[derive(Default)]
pub(super) struct Annotations<'d> {
    stereotypes: HashMap<Element<'d>, Vec<String>>,
    comments: HashMap<Element<'d>, Vec<Element<'d>>>,
}

impl<'d> Annotations<'d> {
    pub fn collect(document: &'d Document<'d>) -> Self {
        let mut all = Self::default();
        for element in document.elements() {
            match element.kind() {
                "Comment" => {
                    let mut subjects: Vec<_> = element.all("annotatedElement").collect();
                    if subjects.is_empty() {
                        subjects.extend(element.owners().next());
                    }
                    for subject in subjects {
                        all.comments.entry(subject).or_default().push(element);
                    }
                }
                "DurationConstraint" | "TimeConstraint" => {
                    let subject = element.get("constrainedElement");
                    if let Some(subject) = subject.or_else(|| element.owners().next()) {
                        all.comments.entry(subject).or_default().push(element);
                    }
                }
                "Stereotype" => all.apply(element.all("extendedElement"), || element.name()),
                // An application is an element of its own: `<Profile:clock base_Property="id"/>`.
                _ if element.tag().contains(':') || element.parent() == Some(document.root()) => {
                    let features = element
                        .attributes()
                        .map(|(key, _)| key)
                        .chain(element.children().map(Element::word));
                    let base = features
                        .into_iter()
                        .find(|feature| feature.starts_with("base_"));
                    let bases = base.into_iter().flat_map(|base| element.all(base));
                    all.apply(bases, || {
                        document
                            .spend(element.word().len())
                            .then(|| element.word().to_owned())
                    });
                }
                _ => {}
            }
        }
        for (subject, name) in document.extensions().filter_map(tools::noted_stereotype) {
            all.stereotypes.entry(subject).or_default().push(name);
        }
        all
    }

    fn apply(
        &mut self,
        subjects: impl Iterator<Item = Element<'d>>,
        name: impl Fn() -> Option<String>,
    ) {
        for subject in subjects {
            self.stereotypes.entry(subject).or_default().extend(name());
        }
    }

    pub fn stereotypes(&self, element: Element<'d>) -> Stereotypes {
        let applied = self
            .stereotypes
            .get(&element)
            .into_iter()
            .flatten()
            .cloned();
        let mut names: Vec<_> = applied
            .chain(element.all("stereotype").filter_map(Element::name))
            .collect();
        // Some tools say it twice.
        names.sort();
        names.dedup();
        Stereotypes(names)
    }

    pub fn notes(&self, element: Element<'d>) -> Vec<Note> {
        let note = |comment: &Element| {
            let text = match comment.kind() {
                "Comment" => comment.text("body").or_else(|| comment.text("name"))?,
                constraint => constraint.to_owned(),
            };
            Some(Note {
                text: tidy_lines(&tools::without_html(text)),
                origin: comment.origin(),
            })
        };
        self.comments
            .get(&element)
            .into_iter()
            .flatten()
            .filter_map(note)
            .collect()
    }
}
