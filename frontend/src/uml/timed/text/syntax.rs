//! The grammar of labels, and of the expressions that queries share with them.

use std::ops::Range;

use tazo_checker::trace::Time;

use super::tokens::{Token, is_unit, tokens};
use crate::uml::timed::slot::Slot;

/// A clause or a query has at most this many tokens, which keeps recursion over it shallow.
pub(crate) const MAX_TOKENS: usize = 2_000;
const MAX_DEPTH: usize = 50;

/// The words that start a wait, beside `after`.
const WAITS: [&str; 4] = ["wait", "delay", "sleep", "pause"];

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
    /// Whether it is one text in double quotes, which in a label is a literal.
    pub is_quoted: bool,
    /// In a query, the values after the name of a signal.
    pub values: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Number(Time),
    Truth(bool),
    Name(Name),
    Not(Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    /// A value that a signal or an object flow has brought. No text spells it.
    Slot(Slot),
    /// A value that the diagram does not tell.
    Unknown,
}

/// `x after 5`, `after 3..5`, `x when 12`, `wait 30 s`, `within 5`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Delay {
    pub clock: Option<Name>,
    pub relative: bool,
    pub least: Expr,
    /// `None` after `..*`.
    pub most: Option<Expr>,
    /// Whether it is written `within 5`, which may also limit the wait for something else.
    pub is_deadline: bool,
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
    /// Whether a name may have values after it.
    is_query: bool,
}

impl Name {
    pub fn plain(own: impl Into<String>) -> Self {
        Self {
            owner: None,
            own: own.into(),
            is_quoted: false,
            values: Vec::new(),
        }
    }

    /// The name's one word, if it has no owner and no quotes.
    pub fn word(&self) -> Option<&str> {
        (self.owner.is_none() && !self.is_quoted && !self.own.contains(' ')).then_some(&self.own)
    }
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

    /// The same, with a value in place of each of the wanted names.
    pub fn substituted(self, is_wanted: &impl Fn(&Name) -> bool, value: &Self) -> Self {
        let inner = |it: Box<Self>| Box::new(it.substituted(is_wanted, value));
        match self {
            Self::Name(name) if is_wanted(&name) => value.clone(),
            Self::Not(operand) => Self::Not(inner(operand)),
            Self::Binary(operator, left, right) => {
                Self::Binary(operator, inner(left), inner(right))
            }
            other => other,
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

impl Delay {
    /// Whether its times are numbers, with no name in them.
    pub fn is_numeric(&self) -> bool {
        (self.most.iter().chain([&self.least])).all(|time| time.names().is_empty())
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
    clauses(text).iter().any(|(clause, _)| match clause {
        Clause::Test(_) | Clause::Prose => true,
        Clause::Wait(delay) => delay.is_deadline,
        Clause::Assign(..) => false,
    })
}

/// The name that a clause starts by assigning, whatever follows, as in `n = read()` or `n *= 2`.
pub(crate) fn assigned_name(clause: &str) -> Option<Name> {
    let tokens = tokens(clause);
    let mut parser = Parser::new(&tokens, false);
    let name = parser.name().filter(|it| !it.own.contains(' '))?;
    let is_plain = ["+=", "-=", "++", "--"]
        .into_iter()
        .any(|it| parser.eat(it));
    _ = ["*", "/", "%"].into_iter().any(|it| parser.eat(it));
    (is_plain || parser.eat("=")).then_some(name)
}

/// The name that a text starts by waiting for, as in `after n` or `wait for limit`. With `or_deadline`, `within n` too.
pub(crate) fn awaited_name(text: &str, or_deadline: bool) -> Option<Name> {
    let tokens = tokens(text);
    let mut parser = Parser::new(&tokens, false);
    (parser.eat("after") || parser.eat_word(&WAITS) || or_deadline && parser.eat_word(&["within"]))
        .then_some(())?;
    parser.eat_word(&["for"]);
    let mut name = parser.name()?;
    if let Some((own, unit)) = name.own.split_once(' ') {
        name.own = is_unit(&unit.to_lowercase()).then(|| own.to_owned())?;
    }
    Some(name)
}

/// A text that is one expression, such as a decision's question.
pub(crate) fn expression(text: &str) -> Option<Expr> {
    let tokens = tokens(text.trim_end_matches(['?', ' ']));
    Parser::new(&tokens, true).whole(Parser::expression)
}

/// The name and the arguments of `Data(seq, true)`. A parenthesis after a space, or one that holds
/// plain words, is part of a name.
pub(crate) fn application(text: &str) -> Option<(&str, Vec<Expr>)> {
    let (name, rest) = text.split_at(text.find('(')?);
    let arguments = Parser::new(&tokens(rest), true).whole(Parser::arguments)?;
    let is_prose = |name: &&Name| name.own.contains(' ') && !name.is_quoted;
    let has_prose = arguments.iter().any(|it| it.names().iter().any(is_prose));
    (!name.is_empty() && !name.ends_with(' ') && !has_prose).then_some((name, arguments))
}

impl<'p, 't> Parser<'p, 't> {
    pub fn new(tokens: &'p [(Token<'t>, Range<usize>)], only_tests: bool) -> Self {
        Self {
            tokens,
            at: 0,
            depth: 0,
            only_tests,
            is_query: false,
        }
    }

    pub fn for_query(tokens: &'p [(Token<'t>, Range<usize>)]) -> Self {
        Self {
            is_query: true,
            ..Self::new(tokens, true)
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
        if let Some(delay) = self.whole(Self::worded_wait) {
            return Some(Clause::Wait(delay));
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
            is_deadline: false,
        }))
    }

    /// `wait 30 s`, `wait for 2..5` or `within 5`. Only numbers count: `wait for payment` is prose.
    fn worded_wait(&mut self) -> Option<Delay> {
        let is_deadline = self.eat_word(&["within"]);
        if !is_deadline {
            self.eat_word(&WAITS).then_some(())?;
            self.eat_word(&["for"]);
        }
        let Clause::Wait(delay) = self.wait(None, true)? else {
            return None;
        };
        let is_exact = delay.most.as_ref() == Some(&delay.least);
        match is_deadline {
            _ if !delay.is_numeric() => None,
            false => Some(delay),
            true => is_exact.then(|| Delay {
                least: Expr::Number(0.into()),
                is_deadline,
                ..delay
            }),
        }
    }

    /// Reads one of some words, in any case.
    fn eat_word(&mut self, words: &[&str]) -> bool {
        let found = matches!(self.peek(), Some(Token::Word(word))
            if words.iter().any(|it| it.eq_ignore_ascii_case(word)));
        self.at += usize::from(found);
        found
    }

    /// `(a, b)`.
    fn arguments(&mut self) -> Option<Vec<Expr>> {
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.nested(0)?);
        }
        Some(arguments)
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
            (None, "true") if !name.is_quoted => Expr::Truth(true),
            (None, "false") if !name.is_quoted => Expr::Truth(false),
            _ => Expr::Name(name),
        })
    }

    fn name(&mut self) -> Option<Name> {
        let (start, is_quoted) = (self.at, matches!(self.peek(), Some(Token::Quoted(_))));
        let mut name = Name::plain(self.words()?);
        if self.eat(".") {
            name.owner = Some(std::mem::replace(&mut name.own, self.words()?));
        }
        name.is_quoted = is_quoted && self.at == start + 1;
        if self.is_query && self.peek() == Some(&Token::Symbol("(")) {
            name.values = self.arguments()?;
        }
        Some(name)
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
