//! Splits text into tokens. Bad text becomes a token too, for the parser to report.

use std::ops::Range;

use super::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// An identifier or a keyword.
    Word,
    Integer,
    Real,
    /// A string literal, with its quotes.
    Text,
    /// An operator or punctuation.
    Symbol,
    /// A character that starts no token.
    Stray,
    /// A `/*` that nothing closes.
    OpenComment,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    /// A line ends between the token before and this one, outside `/* */` and not after a `\`.
    pub starts_line: bool,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Longer ones come first.
const OPERATORS: [&str; 28] = [
    "-u->", "-->", "<<=", ">>=", "->", ":=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "<?",
    ">?", "**", "<<", ">>", "||", "&&", "<=", ">=", "=<", "=>", "==", "!=", "++",
];

/// The tokens of a range of a text, without the final [`Kind::End`].
pub(crate) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    dialect: Dialect,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, range: Range<usize>, dialect: Dialect) -> Self {
        Self {
            text: &text[..range.end],
            at: range.start,
            dialect,
        }
    }

    /// Skips blanks and comments, and says whether a line ended.
    fn skip(&mut self) -> bool {
        let mut line_ended = false;
        loop {
            let rest = &self.text[self.at..];
            self.at += match rest.as_bytes() {
                [b'\n' | b'\r', ..] => {
                    line_ended = true;
                    1
                }
                [b' ' | b'\t' | b'\x0c', ..] => 1,
                [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(length) => length + 4,
                    None => return line_ended,
                },
                [b'\\', ..] => {
                    let after = rest[1..].trim_start_matches([' ', '\t']);
                    match after
                        .strip_prefix("\r\n")
                        .or(after.strip_prefix(['\n', '\r']))
                    {
                        Some(next_line) => rest.len() - next_line.len(),
                        None => return line_ended,
                    }
                }
                // Text pasted from a page or a word processor has no-break spaces.
                _ => match rest.chars().next() {
                    Some(c) if c.is_whitespace() || c == '\u{feff}' => c.len_utf8(),
                    _ => return line_ended,
                },
            };
        }
    }

    /// The kind and length of the token that starts `rest`.
    fn measure(&self, rest: &str) -> Option<(Kind, usize)> {
        let bytes = rest.as_bytes();
        Some(match bytes.first()? {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                let inner = |byte: &&u8| match byte {
                    b'_' | b'$' | b'#' => true,
                    b'.' => self.dialect == Dialect::TChecker,
                    _ => byte.is_ascii_alphanumeric(),
                };
                (Kind::Word, bytes.iter().take_while(inner).count())
            }
            b'0'..=b'9' => number(bytes),
            b'"' => match rest[1..].find('"') {
                Some(length) => (Kind::Text, length + 2),
                None => (Kind::Stray, 1),
            },
            b'/' if rest.starts_with("/*") => (Kind::OpenComment, rest.len()),
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'.' | b'?' | b'\'' => {
                (Kind::Symbol, 1)
            }
            byte if b"+-*/%&|^<>=!:".contains(byte) => {
                // TChecker has no `--`: it reads `1--1` as a difference.
                let decrement = (self.dialect != Dialect::TChecker).then_some(&"--");
                let mut operators = OPERATORS.iter().chain(decrement);
                let operator = operators.find(|operator| rest.starts_with(**operator));
                (Kind::Symbol, operator.map_or(1, |operator| operator.len()))
            }
            _ => (Kind::Stray, rest.chars().next()?.len_utf8()),
        })
    }
}

fn number(bytes: &[u8]) -> (Kind, usize) {
    let digits = |from: usize| {
        from + bytes[from..]
            .iter()
            .take_while(|b| b.is_ascii_digit())
            .count()
    };
    let whole = digits(0);
    let fraction = match bytes[whole..] {
        [b'.', b'0'..=b'9', ..] => digits(whole + 1),
        _ => whole,
    };
    let end = match bytes[fraction..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(fraction + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(fraction + 2),
        _ => fraction,
    };
    (
        if end == whole {
            Kind::Integer
        } else {
            Kind::Real
        },
        end,
    )
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let starts_line = self.skip();
        let start = self.at;
        let (kind, length) = self.measure(&self.text[start..])?;
        self.at += length;
        Some(Token {
            kind,
            starts_line,
            start: start as u32,
            end: self.at as u32,
        })
    }
}
