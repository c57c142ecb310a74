//! A model that is loaded once and asked many times.

use std::path::{self, Path, PathBuf};

use tazo_frontend::{Format, Loader};
use tazo_support::order::InOrder;

use crate::answer::Answer;
use crate::error::{Error, Result};
use crate::message::Message;
use crate::queries::Queries;
use crate::session::Session;

/// A network of timed automata that answers queries given as text.
///
/// Asking changes nothing, so no answer depends on what was asked before, and several threads may
/// ask at once.
#[derive(Clone, Debug)]
pub struct Model {
    source: tazo_frontend::Model,
    /// The file that the model was read from, beside which its query file would be.
    path: Option<PathBuf>,
}

impl Model {
    /// Reads a `.xml`, `.xta`, `.ta` or `.tck` file. The loader may change its constants.
    pub fn load(path: impl AsRef<Path>, loader: &Loader) -> Result<Self> {
        Ok(Self {
            source: loader.load(&path)?,
            // The current folder may be another by the time that queries are asked.
            path: path::absolute(path).ok(),
        })
    }

    /// Reads the contents of a file. Positions refer to the file as `name`.
    pub fn parse(
        name: &str,
        format: Format,
        contents: impl AsRef<[u8]>,
        loader: &Loader,
    ) -> Result<Self> {
        let source = loader.parse(name, format, contents)?;
        Ok(Self { source, path: None })
    }

    /// What was read but may not say what its author meant.
    pub fn warnings(&self) -> Vec<Message> {
        self.source.warnings().iter().map(Message::from).collect()
    }

    /// The frontend's model, with the network and the way back to its text.
    pub fn source(&self) -> &tazo_frontend::Model {
        &self.source
    }

    /// Answers one query. It is an error if the query does not compile, unless that is because it
    /// is of a kind that tazo does not check: then its verdict is `unsupported`.
    pub fn verify(&self, formula: &str, session: &Session) -> Result<Answer> {
        let mut only = None;
        self.verify_each(&Queries::formulas([formula]), session, |it| only = Some(it))?;
        let mut answer = only.expect("each formula gets an answer");
        (answer.refusal.take()).map_or(Ok(answer), |diagnostic| Err(Error::Input(*diagnostic)))
    }

    /// Calls `take` with the answer to each query in turn, as soon as it and those before it are known.
    /// Queries that need the same abstraction share one exploration, and explorations take turns. A query that does not compile gets the
    /// verdict `error` or `unsupported`, and the others are still checked.
    pub fn verify_each(
        &self,
        queries: &Queries,
        session: &Session,
        mut take: impl FnMut(Answer),
    ) -> Result<()> {
        // Compiling a query adds to the network, and a limit may leave it half changed.
        let mut source = self.source.clone();
        match session.within(|| queries.compile(&mut source, self.path.as_deref())) {
            Ok(compiled) => {
                let mut in_order = InOrder::default();
                let take = |index, it| in_order.push(index, it).into_iter().for_each(&mut take);
                session.answer_each(&source, &compiled?, take)
            }
            Err(Error::Stopped(stop)) => {
                queries.unread(stop).into_iter().for_each(take);
                Ok(())
            }
            Err(error) => Err(error),
        }
    }
}
