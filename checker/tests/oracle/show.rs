//! Prints a case much as UPPAAL would write it.

use tazo_checker::network::*;
use tazo_checker::{Quantity, Query};

use crate::compare::Case;

fn join<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

pub fn show(case: &Case) -> String {
    let (network, printer) = (&case.network, Printer(&case.network));
    let mut lines: Vec<_> = network
        .processes
        .iter()
        .map(|it| printer.process(it))
        .collect();
    lines.extend(network.vectors.iter().map(|vector| {
        let member = |it: &Member| {
            format!(
                "P{}@e{}{}",
                it.process.0,
                it.event.0,
                if it.weak { "?" } else { "" }
            )
        };
        format!("sync {}", join(&vector.members, " ", member))
    }));
    lines.extend(case.queries.iter().map(|it| printer.query(it)));
    for function in network.functions.iter().rev() {
        if lines
            .iter()
            .any(|line| line.contains(&format!("{}(", function.name)))
        {
            let parameters = join(&function.parameters, ", ", |&it| printer.cell(it));
            let body = printer.block(&function.body);
            lines.push(format!("{}({parameters}) {body}", function.name));
        }
    }
    let cells = network
        .variables
        .iter()
        .filter(|it| it.storage != Storage::Local);
    let cells: Vec<_> = cells
        .map(|it| format!("{} = {}", it.name, it.initial))
        .collect();
    lines.push(cells.join(", "));
    lines.push(format!("overflow: {:?}", case.overflow));
    let channels = join(&network.channels, ", ", |it| {
        let urgent = if it.urgent { "urgent " } else { "" };
        let broadcast = if it.broadcast { "broadcast " } else { "" };
        format!(
            "{urgent}{broadcast}chan {} priority {}",
            it.name, it.priority
        )
    });
    let (clocks, default) = (network.clocks.len(), network.default_priority);
    lines.push(format!(
        "{clocks} clocks, {channels}, default priority {default}"
    ));
    lines.join("\n")
}

struct Printer<'a>(&'a Network);

impl Printer<'_> {
    fn process(&self, process: &Process) -> String {
        let initial = join(&process.initial, " or ", |it| format!("l{}", it.0));
        let locations = join(&process.locations, ", ", |it| {
            format!(
                "{} {:?} {{{}}}",
                it.name,
                it.urgency,
                self.formula(&it.invariant)
            )
        });
        let edges = join(&process.edges, "", |edge| {
            let channel = |place| self.place(place, |it| self.0.channels[it].name.clone());
            let label = match &edge.synchronisation {
                Synchronisation::Internal => String::new(),
                Synchronisation::Send(place) => format!("{}! ", channel(place)),
                Synchronisation::Receive(place) => format!("{}? ", channel(place)),
                Synchronisation::Event(event) => format!("e{} ", event.0),
            };
            let select = join(&edge.select, "", |&it| format!("select {} ", self.cell(it)));
            let (guard, update) = (self.formula(&edge.guard), self.list(&edge.update, ", "));
            let (source, target) = (edge.source.0, edge.target.0);
            format!("\n  l{source} -> l{target} {select}[{guard}] {label}/ {update}")
        });
        let Process { name, priority, .. } = process;
        format!("{name}, priority {priority}, from {initial}: {locations}{edges}")
    }

    fn query(&self, query: &Query) -> String {
        let measure = |name, p, quantities: &[Quantity]| {
            let quantities = join(quantities, ", ", |quantity| match quantity {
                Quantity::Integer(expr) => self.expr(expr),
                other => format!("{other:?}"),
            });
            format!("{name}{{{}}}: {quantities}", self.formula(p))
        };
        match query {
            Query::Possibly(p) => format!("E<> {}", self.formula(p)),
            Query::Invariantly(p) => format!("A[] {}", self.formula(p)),
            Query::PotentiallyAlways(p) => format!("E[] {}", self.formula(p)),
            Query::Eventually(p) => format!("A<> {}", self.formula(p)),
            Query::LeadsTo(p, q) => format!("{} --> {}", self.formula(p), self.formula(q)),
            Query::Supremum(p, quantities) => measure("sup", p, quantities),
            Query::Infimum(p, quantities) => measure("inf", p, quantities),
            Query::Bounds(p, quantities) => measure("bounds", p, quantities),
            other => format!("{other:?}"),
        }
    }

    fn formula(&self, formula: &Formula) -> String {
        match formula {
            Formula::Test(test) => self.expr(test),
            Formula::Clock(it) => {
                let minus = join(it.minus.as_slice(), "", |it| {
                    format!(" - {}", self.clock(it))
                });
                let relation = ["<", "<=", "==", ">=", ">"][it.relation as usize];
                format!(
                    "{}{minus} {relation} {}",
                    self.clock(&it.clock),
                    self.expr(&it.bound)
                )
            }
            Formula::Rate(rate) => format!("{}' == {}", self.clock(&rate.0), self.expr(&rate.1)),
            Formula::Deadlock => "deadlock".into(),
            Formula::Not(inner) => format!("!({})", self.formula(inner)),
            Formula::And(parts) if parts.is_empty() => "true".into(),
            Formula::Or(parts) if parts.is_empty() => "false".into(),
            Formula::And(parts) => join(parts, " && ", |it| self.formula(it)),
            Formula::Or(parts) => format!("({})", join(parts, " || ", |it| self.formula(it))),
        }
    }

    fn block(&self, block: &[Statement]) -> String {
        let statements = join(block, "; ", |statement| match statement {
            Statement::Evaluate(expr) => self.expr(expr),
            Statement::If(test, then, otherwise) => {
                format!(
                    "if {} {} else {}",
                    self.expr(test),
                    self.block(then),
                    self.block(otherwise)
                )
            }
            Statement::Loop {
                condition,
                body_first,
                body,
                step,
                ..
            } => {
                let (start, step) = (if *body_first { "do " } else { "" }, step.as_slice());
                let (condition, step) = (self.expr(condition), self.list(step, ""));
                format!("{start}for (; {condition}; {step}) {}", self.block(body))
            }
            Statement::ForEach(cell, body) => {
                format!("for {} {}", self.cell(*cell), self.block(body))
            }
            Statement::Return(result, _) => format!("return {}", self.list(result.as_slice(), "")),
            Statement::Assert(test, _) => format!("assert {}", self.expr(test)),
            Statement::Break | Statement::Continue => format!("{statement:?}"),
        });
        format!("{{ {statements} }}")
    }

    fn list(&self, exprs: &[Expr], separator: &str) -> String {
        join(exprs, separator, |it| self.expr(it))
    }

    fn expr(&self, expr: &Expr) -> String {
        let cells = |place| self.place(place, |it| self.cell(VariableId(it as u32)));
        match expr {
            Expr::Constant(value) => value.to_string(),
            Expr::Load(place) => cells(place),
            Expr::Address(place) => self.place(place, |it| format!("&{it}")),
            Expr::At(process, location) => format!("P{}.l{}", process.0, location.0),
            Expr::Unary(operator, a, _) => format!("{operator:?}({})", self.expr(a)),
            Expr::Binary(operator, a, b, _) => {
                format!("({} {operator:?} {})", self.expr(a), self.expr(b))
            }
            Expr::And(parts) => format!("({})", self.list(parts, " && ")),
            Expr::Or(parts) => format!("({})", self.list(parts, " || ")),
            Expr::Sequence(parts) => format!("({})", self.list(parts, ", ")),
            Expr::Conditional(a, b, c) => {
                format!("({} ? {} : {})", self.expr(a), self.expr(b), self.expr(c))
            }
            Expr::Quantified(quantifier, cell, body, _) => {
                format!("{quantifier:?} {} {}", self.cell(*cell), self.expr(body))
            }
            Expr::Call(id, arguments, _) => {
                format!(
                    "{}({})",
                    self.0.functions[id.index()].name,
                    self.list(arguments, ", ")
                )
            }
            Expr::Assign {
                place,
                operator,
                value,
                postfix,
                ..
            } => {
                let operator = join(operator.as_slice(), "", |it| format!("{it:?}"));
                let postfix = if *postfix { "postfix " } else { "" };
                format!("{} {postfix}{operator}= {}", cells(place), self.expr(value))
            }
            Expr::Copy { to, from, len } => format!("copy({}, {}, {len})", cells(to), cells(from)),
            Expr::Equal(a, b, len) => format!("equal({}, {}, {len})", cells(a), cells(b)),
            Expr::SetClock {
                clock, from, value, ..
            } => {
                let from = join(from.as_slice(), "", |it| format!("{} + ", self.clock(it)));
                format!("{} = {from}{}", self.clock(clock), self.expr(value))
            }
        }
    }

    fn cell(&self, cell: VariableId) -> String {
        self.0.variables[cell.index()].name.clone()
    }

    fn clock(&self, place: &Place) -> String {
        self.place(place, |it| self.0.clocks[it].name.clone())
    }

    /// An index counts from the cell named.
    fn place(&self, place: &Place, name: impl Fn(usize) -> String) -> String {
        let indices = join(&place.indices, "", |it| {
            format!("[+{}]", self.expr(&it.value))
        });
        match &place.base {
            Base::Fixed(base) => name((base + place.offset) as usize) + &indices,
            Base::Computed(base) => format!("*{}{indices}", self.expr(base)),
        }
    }
}
