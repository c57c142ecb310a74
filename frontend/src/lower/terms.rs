//! Builds and inspects the network's expressions and formulas, folding constants on the way.

use tazo_checker::network::{Base, BinaryOp, Expr, Formula, Place, Site, UnaryOp};

/// The place whose address an expression gives.
pub(super) fn computed(address: Expr, site: Site) -> Place {
    Place {
        base: Base::Computed(Box::new(address)),
        ..Place::fixed(0, site)
    }
}

/// The address of a place, if it is always the same.
pub(super) fn fixed_address(place: &Place) -> Option<usize> {
    match place.base {
        Base::Fixed(base) if place.indices.is_empty() => Some((base + place.offset) as usize),
        _ => None,
    }
}

pub(super) fn is_comparison(operator: BinaryOp) -> bool {
    use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    matches!(
        operator,
        Less | LessEqual | Equal | NotEqual | GreaterEqual | Greater
    )
}

/// A binary operation. An invalid one on constants stays, to fail if it is ever evaluated.
pub(super) fn binary(operator: BinaryOp, left: Expr, right: Expr, site: Site) -> Expr {
    if let (&Expr::Constant(a), &Expr::Constant(b)) = (&left, &right)
        && let Some(result) = operator.apply(a, b)
    {
        return Expr::Constant(result);
    }
    Expr::Binary(operator, Box::new(left), Box::new(right), site)
}

pub(super) fn unary(operator: UnaryOp, operand: Expr, site: Site) -> Expr {
    if let Expr::Constant(a) = operand
        && let Some(result) = operator.apply(a)
    {
        return Expr::Constant(result);
    }
    Expr::Unary(operator, Box::new(operand), site)
}

/// An expression that evaluates the parts in order.
pub(super) fn sequence(parts: Vec<Expr>) -> Expr {
    <[Expr; 1]>::try_from(parts).map_or_else(Expr::Sequence, |[only]| only)
}

pub(super) fn conditional(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    match condition {
        Expr::Constant(0) => otherwise,
        Expr::Constant(_) => then,
        _ => Expr::Conditional(Box::new(condition), Box::new(then), Box::new(otherwise)),
    }
}

pub(super) fn assign(place: Place, value: Expr, site: Site) -> Expr {
    Expr::Assign {
        place,
        operator: None,
        value: Box::new(value),
        postfix: false,
        site,
    }
}

/// 1 if the expression is not zero, and 0 if it is.
pub(super) fn truth_of(expr: Expr) -> Expr {
    match expr {
        Expr::Constant(value) => Expr::Constant((value != 0).into()),
        other => Expr::And(vec![other]),
    }
}

pub(super) fn any(tests: Vec<Expr>) -> Expr {
    <[Expr; 1]>::try_from(tests).map_or_else(Expr::Or, |[only]| only)
}

pub(super) fn test(expr: Expr) -> Formula {
    match expr {
        Expr::And(mut parts) if parts.len() == 1 => Formula::Test(parts.remove(0)),
        other => Formula::Test(other),
    }
}

pub(super) fn negation(formula: Formula) -> Formula {
    match formula {
        Formula::Not(inner) => *inner,
        other => Formula::Not(Box::new(other)),
    }
}

/// Whether evaluating it can neither fail nor change anything. Long lists are not looked into.
pub(super) fn is_harmless(expr: &Expr) -> bool {
    match expr {
        Expr::Constant(_) | Expr::At(..) => true,
        Expr::Load(place) => fixed_address(place).is_some(),
        Expr::Unary(UnaryOp::Not, operand, _) => is_harmless(operand),
        Expr::Binary(operator, a, b, _) => {
            is_comparison(*operator) && is_harmless(a) && is_harmless(b)
        }
        Expr::And(parts) | Expr::Or(parts) => parts.len() <= 16 && parts.iter().all(is_harmless),
        _ => false,
    }
}
