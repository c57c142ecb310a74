//! The syntax tree of declarations, statements, expressions and queries.

use std::sync::Arc;

use tazo_checker::network::{BinaryOp, Quantifier, Site};

use super::Name;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Identifier {
    pub name: Name,
    pub site: Site,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub site: Site,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Integer(i32),
    Boolean(bool),
    Real(f64),
    Text(Name),
    Name(Name),
    Deadlock,
    Index(Box<Expr>, Box<Expr>),
    Member(Box<Expr>, Identifier),
    Call(Box<Expr>, Vec<Expr>),
    /// `clock'`
    Rate(Box<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Operators applied from left to right, so that a long sum is not a deep tree.
    Chain(Box<Expr>, Vec<Link>),
    Conditional(Box<[Expr; 3]>),
    Assign(Box<Assignment>),
    Quantified(Quantifier, Box<Binding>, Box<Expr>),
}

/// One operator of a chain, with its right operand.
#[derive(Debug)]
pub(crate) struct Link {
    pub operator: Operator,
    pub operand: Expr,
    /// The chain up to and including this link.
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    And,
    Or,
    Imply,
    Xor,
    Binary(BinaryOp),
}

/// An assignment. `++` and `--` are assignments that add and subtract 1.
#[derive(Debug)]
pub(crate) struct Assignment {
    pub target: Expr,
    pub operator: Option<BinaryOp>,
    pub value: Expr,
    pub postfix: bool,
}

/// `name : Type`
#[derive(Debug)]
pub(crate) struct Binding {
    pub name: Identifier,
    pub domain: Type,
}

#[derive(Debug)]
pub(crate) struct Type {
    pub prefixes: Prefixes,
    pub base: BaseType,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Prefixes {
    pub constant: bool,
    pub meta: bool,
    pub urgent: bool,
    pub broadcast: bool,
    pub hybrid: bool,
}

#[derive(Debug)]
pub(crate) enum BaseType {
    Void,
    Bool,
    Int(Option<Box<[Expr; 2]>>),
    Double,
    String,
    Clock,
    Channel,
    Scalar(Box<Expr>),
    Record(Vec<Variables>),
    Named(Name),
}

/// `Type a, b[2] = {1, 2};` Also the shape of a `typedef` and of a record's fields.
#[derive(Debug)]
pub(crate) struct Variables {
    pub base: Type,
    pub declarators: Vec<Declarator>,
}

#[derive(Debug)]
pub(crate) struct Declarator {
    pub name: Identifier,
    pub dimensions: Vec<Dimension>,
    pub initialiser: Option<Initialiser>,
}

#[derive(Debug)]
pub(crate) enum Dimension {
    /// A length, or the name of a type.
    Expr(Expr),
    Type(Type),
}

#[derive(Debug)]
pub(crate) enum Initialiser {
    Expr(Expr),
    /// One value for every element of an array, as TChecker has it.
    Each(Expr),
    /// A list in braces. Each element may name the field that it is for.
    List(Vec<(Option<Identifier>, Initialiser)>, Site),
}

/// Parameters of one type. Only the 3.x syntax has more than one.
#[derive(Debug)]
pub(crate) struct Parameters {
    pub by_reference: bool,
    pub variables: Variables,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub result: Type,
    pub name: Identifier,
    pub parameters: Vec<Parameters>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub(crate) enum Statement {
    Declare(Box<Declaration>),
    Block(Vec<Statement>),
    Evaluate(Expr),
    /// The last of the comma-separated expressions decides.
    If(Vec<Expr>, Vec<Statement>, Vec<Statement>),
    Loop(Box<Loop>),
    ForEach(Box<Binding>, Vec<Statement>),
    Break(Site),
    Continue(Site),
    Return(Option<Expr>, Site),
    Assert(Expr),
}

#[derive(Debug, Default)]
pub(crate) struct Loop {
    pub start: Vec<Expr>,
    /// True if empty.
    pub condition: Vec<Expr>,
    pub step: Vec<Expr>,
    pub body_first: bool,
    pub body: Vec<Statement>,
    pub site: Site,
}

/// What may stand in a template or a function as well as at the top level.
#[derive(Debug)]
pub(crate) enum Declaration {
    Variables(Variables),
    Types(Variables),
    Function(Arc<Function>),
}

#[derive(Debug)]
pub(crate) enum Query {
    Possibly(Expr),
    Invariantly(Expr),
    PotentiallyAlways(Expr),
    Eventually(Expr),
    LeadsTo(Expr, Expr),
    Measure(Measure, Option<Expr>, Vec<Expr>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Measure {
    Supremum,
    Infimum,
    Bounds,
}
