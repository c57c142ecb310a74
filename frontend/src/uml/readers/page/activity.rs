//! A page as an activity.

use hashbrown::{HashMap, HashSet};

use super::texts::is_condition;
use super::{Arrow, Degree, Nearby, Page, Text, quoted, unsupported, warning};
use crate::Diagnostic;
use crate::uml::words::{after_prefix, bare_guard};
use crate::uml::{Activity, Bounds, Diagrams, Edge, LaneId, NodeId, NodeKind};

/// How far a `pre:` or `post:` note that no line ties may stand from its node, in pixels.
const NOTE_REACH: f64 = super::size::FARTHEST;

impl Page {
    /// Adds the page as an activity.
    pub fn add_activity(mut self, into: &mut Diagrams) -> Result<(), Diagnostic> {
        self.settle()?;
        self.join_connectors();
        self.assign_lanes();
        let degrees = self.degrees();
        let mut edges: Vec<_> = self
            .arrows
            .iter()
            .map(|it| self.edge(it, &degrees))
            .collect();
        self.settle_diamonds(&mut edges, &degrees);
        self.report_unsupported();
        self.anchor_conditions();
        let mut activity = Activity {
            geometry: self.geometry(0..self.shapes.len()),
            name: self.name,
            context: self.context,
            lanes: self.lanes.into_iter().map(|(lane, _)| lane).collect(),
            nodes: self.shapes.into_iter().map(|shape| shape.node).collect(),
            origin: self.origin,
            ..Activity::default()
        };
        for edge in edges {
            activity.add_edge(edge);
        }
        activity.tell_joins_from_forks();
        for Text { note, anchors, .. } in self.notes {
            for &anchor in &anchors {
                activity.nodes[anchor].notes.push(note.clone());
            }
            activity.notes.extend(anchors.is_empty().then_some(note));
        }
        into.activities.push(activity);
        into.warnings.append(&mut self.warnings);
        Ok(())
    }

    fn edge(&self, arrow: &Arrow, degrees: &[Degree]) -> Edge {
        let [source, target] = arrow.ends.map(|end| end.expect("no arrow is loose"));
        let mut edge = Edge::new(
            NodeId::new(source),
            NodeId::new(target),
            arrow.origin.clone(),
        );
        edge.object_flow = arrow.object_flow;
        edge.stereotypes = arrow.stereotypes.clone();
        let mut texts: Vec<_> = arrow.texts.iter().map(String::as_str).collect();
        // Of several texts, the one in square brackets is the guard.
        let bracketed = (texts.iter()).position(|it| it.starts_with('[') && it.ends_with(']'));
        match bracketed.filter(|_| arrow.guard.is_empty() && texts.len() > 1) {
            Some(index) => edge.set_guard(texts.remove(index)),
            None => edge.set_guard(&arrow.guard),
        }
        texts.extend(Some(arrow.effect.as_str()).filter(|effect| !effect.is_empty()));
        let text = texts.join("\n");
        // Users type a guard into both fields.
        if edge.guard.is_none() || bare_guard(&text) != edge.guard {
            edge.set_text(&text, self.is_branch(arrow, degrees) && !edge.otherwise);
        }
        edge
    }

    /// Tells merges from decisions. A question on the arrow into a diamond is the diamond's.
    fn settle_diamonds(&mut self, edges: &mut [Edge], degrees: &[Degree]) {
        let mut guarded = HashSet::new();
        for edge in edges {
            let (source, target) = (edge.source.index(), edge.target.index());
            if self.branches(target, degrees)
                && degrees[source].outgoing == 1
                && self.shapes[target].node.name.is_empty()
            {
                let is_question = |text: &mut String| text.contains('?');
                let question =
                    (edge.guard.take_if(is_question)).or_else(|| edge.label.take_if(is_question));
                self.shapes[target].node.name = question.unwrap_or_default().replace('\n', " ");
            }
            guarded.extend((edge.guard.is_some() || edge.otherwise).then_some(source));
        }
        for (index, shape) in self.shapes.iter_mut().enumerate() {
            let only_merges = degrees[index].outgoing == 1 && !guarded.contains(&index);
            if shape.node.kind == NodeKind::Decision && only_merges {
                shape.node.kind = NodeKind::Merge;
            }
        }
    }

    /// Leads each connector that no arrow leaves to the one of its name that an arrow does.
    fn join_connectors(&mut self) {
        let degrees = self.degrees();
        let connectors = (0..self.shapes.len()).filter(|&it| self.shapes[it].is_connector);
        let (ends, starts): (Vec<_>, Vec<_>) =
            connectors.partition(|&it| degrees[it].outgoing == 0);
        let mut named: HashMap<_, Vec<_>> = HashMap::new();
        for start in starts {
            let name = self.shapes[start].node.name.clone();
            named.entry(name).or_default().push(start);
        }
        for end in ends.into_iter().filter(|&it| degrees[it].incoming > 0) {
            let node = &mut self.shapes[end].node;
            match named.get(&node.name).map(Vec::as_slice) {
                Some(&[start]) => self.arrows.push(Arrow {
                    ends: [Some(end), Some(start)],
                    origin: node.origin.clone(),
                    ..Arrow::default()
                }),
                _ => node.kind = unsupported("connector without a single counterpart"),
            }
        }
    }

    /// Puts each node in the smallest lane that holds its centre. A pool, which holds other lanes
    /// and no node of its own, is no lane.
    fn assign_lanes(&mut self) {
        let bounds: Vec<Bounds> = self.lanes.iter().map(|(_, bounds)| *bounds).collect();
        let nearby = Nearby::new(bounds.iter().copied().enumerate());
        let mut used = HashSet::new();
        for shape in &mut self.shapes {
            let around = nearby
                .within(0.0, Bounds::at(shape.bounds.centre()))
                .into_iter();
            let smallest = around.min_by(|&a, &b| bounds[a].area().total_cmp(&bounds[b].area()));
            shape.node.lane = smallest.map(LaneId::new).or(shape.node.lane);
            used.extend(shape.node.lane.map(LaneId::index));
        }
        let is_pool = |lane: usize| {
            let holds = |other: usize| bounds[lane].encloses(bounds[other]);
            !used.contains(&lane) && nearby.within(0.0, bounds[lane]).into_iter().any(holds)
        };
        let mut renumbered = Vec::new();
        for (index, lane) in std::mem::take(&mut self.lanes).into_iter().enumerate() {
            renumbered.push(LaneId::new(self.lanes.len()));
            self.lanes.extend((!is_pool(index)).then_some(lane));
        }
        for shape in &mut self.shapes {
            shape.node.lane = shape.node.lane.map(|lane| renumbered[lane.index()]);
        }
    }

    /// Ties a free `pre:` note to the nearest initial node, and a `post:` note to a final node.
    fn anchor_conditions(&mut self) {
        let nearby = Nearby::new(self.shapes.iter().map(|shape| shape.bounds).enumerate());
        for text in &mut self.notes {
            if !text.anchors.is_empty() || !is_condition(&text.note.text) {
                continue;
            }
            let kind = match after_prefix(&text.note.text, "pre:") {
                Some(_) => NodeKind::Initial,
                None => NodeKind::Final,
            };
            let away = |&shape: &usize| self.shapes[shape].bounds.distance(text.bounds);
            let near = nearby.within(NOTE_REACH, text.bounds).into_iter();
            let near = near.filter(|&shape| self.shapes[shape].node.kind == kind);
            text.anchors
                .extend(near.min_by(|a, b| away(a).total_cmp(&away(b))));
        }
    }

    fn report_unsupported(&mut self) {
        for node in self.shapes.iter().map(|shape| &shape.node) {
            // An implicit node stands for an arrow, which has a warning of its own.
            if let NodeKind::Unsupported { what } = &node.kind
                && !node.implicit
            {
                let named = match node.name.is_empty() {
                    true => what.clone(),
                    false => format!("{what} {}", quoted(&node.name)),
                };
                let message =
                    format!("not supported: {named}; results for this activity are not certain");
                self.warnings.push(warning(&node.origin, message));
            }
        }
    }
}
