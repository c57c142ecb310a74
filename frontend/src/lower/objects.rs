//! Laying out variables, clocks and channels, and addressing their parts.

use std::fmt::Write;

use tazo_checker::network::{Base, Channel, Clock, Expr, Index, Place, Site, Storage, Variable};

use super::Lowerer;
use super::computations::Computation;
use super::effects::Reach;
use super::types::{Array, CLOCKS, Field, INTEGERS, Kind, REALS, Type};
use super::value::{ClockSum, Value};
use crate::input::error::Result;
use crate::input::limits;
use crate::syntax::tree::Identifier;

/// The range of a cell that holds an address.
pub(super) const ADDRESSES: (i32, i32) = (0, i32::MAX);

/// Something with an address.
#[derive(Clone, Debug)]
pub(super) struct Object {
    pub ty: Type,
    /// The object's first cell in each address space in which it has any.
    pub places: [Option<Place>; 3],
    /// The object's first double in [`Lowerer::reals`], if it has constant ones.
    pub reals: Option<Place>,
    pub reach: Reach,
    pub writable: bool,
}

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

impl Lowerer {
    /// New cells for something called `name`, each with its default value.
    pub(super) fn allocate(
        &mut self,
        name: &str,
        ty: &Type,
        storage: Storage,
        site: Site,
    ) -> Result<Object> {
        let network = &self.network;
        let firsts = [
            network.variables.len(),
            network.clocks.len(),
            network.channels.len(),
        ];
        let size = ty.size();
        for (space, limit) in [limits::CELLS, limits::CLOCKS, limits::CHANNELS]
            .iter()
            .enumerate()
        {
            limit.check(firsts[space] + size[space] as usize, site)?;
        }
        let mut name = format!("{}{name}", self.here.prefix);
        self.add_cells(&mut name, ty, storage, site)?;
        let place = |space: usize| Place::fixed(firsts[space] as u32, site);
        let mut reals = None;
        if storage == Storage::Constant && ty.has_reals() {
            reals = Some(Place::fixed(self.reals.len() as u32, site));
            let length = self.reals.len() + size[REALS] as usize;
            limits::CELLS.check(length, site)?;
            self.spend(size[REALS] as usize / 8, site)?;
            self.reals.resize(length, self.here.running.then_some(0.0));
        }
        Ok(Object {
            ty: ty.clone(),
            places: std::array::from_fn(|space| (size[space] > 0).then(|| place(space))),
            reals,
            reach: match storage {
                Storage::State | Storage::Meta => Reach::STATE,
                Storage::Local => Reach::local(firsts[INTEGERS] as u32),
                Storage::Constant => Reach::default(),
            },
            writable: !ty.constant,
        })
    }

    pub(super) fn allocate_named(
        &mut self,
        name: Identifier,
        ty: &Type,
        storage: Storage,
    ) -> Result<Object> {
        let text = self.name(name.name).to_owned();
        self.allocate(&text, ty, storage, name.site)
    }

    fn add_cells(
        &mut self,
        name: &mut String,
        ty: &Type,
        storage: Storage,
        site: Site,
    ) -> Result<()> {
        let storage = if ty.meta && storage == Storage::State {
            Storage::Meta
        } else {
            storage
        };
        let length = name.len();
        self.spend_on_name(name, site)?;
        match &ty.kind {
            Kind::Integer(domain) => self.network.variables.push(Variable {
                name: name.clone(),
                min: domain.min,
                max: domain.max,
                initial: domain.default_value(),
                storage,
            }),
            Kind::Clock => self.network.clocks.push(Clock { name: name.clone() }),
            Kind::Channel(kind) => self.network.channels.push(Channel {
                name: name.clone(),
                broadcast: kind.broadcast,
                urgent: kind.urgent,
                priority: 0,
            }),
            Kind::Array(array) if ty.spaces() > 0 => {
                for index in array.index.min..=array.index.max {
                    _ = write!(name, "[{index}]");
                    self.add_cells(name, &array.element, storage, site)?;
                    name.truncate(length);
                }
            }
            Kind::Record(record) => {
                for field in &record.fields {
                    _ = write!(name, ".{}", self.name(field.name));
                    self.add_cells(name, &field.ty, storage, site)?;
                    name.truncate(length);
                }
            }
            Kind::Void | Kind::Real | Kind::Array(_) => {}
        }
        Ok(())
    }

    /// Reads an integer, a double or a clock. Any other value stays as it is.
    pub(super) fn load(&self, value: Value, site: Site) -> Value {
        let Value::Object(mut object) = value else {
            return value;
        };
        if let Kind::Integer(domain) = object.ty.kind
            && let Some(place) = object.take(INTEGERS)
        {
            return match fixed_address(&place).map(|address| &self.network.variables[address]) {
                Some(cell) if cell.storage == Storage::Constant => {
                    Value::constant(cell.initial, domain.sort)
                }
                _ => Value::Integer(Expr::Load(place), domain.sort),
            };
        }
        match object.ty.kind {
            Kind::Clock => Value::Clocks(Box::new(ClockSum {
                plus: object.take(CLOCKS),
                ..ClockSum::default()
            })),
            Kind::Real => self.load_real(object.reals, site),
            _ => Value::Object(object),
        }
    }

    fn load_real(&self, place: Option<Place>, site: Site) -> Value {
        if let Some(address) = place.as_ref().and_then(fixed_address) {
            return self.real(self.reals[address], site);
        }
        let mut value = self.real(None, site);
        if let Value::Opaque(opaque) = &mut value {
            opaque.computation = place.and_then(Computation::element);
        }
        value
    }

    /// The same object, addressed so that using it twice evaluates nothing twice. What has to be
    /// evaluated once beforehand is added to `setup`.
    pub(super) fn pin(&mut self, mut object: Object, setup: &mut Vec<Expr>) -> Result<Object> {
        for slot in &mut object.places {
            *slot = slot
                .take()
                .map(|place| self.pin_place(place, setup))
                .transpose()?;
        }
        Ok(object)
    }

    pub(super) fn pin_place(&mut self, place: Place, setup: &mut Vec<Expr>) -> Result<Place> {
        if fixed_address(&place).is_some() {
            return Ok(place);
        }
        let site = place.site;
        let (store, cell) = self.stash(Expr::Address(place), ADDRESSES, site)?;
        setup.push(store);
        Ok(computed(Expr::Load(cell), site))
    }
}
