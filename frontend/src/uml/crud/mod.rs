//! Checks that use cases keep to the lifecycles of the objects that they create, read, update and
//! delete.
//!
//! ```
//! use tazo_frontend::uml::crud::{Settings, UseCases};
//! use tazo_frontend::uml::{Diagrams, FindingKind};
//!
//! let text = "@startuml\nstart\n:get member;\n:update member;\nstop\n@enduml";
//! let (diagrams, settings) = (Diagrams::parse("rename.puml", text)?, Settings::default());
//! let outcome = UseCases::new(&diagrams, &settings)?.check(&Default::default());
//! assert_eq!(outcome.findings[0].kind, FindingKind::Violation);
//! assert!(outcome.findings[0].message.contains("the read on line 3 may find nothing"));
//! # Ok::<(), tazo_frontend::Diagnostic>(())
//! ```

mod automata;
mod check;
mod coverage;
mod model;
mod reading;
mod storyboard;

pub use check::Outcome;
pub use coverage::{Action, Guard, Reading, Usage};
pub use model::lifecycle::Event;
pub use reading::{Account, Effect, Settings, UseCases};
pub use storyboard::{Choice, Destination, Entry, Form, Label, Screen, Storyboard};
