//! Gives variables, clocks and channels their cells in the network, and reads them.

use std::fmt::Write;

use tazo_checker::network::{Channel, Clock, Expr, Place, Site, Storage, Variable};

use super::Lowerer;
use super::object::Object;
use super::postfix::Computation;
use super::reach::Reach;
use super::terms::{computed, fixed_address};
use super::types::{CLOCKS, INTEGERS, Kind, REALS, Type};
use super::value::{ClockSum, Value};
use crate::input::error::Result;
use crate::input::limits;
use crate::syntax::tree::Identifier;

/// The range of a cell that holds an address.
pub(super) const ADDRESSES: (i32, i32) = (0, i32::MAX);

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
