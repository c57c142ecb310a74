//! Partial evaluation: puts in what is known, and simplifies.
//!
//! A folded expression has the value, the effects and the faults of the original.

mod copies;

pub(super) use copies::FunctionCopy;

use crate::limits::poll;
use crate::network::{
    Base, BinaryOp, Expr, Index, Network, Place, Quantifier, Site, Statement, UnaryOp, VariableId,
};
use copies::Copies;

/// How many copies of an expression unrolling may make.
const UNROLL_BUDGET: i64 = 256;

pub(super) struct Folder<'a> {
    pub network: &'a Network,
    pub copies: Copies,
    /// Counts the expressions folded.
    pub folded: usize,
    /// The value of each cell that has only one, or is bound for the moment.
    pub known: Vec<Option<i32>>,
    budget: i64,
    /// The expression being folded is part of a [`Base::Computed`].
    pub in_base: bool,
}

/// The address of a place that needs no evaluation.
pub(super) fn fixed_address(place: &Place) -> Option<u32> {
    match place.base {
        Base::Fixed(address) if place.indices.is_empty() => address.checked_add(place.offset),
        _ => None,
    }
}

/// The comparison that is true exactly when this one is false.
pub(super) fn opposite(operator: BinaryOp) -> Option<BinaryOp> {
    Some(match operator {
        BinaryOp::Less => BinaryOp::GreaterEqual,
        BinaryOp::LessEqual => BinaryOp::Greater,
        BinaryOp::Equal => BinaryOp::NotEqual,
        BinaryOp::NotEqual => BinaryOp::Equal,
        BinaryOp::GreaterEqual => BinaryOp::Less,
        BinaryOp::Greater => BinaryOp::LessEqual,
        _ => return None,
    })
}

/// Whether evaluating an expression can neither fail nor write.
fn is_inert(expr: &Expr) -> bool {
    match expr {
        Expr::Constant(_) | Expr::At(..) => true,
        Expr::Load(place) => fixed_address(place).is_some(),
        Expr::Unary(UnaryOp::Not, operand, _) => is_inert(operand),
        Expr::Binary(operator, a, b, _) => {
            opposite(*operator).is_some() && is_inert(a) && is_inert(b)
        }
        Expr::And(parts) | Expr::Or(parts) => parts.iter().all(is_inert),
        _ => false,
    }
}

/// Whether the value of the first operand is sure to outlast the evaluation of the others.
fn keeps_first(operands: &[Expr]) -> bool {
    fn reads(expr: &Expr) -> bool {
        matches!(expr, Expr::Load(_)) || expr.children().any(reads)
    }
    fn may_write(expr: &Expr) -> bool {
        matches!(
            expr,
            Expr::Assign { .. } | Expr::Copy { .. } | Expr::Call(..)
        ) || expr.children().any(may_write)
    }
    !reads(&operands[0]) || !operands[1..].iter().any(may_write)
}

fn is_boolean(expr: &Expr) -> bool {
    match expr {
        Expr::At(..) | Expr::And(_) | Expr::Or(_) | Expr::Unary(UnaryOp::Not, ..) => true,
        Expr::Binary(operator, ..) => opposite(*operator).is_some(),
        _ => false,
    }
}

/// The negation of a folded expression, pushed inwards.
pub(super) fn negate(expr: Expr) -> Expr {
    match expr {
        Expr::Constant(value) => Expr::Constant(i32::from(value == 0)),
        Expr::And(parts) => junction(false, parts.into_iter().map(negate)),
        Expr::Or(parts) => junction(true, parts.into_iter().map(negate)),
        Expr::Unary(UnaryOp::Not, operand, _) if is_boolean(&operand) => *operand,
        Expr::Binary(operator, a, b, site) if opposite(operator).is_some() => {
            Expr::Binary(opposite(operator).unwrap_or(operator), a, b, site)
        }
        other => Expr::Unary(UnaryOp::Not, Box::new(other), Site::default()),
    }
}

fn operands(expr: &mut Expr, conjunction: bool) -> Option<&mut Vec<Expr>> {
    match expr {
        Expr::And(parts) if conjunction => Some(parts),
        Expr::Or(parts) if !conjunction => Some(parts),
        _ => None,
    }
}

/// The conjunction or disjunction of folded expressions.
pub(super) fn junction(conjunction: bool, parts: impl Iterator<Item = Expr>) -> Expr {
    let mut kept = Vec::new();
    for mut part in parts {
        if let Expr::Constant(value) = part {
            if (value != 0) == conjunction {
                continue;
            }
            if kept.iter().all(is_inert) {
                return Expr::Constant(i32::from(!conjunction));
            }
            kept.push(part);
            break;
        }
        match operands(&mut part, conjunction) {
            Some(inner) => kept.append(inner),
            None => kept.push(part),
        }
    }
    let mut kept = factor(conjunction, kept);
    match kept.len() {
        0 => Expr::Constant(i32::from(conjunction)),
        1 if is_boolean(&kept[0]) => kept.swap_remove(0),
        _ if conjunction => Expr::And(kept),
        _ => Expr::Or(kept),
    }
}

/// Turns `a && b || a && c` into `a && (b || c)`, and its dual. That makes a quantifier over pairs,
/// such as mutual exclusion, linear for most states. It is not done where `b` could change `a`.
fn factor(conjunction: bool, parts: Vec<Expr>) -> Vec<Expr> {
    let mut factored = Vec::with_capacity(parts.len());
    let mut parts = parts.into_iter().peekable();
    while let Some(mut part) = parts.next() {
        let mut tails = Vec::new();
        if let Some(inner) = operands(&mut part, !conjunction)
            && inner.first().is_some_and(is_inert)
        {
            while let Some(next) = parts
                .peek_mut()
                .and_then(|next| operands(next, !conjunction))
                && next.first() == inner.first()
                && keeps_first(inner)
                && keeps_first(next)
            {
                tails.push(junction(!conjunction, next.drain(1..)));
                parts.next();
            }
            if !tails.is_empty() {
                tails.insert(0, junction(!conjunction, inner.drain(1..)));
                inner.push(junction(conjunction, tails.into_iter()));
            }
        }
        factored.push(part);
    }
    factored
}

impl<'a> Folder<'a> {
    pub fn new(network: &'a Network, known: Vec<Option<i32>>) -> Self {
        Self {
            network,
            copies: Copies::default(),
            folded: 0,
            known,
            budget: UNROLL_BUDGET,
            in_base: false,
        }
    }

    /// Folds a place that is not just read.
    pub fn place(&mut self, place: &Place) -> Place {
        self.copies.pinned.extend(fixed_address(place));
        self.source(place)
    }

    fn base(&mut self, base: &Expr) -> Expr {
        let outer = std::mem::replace(&mut self.in_base, true);
        let folded = self.expr(base);
        self.in_base = outer;
        folded
    }

    fn source(&mut self, place: &Place) -> Place {
        let mut folded = Place {
            base: match &place.base {
                Base::Fixed(address) => Base::Fixed(*address),
                Base::Computed(expr) => match self.base(expr) {
                    Expr::Constant(address) if address >= 0 => Base::Fixed(address as u32),
                    other => Base::Computed(Box::new(other)),
                },
            },
            offset: place.offset,
            indices: Vec::new(),
            site: place.site,
        };
        for index in &place.indices {
            let value = self.expr(&index.value);
            if let Expr::Constant(value) = value
                && let Ok(position) = u32::try_from(i64::from(value) - i64::from(index.low))
                && position < index.len
            {
                folded.offset = folded
                    .offset
                    .saturating_add(position.saturating_mul(index.stride));
            } else {
                folded.indices.push(Index { value, ..*index });
            }
        }
        folded
    }

    fn boxed(&mut self, expr: &Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    pub fn all(&mut self, parts: &[Expr]) -> Vec<Expr> {
        parts.iter().map(|part| self.expr(part)).collect()
    }

    pub fn expr(&mut self, expr: &Expr) -> Expr {
        poll();
        self.folded += 1;
        match expr {
            Expr::Constant(_) | Expr::At(..) => expr.clone(),
            Expr::Load(place) => {
                let place = match self.in_base {
                    true => self.place(place),
                    false => self.source(place),
                };
                let known =
                    fixed_address(&place).and_then(|cell| *self.known.get(cell as usize)?);
                known.map_or(Expr::Load(place), Expr::Constant)
            }
            Expr::Address(place) => {
                let place = self.place(place);
                let address = fixed_address(&place).and_then(|cell| i32::try_from(cell).ok());
                address.map_or(Expr::Address(place), Expr::Constant)
            }
            Expr::Unary(UnaryOp::Not, operand, _) => negate(self.expr(operand)),
            Expr::Unary(operator, operand, site) => match self.expr(operand) {
                Expr::Constant(a) if let Some(value) = operator.apply(a) => Expr::Constant(value),
                operand => Expr::Unary(*operator, Box::new(operand), *site),
            },
            Expr::Binary(operator, a, b, site) => {
                binary(*operator, self.expr(a), self.expr(b), *site)
            }
            Expr::And(parts) => junction(true, parts.iter().map(|part| self.expr(part))),
            Expr::Or(parts) => junction(false, parts.iter().map(|part| self.expr(part))),
            Expr::Conditional(condition, then, otherwise) => match self.expr(condition) {
                Expr::Constant(0) => self.expr(otherwise),
                Expr::Constant(_) => self.expr(then),
                open => Expr::Conditional(Box::new(open), self.boxed(then), self.boxed(otherwise)),
            },
            Expr::Sequence(parts) => Expr::Sequence(self.all(parts)),
            Expr::Quantified(quantifier, cell, body, site) => {
                let Some(parts) = self.unroll(*cell, |folder| folder.expr(body)) else {
                    return Expr::Quantified(*quantifier, *cell, self.boxed(body), *site);
                };
                match quantifier {
                    Quantifier::Forall => junction(true, parts.into_iter()),
                    Quantifier::Exists => junction(false, parts.into_iter()),
                    Quantifier::Sum => parts.into_iter().fold(Expr::Constant(0), |sum, part| {
                        binary(BinaryOp::Add, sum, part, *site)
                    }),
                }
            }
            Expr::Call(function, arguments, site) => {
                let arguments = self.all(arguments);
                Expr::Call(self.copy_for(*function, &arguments), arguments, *site)
            }
            Expr::Assign {
                place,
                operator,
                value,
                postfix,
                site,
            } => Expr::Assign {
                place: self.place(place),
                operator: *operator,
                value: self.boxed(value),
                postfix: *postfix,
                site: *site,
            },
            Expr::Copy { to, from, len } => Expr::Copy {
                to: self.place(to),
                from: self.place(from),
                len: *len,
            },
            Expr::Equal(a, b, len) => Expr::Equal(self.place(a), self.place(b), *len),
            Expr::SetClock {
                clock,
                from,
                value,
                site,
            } => Expr::SetClock {
                clock: self.place(clock),
                from: from.as_ref().map(|from| self.place(from)),
                value: self.boxed(value),
                site: *site,
            },
        }
    }

    /// Folds something once for each value of a bound cell, if the budget allows that many copies.
    fn unroll<T>(
        &mut self,
        cell: VariableId,
        mut fold: impl FnMut(&mut Self) -> T,
    ) -> Option<Vec<T>> {
        let variable = &self.network.variables[cell.index()];
        let count = i64::from(variable.max) - i64::from(variable.min) + 1;
        if count > self.budget || count < 1 {
            return None;
        }
        let (budget, known) = (self.budget, self.known[cell.index()]);
        self.budget /= count;
        let copies = (variable.min..=variable.max).map(|value| {
            self.known[cell.index()] = Some(value);
            fold(self)
        });
        let copies = copies.collect();
        (self.budget, self.known[cell.index()]) = (budget, known);
        Some(copies)
    }

    pub fn statements(&mut self, statements: &[Statement]) -> Vec<Statement> {
        let mut folded = Vec::with_capacity(statements.len());
        for statement in statements {
            let statement = match statement {
                Statement::Evaluate(expr) => Statement::Evaluate(self.expr(expr)),
                Statement::If(condition, then, otherwise) => match self.expr(condition) {
                    Expr::Constant(value) => {
                        folded.extend(self.statements(if value != 0 { then } else { otherwise }));
                        continue;
                    }
                    open => Statement::If(open, self.statements(then), self.statements(otherwise)),
                },
                Statement::Loop {
                    condition,
                    body_first,
                    body,
                    step,
                    site,
                } => Statement::Loop {
                    condition: self.expr(condition),
                    body_first: *body_first,
                    body: self.statements(body),
                    step: step.as_ref().map(|step| self.expr(step)),
                    site: *site,
                },
                Statement::ForEach(cell, body) => Statement::ForEach(*cell, self.statements(body)),
                Statement::Break | Statement::Continue => statement.clone(),
                Statement::Return(value, site) => {
                    Statement::Return(value.as_ref().map(|value| self.expr(value)), *site)
                }
                Statement::Assert(expr, site) => Statement::Assert(self.expr(expr), *site),
            };
            folded.push(statement);
        }
        folded
    }
}

fn binary(operator: BinaryOp, a: Expr, b: Expr, site: Site) -> Expr {
    match (operator, a, b) {
        (_, Expr::Constant(a), Expr::Constant(b)) if let Some(value) = operator.apply(a, b) => {
            Expr::Constant(value)
        }
        (BinaryOp::Add, Expr::Constant(0), other)
        | (BinaryOp::Add | BinaryOp::Subtract, other, Expr::Constant(0))
        | (BinaryOp::Multiply, Expr::Constant(1), other)
        | (BinaryOp::Multiply | BinaryOp::Divide, other, Expr::Constant(1)) => other,
        (_, a, b) => Expr::Binary(operator, Box::new(a), Box::new(b), site),
    }
}
