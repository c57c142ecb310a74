//! Which objects a step of the dialogue takes in or shows.

use hashbrown::{HashMap, HashSet};

use super::Form;
use crate::uml::crud::model::use_case::UseCase;
use crate::uml::crud::reading::{Side, UseCases};
use crate::uml::crud::reading::{key_of, mentions, words};
use crate::uml::model::NodeRef;
use crate::uml::{Class, Diagrams, NodeId, NodeKind};

/// The classes, by the keys of their names.
pub(super) struct Classes<'d>(HashMap<String, &'d Class>);

impl<'d> Classes<'d> {
    pub fn new(diagrams: &'d Diagrams) -> Self {
        let classes = diagrams.classes.iter().rev();
        Self(classes.map(|class| (key_of(&class.name), class)).collect())
    }

    /// A class, after its ancestors.
    fn lineage(&self, name: &str) -> Vec<&'d Class> {
        let (mut lineage, mut seen, mut stack) = (Vec::new(), HashSet::new(), vec![key_of(name)]);
        while let Some(key) = stack.pop() {
            if let Some(&class) = self.0.get(&key).filter(|_| seen.insert(key.clone())) {
                lineage.push(class);
                stack.extend(class.parents.iter().map(|parent| key_of(parent)));
            }
        }
        lineage.reverse();
        lineage
    }
}

/// A user fills in the objects after their action. All others are shown: those after any other
/// action, those that the system hands to it, and those that an interaction names.
pub(super) fn at<'d>(
    all: &UseCases<'d>,
    use_case: &UseCase,
    node_ref: NodeRef,
    classes: &Classes<'d>,
) -> Vec<Form<'d>> {
    let activity = &all.diagrams.activities[node_ref.activity];
    let (node, side) = (&activity[node_ref.node], all.side(node_ref));
    let is_from_system = |object: &NodeId| {
        let mut sources = activity[*object]
            .incoming
            .iter()
            .map(|&it| activity[it].source);
        sources.all(|node| all.side(NodeRef { node, ..node_ref }) == Side::System)
    };
    let before = node.incoming.iter().map(|&edge| activity[edge].source);
    let before = before.filter(is_from_system).map(|it| (it, false));
    let after = (node.outgoing.iter()).map(|&edge| (activity[edge].target, side == Side::User));
    let nodes = after.chain(before).filter_map(|(id, is_input)| {
        let NodeKind::Object { class, .. } = &activity[id].kind else {
            return None;
        };
        Some((&activity[id].name, class.as_ref(), is_input))
    });
    let pins = node.pins.iter().filter_map(|pin| {
        let class = pin.class.as_ref()?;
        let name = if pin.name.is_empty() {
            class
        } else {
            &pin.name
        };
        Some((name, Some(class), pin.output && side == Side::User))
    });
    let (text, mut seen) = (words(&node.name), HashSet::new());
    let named = (use_case.objects.iter())
        .filter(|object| side == Side::Interaction && mentions(&text, &object.name))
        .map(|object| (&object.name, Some(&object.class), false));
    let form = |(name, class, is_input): (&String, Option<&String>, bool)| {
        let known = || use_case.objects.iter().find(|it| it.name == *name);
        let class = class.or_else(|| Some(&known()?.class)).unwrap_or(name);
        Form {
            object: name.clone(),
            is_input,
            classes: classes.lineage(class),
        }
    };
    let objects = nodes.chain(pins).chain(named);
    let mut forms = Vec::from_iter(objects.filter(|it| seen.insert(key_of(it.0))).map(form));
    forms.sort_by_key(|form| form.is_input);
    forms
}
