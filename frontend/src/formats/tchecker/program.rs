//! The expressions and statements in the attributes of a TChecker file.

use tazo_checker::network::BinaryOp;

use crate::input::error::{Cause, Result};
use crate::syntax::lexer::Kind;
use crate::syntax::parser::{Mark, Parser};
use crate::syntax::tree::{
    Assignment, BaseType, Declaration, Declarator, Dimension, Expr, ExprKind, Initialiser, Link,
    Loop, Operator, Prefixes, Statement, Type, Variables,
};

/// The next operator, if it is one of these.
fn operator(parser: &Parser, known: &[&str]) -> Option<(Operator, u8)> {
    parser
        .operator()
        .filter(|_| known.contains(&parser.peek(0)))
}

pub(super) fn formula(parser: &mut Parser) -> Result<Expr> {
    parser.nested(|parser| parser.chain(0, &|parser| operator(parser, &["&&"]), &atom))
}

/// A term, a comparison or a negation. `!` applies to a whole comparison.
fn atom(parser: &mut Parser) -> Result<Expr> {
    let start = parser.mark();
    if parser.eat("!") {
        let negated = parser.nested(atom)?;
        return Ok(parser.node(start, ExprKind::Not(Box::new(negated))));
    }
    let left = term(parser)?;
    let Some((first, _)) = relation(parser) else {
        return Ok(left);
    };
    parser.advance();
    let middle = parser.mark();
    let right = term(parser)?;
    let lower = join(parser, start, left, first, right);
    let Some((second, _)) = relation(parser) else {
        return Ok(lower);
    };
    // `a < b <= c` is `a < b && b <= c`.
    let ascends = |it| matches!(it, Operator::Binary(BinaryOp::Less | BinaryOp::LessEqual));
    if !ascends(first) || !ascends(second) {
        return Err(parser.error(Cause::Syntax, "only `<` and `<=` can be chained"));
    }
    parser.rewind(middle)?;
    let left = term(parser)?;
    parser.advance();
    let right = term(parser)?;
    let upper = join(parser, middle, left, second, right);
    Ok(join(parser, start, lower, Operator::And, upper))
}

fn relation(parser: &Parser) -> Option<(Operator, u8)> {
    operator(parser, &["==", "!=", "<", "<=", ">=", ">"])
}

fn join(parser: &mut Parser, start: Mark, left: Expr, operator: Operator, operand: Expr) -> Expr {
    let site = parser.site(start);
    let link = Link {
        operator,
        operand,
        site,
    };
    let kind = ExprKind::Chain(Box::new(left), vec![link]);
    Expr { kind, site }
}

fn term(parser: &mut Parser) -> Result<Expr> {
    parser.chain(
        0,
        &|parser| operator(parser, &["+", "-", "*", "/", "%"]),
        &operand,
    )
}

fn operand(parser: &mut Parser) -> Result<Expr> {
    let start = parser.mark();
    let kind = match (parser.peek(0), parser.kind(0), parser.kind(1)) {
        (_, Kind::Integer, _) | ("-", _, Kind::Integer) => return parser.integer(),
        ("-", ..) => {
            parser.advance();
            ExprKind::Negate(Box::new(parser.nested(operand)?))
        }
        ("(", ..) => {
            parser.advance();
            let is_choice = parser.eat("if");
            let mut part = |end| formula(parser).and_then(|part| parser.expect(end).map(|()| part));
            if !is_choice {
                return part(")");
            }
            ExprKind::Conditional(Box::new([part("then")?, part("else")?, part(")")?]))
        }
        (_, Kind::Word, _) => return variable(parser),
        _ => return Err(parser.expected("an expression")),
    };
    Ok(parser.node(start, kind))
}

fn variable(parser: &mut Parser) -> Result<Expr> {
    let start = parser.mark();
    let word = parser.word()?;
    let (kind, site) = (ExprKind::Name(word.name), word.site);
    let name = Expr { kind, site };
    Ok(match index(parser)? {
        Some(index) => parser.node(start, ExprKind::Index(Box::new(name), Box::new(index))),
        None => name,
    })
}

fn index(parser: &mut Parser) -> Result<Option<Expr>> {
    if !parser.eat("[") {
        return Ok(None);
    }
    let index = parser.nested(term)?;
    parser.expect("]").map(|()| Some(index))
}

/// Statements with `;` between them, and perhaps after the last.
pub(super) fn statements(parser: &mut Parser) -> Result<Vec<Statement>> {
    parser.nested(|parser| {
        let mut statements = Vec::new();
        loop {
            if !parser.eat("nop") {
                statements.push(statement(parser)?);
            }
            if !parser.eat(";") || matches!(parser.peek(0), "" | "else" | "end") {
                return Ok(statements);
            }
        }
    })
}

fn statement(parser: &mut Parser) -> Result<Statement> {
    let start = parser.mark();
    if parser.eat("if") {
        let condition = vec![formula(parser)?];
        parser.expect("then")?;
        let then = statements(parser)?;
        let otherwise = if parser.eat("else") {
            statements(parser)?
        } else {
            Vec::new()
        };
        parser.expect("end")?;
        Ok(Statement::If(condition, then, otherwise))
    } else if parser.eat("while") {
        let condition = vec![formula(parser)?];
        let site = parser.site(start);
        parser.expect("do")?;
        let body = statements(parser)?;
        parser.expect("end")?;
        Ok(Statement::Loop(Box::new(Loop {
            condition,
            body,
            site,
            ..Loop::default()
        })))
    } else if parser.eat("local") {
        let name = parser.word()?;
        let length = index(parser)?;
        let value = (length.is_none() && parser.eat("="))
            .then(|| term(parser))
            .transpose()?;
        let range = [i32::MIN, i32::MAX].map(|end| parser.node(start, ExprKind::Integer(end)));
        let declarator = Declarator {
            name,
            dimensions: Vec::from_iter(length.map(Dimension::Expr)),
            initialiser: value.map(Initialiser::Expr),
        };
        let base = BaseType::Int(Some(Box::new(range)));
        Ok(Statement::Declare(Box::new(declaration(base, declarator))))
    } else {
        let target = variable(parser)?;
        parser.expect("=")?;
        let assignment = Assignment {
            target,
            operator: None,
            value: term(parser)?,
            postfix: false,
        };
        Ok(Statement::Evaluate(
            parser.node(start, ExprKind::Assign(Box::new(assignment))),
        ))
    }
}

pub(super) fn declaration(base: BaseType, declarator: Declarator) -> Declaration {
    Declaration::Variables(Variables {
        base: Type {
            prefixes: Prefixes::default(),
            base,
            site: declarator.name.site,
        },
        declarators: vec![declarator],
    })
}
