//! What is simulated or compared: timed automata, or timed activities translated into them.

use std::path::{Path, PathBuf};

use tazo_analysis::sweep::Constants;
use tazo_analysis::{Error, Message, Result};
use tazo_checker::network::Site;
use tazo_checker::trace::Time;
use tazo_checker::{Fault, Overflow};
use tazo_frontend::Model;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::timed::{Options, Translation};
use tazo_support::text;

use crate::output;

pub enum Subject {
    Automata(Box<Model>),
    Activities(Box<Translation>),
}

impl Subject {
    /// Reads one model, or any number of UML files. `FILE#NAME` picks an activity from a file.
    pub fn load(
        arguments: &[PathBuf],
        constants: &Constants,
        overflow: Option<Overflow>,
    ) -> Result<Self> {
        let (paths, names): (Vec<_>, Vec<_>) = arguments.iter().map(|it| split(it)).unzip();
        if paths.iter().all(Diagrams::recognises) {
            if !constants.is_empty() {
                return Err(Error::Usage(
                    "--set is for automata, not for UML".to_owned(),
                ));
            }
            let diagrams = activities(&paths, &names)?;
            diagrams.warnings.iter().for_each(output::note);
            let translation = Translation::new(diagrams, &Options::default())?;
            translation.warnings().iter().for_each(output::note);
            return Ok(Self::Activities(Box::new(translation)));
        }
        for path in &paths {
            std::fs::metadata(path).map_err(Error::io("read", path))?;
        }
        let ([path], [None]) = (&paths[..], &names[..]) else {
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

/// A path, and the name after its `#` unless that is part of a file's name.
pub fn split(argument: &Path) -> (PathBuf, Option<String>) {
    match argument.to_str().and_then(|it| it.rsplit_once('#')) {
        Some((path, name)) if !argument.exists() => (path.into(), Some(name.to_owned())),
        _ => (argument.to_owned(), None),
    }
}

/// The activities that are named, those of the files without a name, and all that they call.
fn activities(paths: &[PathBuf], names: &[Option<String>]) -> Result<Diagrams> {
    let is_first = |(index, path): &(usize, &PathBuf)| !paths[..*index].contains(path);
    let mut diagrams = Diagrams::load(paths.iter().enumerate().filter(is_first).map(|it| it.1))?;
    let all = &diagrams.activities;
    let mut kept = Vec::new();
    for (path, name) in paths.iter().zip(names) {
        let file = path.display().to_string();
        let own = || (0..all.len()).filter(|&it| *all[it].origin.file == file);
        let is_meant = |it: &usize| name.as_ref().is_none_or(|name| same(name, &all[*it].name));
        if let Some(name) = name.as_ref().filter(|_| !own().any(|it| is_meant(&it))) {
            let known: Vec<_> = own().map(|it| all[it].name.as_str()).collect();
            let message = format!("no activity is named {name}; it has: {}", known.join(", "));
            return Err(Error::in_file(path, None, text::one_line(&message)));
        }
        kept.extend(own().filter(is_meant));
    }
    if all.is_empty() {
        return Err(Error::in_file(&paths[0], None, "it holds no activity"));
    }
    if names.iter().any(Option::is_some) {
        diagrams.select(kept);
    }
    Ok(diagrams)
}

/// Names in diagrams match in any case.
pub fn same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}
