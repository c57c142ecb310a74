//! A model checker for networks of timed automata.
//!
//! [`verify`] answers each [`Query`] about a [`Network`](network::Network) with an [`Outcome`],
//! which may hold a [`trace`] with exact times. A [`Verifier`] gives them one by one.
//! `tazo-frontend` reads networks and queries from files. Here one is built by hand: a lamp that
//! stays on for at most 5 units of time.
//!
//! ```
//! use tazo_checker::network::*;
//! use tazo_checker::{Options, Query, Verdict, verify};
//!
//! let x = |relation, bound| {
//!     Formula::Clock(Box::new(ClockConstraint {
//!         clock: Place::fixed(0, Site(0)),
//!         minus: None,
//!         relation,
//!         bound: Expr::Constant(bound),
//!         site: Site(0),
//!     }))
//! };
//! let (on, off) = (LocationId(0), LocationId(1));
//! let lamp = Process {
//!     name: "Lamp".into(),
//!     locations: vec![
//!         Location { name: "on".into(), invariant: x(Relation::LessEqual, 5), ..Default::default() },
//!         Location { name: "off".into(), ..Default::default() },
//!     ],
//!     initial: vec![on],
//!     edges: vec![Edge { source: on, target: off, ..Default::default() }],
//!     priority: 0,
//! };
//! let network = Network {
//!     clocks: vec![Clock { name: "x".into() }],
//!     processes: vec![lamp],
//!     ..Default::default()
//! };
//!
//! let at = |location| Formula::Test(Expr::At(ProcessId(0), location));
//! let queries = [
//!     Query::Eventually(at(off)),
//!     Query::Possibly(Formula::And(vec![at(on), x(Relation::Greater, 5)])),
//! ];
//! let outcomes = verify(&network, &queries, &Options::default())?;
//! assert_eq!(outcomes[0].verdict, Verdict::Satisfied);
//! assert_eq!(outcomes[1].verdict, Verdict::NotSatisfied);
//! # Ok::<(), tazo_checker::InvalidNetwork>(())
//! ```

mod abstraction;
mod arithmetic;
mod compile;
mod concrete;
pub mod conformance;
mod fault;
mod graph;
mod halt;
mod hash;
mod index;
pub mod limits;
mod local_time;
pub mod network;
mod obstacle;
mod options;
mod outcome;
mod passed_waiting;
mod product;
mod query;
mod reduction;
mod search;
pub mod simulation;
mod store;
mod successor;
mod symmetry;
pub mod trace;
mod verify;
mod walks;
mod window;
mod zone;

pub use arithmetic::Overflow;
pub use network::validate::InvalidNetwork;
pub use obstacle::Obstacle;
pub use options::{Options, Order, Progress, Reductions, TraceKind};
pub use outcome::{Endpoint, Fault, Outcome, Undecided, Value, Verdict};
pub use query::{Quantity, Query};
pub use reduction::{Reduction, ReductionUse};
pub use verify::{Outcomes, Verifier, verify};
pub use window::{Limit, Window};
pub use zone::vector_kernel;
