//! Short ways to write parts of a network.

use tazo_checker::network::*;

pub const HERE: Site = Site(0);

pub fn int(value: i32) -> Expr {
    Expr::Constant(value)
}

pub fn fixed(address: u32) -> Place {
    Place::fixed(address, HERE)
}

pub fn load(address: u32) -> Expr {
    Expr::Load(fixed(address))
}

/// What the reference parameter in this cell refers to.
pub fn through(cell: u32) -> Place {
    Place {
        base: Base::Computed(Box::new(load(cell))),
        ..fixed(0)
    }
}

pub fn element(first: u32, len: u32, value: Expr) -> Place {
    let index = Index {
        value,
        low: 0,
        len,
        stride: 1,
    };
    Place {
        indices: vec![index],
        ..fixed(first)
    }
}

pub fn binary(a: Expr, operator: BinaryOp, b: Expr) -> Expr {
    Expr::Binary(operator, Box::new(a), Box::new(b), HERE)
}

pub fn update(place: Place, operator: Option<BinaryOp>, value: Expr, postfix: bool) -> Expr {
    Expr::Assign {
        place,
        operator,
        value: Box::new(value),
        postfix,
        site: HERE,
    }
}

pub fn assign(place: Place, value: Expr) -> Expr {
    update(place, None, value, false)
}

pub fn set_clock(clock: Place, from: Option<Place>, value: Expr) -> Expr {
    Expr::SetClock {
        clock,
        from,
        value: Box::new(value),
        site: HERE,
    }
}

pub fn compare(clock: Place, minus: Option<Place>, relation: Relation, bound: Expr) -> Formula {
    Formula::Clock(Box::new(ClockConstraint {
        clock,
        minus,
        relation,
        bound,
        site: HERE,
    }))
}

pub fn not(formula: Formula) -> Formula {
    Formula::Not(Box::new(formula))
}

pub fn at(process: u32, location: u32) -> Formula {
    Formula::Test(Expr::At(ProcessId(process), LocationId(location)))
}

pub fn variable(name: &str, (min, max): (i32, i32), initial: i32, storage: Storage) -> Variable {
    Variable {
        name: name.into(),
        min,
        max,
        initial,
        storage,
    }
}

pub fn clocks(count: u32) -> Vec<Clock> {
    let names = (0..count).map(|it| format!("x{it}"));
    names.map(|name| Clock { name }).collect()
}
