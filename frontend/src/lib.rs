//! Reads model files into networks and queries for `tazo-checker`.
//!
//! A [`Model`] comes from UPPAAL's `.xml`, `.xta` or `.ta`, or from TChecker's `.tck`. It holds
//! the network, compiles queries about it, and leads from any part of it back to the text.
//! Whatever is wrong with an input is a [`Diagnostic`].
//!
//! The default feature `uml` adds the modules `uml`, which reads and checks diagrams, and `layout`,
//! which places graphs. Without it, their dependencies are not built.
//!
//! ```
//! use tazo_frontend::{Format, Loader};
//!
//! let text = "
//!     const int N = 2;
//!     typedef int[1, N] id_t;
//!     process Lamp(const id_t id) {
//!         clock x;
//!         state off, on { x <= 5 * id };
//!         init off;
//!         trans off -> on { assign x = 0; }, on -> off { guard x >= 3; };
//!     }
//!     system Lamp;";
//! let mut model = Loader::new().set("N", 3).parse("lamps.xta", Format::UppaalXta, text)?;
//! assert_eq!(model.network().clocks[2].name, "Lamp(3).x");
//!
//! let all_on = model.query("E<> forall (i : id_t) Lamp(i).on").unwrap();
//! assert!(all_on.query.is_ok());
//!
//! let misspelt = model.query("E<> Lamp(1).onn").unwrap().query.unwrap_err();
//! assert_eq!(misspelt.message, "`onn` is not a location or a variable of `Lamp(1)`");
//! assert_eq!(misspelt.excerpt.unwrap().position.column, 13);
//! # Ok::<(), tazo_frontend::Diagnostic>(())
//! ```

mod diagnostic;
mod formats;
#[cfg(feature = "uml")]
mod graph;
#[cfg(feature = "uml")]
mod ids;
mod input;
#[cfg(feature = "uml")]
pub mod layout;
mod lower;
mod model;
mod syntax;
#[cfg(feature = "uml")]
pub mod uml;

pub use diagnostic::{Diagnostic, DiagnosticKind, Element, Excerpt, Position};
pub use formats::Format;
pub use model::{
    Counts, EdgeSource, Label, Loader, LocationSource, Model, ModelQuery, list_queries,
};
pub use syntax::system::SavedResult;
pub use syntax::template::Point;
