//! The grammar of labels, and of the expressions that queries share with them.

use std::ops::Range;

use tazo_checker::trace::Time;

use super::tokens::{Token, tokens};

/// A clause or a query has at most this many tokens, which keeps recursion over it shallow.
pub(crate) const MAX_TOKENS: usize = 2_000;
const MAX_DEPTH: usize = 50;

/// The binary operators, from those that bind loosest.
const LEVELS: [&[&str]; 6] = [
    &["imply"],
    &["||"],
    &["&&"],
    &COMPARISONS,
    &["+", "-"],
    &["*", "/", "%"],
];
pub(crate) const COMPARISONS: [&str; 6] = ["<", "<=", "==", "!=", ">=", ">"];
const COMPARISON: usize = 3;

/// `x` or `Machine.x`. Either part may be several words.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Name {
    pub owner: Option<String>,
    pub own: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Number(Time),
    Truth(bool),
    Name(Name),
    Not(Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
}

/// `x after 5`, `after 3..5`, `x when 12`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Delay {
    pub clock: Option<Name>,
    pub relative: bool,
    pub least: Expr,
    /// `None` after `..*`.
    pub most: Option<Expr>,
}

/// One part of a label.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Clause {
    Test(Expr),
    Assign(Name, Expr),
    Wait(Delay),
    /// Text outside the grammar.
    Prose,
}

pub(crate) struct Parser<'p, 't> {
    tokens: &'p [(Token<'t>, Range<usize>)],
    at: usize,
    depth: usize,
    /// Whether `=` compares, as it does where nothing can be assigned.
    only_tests: bool,
}

impl Expr {
    pub fn binary(operator: &'static str, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    /// Calls `visit` on itself and on all that it holds.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Self)) {
        visit(self);
        match self {
            Self::Not(inner) => inner.walk(visit),
            Self::Binary(_, left, right) => [left, right].iter().for_each(|it| it.walk(visit)),
            _ => {}
        }
    }

    pub fn names(&self) -> Vec<&Name> {
        let mut names = Vec::new();
        self.walk(&mut |part| {
            if let Self::Name(name) = part {
                names.push(name);
            }
        });
        names
    }

    /// Whether its shape makes it true or false, rather than a number.
    pub fn is_logical(&self) -> bool {
        match self {
            Self::Truth(_) | Self::Not(_) => true,
            Self::Binary(operator, ..) => LEVELS[..=COMPARISON].concat().contains(operator),
            _ => false,
        }
    }
}

/// The clauses of a label, each with its text.
pub(crate) fn clauses(text: &str) -> Vec<(Clause, &str)> {
    let tokens = tokens(text);
    let is = |at: usize, symbols: &[&str]| matches!(tokens.get(at), Some((Token::Symbol(symbol), _)) if symbols.contains(symbol));
    let starts_wait = |at| is(at, &["after", "when"]) || is(at + 1, &["after", "when"]);
    let starts_effect = |at| is(at + 1, &["=", "+=", "-=", "++", "--"]);
    // `1,5` is not 1, and may be 1.5 or 1500.
    let splits_number = |at: usize| {
        let place = &tokens[at].1;
        let is_digit = |c: char| c.is_ascii_digit();
        is(at, &[","])
            && text[..place.start].ends_with(is_digit)
            && text[place.end..].starts_with(is_digit)
    };
    let (mut found, mut start, mut waits) = (Vec::new(), 0, false);
    for at in 0..=tokens.len() {
        waits |= is(at, &["after", "when"]);
        let ends = at == tokens.len()
            || is(at, &[",", ";", "[", "]"]) && !splits_number(at)
            || is(at, &["/"]) && starts_effect(at + 1)
            || is(at, &["&&"]) && (waits || starts_wait(at + 1) || starts_effect(at + 1));
        if !ends {
            continue;
        }
        if let [first, .., last] | [first @ last] = &tokens[start..at] {
            let clause = Parser::new(&tokens[start..at], false).whole(Parser::clause);
            found.push((
                clause.unwrap_or(Clause::Prose),
                &text[first.1.start..last.1.end],
            ));
        }
        (start, waits) = (at + 1, false);
    }
    found
}

/// Whether a label has a test or plain words, and not only waits and assignments.
pub(crate) fn is_condition(text: &str) -> bool {
    (clauses(text).iter()).any(|it| matches!(it.0, Clause::Test(_) | Clause::Prose))
}

/// A text that is one expression, such as a decision's question.
pub(crate) fn expression(text: &str) -> Option<Expr> {
    let tokens = tokens(text.trim_end_matches(['?', ' ']));
    Parser::new(&tokens, true).whole(Parser::expression)
}

impl<'p, 't> Parser<'p, 't> {
    pub fn new(tokens: &'p [(Token<'t>, Range<usize>)], only_tests: bool) -> Self {
        Self {
            tokens,
            at: 0,
            depth: 0,
            only_tests,
        }
    }

    /// What `parse` makes of all the tokens.
    pub fn whole<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let result = (self.tokens.len() <= MAX_TOKENS).then(|| parse(self))?;
        result.filter(|_| self.peek().is_none())
    }

    /// Where the first token lies that has not been read.
    pub fn position(&self) -> Option<Range<usize>> {
        self.tokens.get(self.at).map(|(_, range)| range.clone())
    }

    fn peek(&self) -> Option<&'p Token<'t>> {
        self.tokens.get(self.at).map(|(token, _)| token)
    }

    /// Reads these tokens, if they all come next.
    pub fn eat_all(&mut self, wanted: &[Token]) -> bool {
        let ahead = self.tokens[self.at..].iter().map(|(token, _)| token);
        let found = ahead.take(wanted.len()).eq(wanted);
        self.at += if found { wanted.len() } else { 0 };
        found
    }

    pub fn eat(&mut self, symbol: &'static str) -> bool {
        self.eat_all(&[Token::Symbol(symbol)])
    }

    pub fn expect(&mut self, symbol: &'static str) -> Option<()> {
        self.eat(symbol).then_some(())
    }

    fn clause(&mut self) -> Option<Clause> {
        if self.eat_all(&[Token::Word("at")])
            && let Some(wait) = self.wait(None, false)
        {
            return Some(wait);
        }
        self.at = 0;
        let name = self.name();
        if let Some(word) = ["after", "when"].into_iter().find(|word| self.eat(word)) {
            return self.wait(name, word == "after");
        }
        let assignment = ["=", "+=", "-=", "++", "--"]
            .into_iter()
            .find(|it| self.eat(it));
        let Some((name, assignment)) = name.zip(assignment) else {
            self.at = 0;
            return self.expression().map(Clause::Test);
        };
        let own = Expr::Name(name.clone());
        let value = match assignment {
            "=" => self.expression()?,
            "++" | "--" => Expr::binary(&assignment[..1], own, Expr::Number(1.into())),
            _ => Expr::binary(&assignment[..1], own, self.expression()?),
        };
        (!name.own.contains(' ')).then_some(Clause::Assign(name, value))
    }

    fn wait(&mut self, clock: Option<Name>, relative: bool) -> Option<Clause> {
        let least = self.binary(COMPARISON + 1)?;
        let most = match relative && self.eat("..") {
            true if self.eat("*") => None,
            true => Some(self.binary(COMPARISON + 1)?),
            false => Some(least.clone()),
        };
        Some(Clause::Wait(Delay {
            clock,
            relative,
            least,
            most,
        }))
    }

    pub fn expression(&mut self) -> Option<Expr> {
        self.binary(0)
    }

    fn operator(&mut self, level: usize) -> Option<&'static str> {
        if level == COMPARISON && self.only_tests && self.eat("=") {
            return Some("==");
        }
        LEVELS[level].iter().copied().find(|it| self.eat(it))
    }

    fn binary(&mut self, level: usize) -> Option<Expr> {
        if level == LEVELS.len() {
            return self.operand();
        }
        // `not n > 3` denies the comparison.
        if level == COMPARISON && self.eat("!") {
            return self.nested(level).map(|inner| Expr::Not(Box::new(inner)));
        }
        let mut left = self.binary(level + 1)?;
        let mut previous: Option<Expr> = None;
        while let Some(operator) = self.operator(level) {
            let right = self.binary(level + 1)?;
            // `3 < x < 5` is two comparisons.
            let middle = (level == COMPARISON).then(|| previous.replace(right.clone()));
            left = match middle.flatten() {
                Some(Expr::Binary(..) | Expr::Not(_)) => return None,
                Some(middle) => Expr::binary("&&", left, Expr::binary(operator, middle, right)),
                None => Expr::binary(operator, left, right),
            };
        }
        Some(left)
    }

    fn nested(&mut self, level: usize) -> Option<Expr> {
        self.depth += 1;
        let inner = (self.depth <= MAX_DEPTH).then(|| self.binary(level))?;
        self.depth -= 1;
        inner
    }

    fn operand(&mut self) -> Option<Expr> {
        if self.eat("(") {
            let inner = self.nested(0)?;
            return self.expect(")").map(|()| inner);
        }
        if self.eat("-") {
            let inner = self.nested(LEVELS.len())?;
            return Some(Expr::binary("-", Expr::Number(0.into()), inner));
        }
        if let &Token::Number(value) = self.peek()? {
            self.at += 1;
            return Some(Expr::Number(value));
        }
        let name = self.name()?;
        Some(match (&name.owner, name.own.to_lowercase().as_str()) {
            (None, "true") => Expr::Truth(true),
            (None, "false") => Expr::Truth(false),
            _ => Expr::Name(name),
        })
    }

    fn name(&mut self) -> Option<Name> {
        let first = self.words()?;
        Some(match self.eat(".") {
            true => Name {
                owner: Some(first),
                own: self.words()?,
            },
            false => Name {
                owner: None,
                own: first,
            },
        })
    }

    fn words(&mut self) -> Option<String> {
        let mut words = Vec::new();
        while let Some(Token::Word(word) | Token::Quoted(word)) = self.peek() {
            words.push(*word);
            self.at += 1;
        }
        (!words.is_empty()).then(|| words.join(" "))
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.owner {
            Some(owner) => write!(f, "{owner}.{}", self.own),
            None => f.write_str(&self.own),
        }
    }
}

/// A name without its case, spaces and punctuation, to match it however it is typed.
pub(crate) fn loosely(name: &str) -> String {
    let letters = name.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
