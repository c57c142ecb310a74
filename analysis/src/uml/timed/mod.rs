//! The check of every run of timed UML activities, as `tazo timed` does it.
//!
//! ```
//! use tazo_analysis::timed::{Activities, Request};
//! use tazo_analysis::{Conclusion, Diagrams, Session};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).unwrap();
//! let diagrams = Diagrams::load(["models/coffee/machine.puml", "models/coffee/environment.puml"])?;
//! let mut request = Request::default();
//! request.formulas.push("E<> CoffeeMachine.WeakCoffee".to_owned());
//! let report = Activities::new(diagrams, &request)?.check(&Session::default())?;
//! assert_eq!(report.verdict, Conclusion::Pass);
//! # Ok::<(), tazo_analysis::Error>(())
//! ```

mod activities;
mod answer;
mod report;
mod signals;
mod times;

pub use activities::{Activities, Request};
pub use answer::{TimedAnswer, TimedPath};
pub use report::{FaultView, Report};
pub use signals::OpenSignal;
pub use times::Times;
