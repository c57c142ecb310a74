//! Something with an address, such as a variable, a clock or an array, and the addresses of its parts.

use tazo_checker::network::{Expr, Index, Place, Site};

use super::reach::Reach;
use super::terms::{computed, fixed_address};
use super::types::{Array, Field, Type};

/// Something with an address.
#[derive(Clone, Debug)]
pub(super) struct Object {
    pub ty: Type,
    /// The object's first cell in each address space in which it has any.
    pub places: [Option<Place>; 3],
    /// The object's first double in [`Lowerer::reals`](super::Lowerer::reals), if it has constant ones.
    pub reals: Option<Place>,
    pub reach: Reach,
    pub writable: bool,
}

impl Object {
    /// The same cells, blamed on another site.
    pub fn at(mut self, site: Site) -> Self {
        for place in self.places.iter_mut().flatten() {
            place.site = site;
        }
        self
    }

    /// A part of it, whose places `shift` moves to where it starts.
    fn part(mut self, ty: &Type, mut shift: impl FnMut(usize, &mut Place)) -> Self {
        let size = ty.size();
        for (space, slot) in self.places.iter_mut().chain([&mut self.reals]).enumerate() {
            match slot {
                Some(place) if size[space] > 0 => shift(space, place),
                _ => *slot = None,
            }
        }
        self.ty = ty.clone();
        self
    }

    pub fn field(self, field: &Field) -> Self {
        self.part(&field.ty, |space, place| {
            place.offset += field.offset[space]
        })
    }

    /// A constant index that is out of range stays, to fail if it is ever evaluated.
    pub fn element(self, array: &Array, index: Expr) -> Self {
        let (strides, domain) = (array.element.size(), array.index);
        let mut copies =
            std::iter::repeat_n(index, self.ty.spaces() + usize::from(self.reals.is_some()));
        self.part(&array.element, |space, place| match copies.next() {
            Some(Expr::Constant(value)) if domain.contains(value) => {
                place.offset += value.abs_diff(domain.min) * strides[space];
            }
            value => place.indices.extend(value.map(|value| Index {
                value,
                low: domain.min,
                len: domain.count() as u32,
                stride: strides[space],
            })),
        })
    }

    pub fn take(&mut self, space: usize) -> Option<Place> {
        self.places[space].take()
    }

    /// The address of its first cell in a space, if it has one that is always the same.
    pub fn fixed(&self, space: usize) -> Option<usize> {
        self.places[space].as_ref().and_then(fixed_address)
    }

    /// Whether all its addresses are always the same. A constant index out of range is not.
    pub fn is_fixed(&self) -> bool {
        let mut places = self.places.iter().chain([&self.reals]).flatten();
        places.all(|place| fixed_address(place).is_some())
    }

    pub fn addresses(self) -> impl Iterator<Item = Expr> {
        self.places.into_iter().flatten().map(Expr::Address)
    }

    /// The same object, but evaluating its address first evaluates `setup`.
    pub fn after(mut self, mut setup: Vec<Expr>) -> Self {
        if let Some(place) = self.places.iter_mut().flatten().next() {
            setup.push(Expr::Address(place.clone()));
            *place = computed(Expr::Sequence(setup), place.site);
        }
        self
    }
}
