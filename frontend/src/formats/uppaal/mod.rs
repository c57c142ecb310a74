//! UPPAAL's file formats.

mod elements;
mod xml;

use crate::input::error::{Cause, Result};
use crate::input::source::Source;
use crate::syntax::parser::Parser;
use crate::syntax::system::{QueryText, System};
use crate::syntax::{Dialect, Texts};
use crate::{DiagnosticKind, Format};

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

/// No file says which syntax it is in, so the likelier is tried first.
fn in_either_dialect(
    texts: &mut Texts,
    format: Format,
    parse: impl Fn(&mut Texts, Dialect) -> Result<System>,
) -> Result<System> {
    let (likely, other, syntax) = match format {
        Format::UppaalTa => (Dialect::Old, Dialect::Current, "UPPAAL 4"),
        _ => (Dialect::Current, Dialect::Old, "UPPAAL 3.x"),
    };
    let first = match parse(texts, likely) {
        Err(error) if error.cause == Cause::Syntax => error,
        result => return result,
    };
    texts.tokens = 0;
    let second = parse(texts, other);
    let reach = |site| {
        texts
            .sites
            .position(site)
            .map_or((0, 0), |at| (at.line, at.column))
    };
    match second {
        // A slip such as `=>` for `imply` can make a model of today look old.
        Ok(mut system) if other == Dialect::Old => {
            let message =
                format!("only {syntax} allows this, so the whole model is read in its syntax");
            let warning = texts
                .sites
                .diagnostic(DiagnosticKind::Warning, first.site, message);
            system.warnings.push(warning);
            Ok(system)
        }
        Ok(system) => Ok(system),
        Err(second) if reach(second.site) > reach(first.site) => {
            let (line, column) = reach(first.site);
            let message = format!(
                "{} (in the syntax of {syntax}, which line {line}, column {column} needs)",
                second.message
            );
            Err(second.cause.at(second.site, message))
        }
        Err(_) => Err(first),
    }
}
