//! Finding queries in a text, and parsing one.

use std::ops::Range;

use super::Parser;
use crate::input::error::{Cause, Result};
use crate::input::limits;
use crate::input::sites::{FragmentId, Sites, with_plain_line_ends};
use crate::syntax::Dialect;
use crate::syntax::lexer::{Kind, Lexer};
use crate::syntax::system::QueryText;
use crate::syntax::tree::{Expr, Measure, Query};

/// The one query in a range of a fragment, unless there are only blanks and comments.
pub(crate) fn whole_query(
    sites: &Sites,
    fragment: FragmentId,
    range: Range<usize>,
) -> Option<QueryText> {
    let mut tokens = Lexer::new(&sites.fragment(fragment).text, range, Dialect::Current);
    let first = tokens.next()?;
    Some(QueryText {
        fragment,
        range: first.range().start..tokens.last().unwrap_or(first).range().end,
        comment: String::new(),
        saved: None,
    })
}

/// The queries of a `.q` file: one on each line, after its comment in `/* */`.
pub(crate) fn split_queries(sites: &mut Sites, fragment: FragmentId) -> Result<Vec<QueryText>> {
    let text = &sites.fragment(fragment).text.clone();
    let mut queries: Vec<QueryText> = Vec::new();
    for token in Lexer::new(text, 0..text.len(), Dialect::Current) {
        match queries.last_mut() {
            Some(query) if !token.starts_line => query.range.end = token.range().end,
            previous => {
                let gap = &text[previous.map_or(0, |query| query.range.end)..token.range().start];
                let comment = gap
                    .rsplit_once("*/")
                    .and_then(|(rest, _)| rest.rsplit_once("/*"));
                limits::QUERIES.check(queries.len() + 1, sites.add(fragment, token.range()))?;
                queries.push(QueryText {
                    fragment,
                    range: token.range(),
                    comment: with_plain_line_ends(comment.map_or("", |(_, it)| it.trim())),
                    saved: None,
                });
            }
        }
    }
    Ok(queries)
}

/// A query's tokens, with one space wherever there are blanks or comments between them.
pub(crate) fn one_line(sites: &Sites, query: &QueryText) -> String {
    let text = &sites.fragment(query.fragment).text;
    let (mut line, mut end) = (String::new(), query.range.start);
    for token in Lexer::new(text, query.range.clone(), Dialect::Current) {
        if token.range().start > end {
            line.push(' ');
        }
        line.push_str(&text[token.range()]);
        end = token.range().end;
    }
    line.replace(['\r', '\n'], " ")
}

impl Parser<'_> {
    /// All of the text, as a query.
    pub fn query(&mut self) -> Result<Query> {
        self.in_query = true;
        if let Some(kind) = self.unsupported_query() {
            let message = format!("{kind} are not supported");
            return Err(self.error(Cause::Unsupported, message));
        }
        let measure = match (self.peek(0), self.peek(1)) {
            ("sup", ":" | "{") => Some(Measure::Supremum),
            ("inf", ":" | "{") => Some(Measure::Infimum),
            ("bounds", ":" | "{") => Some(Measure::Bounds),
            _ => None,
        };
        let query = if let Some(measure) = measure {
            self.measure(measure)?
        } else if let Some(quantifier) = self.path_quantifier() {
            self.next += 3;
            quantifier(self.expression()?)
        } else {
            let cause = self.expression()?;
            if !self.eat("-->") {
                let message = "`-->`, or else `E<>`, `A[]`, `E[]` or `A<>` before the formula";
                return Err(self.expected(message));
            }
            Query::LeadsTo(cause, self.expression()?)
        };
        self.end().map(|()| query)
    }

    fn measure(&mut self, measure: Measure) -> Result<Query> {
        self.advance();
        let mut condition = None;
        if self.eat("{") {
            condition = Some(self.expression()?);
            self.expect("}")?;
        }
        self.expect(":")?;
        Ok(Query::Measure(measure, condition, self.expressions()?))
    }

    /// The path quantifier that the next three tokens spell.
    pub(super) fn path_quantifier(&self) -> Option<fn(Expr) -> Query> {
        match (self.peek(0), self.peek(1), self.peek(2)) {
            ("E", "<", ">") => Some(Query::Possibly),
            ("A", "[", "]") => Some(Query::Invariantly),
            ("E", "[", "]") => Some(Query::PotentiallyAlways),
            ("A", "<", ">") => Some(Query::Eventually),
            _ => None,
        }
    }

    /// The name of the kind of query that the text is, if it is not a symbolic one.
    fn unsupported_query(&self) -> Option<&'static str> {
        let last = self.tokens.len() - 1;
        let has = |word| (0..last).any(|ahead| self.peek(ahead) == word);
        // A formula that merely starts with one of these words as a name has a `-->`.
        let bare = self.path_quantifier().is_none() && !has("-->");
        Some(match (self.peek(0), self.peek(1)) {
            ("Pr" | "Pmax", _) if bare => "statistical queries (`Pr`)",
            ("simulate", _) if bare => "statistical queries (`simulate`)",
            ("E", "[") if bare => "statistical queries (`E[...]`)",
            ("minE" | "maxE" | "minPr" | "maxPr", _) if bare => {
                "learning queries (`minE`, `maxE`, `minPr`, `maxPr`)"
            }
            ("saveStrategy" | "loadStrategy", _) if bare => "strategy queries",
            ("strategy", _) if self.kind(1) == Kind::Word && self.peek(2) == "=" => {
                "strategy queries"
            }
            ("control", ":") | ("control_t", "*") | ("{", _) => "control queries (`control:`)",
            ("E", "<") if self.peek(3) == "control" && self.peek(4) == ":" => {
                "control queries (`control:`)"
            }
            ("sat", ":") => "chart queries (`sat:`)",
            ("A", "[") if bare && (has("U") || has("W")) => "until queries (`A[p U q]`)",
            _ if last > 2 && self.peek(last - 2) == "under" && self.at_identifier(last - 1) => {
                "queries `under` a strategy"
            }
            _ => return None,
        })
    }
}
