//! Queries as a user wrote them.

use std::path::Path;

use tazo_checker::Query;

use super::loader::with_deep_stack;
use crate::formats::uppaal;
use crate::input::sites::Sites;
use crate::input::source::{Source, read_bytes};
use crate::syntax::Texts;
use crate::syntax::parser::{Parser, one_line, split_queries, whole_query};
use crate::syntax::system::{QueryText, SavedResult};
use crate::{Diagnostic, Format, Model, Position};

/// A query, its origin, and what it compiled to. One that is only [listed](list_queries) has `()`
/// for that.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelQuery<Compiled = Result<Query, Diagnostic>> {
    /// The formula on one line, without comments.
    pub text: String,
    /// The author's comment; may be empty.
    pub comment: String,
    /// Where the formula starts.
    pub position: Position,
    /// The query's element in an XML file, such as `/nta/queries/query[1]/formula`.
    pub path: Option<String>,
    /// The result that UPPAAL saved with it.
    pub saved: Option<SavedResult>,
    /// The query, or why there is none. A statistical, strategy or chart query is a diagnostic of
    /// the kind [`Unsupported`](crate::DiagnosticKind::Unsupported).
    pub query: Compiled,
}

/// The queries of a model's file or of a `.q` file, without compiling the model or them. A file
/// whose extension is not that of a model is taken for a `.q` file.
pub fn list_queries(path: impl AsRef<Path>) -> Result<Vec<ModelQuery<()>>, Diagnostic> {
    let path = path.as_ref();
    let (source, _) = Source::decode_lossy(&path.display().to_string(), &read_bytes(path)?)?;
    let mut texts = Texts::default();
    let found = with_deep_stack(|| match Format::of(path) {
        Some(Format::TChecker) => Ok(Vec::new()),
        Some(Format::UppaalXml) => uppaal::xml_queries(&mut texts, source),
        Some(format) => uppaal::parse(&mut texts, source, format).map(|system| system.queries),
        None => {
            let file = texts.sites.add_text(source);
            split_queries(&mut texts.sites, file)
        }
    });
    let found = found.map_err(|error| error.into_diagnostic(&texts.sites))?;
    Ok(found
        .into_iter()
        .map(|text| described(&texts.sites, text, ()))
        .collect())
}

fn described<T>(sites: &Sites, text: QueryText, query: T) -> ModelQuery<T> {
    let fragment = sites.fragment(text.fragment);
    ModelQuery {
        text: one_line(sites, &text),
        position: sites.position_in(fragment, text.range.start as u32),
        path: fragment
            .element
            .as_ref()
            .map(|element| element.path.clone()),
        comment: text.comment,
        saved: text.saved,
        query,
    }
}

/// Empty queries, and those that are only a comment, are left out everywhere.
impl Model {
    /// Compiles the queries in the model's own file.
    pub fn own_queries(&mut self) -> Vec<ModelQuery> {
        self.compile(self.queries.clone())
    }

    /// Compiles one query. A quantifier in it adds a local cell to the [network](Self::network),
    /// which is no part of any state. Clone the model first to leave it as it is.
    pub fn query(&mut self, formula: &str) -> Option<ModelQuery> {
        let sites = &mut self.lowerer.texts.sites;
        let file = sites.add_text(Source::new("<query>", formula));
        let text = whole_query(sites, file, 0..formula.len())?;
        self.compile(vec![text]).pop()
    }

    /// Compiles the queries in a `.q` file.
    pub fn load_queries(&mut self, path: impl AsRef<Path>) -> Result<Vec<ModelQuery>, Diagnostic> {
        let path = path.as_ref();
        self.parse_queries(&path.display().to_string(), read_bytes(path)?)
    }

    /// Compiles the contents of a `.q` file. Positions refer to the file as `name`.
    pub fn parse_queries(
        &mut self,
        name: &str,
        contents: impl AsRef<[u8]>,
    ) -> Result<Vec<ModelQuery>, Diagnostic> {
        let (source, _) = Source::decode_lossy(name, contents.as_ref())?;
        let sites = &mut self.lowerer.texts.sites;
        let file = sites.add_text(source);
        let texts = split_queries(sites, file).map_err(|error| error.into_diagnostic(sites))?;
        Ok(self.compile(texts))
    }

    fn compile(&mut self, texts: Vec<QueryText>) -> Vec<ModelQuery> {
        let lowerer = &mut self.lowerer;
        let compile = |text: QueryText| {
            lowerer.texts.tokens = 0;
            let query = Parser::for_range(
                &mut lowerer.texts,
                text.fragment,
                text.range.clone(),
                lowerer.dialect,
            )
            .and_then(|mut parser| parser.query())
            .and_then(|syntax| lowerer.query(&syntax));
            let sites = &lowerer.texts.sites;
            described(
                sites,
                text,
                query.map_err(|error| error.into_diagnostic(sites)),
            )
        };
        with_deep_stack(|| texts.into_iter().map(compile).collect())
    }
}
