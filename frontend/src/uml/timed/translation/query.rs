//! Rewrites a query from the diagram's names and times into the network's.

use hashbrown::HashSet;

use crate::uml::generated::any_of;
use crate::uml::model::NodeRef;
use crate::uml::timed::automata::automaton::Automata;
use crate::uml::timed::automata::formulas::StateFormulas;
use crate::uml::timed::automata::ordering::Visible;
use crate::uml::timed::labels::condition::{Condition, Data};
use crate::uml::timed::labels::resolve::{Resolver, Result, Scale, Value};
use crate::uml::timed::labels::symbols::{Meaning, SymbolId, Symbols, TIME};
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
    /// Learns what the queries name.
    pub visible: &'v mut Visible,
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

impl QueryNames<'_> {
    pub fn resolve(&mut self, text: &str, scale: &mut Scale) -> Result<ResolvedQuery> {
        let text = text.replace('\n', " ");
        let tokens = tokens(&text);
        let mut parser = Parser::new(&tokens, true);
        let pieces = parser.whole(parse).ok_or_else(|| match parser.position() {
            _ if tokens.len() > MAX_TOKENS => format!("this is past the limit of {MAX_TOKENS} words and symbols in a query"),
            Some(at) => format!("`{}` is not expected here; a name may be written in double quotes", &text[at]),
            None => "the query is incomplete; it is `E<> p`, `A[] p`, `E[] p`, `A<> p`, `p --> q`, `sup{p}: x` or `inf{p}: x`".to_owned(),
        })?;
        let mut resolver = Resolver {
            scale,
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
            .filter_map(|&activity| self.member(activity, &name.own))
            .collect();
        let listed = |names: Vec<&str>| format!("`{}`", names[..names.len().min(12)].join("`, `"));
        match (found.pop(), found.is_empty(), &candidates[..], &name.owner) {
            (Some(value), true, ..) => Ok(value),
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

    fn member(&mut self, activity: usize, own: &str) -> Option<Value> {
        let name = Name {
            owner: None,
            own: own.to_owned(),
        };
        let meaning = self.symbols.meaning(activity, &name);
        if meaning != Meaning::Unknown {
            return Some(self.symbol(meaning));
        }
        if own == "final" {
            self.visible.outcomes.insert(activity);
            return Some(test(any_of(
                self.formulas.ended.get(&activity).into_iter().flatten(),
            )));
        }
        let (diagram, loose) = (&self.activities[activity], loosely(own));
        let has_signal = |node: &Node| match &node.kind {
            NodeKind::Send { signal } => loosely(signal) == loose,
            NodeKind::Accept { signals } => signals.iter().any(|signal| loosely(signal) == loose),
            _ => false,
        };
        let matchers: [&dyn Fn(&Node) -> bool; 3] = [
            &|node| node.title() == own,
            &|node| loosely(node.title()) == loose,
            &has_signal,
        ];
        let matching = matchers.iter().map(|matches| {
            Vec::from_iter(diagram.node_ids().filter(|&node| matches(&diagram[node])))
        });
        let Some(nodes) = matching.into_iter().find(|nodes| !nodes.is_empty()) else {
            return (own == "stuck").then(|| self.stuck(&[activity]));
        };
        self.visible
            .nodes
            .extend(nodes.iter().map(|&node| NodeRef { activity, node }));
        Some(test(any_of(
            nodes
                .iter()
                .filter_map(|&node| self.formulas.present.get(&NodeRef { activity, node }))
                .flatten(),
        )))
    }

    fn stuck(&mut self, activities: &[usize]) -> Value {
        self.visible.outcomes.extend(activities);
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
