//! Recognises the loops that give each element of an array a new value.

use std::ops::Range;

use super::code::Cell;
use super::fold::fixed_address;
use crate::network::{Base, BinaryOp, Expr, Network, Place, Statement};

/// Longer loops are not looked into.
const MOST_TURNS: i64 = 1 << 12;

/// The cells that a loop is sure to write, given the statement before it.
pub(super) fn filled(
    network: &Network,
    before: Option<&Statement>,
    it: &Statement,
) -> Option<Vec<Cell>> {
    let (counter, values, body) = match it {
        Statement::ForEach(cell, body) => {
            let variable = &network.variables[cell.index()];
            (
                cell.0,
                variable.min.into()..i64::from(variable.max) + 1,
                body,
            )
        }
        Statement::Loop {
            condition,
            body,
            step: Some(step),
            ..
        } => {
            let (counter, values) = counted(before?, condition, step)?;
            (counter, values, body)
        }
        _ => return None,
    };
    (values.end - values.start <= MOST_TURNS).then_some(())?;
    let mut cells = Vec::new();
    for statement in body {
        let (place, None, value) = assignment(match statement {
            Statement::Evaluate(expr) => expr,
            _ => return None,
        })?
        else {
            return None;
        };
        let (&Base::Fixed(first), [index]) = (&place.base, &place.indices[..]) else {
            return None;
        };
        let writes =
            |it: &Expr| matches!(it, Expr::Assign { .. } | Expr::Call(..) | Expr::Copy { .. });
        (loaded(&index.value) == Some(counter) && !value.contains(&writes)).then_some(())?;
        for position in values.clone().map(|it| it - i64::from(index.low)) {
            let position = u32::try_from(position).ok().filter(|&it| it < index.len)?;
            let cell = position
                .checked_mul(index.stride)?
                .checked_add(first.checked_add(place.offset)?)?;
            (cell != counter && (cell as usize) < network.variables.len()).then_some(())?;
            cells.push(Cell(cell));
        }
    }
    Some(cells)
}

/// The counter of `for (i = a; i < b; i++)`, and the values that it takes.
fn counted(start: &Statement, condition: &Expr, step: &Expr) -> Option<(u32, Range<i64>)> {
    let (Statement::Evaluate(start), Expr::Binary(relation, left, right, _)) = (start, condition)
    else {
        return None;
    };
    let (start, step, counter) = (assignment(start)?, assignment(step)?, loaded(left)?);
    let ((first, None, &Expr::Constant(low)), (next, Some(BinaryOp::Add), Expr::Constant(1))) =
        (start, step)
    else {
        return None;
    };
    let end = match (relation, &**right) {
        (BinaryOp::Less, &Expr::Constant(end)) => i64::from(end),
        (BinaryOp::LessEqual, &Expr::Constant(last)) => i64::from(last) + 1,
        _ => return None,
    };
    ([first, next].map(fixed_address) == [Some(counter); 2]).then_some((counter, low.into()..end))
}

fn assignment(expr: &Expr) -> Option<(&Place, Option<BinaryOp>, &Expr)> {
    match expr {
        Expr::Assign {
            place,
            operator,
            value,
            ..
        } => Some((place, *operator, value)),
        _ => None,
    }
}

fn loaded(expr: &Expr) -> Option<u32> {
    match expr {
        Expr::Load(place) => fixed_address(place),
        _ => None,
    }
}
