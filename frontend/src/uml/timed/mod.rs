//! Timed activities, translated into a network of timed automata.
//!
//! The network is the UPPAAL model that [`Translation::to_xml`] writes, read back in without
//! its coordinates.
//!
//! ```
//! use tazo_frontend::uml::Diagrams;
//! use tazo_frontend::uml::timed::{Options, Translation};
//!
//! let text = "@startuml\ntitle Clerk\nstart\n:Request<\n-> x when 12;\n:Report>\nstop\n@enduml";
//! let mut translation = Translation::new(Diagrams::parse("clerk.puml", text)?, &Options::default())?;
//! let report = translation.check_with(&tazo_checker::Options::default())?;
//! assert!(report.findings[0].message.starts_with("no enabled edge out of `Request` in Clerk"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The steps are: the `processes` that the tokens need; the `labels` and the names in them, whose
//! grammar is in `text`; the `signals` and their `values`; the `automata`; and the `translation`,
//! with its queries and its check.

mod automata;
mod labels;
mod names;
mod processes;
mod signals;
mod slot;
mod text;
mod translation;
mod types;
mod values;

pub use automata::automaton::Exchange;
pub use automata::ordering::Interleaving;
pub use signals::{Signal, likely_meant};
pub use text::message::Message;
pub use translation::{EndTime, EndTimes, Options, Part, Report, Token, Translation};
