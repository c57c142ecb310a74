//! UPPAAL's file formats.

pub(crate) mod document;
mod elements;
mod xml;

use crate::Format;
use crate::error::{Cause, Result};
use crate::source::Source;
use crate::syntax::parser::Parser;
use crate::syntax::tree::{QueryText, System};
use crate::syntax::{Dialect, Texts};

/// Parses a file in one of UPPAAL's formats.
pub(crate) fn parse(texts: &mut Texts, source: Source, format: Format) -> Result<System> {
    let file = texts.sites.add_text(source);
    if format == Format::UppaalXml {
        let root = elements::read(&mut texts.sites, file)?;
        return in_either_dialect(texts, format, |texts, dialect| {
            xml::system(texts, file, &root, dialect)
        });
    }
    in_either_dialect(texts, format, |texts, dialect| {
        let mut system = System::default();
        Parser::new(texts, file, dialect)?.system(&mut system)?;
        Ok(system)
    })
}

/// The queries of an XML file, whatever the state of the model in it.
pub(crate) fn xml_queries(texts: &mut Texts, source: Source) -> Result<Vec<QueryText>> {
    let file = texts.sites.add_text(source);
    let root = elements::read(&mut texts.sites, file)?;
    Ok(xml::queries(texts, file, &root))
}

/// No file says which syntax it is in. If it is in neither, the one that got further is blamed.
fn in_either_dialect(
    texts: &mut Texts,
    format: Format,
    parse: impl Fn(&mut Texts, Dialect) -> Result<System>,
) -> Result<System> {
    let (likely, other) = match format {
        Format::UppaalTa => (Dialect::Old, Dialect::Current),
        _ => (Dialect::Current, Dialect::Old),
    };
    let first = match parse(texts, likely) {
        Err(error) if error.cause == Cause::Syntax => error,
        result => return result,
    };
    texts.tokens = 0;
    parse(texts, other).map_err(|second| {
        let reach = |site| texts.sites.position(site).map(|at| (at.line, at.column));
        if reach(second.site) > reach(first.site) {
            second
        } else {
            first
        }
    })
}
