//! The results file: a line of JSON that names the format, then a line for each finished row.
//!
//! It is only ever appended to, so a kill can damage nothing but the last line. Of several lines
//! for one row, the last counts. A model that cannot be read has one line, without a formula, which
//! replaces those of its rows and is replaced by any of them.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tazo_analysis::{Error, Result, Stop, json};

use crate::event::{Event, Notify};
use crate::input::sheet::read_text;
use crate::process::Limits;
use crate::record::{Identity, Record};

const FORMAT: &str = "tazo-batch";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

/// A line below the header.
#[derive(Serialize, Deserialize)]
pub struct Line {
    #[serde(flatten)]
    pub record: Record,
    /// See [`key`](crate::job::key).
    pub key: String,
    pub limits: Limits,
    /// The folder that the model's name starts from. Older files lack it.
    #[serde(default)]
    pub root: Option<String>,
}

/// The last line of each row.
pub type Lines = IndexMap<Identity, Line>;

impl Line {
    /// Whether running the row again under these limits would tell nothing new.
    pub fn serves(&self, key: &str, limits: Limits) -> bool {
        let record = &self.record;
        let time = match record.met(Stop::TimeLimit) {
            true => limits.seconds == self.limits.seconds,
            false => limits.seconds >= self.limits.seconds.min(record.answer.seconds),
        };
        let memory = match record.met(Stop::MemoryLimit) {
            true => limits.bytes == self.limits.bytes,
            false => limits.bytes >= self.limits.bytes.min(record.peak_bytes),
        };
        self.key == key && time && memory && !record.met(Stop::Aborted)
    }
}

/// An open results file, locked against other batches.
pub struct Journal {
    file: File,
    path: PathBuf,
    root: String,
    earlier: Lines,
}

impl Journal {
    /// Opens or creates one, for models named from `root`. Any other file is left as it is.
    pub fn open(path: &Path, root: String, notify: Notify<'_>) -> Result<Self> {
        let mut options = File::options();
        let file = options.read(true).append(true).create(true).open(path);
        let file = file.map_err(Error::io("write", path))?;
        // Some network file systems have no locks; there the batch goes on without.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::in_file(path, None, "another batch is writing to it"));
        }
        let (earlier, whole_bytes) = parse(path, BufReader::new(&file), notify)?;
        let mut journal = Self {
            file,
            path: path.to_owned(),
            root,
            earlier,
        };
        if path.metadata().is_ok_and(|now| now.len() > whole_bytes) {
            let cut = File::options().write(true).open(path);
            (cut.and_then(|file| file.set_len(whole_bytes))).map_err(Error::io("write", path))?;
        }
        if whole_bytes == 0 {
            journal.write(&header())?;
        }
        Ok(journal)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Hands over what earlier runs wrote.
    pub fn take_earlier(&mut self) -> Lines {
        std::mem::take(&mut self.earlier)
    }

    pub fn append(&mut self, record: Record, key: &str, limits: Limits) -> Result<()> {
        self.write(&json::line(&Line {
            record,
            key: key.to_owned(),
            limits,
            root: Some(self.root.clone()),
        }))
    }

    fn write(&mut self, text: &str) -> Result<()> {
        (self.file.write_all(text.as_bytes())).map_err(Error::io("write", &self.path))
    }
}

fn header() -> String {
    json::line(&Header {
        format: FORMAT.to_owned(),
        version: VERSION,
    })
}

/// The rows of a batch that has run.
#[derive(Debug, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// The folder that the models' names start from, if it is known.
    #[serde(default)]
    pub root: Option<String>,
    /// The last record of each row.
    pub rows: Vec<Record>,
}

impl Results {
    /// Reads a results file, or a report as JSON. Each damaged row is left out, with a warning.
    pub fn read(path: &Path, notify: &dyn Fn(Event)) -> Result<Self> {
        let text = read_text(path)?;
        match serde_json::from_str(&text) {
            Ok(results) => Ok(results),
            Err(error) if text.contains("\"rows\":") => {
                Err(Error::in_file(path, None, error.to_string()))
            }
            Err(_) => {
                // An editor may have dropped the last line break.
                let (lines, _) = parse(path, (text + "\n").as_bytes(), notify)?;
                Ok(Self {
                    root: lines.last().and_then(|(_, line)| line.root.clone()),
                    rows: lines.into_values().map(|line| line.record).collect(),
                })
            }
        }
    }
}

/// The rows of a results file, and the length of the lines that are whole.
fn parse(path: &Path, mut reader: impl BufRead, notify: Notify<'_>) -> Result<(Lines, u64)> {
    let mut text = Vec::new();
    let first = io::Read::take(&mut reader, 4096).read_until(b'\n', &mut text);
    first.map_err(Error::io("read", path))?;
    if !text.ends_with(b"\n") && header().as_bytes().starts_with(&text) {
        return Ok((Lines::new(), 0));
    }
    let fault = |message: String| Err(Error::in_file(path, None, message));
    match serde_json::from_slice(&text) {
        Ok(Header { format, version }) if format == FORMAT && version == VERSION => {}
        Ok(Header { format, version }) if format == FORMAT => {
            return fault(format!(
                "its format is version {version}, and this tazo reads version {VERSION}"
            ));
        }
        _ => return fault("this is not a results file of `tazo batch`".to_owned()),
    }
    let (mut lines, mut whole_bytes) = (Lines::new(), text.len() as u64);
    // For each model, the formulas of its lines, and whether the last says that it cannot be read.
    let mut formulas = HashMap::<_, (Vec<String>, bool)>::new();
    for number in 2.. {
        text.clear();
        (reader.read_until(b'\n', &mut text)).map_err(Error::io("read", path))?;
        if !text.ends_with(b"\n") {
            break;
        }
        whole_bytes += text.len() as u64;
        match serde_json::from_slice::<Line>(&text) {
            Ok(line) => {
                let identity = line.record.identity();
                let is_unread = line.record.is_unread_model();
                let (known, was_unread) = formulas.entry(identity.subject.clone()).or_default();
                if std::mem::replace(was_unread, is_unread) || is_unread {
                    for formula in known.drain(..) {
                        let subject = identity.subject.clone();
                        lines.swap_remove(&Identity { subject, formula });
                    }
                }
                known.push(identity.formula.clone());
                lines.insert(identity, line);
            }
            Err(_) if text.trim_ascii().is_empty() => {}
            Err(_) => notify(Event::Warning(format!(
                "{}:{number}: damaged row",
                path.display()
            ))),
        }
    }
    Ok((lines, whole_bytes))
}
