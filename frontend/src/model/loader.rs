//! Choosing a reader and running it.

use std::path::Path;

use tazo_checker::network::Site;
use tazo_checker::{Overflow, limits};

use crate::formats::{Format, tchecker, uppaal};
use crate::input::source::{Source, read_bytes};
use crate::lower::Lowerer;
use crate::syntax::Dialect;
use crate::syntax::system::Item;
use crate::{Diagnostic, DiagnosticKind, Model};

/// Reads models, with some of their constants changed if need be.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    constants: Vec<(String, i32)>,
    overflow: Option<Overflow>,
}

impl Loader {
    /// A loader that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the value of an integer or Boolean constant: a global one such as `N`, that of one
    /// process such as `P(1).k`, or that of all the processes of a template such as `P.k`. Loading fails
    /// if the model has no such constant.
    #[must_use]
    pub fn set(mut self, name: &str, value: i32) -> Self {
        self.constants.retain(|(other, _)| other != name);
        self.constants.push((name.to_owned(), value));
        self
    }

    /// Replaces the format's own rule for arithmetic past 32 bits; see [`Model::overflow`].
    #[must_use]
    pub fn overflow(mut self, overflow: Overflow) -> Self {
        self.overflow = Some(overflow);
        self
    }

    /// Reads a file in the format that its extension stands for.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model, Diagnostic> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let bytes = read_bytes(path)?;
        let format = Format::of(path).ok_or_else(|| {
            let message = "a model's file name must end in .xml, .xta, .ta or .tck";
            Diagnostic::in_file(DiagnosticKind::Unreadable, &name, message)
        })?;
        self.parse(&name, format, bytes)
    }

    /// Reads the contents of a file. Positions refer to the file as `name`.
    pub fn parse(
        &self,
        name: &str,
        format: Format,
        contents: impl AsRef<[u8]>,
    ) -> Result<Model, Diagnostic> {
        let (source, _) = Source::decode_lossy(name, contents.as_ref())?;
        with_deep_stack(|| self.read(source, format))
    }

    fn read(&self, source: Source, format: Format) -> Result<Model, Diagnostic> {
        let (dialect, overflow) = match format {
            Format::TChecker => (Dialect::TChecker, Overflow::Error),
            _ => (Dialect::Current, Overflow::Wrap),
        };
        let overflow = self.overflow.unwrap_or(overflow);
        let mut model = Model {
            lowerer: Lowerer::new(dialect, overflow, &self.constants),
            overrides: self.constants.clone(),
            templates: 0,
            queries: Vec::new(),
            warnings: Vec::new(),
        };
        let result = model.read(source, format);
        let sites = &model.lowerer.texts.sites;
        result.map_err(|error| error.into_diagnostic(sites))?;
        // Lowering counts levels of the text, a few of which make several in the network.
        model.network().validate().map_err(|invalid| {
            sites.diagnostic(DiagnosticKind::Limit, Site::default(), invalid.to_string())
        })?;
        model.check_start(format)?;
        Ok(model)
    }
}

impl Model {
    fn read(&mut self, source: Source, format: Format) -> crate::input::error::Result<()> {
        let texts = &mut self.lowerer.texts;
        if format == Format::TChecker {
            let system;
            (system, self.warnings) = tchecker::parse(texts, source)?;
            self.templates = system.processes.len();
            return self.lowerer.tchecker(system);
        }
        let mut system = uppaal::parse(texts, source, format)?;
        self.templates = system
            .items
            .iter()
            .filter(|item| matches!(item, Item::Template(_)))
            .count();
        self.queries = std::mem::take(&mut system.queries);
        self.warnings = std::mem::take(&mut system.warnings);
        self.lowerer.uppaal(&system)
    }

    /// UPPAAL refuses a model without an initial state. TChecker finds nothing reachable in it.
    fn check_start(&mut self, format: Format) -> Result<(), Diagnostic> {
        let Some(id) = self.network().unable_to_start(self.overflow()) else {
            return Ok(());
        };
        let process = &self.network().processes[id.index()];
        let template = &self.lowerer.members[id.index()].template;
        let start = &template.locations[process.initial[0].index()];
        let site = (start.invariant.first()).map_or(start.site, |label| label.site);
        let message = format!(
            "the invariant of `{}` is false at the start, so the model has no initial state",
            process.name
        );
        let sites = &self.lowerer.texts.sites;
        if format != Format::TChecker {
            return Err(sites.diagnostic(DiagnosticKind::Invalid, site, message));
        }
        let message = message + ", and every `A[]` holds";
        (self.warnings).push(sites.diagnostic(DiagnosticKind::Warning, site, message));
        Ok(())
    }
}

/// Runs a reader with enough stack for the deepest nesting allowed, whatever thread called it.
pub(super) fn with_deep_stack<T: Send>(read: impl FnOnce() -> T + Send) -> T {
    const STACK_BYTES: usize = 32 << 20;
    let mut read = Some(limits::inherited(read));
    let mut run = || read.take().map(|read| read());
    let on_thread = std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(scope, &mut run).ok()?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    // Where no thread can be started, the caller's stack is enough for all but the deepest input.
    on_thread.or_else(run).expect("the reader runs once")
}
