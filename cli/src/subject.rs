//! What is simulated or compared: timed automata, or timed activities translated into them.

use std::path::PathBuf;

use tazo_analysis::sweep::Constants;
use tazo_analysis::{Error, Message, Result};
use tazo_checker::network::Site;
use tazo_checker::trace::Time;
use tazo_checker::{Fault, Overflow};
use tazo_frontend::Model;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::timed::{Options, Translation};

use crate::output;

pub enum Subject {
    Automata(Box<Model>),
    Activities(Box<Translation>),
}

impl Subject {
    /// Reads one model, or any number of UML files. `FILE#NAME` picks an activity from a file.
    pub fn load(
        paths: &[PathBuf],
        constants: &Constants,
        overflow: Option<Overflow>,
        queue: Option<u8>,
    ) -> Result<Self> {
        if paths.iter().all(Diagrams::recognises) {
            if !constants.is_empty() {
                return Err(Error::Usage(
                    "--set is for automata, not for UML".to_owned(),
                ));
            }
            let diagrams = Diagrams::load(paths)?;
            if diagrams.activities.is_empty() {
                return Err(Error::in_file(&paths[0], None, "it holds no activity"));
            }
            diagrams.warnings.iter().for_each(output::note);
            let mut options = Options::default();
            options.queue = queue.map(usize::from);
            let translation = Translation::new(diagrams, &options)?;
            translation.warnings().iter().for_each(output::note);
            return Ok(Self::Activities(Box::new(translation)));
        }
        let files = Vec::from_iter(paths.iter().map(Diagrams::file_of));
        for file in &files {
            std::fs::metadata(file).map_err(Error::io("read", file))?;
        }
        let ([path], true) = (paths, files == paths) else {
            let hint = "give one file of automata, or any number of UML files";
            return Err(Error::Usage(hint.to_owned()));
        };
        let model = constants.loader(overflow).load(path)?;
        model.warnings().iter().for_each(output::note);
        Ok(Self::Automata(Box::new(model)))
    }

    pub fn model(&self) -> &Model {
        match self {
            Self::Automata(model) => model,
            Self::Activities(translation) => translation.model(),
        }
    }

    pub fn translation(&self) -> Option<&Translation> {
        match self {
            Self::Automata(_) => None,
            Self::Activities(translation) => Some(translation),
        }
    }

    /// How many of the network's units make one of the user's.
    pub fn scale(&self) -> u32 {
        match self {
            Self::Automata(_) => 1,
            Self::Activities(translation) => translation.scale(),
        }
    }

    /// A time of the network, in the user's unit.
    pub fn shown(&self, time: Time) -> Time {
        time / i128::from(self.scale())
    }

    /// Warns of a result that has wrapped, in a constant or at this site.
    pub fn warn_of_wrap(&self, in_run: Option<Site>) {
        if let Some(warning) = self.model().wrap_warning(in_run) {
            output::warn(Message::from(&warning).message);
        }
    }

    /// An invalid evaluation, with its place in the user's text if it has one.
    pub fn blame(&self, fault: &Fault) -> String {
        match self {
            Self::Automata(model) => Message::of_fault(model, fault).message,
            Self::Activities(_) => fault.to_string(),
        }
    }
}

/// Names in diagrams match in any case.
pub fn same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}
