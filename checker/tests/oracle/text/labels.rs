//! Expressions, formulas, functions and declarations, in UPPAAL's language.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use tazo_checker::network::*;
use tazo_checker::{Quantity, Query};

pub fn join<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

/// What an address is of.
#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Variables,
    Clocks,
    Channels,
}

/// The clocks are all one array, `x`. The other arrays have one dimension.
pub struct Printer<'a> {
    pub network: &'a Network,
    /// Something was printed that the language cannot say.
    pub is_inexact: Cell<bool>,
    /// The parameters that are references, and what to.
    references: RefCell<BTreeMap<u32, Space>>,
    /// The cells that the current function assigns.
    assigned: RefCell<BTreeSet<u32>>,
    /// Each function, which is printed before any call of it, and whether it was exact.
    functions: Vec<(String, bool)>,
    called: RefCell<BTreeSet<usize>>,
}

impl<'a> Printer<'a> {
    pub fn new(network: &'a Network) -> Self {
        let (is_inexact, references, assigned, functions, called) = Default::default();
        let mut printer = Self {
            network,
            is_inexact,
            references,
            assigned,
            functions,
            called,
        };
        for function in &network.functions {
            let text = printer.function(function);
            printer.functions.push((text, !printer.is_inexact.take()));
        }
        printer
    }

    pub fn inexact(&self, text: String) -> String {
        self.is_inexact.set(true);
        text
    }

    /// The first cell of each array or single variable that is not local, with all its cells.
    pub fn arrays(&self) -> impl Iterator<Item = (&'a Variable, &'a [Variable])> {
        let arrays =
            (self.network.variables).chunk_by(|a, b| array_of(&a.name) == array_of(&b.name));
        arrays
            .map(|it| (&it[0], it))
            .filter(|it| it.0.storage != Storage::Local)
    }

    /// All that is global. It must come after everything that calls a function has been printed.
    pub fn declarations(&self) -> String {
        let network = self.network;
        let mut lines = vec![format!("clock x[{}];", network.clocks.len())];
        lines.extend(self.arrays().map(|(first, all)| {
            let storage = ["", "meta ", "const "][first.storage as usize];
            let values = join(all, ", ", |it| self.expr(&Expr::Constant(it.initial)));
            let declared = format!("{storage}{} {}", self.range(first), array_of(&first.name));
            match first.name.contains('[') {
                true => format!("{declared}[{}] = {{ {values} }};", all.len()),
                false => format!("{declared} = {values};"),
            }
        }));
        for all in (network.channels).chunk_by(|a, b| array_of(&a.name) == array_of(&b.name)) {
            let urgent = if all[0].urgent { "urgent " } else { "" };
            let broadcast = if all[0].broadcast { "broadcast " } else { "" };
            let size = all[0]
                .name
                .contains('[')
                .then(|| format!("[{}]", all.len()));
            let name = array_of(&all[0].name);
            lines.push(format!(
                "{urgent}{broadcast}chan {name}{};",
                size.unwrap_or_default()
            ));
        }
        let mut ranked = Vec::from_iter(
            network
                .channels
                .iter()
                .map(|it| (it.priority, &it.name[..])),
        );
        ranked.push((network.default_priority, "default"));
        ranked.sort();
        if ranked[0].0 != ranked[ranked.len() - 1].0 {
            lines.push(format!("chan priority {};", self.ranking(&ranked)));
        }
        for &function in &*self.called.borrow() {
            let (text, is_exact) = self.functions[function].clone();
            lines.push(if is_exact { text } else { self.inexact(text) });
        }
        lines.join("\n")
    }

    /// Names in the order given, which must be that of their priorities.
    pub fn ranking(&self, ranked: &[(i32, &str)]) -> String {
        let ranks = Vec::from_iter(ranked.chunk_by(|a, b| a.0 == b.0));
        let text = join(&ranks, " < ", |rank| join(rank, ", ", |it| it.1.into()));
        match ranked.is_sorted_by_key(|it| it.0) {
            true => text,
            false => self.inexact(format!("{ranked:?}")),
        }
    }

    fn range(&self, it: &Variable) -> String {
        let [min, max] = [it.min, it.max].map(|it| self.expr(&Expr::Constant(it)));
        format!("int[{min},{max}]")
    }

    /// A cell of a `select`, a quantifier or a loop.
    pub fn binding(&self, cell: VariableId) -> String {
        let variable = &self.network.variables[cell.index()];
        format!("{} : {}", variable.name, self.range(variable))
    }

    fn function(&self, function: &Function) -> String {
        let (body, variables) = (self.block(&function.body), &self.network.variables);
        let declared = |cell: u32| {
            let variable = &variables[cell as usize];
            match self.references.borrow().get(&cell) {
                Some(Space::Clocks) => format!("clock &{}_", variable.name),
                Some(_) => format!("int &{}_", variable.name),
                None => format!("{} {}", self.range(variable), variable.name),
            }
        };
        let mut locals = Vec::from_iter(self.assigned.take());
        locals.retain(|&it| variables[it as usize].storage == Storage::Local);
        let locals = join(&locals, "", |&it| format!("{}; ", declared(it)));
        let result =
            (function.result).map_or("void".into(), |it| format!("int[{},{}]", it.0, it.1));
        let parameters = join(&function.parameters, ", ", |it| declared(it.0));
        format!(
            "{result} {}({parameters}) {{ {locals}{body} }}",
            function.name
        )
    }

    pub fn query(&self, query: &Query) -> String {
        let measure = |name, p, quantities: &[Quantity]| {
            let quantities = join(quantities, ", ", |quantity| match quantity {
                Quantity::Integer(expr) => self.expr(expr),
                Quantity::Clock(clock) => format!("x[{}]", clock.0),
                other => unreachable!("{other:?}"),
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
            other => unreachable!("{other:?}"),
        }
    }

    pub fn formula(&self, formula: &Formula) -> String {
        let clock = |place| self.place(place, Space::Clocks);
        match formula {
            Formula::Test(test) => self.expr(test),
            Formula::Clock(it) => {
                let minus =
                    (it.minus.as_ref()).map_or(String::new(), |it| format!(" - {}", clock(it)));
                let relation = ["<", "<=", "==", ">=", ">"][it.relation as usize];
                format!(
                    "{}{minus} {relation} {}",
                    clock(&it.clock),
                    self.expr(&it.bound)
                )
            }
            Formula::Rate(rate) => format!("{}' == {}", clock(&rate.0), self.expr(&rate.1)),
            Formula::Deadlock => "deadlock".into(),
            Formula::Not(inner) => format!("!({})", self.formula(inner)),
            Formula::And(parts) if parts.is_empty() => "1".into(),
            Formula::Or(parts) if parts.is_empty() => "0".into(),
            Formula::And(parts) => join(parts, " && ", |it| self.formula(it)),
            Formula::Or(parts) => format!("({})", join(parts, " || ", |it| self.formula(it))),
        }
    }

    fn block(&self, block: &[Statement]) -> String {
        join(block, " ", |statement| match statement {
            // A statement is one expression, where an update may be a list.
            Statement::Evaluate(copy @ Expr::Copy { .. }) => {
                self.expr(copy).replace(',', ";") + ";"
            }
            Statement::Evaluate(expr) => format!("{};", self.expr(expr)),
            Statement::If(test, then, otherwise) => {
                let (then, otherwise) = (self.block(then), self.block(otherwise));
                format!(
                    "if ({}) {{ {then} }} else {{ {otherwise} }}",
                    self.expr(test)
                )
            }
            Statement::Loop {
                condition,
                body_first,
                body,
                step,
                ..
            } => {
                let (condition, body) = (self.expr(condition), self.block(body));
                let step = self.list(step.as_slice(), "");
                match body_first {
                    false => format!("for (; {condition}; {step}) {{ {body} }}"),
                    true => format!("do {{ {body} }} while ({step}, {condition});"),
                }
            }
            Statement::ForEach(cell, body) => {
                format!("for ({}) {{ {} }}", self.binding(*cell), self.block(body))
            }
            Statement::Return(result, _) => format!("return {};", self.list(result.as_slice(), "")),
            Statement::Assert(test, _) => format!("assert({});", self.expr(test)),
            Statement::Break => "break;".into(),
            Statement::Continue => "continue;".into(),
        })
    }

    pub fn list(&self, exprs: &[Expr], separator: &str) -> String {
        join(exprs, separator, |it| self.expr(it))
    }

    fn expr(&self, expr: &Expr) -> String {
        let (cell, clock) = (
            |it| self.place(it, Space::Variables),
            |it| self.place(it, Space::Clocks),
        );
        let pairs = |a: &Place, b: &Place, len: u32, between: &str, separator: &str| {
            join(&Vec::from_iter(0..len), separator, |offset| {
                let [a, b] = [a, b].map(|it| Place {
                    offset: it.offset + offset,
                    ..it.clone()
                });
                [a, b]
                    .map(|it| self.place(&it, Space::Variables))
                    .join(between)
            })
        };
        match expr {
            Expr::Constant(i32::MIN) => "(-2147483647 - 1)".into(),
            Expr::Constant(value) if *value < 0 => format!("({value})"),
            Expr::Constant(value) => value.to_string(),
            Expr::Load(place) => cell(place),
            Expr::Address(place) => self.inexact(format!("&{place:?}")),
            Expr::At(process, location) => {
                let process = &self.network.processes[process.index()];
                format!(
                    "{}.{}",
                    process.name,
                    process.locations[location.index()].name
                )
            }
            Expr::Unary(operator, a, _) => {
                format!(
                    "({}({}))",
                    ["-", "!", "abs"][*operator as usize],
                    self.expr(a)
                )
            }
            Expr::Binary(operator, a, b, _) => {
                format!("({} {} {})", self.expr(a), symbol(*operator), self.expr(b))
            }
            Expr::And(parts) => format!("({})", self.list(parts, " && ")),
            Expr::Or(parts) => format!("({})", self.list(parts, " || ")),
            Expr::Sequence(parts) => self.inexact(format!("({})", self.list(parts, ", "))),
            Expr::Conditional(a, b, c) => {
                format!("({} ? {} : {})", self.expr(a), self.expr(b), self.expr(c))
            }
            Expr::Quantified(quantifier, cell, body, _) => {
                let word = ["forall", "exists", "sum"][*quantifier as usize];
                format!("({word} ({}) {})", self.binding(*cell), self.expr(body))
            }
            Expr::Call(id, arguments, _) => {
                let function = &self.network.functions[id.index()];
                self.called.borrow_mut().insert(id.index());
                let pairs = Vec::from_iter(function.parameters.iter().zip(arguments));
                let arguments = join(&pairs, ", ", |&(parameter, argument)| {
                    let space = self.references.borrow().get(&parameter.0).copied();
                    match (space, argument) {
                        (Some(space), Expr::Address(place)) => self.place(place, space),
                        _ => self.expr(argument),
                    }
                });
                format!("{}({arguments})", function.name)
            }
            Expr::Assign {
                place,
                operator,
                value,
                postfix,
                ..
            } => {
                if let Base::Fixed(address) = place.base {
                    self.assigned.borrow_mut().insert(address);
                }
                let (place, operator) = (cell(place), operator.map_or("", symbol));
                match (postfix, operator, self.expr(value)) {
                    (false, _, value) => format!("{place} {operator}= {value}"),
                    (true, "+" | "-", value) if value == "1" => {
                        format!("{place}{operator}{operator}")
                    }
                    (true, _, value) => {
                        self.inexact(format!("{place} postfix {operator}= {value}"))
                    }
                }
            }
            Expr::Copy { to, from, len } => pairs(to, from, *len, " = ", ", "),
            Expr::Equal(a, b, len) => format!("({})", pairs(a, b, *len, " == ", " && ")),
            Expr::SetClock {
                clock: to,
                from,
                value,
                ..
            } => {
                let from = from
                    .as_ref()
                    .map_or(String::new(), |it| format!("{} + ", clock(it)));
                format!("{} = {from}{}", clock(to), self.expr(value))
            }
        }
    }

    pub fn place(&self, place: &Place, space: Space) -> String {
        let address = match &place.base {
            Base::Fixed(base) => (base + place.offset) as usize,
            Base::Computed(base) => {
                let Expr::Load(Place {
                    base: Base::Fixed(cell),
                    ..
                }) = **base
                else {
                    return self.inexact(format!("{place:?}"));
                };
                self.references.borrow_mut().insert(cell, space);
                return format!("{}_", self.network.variables[cell as usize].name);
            }
        };
        let name = match space {
            Space::Variables => self.network.variables[address].name.clone(),
            Space::Clocks => format!("x[{address}]"),
            Space::Channels => self.network.channels[address].name.clone(),
        };
        let indices = join(&place.indices, "", |it| {
            format!("[{}]", self.expr(&it.value))
        });
        match name.strip_suffix("[0]") {
            _ if indices.is_empty() => name,
            Some(array) => format!("{array}{indices}"),
            None => self.inexact(format!("{name} on by {indices}")),
        }
    }
}

fn symbol(operator: BinaryOp) -> &'static str {
    let symbols = "+ - * / % ** << >> & | ^ <? >? < <= == != >= >";
    symbols.split(' ').nth(operator as usize).unwrap()
}
