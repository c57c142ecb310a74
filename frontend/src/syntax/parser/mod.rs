//! A recursive-descent parser for UPPAAL's language.
//!
//! Most keywords are recognised only where they can stand, so a model keeps working when a later
//! UPPAAL reserves a word that it uses as a name.

mod declarations;
mod expressions;
mod processes;
mod queries;
mod statements;

use std::ops::Range;
use std::sync::Arc;

use tazo_checker::network::Site;

pub(crate) use queries::{one_line, split_queries, whole_query};

use super::lexer::{Kind, Lexer, Token};
use super::template::Label;
use super::tree::Identifier;
use super::{Dialect, Texts};
use crate::input::error::{Cause, Error, Result};
use crate::input::limits;
use crate::input::sites::FragmentId;
use crate::input::source::NOT_TEXT;

/// Words that would be misread where a name can stand.
const RESERVED: [&str; 20] = [
    "and",
    "or",
    "not",
    "imply",
    "true",
    "false",
    "const",
    "urgent",
    "broadcast",
    "int",
    "bool",
    "clock",
    "chan",
    "void",
    "struct",
    "typedef",
    "if",
    "else",
    "while",
    "return",
];

pub(crate) struct Parser<'a> {
    pub texts: &'a mut Texts,
    dialect: Dialect,
    fragment: FragmentId,
    text: Arc<str>,
    /// The last is [`Kind::End`].
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
    in_query: bool,
}

/// Where something began: an index into the tokens.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

impl<'a> Parser<'a> {
    /// A parser for a whole fragment.
    pub fn new(texts: &'a mut Texts, fragment: FragmentId, dialect: Dialect) -> Result<Self> {
        let length = texts.sites.fragment(fragment).text.len();
        Self::for_range(texts, fragment, 0..length, dialect)
    }

    pub fn for_range(
        texts: &'a mut Texts,
        fragment: FragmentId,
        range: Range<usize>,
        dialect: Dialect,
    ) -> Result<Self> {
        let text = texts.sites.fragment(fragment).text.clone();
        let allowed = limits::TOKENS.max.saturating_sub(texts.tokens);
        let lexer = Lexer::new(&text, range.clone(), dialect);
        let mut tokens: Vec<Token> = lexer.take(allowed + 1).collect();
        texts.tokens += tokens.len();
        if let Some(excess) = tokens.get(allowed) {
            let site = texts.sites.add(fragment, excess.range());
            return Err(Cause::Limit.at(site, limits::TOKENS.exceeded()));
        }
        let end = tokens.last().map_or(range.start as u32, |last| last.end);
        tokens.push(Token {
            kind: Kind::End,
            starts_line: false,
            start: end,
            end,
        });
        Ok(Self {
            texts,
            dialect,
            fragment,
            text,
            tokens,
            next: 0,
            depth: 0,
            in_query: false,
        })
    }

    /// Parses all of the text as one label, unless it is only blanks and comments.
    pub fn whole<T>(
        mut self,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<Label<T>>> {
        if self.kind(0) == Kind::End {
            return Ok(None);
        }
        let label = self.label(parse)?;
        self.end()?;
        Ok(Some(label))
    }

    fn label<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Label<T>> {
        let start = self.mark();
        let value = parse(self)?;
        Ok(Label::new(value, self.site(start)))
    }

    pub fn end(&mut self) -> Result<()> {
        match self.kind(0) {
            Kind::End => Ok(()),
            _ => Err(self.expected("an operator or the end of the text")),
        }
    }

    fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn kind(&self, ahead: usize) -> Kind {
        self.token(ahead).kind
    }

    /// The text of a token that has not been consumed.
    pub fn peek(&self, ahead: usize) -> &str {
        &self.text[self.token(ahead).range()]
    }

    pub fn advance(&mut self) {
        self.next = (self.next + 1).min(self.tokens.len() - 1);
    }

    pub fn at(&self, text: &str) -> bool {
        self.peek(0) == text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            return Ok(());
        }
        Err(self.expected(&format!("`{text}`")))
    }

    pub fn mark(&self) -> Mark {
        Mark(self.next)
    }

    /// Goes back, to read some tokens again.
    pub fn rewind(&mut self, to: Mark) -> Result<()> {
        self.texts.tokens += self.next - to.0;
        self.next = to.0;
        limits::TOKENS.check(self.texts.tokens, self.site(to))
    }

    /// The tokens consumed since `start`, or else the next one.
    pub fn site(&mut self, start: Mark) -> Site {
        let first = self.tokens[start.0];
        let last = self.tokens[self.next.saturating_sub(1).max(start.0)];
        let range = first.start as usize..last.end as usize;
        self.texts.sites.add(self.fragment, range)
    }

    /// An error at the next token.
    pub fn error(&mut self, cause: Cause, message: impl Into<Box<str>>) -> Error {
        cause.at(self.site(self.mark()), message)
    }

    pub fn expected(&mut self, what: &str) -> Error {
        let found: String = self.peek(0).chars().take(40).collect();
        let message = match self.kind(0) {
            Kind::End => format!("expected {what}, but the text ends here"),
            Kind::OpenComment => "this comment is never closed".to_owned(),
            Kind::Stray if found == "\u{fffd}" => NOT_TEXT.to_owned(),
            Kind::Stray if found == "\"" => "this string is never closed".to_owned(),
            Kind::Stray => {
                let code = found.chars().next().map_or(0, u32::from);
                let found = found.escape_debug();
                format!("the character `{found}` (U+{code:04X}) may stand only in a comment")
            }
            _ => format!("expected {what}, found `{found}`"),
        };
        self.error(Cause::Syntax, message)
    }

    /// Goes one level deeper until the enclosing [`nested`](Self::nested) returns.
    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::NESTING.max {
            return Err(self.error(Cause::Limit, limits::NESTING.exceeded()));
        }
        Ok(())
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let result = self.descend().and_then(|()| parse(self));
        self.depth = depth;
        result
    }

    /// Any word, reserved or not.
    pub fn word(&mut self) -> Result<Identifier> {
        if self.kind(0) != Kind::Word {
            return Err(self.expected("a name"));
        }
        let name = self
            .texts
            .names
            .intern(&self.text[self.tokens[self.next].range()]);
        let site = self.site(self.mark());
        self.advance();
        Ok(Identifier { name, site })
    }

    fn at_identifier(&self, ahead: usize) -> bool {
        self.kind(ahead) == Kind::Word && !RESERVED.contains(&self.peek(ahead))
    }

    fn identifier(&mut self) -> Result<Identifier> {
        if self.kind(0) == Kind::Word && !self.at_identifier(0) {
            let message = format!("expected a name, but `{}` is a reserved word", self.peek(0));
            return Err(self.error(Cause::Syntax, message));
        }
        self.word()
    }

    /// Parses one or more items, with commas between them.
    fn list<T>(&mut self, mut parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![parse(self)?];
        while self.eat(",") {
            items.push(parse(self)?);
        }
        Ok(items)
    }

    /// Skips `{ ... }` and gives the range of the text inside.
    fn braces(&mut self) -> Result<Range<usize>> {
        let start = self.token(0).end as usize;
        self.expect("{")?;
        let mut open = 1;
        loop {
            let end = self.token(0).start as usize;
            match self.peek(0) {
                "{" => open += 1,
                "}" => open -= 1,
                "" => return Err(self.expected("`}`")),
                _ => {}
            }
            self.advance();
            if open == 0 {
                return Ok(start..end);
            }
        }
    }
}
