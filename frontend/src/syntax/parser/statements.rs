//! The statements of functions.

use super::Parser;
use crate::input::error::{Cause, Result};
use crate::syntax::lexer::Kind;
use crate::syntax::tree::{Declaration, Expr, Loop, Statement};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Vec<Statement>> {
        self.expect("{")?;
        self.nested(|parser| {
            let mut statements = Vec::new();
            while !parser.eat("}") {
                if parser.kind(0) == Kind::End {
                    return Err(parser.expected("`}`"));
                }
                statements.push(parser.statement()?);
            }
            Ok(statements)
        })
    }

    /// What an `if`, an `else` or a loop governs.
    fn body(&mut self) -> Result<Vec<Statement>> {
        if self.at("{") {
            return self.block();
        }
        Ok(vec![self.nested(Self::statement)?])
    }

    fn statement(&mut self) -> Result<Statement> {
        let start = self.mark();
        let statement = match (self.peek(0), self.peek(1)) {
            ("{", _) => return self.block().map(Statement::Block),
            ("if", _) => return self.if_statement(),
            ("for", "(") => return self.for_statement(),
            ("while", _) => {
                let mut looped = self.while_head()?;
                looped.body = self.body()?;
                return Ok(Statement::Loop(Box::new(looped)));
            }
            ("do", _) => {
                self.advance();
                let body = self.body()?;
                Statement::Loop(Box::new(Loop {
                    body,
                    body_first: true,
                    ..self.while_head()?
                }))
            }
            ("return", next) => {
                let has_value = next != ";";
                self.advance();
                let value = has_value.then(|| self.expression()).transpose()?;
                Statement::Return(value, self.site(start))
            }
            ("break", ";") => Statement::Break(self.word()?.site),
            ("continue", ";") => Statement::Continue(self.word()?.site),
            ("assert", _) => {
                self.advance();
                Statement::Assert(self.expression()?)
            }
            (";", _) => Statement::Block(Vec::new()),
            _ if self.at_declaration() => {
                return match self.declaration()? {
                    Declaration::Function(inner) => {
                        Err(Cause::Syntax.at(inner.name.site, "functions cannot be nested"))
                    }
                    declaration => Ok(Statement::Declare(Box::new(declaration))),
                };
            }
            (first, _) => {
                let switch = first == "switch";
                let expr = self.expression()?;
                if switch && self.at("{") {
                    let message = "UPPAAL's language has no `switch` statement; use `if`";
                    return Err(Cause::Syntax.at(expr.site, message));
                }
                Statement::Evaluate(expr)
            }
        };
        self.expect(";")?;
        Ok(statement)
    }

    fn condition(&mut self) -> Result<Vec<Expr>> {
        self.expect("(")?;
        let condition = self.expressions()?;
        self.expect(")")?;
        Ok(condition)
    }

    fn if_statement(&mut self) -> Result<Statement> {
        self.advance();
        let condition = self.condition()?;
        let then = self.body()?;
        let otherwise = if self.eat("else") {
            self.body()?
        } else {
            Vec::new()
        };
        Ok(Statement::If(condition, then, otherwise))
    }

    fn while_head(&mut self) -> Result<Loop> {
        let start = self.mark();
        self.expect("while")?;
        Ok(Loop {
            condition: self.condition()?,
            site: self.site(start),
            ..Loop::default()
        })
    }

    fn for_statement(&mut self) -> Result<Statement> {
        let start = self.mark();
        self.next += 2;
        if self.peek(1) == ":" {
            let binding = Box::new(self.binding()?);
            self.expect(")")?;
            return Ok(Statement::ForEach(binding, self.body()?));
        }
        if self.at_declaration() {
            let message = "declare the variable before the loop, or write `for (i : int[0, 9])`";
            return Err(self.error(Cause::Syntax, message));
        }
        let mut part = |end| {
            let part = if self.at(end) {
                Vec::new()
            } else {
                self.expressions()?
            };
            self.expect(end).map(|()| part)
        };
        Ok(Statement::Loop(Box::new(Loop {
            start: part(";")?,
            condition: part(";")?,
            step: part(")")?,
            site: self.site(start),
            body_first: false,
            body: self.body()?,
        })))
    }
}
