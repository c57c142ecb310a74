//! Expressions, by precedence climbing.

use tazo_checker::network::{BinaryOp, Quantifier};

use super::{Mark, Parser};
use crate::input::error::{Cause, Result};
use crate::syntax::Dialect;
use crate::syntax::lexer::Kind;
use crate::syntax::tree::{Assignment, Expr, ExprKind, Link, Operator};

impl Parser<'_> {
    pub fn node(&mut self, start: Mark, kind: ExprKind) -> Expr {
        let site = self.site(start);
        Expr { kind, site }
    }

    pub fn expression(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let start = parser.mark();
            let left = parser.chain(0, &Self::operator, &Self::prefixed)?;
            // A `?` with nothing after it receives on a channel.
            if parser.at("?") && !matches!(parser.peek(1), "" | ";") {
                parser.advance();
                let then = parser.expression()?;
                parser.expect(":")?;
                let parts = Box::new([left, then, parser.expression()?]);
                return Ok(parser.node(start, ExprKind::Conditional(parts)));
            }
            let Some(operator) = assignment_operator(parser.peek(0)) else {
                return Ok(left);
            };
            parser.advance();
            let assignment = Assignment {
                target: left,
                operator,
                value: parser.expression()?,
                postfix: false,
            };
            Ok(parser.node(start, ExprKind::Assign(Box::new(assignment))))
        })
    }

    pub(super) fn expressions(&mut self) -> Result<Vec<Expr>> {
        self.list(Self::expression)
    }

    /// `(a, b)`, or `()`.
    pub(super) fn arguments(&mut self) -> Result<Vec<Expr>> {
        self.expect("(")?;
        let arguments = if self.at(")") {
            Vec::new()
        } else {
            self.expressions()?
        };
        self.expect(")")?;
        Ok(arguments)
    }

    /// The binary operator that comes next, and how tightly it binds.
    pub fn operator(&self) -> Option<(Operator, u8)> {
        let (operator, level) = match self.peek(0) {
            "||" | "or" => return Some((Operator::Or, 0)),
            "imply" => return Some((Operator::Imply, 0)),
            "xor" => return Some((Operator::Xor, 0)),
            "&&" | "and" => return Some((Operator::And, 1)),
            "|" => (BinaryOp::BitOr, 2),
            "^" => (BinaryOp::BitXor, 3),
            "&" => (BinaryOp::BitAnd, 4),
            "==" => (BinaryOp::Equal, 5),
            "!=" => (BinaryOp::NotEqual, 5),
            "<" => (BinaryOp::Less, 6),
            "<=" => (BinaryOp::LessEqual, 6),
            ">=" => (BinaryOp::GreaterEqual, 6),
            ">" => (BinaryOp::Greater, 6),
            "=<" if self.dialect == Dialect::Old => (BinaryOp::LessEqual, 6),
            "=>" if self.dialect == Dialect::Old => (BinaryOp::GreaterEqual, 6),
            "<?" => (BinaryOp::Min, 7),
            ">?" => (BinaryOp::Max, 7),
            "<<" => (BinaryOp::ShiftLeft, 8),
            ">>" => (BinaryOp::ShiftRight, 8),
            "+" => (BinaryOp::Add, 9),
            "-" => (BinaryOp::Subtract, 9),
            "*" => (BinaryOp::Multiply, 10),
            "/" => (BinaryOp::Divide, 10),
            "%" => (BinaryOp::Remainder, 10),
            "**" => (BinaryOp::Power, 11),
            _ => return None,
        };
        Some((Operator::Binary(operator), level))
    }

    /// Operands joined by left-associative operators that bind at least as tightly as `least`.
    pub fn chain(
        &mut self,
        least: u8,
        operator_of: &impl Fn(&Self) -> Option<(Operator, u8)>,
        operand_of: &impl Fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let start = self.mark();
        let first = operand_of(self)?;
        let mut links = Vec::new();
        while let Some((operator, level)) = operator_of(self).filter(|found| found.1 >= least) {
            self.advance();
            let operand = self.chain(level + 1, operator_of, operand_of)?;
            let site = self.site(start);
            if links.is_empty() {
                links.reserve_exact(1);
            }
            links.push(Link {
                operator,
                operand,
                site,
            });
        }
        Ok(match links.last() {
            Some(&Link { site, .. }) => Expr {
                kind: ExprKind::Chain(Box::new(first), links),
                site,
            },
            None => first,
        })
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let start = self.mark();
        let operand = |parser: &mut Self| {
            parser.advance();
            parser.nested(Self::prefixed)
        };
        let kind = match self.peek(0) {
            "-" if self.kind(1) == Kind::Integer => return self.integer(),
            "-" => ExprKind::Negate(Box::new(operand(self)?)),
            "+" => return operand(self),
            "!" | "not" => ExprKind::Not(Box::new(operand(self)?)),
            "++" => self.step(start, BinaryOp::Add, false, operand)?,
            "--" => self.step(start, BinaryOp::Subtract, false, operand)?,
            _ => return self.postfixed(),
        };
        Ok(self.node(start, kind))
    }

    /// `++` or `--`.
    fn step(
        &mut self,
        start: Mark,
        operator: BinaryOp,
        postfix: bool,
        target: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<ExprKind> {
        Ok(ExprKind::Assign(Box::new(Assignment {
            target: target(self)?,
            operator: Some(operator),
            value: self.node(start, ExprKind::Integer(1)),
            postfix,
        })))
    }

    /// A primary expression and what follows it. Each postfix makes the tree one level deeper.
    pub(super) fn postfixed(&mut self) -> Result<Expr> {
        let (start, depth) = (self.mark(), self.depth);
        let mut expr = self.primary()?;
        loop {
            let kind = if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                ExprKind::Index(Box::new(expr), Box::new(index))
            } else if self.at("(") {
                ExprKind::Call(Box::new(expr), self.arguments()?)
            } else if self.eat(".") {
                ExprKind::Member(Box::new(expr), self.word()?)
            } else if self.eat("'") {
                ExprKind::Rate(Box::new(expr))
            } else if self.eat("++") {
                self.step(start, BinaryOp::Add, true, |_| Ok(expr))?
            } else if self.eat("--") {
                self.step(start, BinaryOp::Subtract, true, |_| Ok(expr))?
            } else {
                self.depth = depth;
                return Ok(expr);
            };
            self.descend()?;
            expr = self.node(start, kind);
        }
    }

    /// An integer literal, with its minus sign if it has one.
    pub fn integer(&mut self) -> Result<Expr> {
        let start = self.mark();
        let sign = if self.eat("-") { -1 } else { 1 };
        let value = self.peek(0).parse::<i64>().ok();
        let Some(value) = value.and_then(|value| i32::try_from(sign * value).ok()) else {
            return Err(self.error(Cause::Value, "this number does not fit a 32-bit integer"));
        };
        self.advance();
        Ok(self.node(start, ExprKind::Integer(value)))
    }

    fn primary(&mut self) -> Result<Expr> {
        let start = self.mark();
        let kind = match (self.kind(0), self.peek(0)) {
            (Kind::Integer, _) => return self.integer(),
            (Kind::Real, text) => ExprKind::Real(text.parse().unwrap_or(f64::NAN)),
            (Kind::Text, text) => {
                let text = text.to_owned();
                ExprKind::Text(self.texts.names.intern(&text))
            }
            (_, "true") => ExprKind::Boolean(true),
            (_, "false") => ExprKind::Boolean(false),
            (_, "deadlock") if self.in_query => ExprKind::Deadlock,
            (_, "(") => {
                self.advance();
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(inner);
            }
            _ if self.at_identifier(0) => return self.named(),
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(self.node(start, kind))
    }

    /// An expression that starts with a word.
    fn named(&mut self) -> Result<Expr> {
        let start = self.mark();
        if self.in_query && self.path_quantifier().is_some() {
            return Err(self.error(Cause::Syntax, "path quantifiers cannot be nested"));
        }
        let quantifier = match self.peek(0) {
            "forall" => Some(Quantifier::Forall),
            "exists" => Some(Quantifier::Exists),
            "sum" => Some(Quantifier::Sum),
            _ => None,
        };
        let quantifier = quantifier.filter(|_| self.peek(1) == "(" && self.peek(3) == ":");
        let word = self.word()?;
        let kind = if let Some(quantifier) = quantifier {
            self.advance();
            let binding = self.binding()?;
            self.expect(")")?;
            ExprKind::Quantified(quantifier, Box::new(binding), Box::new(self.expression()?))
        } else {
            let (kind, site) = (ExprKind::Name(word.name), word.site);
            return Ok(Expr { kind, site });
        };
        Ok(self.node(start, kind))
    }
}

/// For an assignment operator, the operation that it applies.
fn assignment_operator(text: &str) -> Option<Option<BinaryOp>> {
    Some(Some(match text {
        "=" | ":=" => return Some(None),
        "+=" => BinaryOp::Add,
        "-=" => BinaryOp::Subtract,
        "*=" => BinaryOp::Multiply,
        "/=" => BinaryOp::Divide,
        "%=" => BinaryOp::Remainder,
        "&=" => BinaryOp::BitAnd,
        "|=" => BinaryOp::BitOr,
        "^=" => BinaryOp::BitXor,
        "<<=" => BinaryOp::ShiftLeft,
        ">>=" => BinaryOp::ShiftRight,
        _ => return None,
    }))
}
