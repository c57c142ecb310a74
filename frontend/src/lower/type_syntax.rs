//! From types as they are written to [`Type`]s.

use std::sync::Arc;

use tazo_checker::network::Site;

use super::Lowerer;
use super::scope::Symbol;
use super::types::{ANY_INTEGER, ChannelKind, Domain, Kind, Record, Sort, Type};
use crate::input::error::{Cause, Result};
use crate::syntax::tree::{self, BaseType, Declarator, Dimension, ExprKind, Prefixes};

impl Lowerer {
    pub(super) fn base_type(&mut self, syntax: &tree::Type) -> Result<Type> {
        let (prefixes, site) = (syntax.prefixes, syntax.site);
        let ty = match &syntax.base {
            BaseType::Void => Kind::Void.into(),
            BaseType::Bool => Type::integer(Sort::Boolean, (0, 1)),
            // The default range is for variables only.
            BaseType::Int(None) if prefixes.constant => Type::integer(Sort::Number, ANY_INTEGER),
            BaseType::Int(None) => Kind::Integer(Domain::INT).into(),
            BaseType::Int(Some(range)) => {
                let (min, max) = (self.constant(&range[0])?, self.constant(&range[1])?);
                if min > max {
                    return Err(Cause::Empty.at(site, format!("the range [{min},{max}] is empty")));
                }
                Type::integer(Sort::Number, (min, max))
            }
            BaseType::Double => Kind::Real.into(),
            BaseType::String => Type::integer(Sort::Text, (0, i32::MAX)),
            BaseType::Clock => Kind::Clock.into(),
            BaseType::Channel => Kind::Channel(ChannelKind::default()).into(),
            BaseType::Scalar(size) => {
                self.scalar_sets += 1;
                Type::integer(Sort::Scalar(self.scalar_sets), (0, self.length(size)? - 1))
            }
            BaseType::Record(fields) => self.record(fields, site)?,
            &BaseType::Named(name) => match self.resolve(name, site)? {
                Symbol::Type(ty) => ty,
                _ => return Err(self.blame(site, "is not a type")),
            },
        };
        prefixed(ty, prefixes, site)
    }

    fn length(&mut self, expr: &tree::Expr) -> Result<i32> {
        let length = self.constant(expr)?;
        if length < 1 {
            let message = format!("a size must be positive, and this is {length}");
            return Err(Cause::Empty.at(expr.site, message));
        }
        Ok(length)
    }

    fn record(&mut self, groups: &[tree::Variables], site: Site) -> Result<Type> {
        let mut record = Record::default();
        for group in groups {
            let base = self.base_type(&group.base)?;
            if base.constant {
                return Err(Cause::Type.at(group.base.site, "a field cannot be `const`"));
            }
            for declarator in &group.declarators {
                let name = declarator.name;
                if record.by_name.contains_key(&name.name) {
                    return Err(self.blame(name.site, "is already a field of this record"));
                }
                record.add(name.name, self.declared_type(&base, declarator)?, site)?;
            }
        }
        Ok(Kind::Record(Arc::new(record)).into())
    }

    /// The type of one name in a declaration: the base type with the name's dimensions.
    pub(super) fn declared_type(&mut self, base: &Type, declarator: &Declarator) -> Result<Type> {
        let site = declarator.name.site;
        self.spend(1, site)?;
        if matches!(base.kind, Kind::Void) {
            return Err(self.blame(site, "cannot be of type `void`"));
        }
        let mut dimensions = declarator.dimensions.iter().rev();
        dimensions.try_fold(base.clone(), |ty, dimension| {
            ty.array(self.dimension(dimension)?, site)
        })
    }

    fn dimension(&mut self, dimension: &Dimension) -> Result<Domain> {
        let mut domain = match dimension {
            Dimension::Type(ty) => self.domain(ty)?,
            Dimension::Expr(expr) => {
                if let ExprKind::Name(name) = expr.kind
                    && let Symbol::Type(ty) = self.resolve(name, expr.site)?
                {
                    self.domain_of(&ty, expr.site)?
                } else {
                    Domain::new(Sort::Number, (0, self.length(expr)? - 1))
                }
            }
        };
        if domain.sort == Sort::Boolean {
            domain.sort = Sort::Number;
        }
        Ok(domain)
    }

    /// The values of a type that something ranges over.
    pub(super) fn domain(&mut self, syntax: &tree::Type) -> Result<Domain> {
        let ty = self.base_type(syntax)?;
        self.domain_of(&ty, syntax.site)
    }

    fn domain_of(&self, ty: &Type, site: Site) -> Result<Domain> {
        match ty.kind {
            Kind::Integer(domain) if domain.sort != Sort::Text => Ok(domain),
            _ => Err(self.blame(site, "is neither a bounded integer nor a scalar set")),
        }
    }
}

fn prefixed(mut ty: Type, prefixes: Prefixes, site: Site) -> Result<Type> {
    let refuse = |message| Err(Cause::Type.at(site, message));
    if let Kind::Channel(kind) = &mut ty.kind {
        kind.urgent |= prefixes.urgent;
        kind.broadcast |= prefixes.broadcast;
    } else if prefixes.urgent || prefixes.broadcast {
        return refuse("only a channel can be `urgent` or `broadcast`");
    }
    if (prefixes.constant || prefixes.meta) && !ty.is_data() {
        return refuse("clocks and channels cannot be `const` or `meta`");
    }
    match ty.kind {
        Kind::Clock if prefixes.hybrid => ty.kind = Kind::Real,
        _ if prefixes.hybrid => return refuse("only a clock can be `hybrid`"),
        _ => {}
    }
    ty.constant |= prefixes.constant;
    ty.meta |= prefixes.meta;
    Ok(ty)
}
