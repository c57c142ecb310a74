//! What the nodes pass on: the values of their signals, their objects and their parameters.

use hashbrown::{HashMap, HashSet};

use super::primitives;
use crate::uml::model::{NodeRef, Operation};
use crate::uml::timed::processes::Processes;
use crate::uml::timed::processes::objects::ObjectFlows;
use crate::uml::timed::slot::Slot;
use crate::uml::timed::text::syntax::{Expr, Name, application, expression};
use crate::uml::timed::text::tokens::{Token, tokens};
use crate::uml::timed::types::Types;
use crate::uml::{Activity, EdgeId, Node, NodeId, NodeKind};

/// In an accept, this takes any value and binds nothing.
pub(crate) const WILDCARD: &str = "_";

/// A signal that a node sends or accepts.
pub(crate) struct SignalText {
    pub signal: usize,
    pub sends: bool,
    /// What is sent; or the names to bind and the constants to match.
    pub values: Vec<Expr>,
}

/// A signal of the diagrams.
pub(crate) struct SignalName {
    /// The name as it is first written. Names match in any case.
    pub name: String,
    /// Whether the signal stands for a parameter of an activity that no other calls.
    pub is_parameter: bool,
    /// The name of the declared type at each position, where there is one.
    pub types: Vec<Option<String>>,
    /// The most values that a node gives it or takes from it.
    pub arity: usize,
}

/// What the nodes and edges of one activity pass on.
#[derive(Default)]
pub(crate) struct Passing {
    pub signals: Vec<Vec<SignalText>>,
    /// For each node, the arguments of its call, or its activity's result.
    pub handed: Vec<Vec<(Slot, Expr)>>,
    /// For each edge, the objects that it carries each time.
    pub carried: Vec<Vec<(Slot, Expr)>>,
    /// The calls of functions that are not primitive.
    pub foreign: HashSet<NodeId>,
}

/// The signals in the order in which they first appear.
#[derive(Default)]
struct Signals {
    list: Vec<SignalName>,
    numbers: HashMap<String, usize>,
}

struct Reader<'r> {
    processes: &'r Processes<'r>,
    types: &'r Types<'r>,
    index: usize,
    activity: &'r Activity,
    objects: &'r ObjectFlows<'r>,
    /// How many parameters of the activities that no other calls have each name.
    parameters: &'r HashMap<String, usize>,
    /// The signals that some node sends with values.
    valued: &'r HashSet<String>,
}

pub(crate) fn read(processes: &Processes, types: &Types) -> (Vec<SignalName>, Vec<Passing>) {
    let (mut parameters, mut valued) = (HashMap::new(), HashSet::new());
    for &root in &processes.roots {
        let (activity, objects) = (processes.games[root].activity, &processes.objects[root]);
        for (node, _) in objects.parameters(false).chain(objects.parameters(true)) {
            *parameters
                .entry(parameter_name(&activity[node]).to_lowercase())
                .or_insert(0) += 1;
        }
    }
    for node in processes.games.iter().flat_map(|it| &it.activity.nodes) {
        if let NodeKind::Send { signal } = &node.kind {
            let (name, values) = split(signal);
            let has_values = !values.is_empty() || node.pins.iter().any(|it| it.is_argument);
            valued.extend(has_values.then(|| name.to_lowercase()));
        }
    }
    let (mut signals, mut all) = (Signals::default(), Vec::new());
    for (index, game) in processes.games.iter().enumerate() {
        let reader = Reader {
            processes,
            types,
            index,
            activity: game.activity,
            objects: &processes.objects[index],
            parameters: &parameters,
            valued: &valued,
        };
        all.push(reader.read(&mut signals));
    }
    let texts = all.iter_mut().flat_map(|it| &mut it.signals).flatten();
    for text in texts.filter(|it| it.sends) {
        text.values
            .resize(signals.list[text.signal].arity, Expr::Unknown);
    }
    (signals.list, all)
}

/// The name of a signal, and the values that are written after it.
pub(crate) fn split(text: &str) -> (&str, Vec<Expr>) {
    application(text).unwrap_or((text, Vec::new()))
}

/// The name of a node's parameter, or else its own. Parentheses in it would be taken for values.
fn parameter_name(node: &Node) -> String {
    let name = match &node.operation {
        Some(Operation::Parameter {
            name: Some(name), ..
        }) => name,
        _ => &node.name,
    };
    name.replace('(', "[").replace(')', "]")
}

impl Signals {
    fn add(&mut self, name: &str, sends: bool, values: Vec<Expr>, types: &Types) -> SignalText {
        let signal = *self.numbers.entry(name.to_lowercase()).or_insert_with(|| {
            let declared = types.of_signal(name).into_iter();
            self.list.push(SignalName {
                name: name.to_owned(),
                is_parameter: false,
                types: declared.map(|it| it.map(str::to_owned)).collect(),
                arity: 0,
            });
            self.list.len() - 1
        });
        self.list[signal].arity = self.list[signal].arity.max(values.len());
        SignalText {
            signal,
            sends,
            values,
        }
    }
}

impl Reader<'_> {
    fn read(&self, signals: &mut Signals) -> Passing {
        let (activity, mut passing) = (self.activity, Passing::default());
        let texts = activity
            .edges
            .iter()
            .flat_map(|it| [&it.guard, &it.label])
            .flatten();
        let texts = texts.chain(
            activity
                .nodes
                .iter()
                .filter(|it| it.kind == NodeKind::Decision)
                .map(|it| &it.name),
        );
        let word = |(token, _)| match token {
            Token::Word(word) => Some(word),
            _ => None,
        };
        let words: HashSet<_> = texts.flat_map(|it| tokens(it)).filter_map(word).collect();
        for node in activity.node_ids() {
            passing.signals.push(self.signals(node, &words, signals));
            passing.handed.push(self.handed(node));
            let is_function = matches!(activity[node].operation, Some(Operation::Function { .. }));
            passing
                .foreign
                .extend((is_function && self.computed(node).is_none()).then_some(node));
        }
        for edge in activity.edge_ids() {
            let carried = self.objects.inlet_of(edge).map(|(target, inlet)| {
                let slot = Slot::Inlet(NodeRef::new(self.index, target), inlet);
                let values = self.carried(edge, &passing).into_iter();
                values.map(|value| (slot, value)).collect()
            });
            passing.carried.push(carried.unwrap_or_default());
        }
        passing
    }

    fn signals(&self, id: NodeId, words: &HashSet<&str>, signals: &mut Signals) -> Vec<SignalText> {
        let node = &self.activity[id];
        let mut add = |text: &str, sends, of_pins: &dyn Fn(&str) -> Vec<Expr>| {
            let (name, written) = split(text);
            let values = if written.is_empty() {
                of_pins(name)
            } else {
                written
            };
            signals.add(name, sends, values, self.types)
        };
        match &node.kind {
            NodeKind::Send { signal } => vec![add(signal, true, &|_| self.arguments(id))],
            NodeKind::Accept { signals } => {
                let accepted = |it: &String| add(it, false, &|name| self.results(id, name, words));
                signals.iter().map(accepted).collect()
            }
            NodeKind::Object { class, .. } if self.processes.roots.contains(&self.index) => {
                Vec::from_iter(self.parameter(id, class.as_deref(), signals))
            }
            _ => Vec::new(),
        }
    }

    /// A parameter of an activity that no other calls is a signal to or from the outside.
    fn parameter(&self, id: NodeId, class: Option<&str>, all: &mut Signals) -> Option<SignalText> {
        let ((_, is_output), own) = (
            self.objects.parameter(id)?,
            parameter_name(&self.activity[id]),
        );
        let name = match self.parameters[&own.to_lowercase()] {
            1 => own,
            _ => format!("{}.{own}", self.activity.name),
        };
        let values = match class.and_then(|it| self.types.named(it)) {
            _ if is_output => vec![self.operand(id, 0)],
            Some(_) => vec![Expr::Name(Name::plain(WILDCARD))],
            None => Vec::new(),
        };
        let text = all.add(&name, is_output, values, self.types);
        all.list[text.signal].is_parameter = true;
        all.list[text.signal].types = vec![class.map(str::to_owned)];
        Some(text)
    }

    fn operand(&self, node: NodeId, inlet: usize) -> Expr {
        match self.objects.inlets(node).get(inlet) {
            Some(_) => Expr::Slot(Slot::Inlet(NodeRef::new(self.index, node), inlet)),
            None => Expr::Unknown,
        }
    }

    /// The values at the argument pins. One that no flow leads to has the variable of its name.
    fn arguments(&self, node: NodeId) -> Vec<Expr> {
        let inlets = self.objects.inlets(node);
        let pins = self.activity[node].pins.iter().enumerate();
        let values = pins.filter(|it| it.1.is_argument).map(|(index, pin)| {
            match (
                &pin.value,
                inlets.iter().position(|it| it.pin == Some(index)),
            ) {
                (Some(text), _) => expression(text).unwrap_or(Expr::Unknown),
                (_, Some(inlet)) => self.operand(node, inlet),
                _ => Expr::Name(Name {
                    owner: Some("self".to_owned()),
                    ..Name::plain(&pin.name)
                }),
            }
        });
        values.collect()
    }

    /// What the result pins of an accept bind. A pin of the signal's own type has no value of it.
    /// A pin sets the variable of its name if a text mentions that, or no flow leaves the pin.
    fn results(&self, id: NodeId, signal: &str, words: &HashSet<&str>) -> Vec<Expr> {
        let node = &self.activity[id];
        let has_values = !self.types.of_signal(signal).is_empty()
            || self.valued.contains(&signal.to_lowercase());
        let pins = node.pins.iter().enumerate().filter(|it| it.1.output);
        let bound = pins.take_while(|(_, pin)| match pin.class.as_deref() {
            Some(class) => self.types.named(class).is_some(),
            None => has_values,
        });
        let binding = bound.map(|(index, pin)| {
            let flows = node
                .outgoing
                .iter()
                .any(|&it| self.activity[it].pins[0] == Some(index));
            let is_word = matches!(tokens(&pin.name)[..], [(Token::Word(_), _)]);
            let binds = is_word && (!flows || words.contains(pin.name.as_str()));
            Expr::Name(Name::plain(if binds { &pin.name } else { WILDCARD }))
        });
        binding.collect()
    }

    fn handed(&self, node: NodeId) -> Vec<(Slot, Expr)> {
        if let Some(&callee) = self.processes.callees.get(&NodeRef::new(self.index, node)) {
            let arguments = self.arguments(node);
            let argument = |(_, position): (NodeId, usize)| {
                let value = arguments.get(position).cloned().unwrap_or(Expr::Unknown);
                (Slot::Argument(callee, position), value)
            };
            return self.processes.objects[callee]
                .parameters(false)
                .map(argument)
                .collect();
        }
        match self.objects.parameter(node) {
            Some((position, true)) if !self.processes.roots.contains(&self.index) => {
                vec![(Slot::Result(self.index, position), self.operand(node, 0))]
            }
            _ => Vec::new(),
        }
    }

    /// The result of a value specification or a primitive function.
    fn computed(&self, node: NodeId) -> Option<Expr> {
        match self.activity[node].operation.as_ref()? {
            Operation::Value(text) => expression(text),
            Operation::Function { package, name } => {
                primitives::apply(package, name, &self.arguments(node))
            }
            _ => None,
        }
    }

    fn carried(&self, edge: EdgeId, passing: &Passing) -> Vec<Expr> {
        let id = self.activity[edge].source;
        let (node, inlets) = (&self.activity[id], self.objects.inlets(id));
        let signal_value = |position: usize| match &passing.signals[id.index()][..] {
            [only] if position < only.values.len() => Some(Slot::Signal(only.signal, position)),
            _ => None,
        };
        let slot = match (&node.kind, self.objects.parameter(id)) {
            (NodeKind::Join, _) if !inlets.is_empty() => {
                return (0..inlets.len()).map(|it| self.operand(id, it)).collect();
            }
            (NodeKind::Accept { .. }, _) => self.activity[edge].pins[0].and_then(|pin| {
                signal_value(node.pins[..pin].iter().filter(|it| it.output).count())
            }),
            (NodeKind::Call { .. }, _) => (self.processes.result_on(self.index, edge))
                .map(|(callee, position)| Slot::Result(callee, position)),
            (NodeKind::Action, _) => return vec![self.computed(id).unwrap_or(Expr::Unknown)],
            (_, Some((_, false))) if self.processes.roots.contains(&self.index) => signal_value(0),
            (_, Some((position, false))) => Some(Slot::Argument(self.index, position)),
            (
                NodeKind::Decision | NodeKind::Merge | NodeKind::Fork | NodeKind::Object { .. },
                _,
            ) => {
                let inlet = inlets
                    .iter()
                    .position(|it| !self.objects.is_decision_input(it));
                let is_plain = !self.objects.has_control_input(id)
                    && !matches!(node.operation, Some(Operation::Other(_)) if node.kind != NodeKind::Decision);
                inlet
                    .filter(|_| is_plain)
                    .map(|it| Slot::Inlet(NodeRef::new(self.index, id), it))
            }
            _ => None,
        };
        vec![slot.map_or(Expr::Unknown, Expr::Slot)]
    }
}
