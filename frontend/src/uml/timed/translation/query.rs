//! Rewrites a query from the diagram's names and times into the network's.

use hashbrown::HashSet;

use crate::uml::generated::any_of;
use crate::uml::model::NodeRef;
use crate::uml::timed::automata::automaton::{Automata, Phase};
use crate::uml::timed::automata::formulas::StateFormulas;
use crate::uml::timed::automata::ordering::Visible;
use crate::uml::timed::labels::condition::{Condition, Data};
use crate::uml::timed::labels::label::Labels;
use crate::uml::timed::labels::passing::split;
use crate::uml::timed::labels::resolve::{Resolver, Result, Scale, Value, number_data};
use crate::uml::timed::labels::symbols::{Meaning, SymbolId, Symbols, TIME};
use crate::uml::timed::slot::Slot;
use crate::uml::timed::text::message::Datum;
use crate::uml::timed::text::syntax::{Expr, MAX_TOKENS, Name, Parser, loosely};
use crate::uml::timed::text::tokens::{Token, tokens};
use crate::uml::{Activity, Node, NodeKind};

/// A query whose names are resolved. Its text waits for the scale.
pub(super) struct ResolvedQuery(Vec<Piece<Condition, String>>);

enum Piece<Formula, Quantity> {
    Text(&'static str),
    Formula(Formula),
    Quantity(Quantity),
}

pub(super) struct QueryNames<'v> {
    pub activities: &'v [Activity],
    pub symbols: &'v Symbols,
    pub automata: &'v Automata,
    pub formulas: &'v StateFormulas,
    pub labels: &'v [Labels],
    /// Learns what the queries name.
    pub visible: &'v mut Visible,
    /// Learns the activities that a query names.
    pub subjects: Vec<usize>,
}

impl ResolvedQuery {
    pub fn text(&self, scale: u32) -> String {
        let text = |piece: &Piece<Condition, String>| match piece {
            Piece::Text(text) => (*text).to_owned(),
            Piece::Formula(condition) => condition.text(scale),
            Piece::Quantity(text) => text.clone(),
        };
        self.0.iter().map(text).collect()
    }
}

fn parse(parser: &mut Parser) -> Option<Vec<Piece<Expr, Expr>>> {
    use Token::{Symbol, Word};
    let (diamond, square) = ([Symbol("!=")], [Symbol("["), Symbol("]")]);
    let prefixes: [(_, &[Token], _); 4] = [
        ("E", &diamond, "E<> "),
        ("A", &diamond, "A<> "),
        ("E", &square, "E[] "),
        ("A", &square, "A[] "),
    ];
    for (letter, shape, text) in prefixes {
        if parser.eat_all(&[&[Word(letter)], shape].concat()) {
            return Some(vec![
                Piece::Text(text),
                Piece::Formula(parser.expression()?),
            ]);
        }
    }
    for measure in ["sup", "inf", "bounds"] {
        let mut pieces = vec![Piece::Text(measure)];
        if parser.eat_all(&[Word(measure), Symbol("{")]) {
            pieces.extend([
                Piece::Text("{"),
                Piece::Formula(parser.expression()?),
                Piece::Text("}"),
            ]);
            parser.expect("}").and_then(|()| parser.expect(":"))?;
        } else if !parser.eat_all(&[Word(measure), Symbol(":")]) {
            continue;
        }
        pieces.extend([Piece::Text(": "), Piece::Quantity(parser.expression()?)]);
        while parser.eat(",") {
            pieces.extend([Piece::Text(", "), Piece::Quantity(parser.expression()?)]);
        }
        return Some(pieces);
    }
    let cause = parser.expression()?;
    parser.expect("-->")?;
    Some(vec![
        Piece::Formula(cause),
        Piece::Text(" --> "),
        Piece::Formula(parser.expression()?),
    ])
}

fn is_deadlock(name: &Name) -> bool {
    name.owner.is_none() && name.own == "deadlock"
}

/// Whether a query may need a state that is no `deadlock`, and in which something else holds.
fn sees_motion(pieces: &[Piece<Expr, Expr>]) -> bool {
    /// With `sought`, the formula is to be true; and otherwise false.
    fn needs_motion(formula: &Expr, sought: bool) -> bool {
        match formula {
            Expr::Name(name) => is_deadlock(name) && !sought,
            Expr::Not(inner) => needs_motion(inner, !sought),
            Expr::Binary(operator @ ("&&" | "||" | "imply"), left, right) => {
                needs_motion(left, sought != (*operator == "imply")) || needs_motion(right, sought)
            }
            other => other.names().into_iter().any(is_deadlock),
        }
    }
    let names = Vec::from_iter(pieces.iter().flat_map(|piece| match piece {
        Piece::Text(_) => Vec::new(),
        Piece::Formula(expr) | Piece::Quantity(expr) => expr.names(),
    }));
    match pieces {
        _ if names.iter().all(|it| is_deadlock(it)) => false,
        [Piece::Text(kind @ ("E<> " | "A[] ")), Piece::Formula(it)] => {
            needs_motion(it, *kind == "E<> ")
        }
        _ => names.into_iter().any(is_deadlock),
    }
}

impl QueryNames<'_> {
    pub fn resolve(&mut self, text: &str, scale: &mut Scale) -> Result<ResolvedQuery> {
        let text = text.replace('\n', " ");
        let tokens = tokens(&text);
        let mut parser = Parser::for_query(&tokens);
        let pieces = parser.whole(parse).ok_or_else(|| match parser.position() {
            _ if tokens.len() > MAX_TOKENS => format!("this is past the limit of {MAX_TOKENS} words and symbols in a query"),
            Some(at) => format!("`{}` is not expected here; a name may be written in double quotes", &text[at]),
            None => "the query is incomplete; it is `E<> p`, `A[] p`, `E[] p`, `A<> p`, `p --> q`, `sup{p}: x` or `inf{p}: x`".to_owned(),
        })?;
        self.visible.motion |= sees_motion(&pieces);
        let mut resolver = Resolver {
            scale,
            slots: &self.symbols.slots,
            lookup: &mut |name| self.value(name),
        };
        let resolve = |piece: &Piece<Expr, Expr>| {
            Ok(match piece {
                Piece::Text(text) => Piece::Text(text),
                Piece::Formula(expr) => match resolver.condition(expr)? {
                    condition if condition.is_certain() => Piece::Formula(condition),
                    _ => {
                        return Err(
                            "a clock or a number is no condition; compare it with something"
                                .to_owned(),
                        );
                    }
                },
                Piece::Quantity(expr) => Piece::Quantity(match resolver.value(expr)? {
                    Value::Clock(clock) => clock.text,
                    other => resolver.integer(other)?.text,
                }),
            })
        };
        pieces
            .iter()
            .map(resolve)
            .collect::<Result<_>>()
            .map(ResolvedQuery)
    }

    fn value(&mut self, name: &Name) -> Result<Value> {
        let everyone = Vec::from_iter(0..self.activities.len());
        let mut candidates = match (&name.owner, name.own.as_str()) {
            (None, "deadlock") => {
                self.subjects.extend(everyone);
                return Ok(test(
                    self.formulas
                        .deadlock(|_| true)
                        .unwrap_or_else(|| false.to_string()),
                ));
            }
            (None, "stuck") => return Ok(self.stuck(&everyone)),
            (None, "time") => return Ok(self.symbol(Meaning::Symbol(TIME))),
            (None, _) => everyone,
            (Some(owner), _) => {
                let loose = self.symbols.activities(owner);
                let exact = loose
                    .iter()
                    .copied()
                    .filter(|&index| self.activities[index].name == *owner);
                Some(Vec::from_iter(exact))
                    .filter(|exact| !exact.is_empty())
                    .unwrap_or_else(|| loose.to_vec())
            }
        };
        // Activities that share a variable mean the same by it.
        let mut shared = HashSet::new();
        candidates.retain(|&activity| match self.symbols.meaning(activity, name) {
            Meaning::Symbol(id) if name.owner.is_none() => shared.insert(id),
            _ => true,
        });
        let mut found: Vec<_> = candidates
            .iter()
            .filter_map(|&activity| {
                let member = self.member(activity, name)?;
                self.subjects.push(activity);
                Some(member)
            })
            .collect();
        // `Kind.strong` names no activity, and a literal is in all of them.
        if let Some(code) = self
            .symbols
            .literals
            .named(name)
            .filter(|_| found.is_empty())
        {
            return Ok(Value::Literal(self.symbols.literals.data(code)));
        }
        let listed = |names: Vec<&str>| format!("`{}`", names[..names.len().min(12)].join("`, `"));
        match (found.pop(), found.is_empty(), &candidates[..], &name.owner) {
            (Some(value), true, ..) => value,
            (Some(_), ..) => Err(format!(
                "`{name}` is in several activities; give each its own title, and write `Activity.{}`",
                name.own
            )),
            (_, _, [], Some(owner)) => {
                let known = listed(self.activities.iter().map(|it| it.name.as_str()).collect());
                Err(format!("`{owner}` is not an activity; there are {known}"))
            }
            (_, _, &[activity], _) => {
                let activity = &self.activities[activity];
                let nodes = activity
                    .nodes
                    .iter()
                    .filter(|node| node.kind.is_action())
                    .map(Node::title);
                let known = listed(["final"].into_iter().chain(nodes).collect());
                Err(format!(
                    "`{}` is not a node, a clock or a variable of `{}`, which has {known}",
                    name.own, activity.name
                ))
            }
            _ => Err(format!("`{name}` is not a node, a clock or a variable")),
        }
    }

    fn member(&mut self, activity: usize, name: &Name) -> Option<Result<Value>> {
        let own = name.own.as_str();
        let meaning = self.symbols.meaning(activity, &Name::plain(own));
        let is_variable = !matches!(meaning, Meaning::Unknown | Meaning::Literal(_));
        if is_variable && name.values.is_empty() {
            return Some(Ok(self.symbol(meaning)));
        }
        if own == "final" {
            self.visible.outcomes.insert(activity);
            return Some(Ok(test(any_of(
                self.formulas.ended.get(&activity).into_iter().flatten(),
            ))));
        }
        let (diagram, loose) = (&self.activities[activity], loosely(own));
        let is_meant =
            |signal: &String| loosely(split(signal).0) == loose || loosely(signal) == loose;
        let has_signal = |node: &Node| match &node.kind {
            NodeKind::Send { signal } => is_meant(signal),
            NodeKind::Accept { signals } => signals.iter().any(is_meant),
            _ => false,
        };
        let matchers: [&dyn Fn(&Node) -> bool; 3] = [
            &|node| node.title() == own,
            &|node| loosely(node.title()) == loose,
            &has_signal,
        ];
        let matching = matchers.iter().map(|matches| {
            let nodes = diagram.node_ids().filter(|&node| matches(&diagram[node]));
            Vec::from_iter(nodes.map(|node| NodeRef { activity, node }))
        });
        let Some(nodes) = matching.into_iter().find(|nodes| !nodes.is_empty()) else {
            return (own == "stuck").then(|| Ok(self.stuck(&[activity])));
        };
        self.visible.nodes.extend(&nodes);
        if !name.values.is_empty() {
            return Some(self.sending(&nodes, name));
        }
        let present = nodes.iter().filter_map(|it| self.formulas.present.get(it));
        Some(Ok(test(any_of(present.flatten()))))
    }

    /// A token is at one of the nodes, and is to send the values that follow the name.
    fn sending(&self, nodes: &[NodeRef], name: &Name) -> Result<Value> {
        let (symbols, mut formulas) = (self.symbols, Vec::new());
        let sent = |at: &NodeRef| {
            let mut signals = self.labels[at.activity].nodes[at.node.index()]
                .signals
                .iter();
            let used = signals.find(|it| it.sends && it.values.len() == name.values.len())?;
            Some((*at, used.signal))
        };
        let sends = Vec::from_iter(nodes.iter().filter_map(sent));
        if sends.is_empty() {
            return Err(format!(
                "`{name}` sends no such values; for an accept, test the variables that it binds"
            ));
        }
        for (at, signal) in sends {
            let test = |(position, value): (usize, &Expr)| {
                let slot = Slot::Signal(signal, position);
                let value = Datum::of(value)
                    .and_then(|it| symbols.literals.encode(&it, symbols.slot_sorts[&slot]));
                let value = value.ok_or(format!(
                    "value {} of `{name}` is none that it can have",
                    position + 1
                ))?;
                Ok(format!(
                    "{} == {}",
                    symbols.slots[&slot].text,
                    number_data(value).text
                ))
            };
            let tests = name
                .values
                .iter()
                .enumerate()
                .map(test)
                .collect::<Result<Vec<_>>>()?;
            for automaton in self
                .automata
                .list
                .iter()
                .filter(|it| it.activity == at.activity)
            {
                let offering = automaton
                    .numbered_locations()
                    .filter(|it| it.1.phase == Phase::Offering(at.node));
                formulas.extend(offering.map(|(id, _)| {
                    let tests = tests
                        .iter()
                        .map(|it| format!(" && {}.{it}", automaton.name));
                    automaton.at(id) + &String::from_iter(tests)
                }));
            }
        }
        Ok(test(any_of(formulas)))
    }

    fn stuck(&mut self, activities: &[usize]) -> Value {
        self.visible.outcomes.extend(activities);
        self.subjects.extend(activities);
        let stuck = self
            .formulas
            .stuck
            .iter()
            .filter(|(node_ref, _)| activities.contains(&node_ref.activity));
        test(any_of(stuck.flat_map(|(_, formulas)| formulas)))
    }

    fn symbol(&mut self, meaning: Meaning) -> Value {
        if let Meaning::Symbol(id) = meaning {
            self.visible.symbols.insert(id);
        }
        self.symbols
            .value(meaning, |id| qualified(self.symbols, self.automata, id))
    }
}

/// The name of a clock or variable, as queries and traces of the network spell it.
pub(super) fn qualified(symbols: &Symbols, automata: &Automata, id: SymbolId) -> String {
    let symbol = &symbols.list[id];
    match symbol.process {
        Some(process) => format!(
            "{}.{}",
            automata.list[process.index()].name,
            symbol.identifier
        ),
        None => symbol.identifier.clone(),
    }
}

fn test(formula: String) -> Value {
    Value::Condition(Condition::Data(Data::own(formula)))
}
