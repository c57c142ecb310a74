//! Assignments.

use tazo_checker::network::{BinaryOp, Expr, Place, Site};

use super::Lowerer;
use super::object::Object;
use super::terms::{assign, binary, is_harmless, sequence, truth_of};
use super::types::{CHANNELS, CLOCKS, INTEGERS, Kind, Sort};
use super::value::Value;
use crate::input::error::Result;
use crate::syntax::tree::Assignment;

/// What the surroundings of an expression need from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Want {
    Effects,
    Value,
    /// An object if there is one: `a = b` and `c ? a : b` can be assigned to.
    Place,
}

impl Lowerer {
    pub(super) fn assignment(
        &mut self,
        assignment: &Assignment,
        want: Want,
        site: Site,
    ) -> Result<Value> {
        let mut target = self.object(&assignment.target)?;
        if !target.writable {
            return Err(self.blame(assignment.target.site, "cannot be changed"));
        }
        if target.ty.spaces() > 0 {
            self.here.effects.write(target.reach, site);
        }
        let value = self.value(&assignment.value)?;
        let sites = (assignment.value.site, site);
        let mut effects = Vec::new();
        let gives_place = match target.ty.kind {
            Kind::Integer(_) => want == Want::Place && !assignment.postfix,
            Kind::Real => false,
            _ if assignment.operator.is_some() => {
                let complaint = format!("is {}, so only `=` can change it", target.ty.describe());
                return Err(self.blame(assignment.target.site, &complaint));
            }
            Kind::Clock if want == Want::Value => {
                if let Value::Integer(expr, _) = &value
                    && let Some(result) = repeatable(expr).cloned()
                {
                    effects = self.store(target, value, sites)?;
                    effects.push(result);
                    return Ok(Value::Integer(Expr::Sequence(effects), Sort::Number));
                }
                true
            }
            _ => want != Want::Effects,
        };
        if gives_place {
            target = self.pin(target, &mut effects)?;
        }
        let place = gives_place.then(|| target.clone());
        let kind = target.ty.kind.clone();
        effects.extend(match (assignment.operator, &kind) {
            (Some(operator), Kind::Integer(domain)) => self.update(
                target,
                (operator, assignment.postfix),
                value,
                domain.sort,
                sites,
            )?,
            _ => self.store(target, value, sites)?,
        });
        Ok(match (place, kind) {
            (Some(place), _) => place.after(effects).into(),
            (None, Kind::Integer(domain)) if want != Want::Effects => {
                Value::Integer(sequence(effects), domain.sort)
            }
            (None, Kind::Real) => {
                let value = self.opaque([Value::Void(effects)], assignment.target.site);
                value.double_if(true)
            }
            (None, _) => Value::Void(effects),
        })
    }

    /// `target += value` and its kin.
    fn update(
        &mut self,
        mut target: Object,
        (operator, postfix): (BinaryOp, bool),
        value: Value,
        sort: Sort,
        (from, site): (Site, Site),
    ) -> Result<Vec<Expr>> {
        let bitwise = matches!(
            operator,
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor
        );
        let is_boolean = matches!(value, Value::Integer(_, Sort::Boolean));
        let stays_in_sort = sort == Sort::Number || (bitwise && is_boolean);
        if !sort.is_numeric() || (postfix && !stays_in_sort) {
            return Err(self.blame(site, &format!("does arithmetic on {}", sort.describe())));
        }
        let mut value = self.number(value, from)?;
        let mut effects = Vec::new();
        if !stays_in_sort {
            target = self.pin(target, &mut effects)?;
            // The target is read after the value has been evaluated.
            if self.has_effects(&value) {
                let (store, cell) = self.stash(value, (i32::MIN, i32::MAX), from)?;
                effects.push(store);
                value = Expr::Load(cell);
            }
        }
        effects.extend(target.take(INTEGERS).map(|place| match stays_in_sort {
            true => Expr::Assign {
                place,
                operator: Some(operator),
                value: Box::new(value),
                postfix,
                site,
            },
            false => {
                let result = binary(operator, Expr::Load(place.clone()), value, site);
                assign(place, truth_of(result), site)
            }
        }));
        Ok(effects)
    }

    /// `target = value` for a value that has been read, given its site and that of the whole.
    pub(super) fn store(
        &mut self,
        mut target: Object,
        value: Value,
        (from, site): (Site, Site),
    ) -> Result<Vec<Expr>> {
        if target.ty.size()[CHANNELS] > 0 {
            return Err(self.blame(site, "assigns to a channel"));
        }
        match (target.ty.kind.clone(), value) {
            (Kind::Integer(domain), value) => {
                let value = self.stored(value, domain.sort, from)?;
                Ok(Vec::from_iter(
                    target
                        .take(INTEGERS)
                        .map(|place| assign(place, value, site)),
                ))
            }
            (Kind::Clock, value) => match target.take(CLOCKS) {
                Some(clock) => self.set_clock(clock, value, (from, site)),
                None => Ok(Vec::new()),
            },
            (Kind::Real, value) => self
                .check_real(&value, from)
                .map(|()| self.side_effects(value)),
            (_, Value::Object(source)) if target.ty.admits(&source.ty) => {
                self.copy(target, *source, site)
            }
            (_, Value::Opaque(opaque)) if opaque.constant.is_none() => {
                if target.ty.spaces() > 0 {
                    self.refuse(opaque.refusal)?;
                }
                Ok(opaque.effects)
            }
            (_, other) => Err(self.mismatch(&other, &target.ty.describe(), from)),
        }
    }

    fn copy(&mut self, mut target: Object, mut source: Object, site: Site) -> Result<Vec<Expr>> {
        let (size, mut effects) = (target.ty.size(), Vec::new());
        if size[CLOCKS] > 0 {
            self.spend(size[CLOCKS] as usize, site)?;
            target = self.pin(target, &mut effects)?;
            source = self.pin(source, &mut effects)?;
        }
        if let Some((to, from)) = target.take(INTEGERS).zip(source.take(INTEGERS)) {
            let len = size[INTEGERS];
            effects.push(Expr::Copy { to, from, len });
        }
        if let Some((to, from)) = target.take(CLOCKS).zip(source.take(CLOCKS)) {
            let nth = |first: &Place, index| Place {
                offset: first.offset + index,
                ..first.clone()
            };
            effects.extend((0..size[CLOCKS]).map(|index| Expr::SetClock {
                clock: nth(&to, index),
                from: Some(nth(&from, index)),
                value: Box::new(Expr::Constant(0)),
                site,
            }));
        }
        Ok(effects)
    }
}

/// A small expression that gives the value of `expr` again once that has been evaluated.
fn repeatable(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Sequence(parts) => repeatable(parts.last()?),
        Expr::Constant(_) | Expr::Load(_) if is_harmless(expr) => Some(expr),
        _ => None,
    }
}
