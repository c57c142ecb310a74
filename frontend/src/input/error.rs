//! A fault at a [`Site`], before it is worked out into a [`Diagnostic`].

use tazo_checker::limits::poll;
use tazo_checker::network::Site;

use crate::input::limits::Limit;
use crate::input::sites::Sites;
use crate::{Diagnostic, DiagnosticKind};

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub cause: Cause,
    pub site: Site,
    pub message: Box<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Syntax,
    /// The elements of an XML file are wrong, whatever the syntax of their text.
    Structure,
    /// Wrong whatever the values of the constants.
    Type,
    /// Wrong with these values of the constants.
    Value,
    /// A range or an array has no elements with these values of the constants.
    Empty,
    /// A constant is needed. Unrolling a quantifier may provide one.
    NotConstant,
    Unsupported,
    Limit,
}

impl Cause {
    pub fn at(self, site: Site, message: impl Into<Box<str>>) -> Error {
        Error {
            cause: self,
            site,
            message: message.into(),
        }
    }
}

impl Limit {
    /// An error at `site` if `count` is past the limit. Whatever is counted takes time and memory,
    /// so this is a [`poll`] too.
    pub fn check(self, count: usize, site: Site) -> Result<()> {
        poll();
        if count > self.max {
            return Err(Cause::Limit.at(site, self.exceeded()));
        }
        Ok(())
    }
}

impl Error {
    pub fn into_diagnostic(self, sites: &Sites) -> Diagnostic {
        let kind = match self.cause {
            Cause::Syntax | Cause::Structure => DiagnosticKind::Syntax,
            Cause::Type | Cause::Value | Cause::Empty | Cause::NotConstant => {
                DiagnosticKind::Invalid
            }
            Cause::Unsupported => DiagnosticKind::Unsupported,
            Cause::Limit => DiagnosticKind::Limit,
        };
        sites.diagnostic(kind, self.site, self.message.into())
    }
}
