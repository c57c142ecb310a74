//! Types, with every range and length known.

use std::sync::Arc;

use hashbrown::HashMap;
use tazo_checker::network::Site;

use crate::input::error::Result;
use crate::input::limits;
use crate::syntax::Name;

/// Indices into a [`Size`] and into the places of an object.
pub(super) const INTEGERS: usize = 0;
pub(super) const CLOCKS: usize = 1;
pub(super) const CHANNELS: usize = 2;
/// Doubles take no cells in the network, but count towards the limits.
pub(super) const REALS: usize = 3;

/// The number of cells in each address space.
pub(super) type Size = [u32; 4];

pub(super) const ANY_INTEGER: (i32, i32) = (i32::MIN, i32::MAX);

#[derive(Clone, Debug)]
pub(super) struct Type {
    pub kind: Kind,
    pub constant: bool,
    pub meta: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Void,
    Integer(Domain),
    /// A double or a hybrid clock.
    Real,
    Clock,
    Channel(ChannelKind),
    Array(Arc<Array>),
    Record(Arc<Record>),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ChannelKind {
    pub urgent: bool,
    pub broadcast: bool,
}

/// The values of one integer cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Domain {
    pub sort: Sort,
    pub min: i32,
    pub max: i32,
}

/// What an integer stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Number,
    /// Always 0 or 1.
    Boolean,
    /// An element of the scalar set with this number.
    Scalar(u32),
    /// An interned string.
    Text,
}

#[derive(Debug)]
pub(super) struct Array {
    pub index: Domain,
    pub element: Type,
    size: Size,
    depth: usize,
}

#[derive(Debug, Default)]
pub(super) struct Record {
    pub fields: Vec<Field>,
    pub by_name: HashMap<Name, usize>,
    size: Size,
    depth: usize,
}

#[derive(Debug)]
pub(super) struct Field {
    pub name: Name,
    pub ty: Type,
    pub offset: Size,
}

impl ChannelKind {
    /// By UPPAAL's rule, a channel can be passed for a parameter that allows no more than it does.
    fn freedom(self) -> u8 {
        if self.urgent {
            0
        } else {
            2 - u8::from(self.broadcast)
        }
    }
}

impl Sort {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Boolean)
    }

    /// Whether values of the two can be assigned and compared to each other.
    pub fn mixes_with(self, other: Self) -> bool {
        self == other || (self.is_numeric() && other.is_numeric())
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Number => "an integer",
            Self::Boolean => "a Boolean",
            Self::Scalar(_) => "a scalar",
            Self::Text => "a string",
        }
    }
}

impl Domain {
    pub const INT: Self = Self::new(Sort::Number, (-32768, 32767));

    pub const fn new(sort: Sort, (min, max): (i32, i32)) -> Self {
        Self { sort, min, max }
    }

    pub fn range(self) -> (i32, i32) {
        (self.min, self.max)
    }

    pub fn count(self) -> usize {
        (self.max.abs_diff(self.min) as usize).saturating_add(1)
    }

    pub fn contains(self, value: i32) -> bool {
        (self.min..=self.max).contains(&value)
    }

    /// The value of a variable that has no initialiser.
    pub fn default_value(self) -> i32 {
        if self.contains(0) { 0 } else { self.min }
    }
}

impl Record {
    pub fn add(&mut self, name: Name, ty: Type, site: Site) -> Result<()> {
        let (offset, added) = (self.size, ty.size());
        let sum = std::array::from_fn(|space| (offset[space] + added[space]) as usize);
        self.depth = self.depth.max(ty.depth() + 1);
        self.size = checked_size(sum, self.depth, site)?;
        self.by_name.insert(name, self.fields.len());
        self.fields.push(Field { name, ty, offset });
        Ok(())
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            constant: false,
            meta: false,
        }
    }
}

impl Type {
    pub fn integer(sort: Sort, range: (i32, i32)) -> Self {
        Kind::Integer(Domain::new(sort, range)).into()
    }

    /// The type of an array of these.
    pub fn array(&self, index: Domain, site: Site) -> Result<Self> {
        let depth = self.depth() + 1;
        let size = self
            .size()
            .map(|cells| (cells as usize).saturating_mul(index.count()));
        let array = Array {
            index,
            element: self.clone(),
            size: checked_size(size, depth, site)?,
            depth,
        };
        let kind = Kind::Array(Arc::new(array));
        Ok(Self { kind, ..*self })
    }

    pub fn size(&self) -> Size {
        let space = match &self.kind {
            Kind::Void => return Size::default(),
            Kind::Array(array) => return array.size,
            Kind::Record(record) => return record.size,
            Kind::Integer(_) => INTEGERS,
            Kind::Clock => CLOCKS,
            Kind::Channel(_) => CHANNELS,
            Kind::Real => REALS,
        };
        std::array::from_fn(|other| u32::from(other == space))
    }

    fn depth(&self) -> usize {
        match &self.kind {
            Kind::Array(array) => array.depth,
            Kind::Record(record) => record.depth,
            _ => 0,
        }
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Array(_) | Kind::Record(_))
    }

    /// Whether the type holds neither clocks nor channels.
    pub fn is_data(&self) -> bool {
        self.size()[CLOCKS] == 0 && self.size()[CHANNELS] == 0
    }

    pub fn has_reals(&self) -> bool {
        self.size()[REALS] > 0
    }

    /// The number of address spaces in which it has cells. Doubles have none.
    pub fn spaces(&self) -> usize {
        self.size()[..REALS]
            .iter()
            .filter(|&&cells| cells > 0)
            .count()
    }

    /// Whether something of type `actual` can stand for something of this type, cell by cell.
    /// Ranges may differ, since every store is checked against the cell that it writes.
    pub fn admits(&self, actual: &Self) -> bool {
        match (&self.kind, &actual.kind) {
            (Kind::Integer(a), Kind::Integer(b)) => a.sort == b.sort,
            (Kind::Real, Kind::Real) | (Kind::Clock, Kind::Clock) => true,
            (Kind::Channel(a), Kind::Channel(b)) => a.freedom() <= b.freedom(),
            (Kind::Array(a), Kind::Array(b)) => a.index == b.index && a.element.admits(&b.element),
            (Kind::Record(a), Kind::Record(b)) => {
                let alike = |(a, b): (&Field, &Field)| a.name == b.name && a.ty.admits(&b.ty);
                Arc::ptr_eq(a, b)
                    || (a.fields.len() == b.fields.len()
                        && a.fields.iter().zip(&b.fields).all(alike))
            }
            _ => false,
        }
    }

    pub fn describe(&self) -> String {
        match &self.kind {
            Kind::Void => "nothing".into(),
            Kind::Integer(domain) => domain.sort.describe().into(),
            Kind::Real => "a double".into(),
            Kind::Clock => "a clock".into(),
            Kind::Channel(kind) if kind.urgent => "an urgent channel".into(),
            Kind::Channel(kind) if kind.broadcast => "a broadcast channel".into(),
            Kind::Channel(_) => "a channel".into(),
            Kind::Array(array) => {
                let ((min, max), element) = (array.index.range(), array.element.describe());
                format!("an array over [{min},{max}] (each {element})")
            }
            Kind::Record(_) => "a record".into(),
        }
    }
}

/// The size of an array or record, from wide counts that may be past the limits.
fn checked_size(size: [usize; 4], depth: usize, site: Site) -> Result<Size> {
    limits::NESTING.check(depth, site)?;
    limits::CLOCKS.check(size[CLOCKS], site)?;
    limits::CHANNELS.check(size[CHANNELS], site)?;
    limits::CELLS.check(size[INTEGERS].saturating_add(size[REALS]), site)?;
    Ok(size.map(|count| count as u32))
}
