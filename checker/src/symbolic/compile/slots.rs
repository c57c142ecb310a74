//! Groups the clock bounds that vary into *slots*, each of which has one
//! [assumed](crate::symbolic::abstraction::Assumptions) limit.
//!
//! A search starts again whenever a bound passes its limit. So bounds that grow together share a slot:
//! those of one template, and those that compare one clock with the same variables.

use hashbrown::HashMap;

use super::{CellSpan, CompiledLocation, Compiler, Condition, Operand, SlotKind, Span};
use crate::network::{Expr, MAX_CLOCK_CONSTANT, Site, Storage};
use crate::symbolic::halt::SlotId;

pub(super) struct Slots {
    pub kinds: Vec<SlotKind>,
    by_site: HashMap<Site, SlotId>,
    by_operands: HashMap<(Span, Vec<CellSpan>), SlotId>,
}

impl Default for Slots {
    fn default() -> Self {
        Self {
            kinds: vec![SlotKind::Open, SlotKind::Known],
            by_site: HashMap::new(),
            by_operands: HashMap::new(),
        }
    }
}

impl Slots {
    /// Takes in the locations of one process.
    pub fn find_caps(&mut self, locations: &[CompiledLocation]) {
        let cap = |part: &Condition| match part {
            Condition::Varying(it) if it.from_above && it.minus.is_none() => {
                matches!(it.clock.address, Operand::Constant(_)).then_some((it.slot, it.clock.span))
            }
            _ => None,
        };
        let mut caps = Vec::from_iter(locations[0].invariant.iter().filter_map(cap));
        for location in &locations[1..] {
            caps.retain(|&it| location.invariant.iter().any(|part| cap(part) == Some(it)));
        }
        for (slot, _) in caps.into_iter().filter(|it| it.0 != SlotId::TABLED) {
            self.kinds[slot] = SlotKind::Capped;
        }
    }
}

impl Compiler<'_> {
    /// The slot of a folded bound, which has these reads, on the clocks of a span.
    pub(super) fn slot(
        &mut self,
        site: Site,
        bound: &Expr,
        operands: (Span, Vec<CellSpan>),
    ) -> SlotId {
        if self.is_tabled(bound) && self.ranges.value(bound).high <= MAX_CLOCK_CONSTANT.into() {
            return SlotId::TABLED;
        }
        let slots = &mut self.slots;
        let known = (slots.by_site.get(&site)).or(slots.by_operands.get(&operands));
        let slot = known.copied().unwrap_or_else(|| {
            slots.kinds.push(SlotKind::Open);
            SlotId(slots.kinds.len() as u32 - 1)
        });
        slots.by_site.insert(site, slot);
        slots.by_operands.insert(operands, slot);
        slot
    }

    /// Whether variables only choose among the constants that an expression is computed from.
    fn is_tabled(&mut self, expr: &Expr) -> bool {
        match expr {
            Expr::Constant(_) => true,
            Expr::Load(place) => {
                let variables = &self.network.variables;
                let mut cells = self.ranges.span(place).within(variables.len());
                cells.all(|cell| variables[cell].storage == Storage::Constant)
            }
            Expr::Unary(..) | Expr::Binary(..) => expr.children().all(|it| self.is_tabled(it)),
            Expr::Conditional(_, then, otherwise) => {
                self.is_tabled(then) && self.is_tabled(otherwise)
            }
            _ => false,
        }
    }
}
