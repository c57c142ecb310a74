//! Random integer expressions, updates and functions, over a fixed set of cells.

use tazo_checker::network::BinaryOp::*;
use tazo_checker::network::*;

use super::Generator;
use crate::build::*;

const V: u32 = 0;
/// Two cells.
const ARRAY: u32 = 2;
const META: u32 = 4;
/// Three constant cells.
const TABLE: u32 = 5;
/// Two cells, the second counting from 1.
pub const SELECT: u32 = 8;
const BOUND: u32 = 10;
/// Two cells of `count`, then one each of `bump`, `restart` and `work`, then `work`'s counters.
const LOCALS: u32 = 11;

/// In `-2..=2`, and of all 32 bits.
pub const SIGNED: u32 = 18;
const WRAPPING: u32 = 19;

const COUNT: FunctionId = FunctionId(0);
const BUMP: FunctionId = FunctionId(1);
const RESTART: FunctionId = FunctionId(2);
const WORK: FunctionId = FunctionId(3);

impl Generator {
    pub fn variables(&mut self) -> Vec<Variable> {
        let storages = [Storage::State; 4].into_iter().chain([Storage::Meta]);
        let storages = storages.chain([Storage::Constant; 3]);
        let names = ["v", "w", "a[0]", "a[1]", "m", "K[0]", "K[1]", "K[2]"];
        let mut cells: Vec<_> = (names.into_iter().zip(storages))
            .map(|(name, storage)| variable(name, (0, 2), self.rng.i32(0..=2), storage))
            .collect();
        let any = (i32::MIN, i32::MAX);
        let locals = [
            ("s", (0, 1)),
            ("t", (1, 2)),
            ("i", (0, 1)),
            ("p", (0, 2)),
            ("n", (0, 2)),
        ];
        let more = [
            ("r", any),
            ("c", any),
            ("q", (0, 2)),
            ("j", (0, 3)),
            ("k", (0, 1)),
        ];
        let local = |(name, range): (_, (i32, i32))| variable(name, range, range.1, Storage::Local);
        cells.extend(locals.into_iter().chain(more).map(local));
        if self.uses.signs {
            cells.push(variable("z", (-2, 2), -1, Storage::State));
            cells.push(variable("g", any, 1 << 30, Storage::State));
        }
        cells
    }

    pub fn functions(&mut self) -> Vec<Function> {
        use Statement::*;
        let function = |name: &str, parameter, result, body| Function {
            name: name.into(),
            parameters: vec![VariableId(LOCALS + parameter)],
            result,
            body,
        };
        let differs = binary(
            Expr::Load(element(ARRAY, 2, load(BOUND))),
            NotEqual,
            load(LOCALS),
        );
        let tally = vec![
            If(differs, vec![Continue], vec![]),
            Evaluate(update(fixed(LOCALS + 1), Some(Add), int(1), true)),
        ];
        let count = vec![
            Evaluate(assign(fixed(LOCALS + 1), int(0))),
            ForEach(VariableId(BOUND), tally),
            Return(Some(load(LOCALS + 1)), HERE),
        ];
        let next = binary(Expr::Load(through(LOCALS + 2)), Add, int(1));
        let bump = assign(through(LOCALS + 2), binary(next, Remainder, int(3)));
        let reset = Evaluate(set_clock(through(LOCALS + 3), None, self.clock_value()));
        let restart = If(self.test(), vec![reset], vec![]);
        self.scope = vec![LOCALS + 4];
        let work = self.block(2, false);
        self.scope.clear();
        self.can_work = true;
        vec![
            function("count", 0, Some((0, 2)), count),
            function("bump", 2, None, vec![Evaluate(bump)]),
            function("restart", 3, None, vec![restart]),
            function("work", 4, None, work),
        ]
    }

    fn block(&mut self, depth: u32, in_loop: bool) -> Vec<Statement> {
        let statements = 0..self.rng.u8(1..=2);
        statements.map(|_| self.statement(depth, in_loop)).collect()
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> Statement {
        let counter = LOCALS + 5;
        match self.rng.u8(0..10) {
            0..=2 if depth > 0 => {
                let (then, otherwise) = (self.block(depth - 1, in_loop), self.block(0, in_loop));
                Statement::If(self.test(), then, otherwise)
            }
            3 | 4 if depth > 0 && !in_loop => {
                let counting = Statement::Loop {
                    condition: binary(load(counter), Less, self.small(1)),
                    body_first: self.rng.bool(),
                    body: self.block(depth - 1, true),
                    step: Some(update(fixed(counter), Some(Add), int(1), false)),
                    site: HERE,
                };
                let start = Statement::Evaluate(assign(fixed(counter), int(0)));
                Statement::If(int(1), vec![start, counting], vec![])
            }
            5 if depth > 0 && !in_loop => {
                self.scope.push(counter + 1);
                let body = self.block(depth - 1, true);
                self.scope.pop();
                Statement::ForEach(VariableId(counter + 1), body)
            }
            6 if in_loop => self.pick([Statement::Break, Statement::Continue]),
            7 if depth < 2 => Statement::Return(None, HERE),
            8 if self.slips() => Statement::Assert(self.test(), HERE),
            _ if self.rng.bool() => Statement::Evaluate(self.reset()),
            _ => Statement::Evaluate(self.assignment()),
        }
    }

    fn cell(&mut self) -> Place {
        match self.rng.u8(0..8) {
            0..=3 if self.uses.arrays => element(ARRAY, 2, self.below(2)),
            4 | 5 if self.uses.meta => fixed(META),
            6 if !self.uses.arrays => fixed(V + 1),
            _ => fixed(V),
        }
    }

    /// In `0..len`, unless it slips.
    pub fn below(&mut self, len: u32) -> Expr {
        match self.rng.u8(0..3) {
            0 => int(self.rng.u32(0..len) as i32),
            _ if self.slips() || len > 2 => self.small(0),
            _ => binary(self.small(0), Remainder, int(len as i32)),
        }
    }

    /// In `0..=2`.
    pub fn small(&mut self, depth: u32) -> Expr {
        let deeper = depth.saturating_sub(1);
        match self.rng.u8(0..if depth == 0 { 5 } else { 11 }) {
            0..=2 if !self.scope.is_empty() => load(self.scope[self.rng.usize(..self.scope.len())]),
            0 => int(self.rng.i32(0..=2)),
            5 if self.uses.table => Expr::Load(element(TABLE, 3, self.small(deeper))),
            6 if self.uses.functions => Expr::Call(COUNT, vec![self.small(deeper)], HERE),
            7 if self.uses.arithmetic => {
                let magnitude = Expr::Unary(UnaryOp::Abs, Box::new(self.any(2)), HERE);
                binary(magnitude, Remainder, int(3))
            }
            8 if self.uses.arithmetic => {
                let [a, b, c] = [self.test(), self.small(deeper), self.small(deeper)].map(Box::new);
                Expr::Conditional(a, b, c)
            }
            9 if self.uses.arrays => self.quantified(Quantifier::Sum),
            _ if depth == 0 && self.rng.bool() => load(V),
            _ => Expr::Load(self.cell()),
        }
    }

    /// Of either sign.
    pub fn any(&mut self, depth: u32) -> Expr {
        if depth == 0 && self.uses.overflows && self.rng.bool() {
            let large = self.pick([i32::MAX, i32::MAX - 1, i32::MIN, 1 << 30, 46_341, -1]);
            return int(large);
        }
        if depth == 0 {
            return self.small(0);
        }
        let a = self.any(depth - 1);
        match self.rng.u8(0..6) {
            0 => Expr::Unary(
                self.pick([UnaryOp::Negate, UnaryOp::Not]),
                Box::new(a),
                HERE,
            ),
            1 => {
                let divisor = binary(self.small(0), Add, int((!self.slips()).into()));
                binary(a, self.pick([Divide, Remainder]), divisor)
            }
            2 if self.uses.overflows && self.rng.bool() => {
                let count = binary(self.small(0), Add, int(31));
                binary(a, self.pick([Power, ShiftLeft, ShiftRight]), count)
            }
            2 => binary(a, self.pick([Power, ShiftLeft, ShiftRight]), self.small(0)),
            _ => {
                let operators = [
                    Add, Subtract, Subtract, Multiply, BitAnd, BitOr, BitXor, Min, Max,
                ];
                binary(a, self.pick(operators), self.any(depth - 1))
            }
        }
    }

    fn quantified(&mut self, quantifier: Quantifier) -> Expr {
        let item = Expr::Load(element(ARRAY, 2, load(BOUND)));
        let body = binary(item, self.pick([Equal, Less]), int(self.rng.i32(1..=2)));
        Expr::Quantified(quantifier, VariableId(BOUND), Box::new(body), HERE)
    }

    pub fn test(&mut self) -> Expr {
        if self.uses.signs && self.percent(30) {
            let (cell, relation) = (
                self.pick([SIGNED, WRAPPING]),
                self.pick([Less, Equal, Greater]),
            );
            return binary(load(cell), relation, int(self.rng.i32(-1..=0)));
        }
        match self.rng.u8(0..14) {
            0 => Expr::And(vec![self.test(), self.test()]),
            1 => Expr::Or(vec![self.test(), self.test()]),
            2 if self.uses.arrays => {
                let quantifier = self.pick([Quantifier::Forall, Quantifier::Exists]);
                self.quantified(quantifier)
            }
            3 if self.uses.arrays => Expr::Equal(fixed(ARRAY), fixed(TABLE), 2),
            4 => binary(self.small(0), NotEqual, self.small(1)),
            _ => {
                let relations = [
                    Less,
                    LessEqual,
                    Equal,
                    Equal,
                    NotEqual,
                    GreaterEqual,
                    Greater,
                ];
                binary(
                    self.small(1),
                    self.pick(relations),
                    int(self.pick([0, 1, 1, 1, 2])),
                )
            }
        }
    }

    pub fn assignment(&mut self) -> Expr {
        if self.uses.signs && self.percent(50) {
            let (operand, operator) = (
                self.pick([SIGNED, WRAPPING]),
                self.pick([Subtract, Multiply, BitXor]),
            );
            let mixed = binary(load(operand), operator, self.any(1));
            return match self.rng.u8(0..4) {
                0 => update(fixed(WRAPPING), Some(Add), int(1 << 30), false),
                1 => update(fixed(WRAPPING), Some(Multiply), load(SIGNED), false),
                _ => assign(fixed(SIGNED), binary(mixed, Remainder, int(3))),
            };
        }
        let cell = self.cell();
        match self.rng.u8(0..10) {
            _ if self.slips() => update(cell, Some(self.pick([Add, Subtract])), int(1), true),
            0 | 1 if self.uses.functions => Expr::Call(BUMP, vec![Expr::Address(cell)], HERE),
            2..=4 if self.uses.functions && self.can_work => {
                Expr::Call(WORK, vec![self.small(0)], HERE)
            }
            5 if self.uses.arrays => Expr::Copy {
                to: fixed(ARRAY),
                from: fixed(TABLE + self.rng.u32(0..2)),
                len: 2,
            },
            6 if self.uses.arithmetic => {
                let (operator, postfix) = (self.pick([Min, Max, BitAnd]), self.rng.bool());
                let inner = update(self.cell(), Some(operator), self.small(0), postfix);
                assign(cell, Expr::Sequence(vec![self.test(), inner]))
            }
            7 => assign(
                cell,
                binary(binary(load(V), Add, int(1)), Remainder, int(3)),
            ),
            8 | 9 => assign(cell, int(self.rng.i32(0..=2))),
            _ => assign(cell, self.small(1)),
        }
    }

    fn clock_value(&mut self) -> Expr {
        match self.rng.u8(0..4) {
            0 if self.uses.offsets => int(self.rng.i32(1..=2)),
            1 if self.uses.offsets => self.small(0),
            2 if self.slips() => binary(self.small(0), Subtract, int(1)),
            _ => int(0),
        }
    }

    pub fn reset(&mut self) -> Expr {
        let clock = self.clock();
        match self.rng.u8(0..6) {
            0 if self.uses.functions => Expr::Call(RESTART, vec![Expr::Address(clock)], HERE),
            // With diagonals, `x = y + 1` is undecidable.
            1 | 2 if self.uses.copies && self.uses.diagonals => {
                set_clock(clock, Some(self.any_clock()), int(0))
            }
            1 | 2 if self.uses.copies => {
                set_clock(clock, Some(self.any_clock()), self.clock_value())
            }
            _ => set_clock(clock, None, self.clock_value()),
        }
    }
}
