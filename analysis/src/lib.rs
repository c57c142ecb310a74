//! Checks timed automata and UML diagrams, and gives the results in the model's own names.
//!
//! Load a [`Model`] once, and ask it queries as text. A [`Session`] holds the options and the limits,
//! shows progress and can be cancelled. Each [`Answer`] prints as `tazo verify` prints it, and
//! serialises to that command's [JSON](json). [`timed`] and [`crud`] are the two checks of UML;
//! without the default feature `uml`, they and their dependencies are left out.
//!
//! ```
//! use tazo_analysis::{Format, Loader, Model, Options, Session, TraceKind, Verdict};
//!
//! let text = "
//!     const int WARM_UP = 2;
//!     process Lamp() {
//!         clock x;
//!         state cold, warm;
//!         init cold;
//!         trans cold -> warm { guard x >= WARM_UP; };
//!     }
//!     system Lamp;";
//! let loader = Loader::new().set("WARM_UP", 3);
//! let model = Model::parse("lamp.xta", Format::UppaalXta, text, &loader)?;
//!
//! let mut options = Options::default();
//! options.trace = Some(TraceKind::Fastest);
//! let answer = model.verify("E<> Lamp.warm", &Session::new(options))?;
//!
//! assert_eq!(answer.verdict, Verdict::Satisfied);
//! let step = &answer.trace.unwrap().steps[0];
//! assert_eq!((step.delay.to_string().as_str(), step.edges[0].to.as_str()), ("3", "warm"));
//! # Ok::<(), tazo_analysis::Error>(())
//! ```

mod answer;
mod backing;
pub mod certificate;
#[cfg(feature = "uml")]
pub mod contents;
mod error;
pub mod json;
mod message;
mod model;
mod queries;
pub mod run;
mod session;
pub mod spelling;
mod spread;
mod status;
pub mod sweep;
#[cfg(feature = "uml")]
mod uml;
mod verdict;

pub use answer::{Answer, ReductionView};
pub use error::{Error, Result};
pub use message::{Message, Place};
pub use model::Model;
pub use queries::Queries;
pub use session::{Resources, Session};
pub use status::Status;
#[doc(no_inline)]
pub use tazo_checker::{Options, Order, Overflow, Progress, Reductions, TraceKind};
#[cfg(feature = "uml")]
#[doc(no_inline)]
pub use tazo_frontend::uml::Diagrams;
#[doc(no_inline)]
pub use tazo_frontend::{Format, Loader};
#[cfg(feature = "uml")]
pub use uml::{Conclusion, FindingView, crud, timed};
pub use verdict::{Stop, Verdict};
