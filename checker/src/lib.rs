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

// The layers, from the bottom up. Each uses only those before it.
mod model;

mod support;

mod zone;

mod concrete;

mod replay;

mod symbolic;

mod reductions;

mod search;

pub mod conformance;
pub mod simulation;
mod verify;

pub use model::arithmetic::Overflow;
#[doc(hidden)]
pub use model::evidence;
pub use model::fault::Fault;
pub use model::obstacle::Obstacle;
pub use model::options::{Options, Order, Progress, Reductions, TraceKind};
pub use model::outcome::{Endpoint, Outcome, Undecided, Value, Verdict};
pub use model::query::{Quantity, Query};
pub use model::ranks::{MOST_RANKS, Ranks, Traffic};
pub use model::reduction::{Reduction, ReductionUse};
pub use model::validate::InvalidNetwork;
pub use model::window::{Limit, Window};
pub use model::{network, trace};
pub use support::limits;
pub use verify::{Verifier, verify};
pub use zone::vector_kernel;
