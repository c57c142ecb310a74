//! The files that a command writes.
//!
//! A command claims each of them from [`Outputs`] before its work begins, so that a slip in a path
//! costs neither an input nor the night's work. The [`OutputFile`] that it gets appears whole or
//! not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{self, Path, PathBuf};

use tazo_analysis::{Error, Result};
use tazo_frontend::Format;
use tazo_frontend::uml::Diagrams;
use tazo_support::file::{check_replaceable, has_extension, replace_with};

/// The most symbolic links that are followed in a row, as in Linux.
const MAX_LINKS: usize = 40;

/// How much of an XML file is searched for UPPAAL's root element.
const XML_HEAD_BYTES: u64 = 1 << 20;

/// The files of one run: those that it reads, and those that it has claimed for writing.
pub struct Outputs {
    inputs: Vec<PathBuf>,
    spared: HashSet<FileId>,
    claimed: HashSet<FileId>,
}

impl Outputs {
    /// The outputs of a run that reads these files.
    pub fn sparing(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let inputs = Vec::from_iter(inputs.into_iter().map(|path| path.as_ref().to_owned()));
        Self {
            spared: inputs.iter().map(|path| FileId::of(path)).collect(),
            inputs,
            claimed: HashSet::new(),
        }
    }

    /// The files that the run reads, as the user spelt them.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Fails if the file is an input, another output or an existing model, or cannot be written.
    pub fn claim(&mut self, path: &Path) -> Result<OutputFile> {
        self.claim_unless(path, |path| is_automata(path) || Diagrams::recognises(path))
    }

    /// As [`claim`](Self::claim), but an export may replace a model of timed automata.
    pub fn claim_for_export(&mut self, path: &Path) -> Result<OutputFile> {
        self.claim_unless(path, |path| Diagrams::recognises(path))
    }

    fn claim_unless(&mut self, path: &Path, is_model: fn(&Path) -> bool) -> Result<OutputFile> {
        let refuse = |why| {
            let message = format!("{why}, so it cannot be an output; give another name");
            Err(Error::in_file(path, None, message))
        };
        let file = OutputFile::new(path);
        let is_stored = path.is_file() || !path.exists();
        if is_stored && self.spared.contains(&FileId::of(path)) {
            return refuse("it is one of the inputs");
        }
        if let Some(target) = &file.target {
            if target.is_file() && (is_model(path) || is_model(target)) {
                return refuse("it holds a model or its queries");
            }
            if !self.claimed.insert(FileId::of(path)) {
                return refuse("another option writes it already");
            }
            check_replaceable(target).map_err(Error::io("write", path))?;
        }
        Ok(file)
    }
}

/// A file to write.
pub struct OutputFile {
    path: PathBuf,
    /// The file to replace. None for a stream: a device, a pipe or an open file descriptor.
    target: Option<PathBuf>,
}

impl OutputFile {
    fn new(path: &Path) -> Self {
        let target = resolve(path);
        let is_stream =
            is_descriptor(&target) || path.exists() && !path.is_file() && !path.is_dir();
        Self {
            path: path.to_owned(),
            target: (!is_stream).then_some(target),
        }
    }

    /// The path as the user spelt it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a write would replace a file that holds something.
    pub fn has_contents(&self) -> bool {
        (self.target.as_ref()).is_some_and(|it| it.metadata().is_ok_and(|it| it.len() > 0))
    }

    /// Creates or replaces the file in one step, or adds to the stream.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<()> {
        self.write_with(|stream| stream.write_all(contents.as_ref()))
    }

    /// As [`Self::write`], for contents that are written bit by bit.
    pub fn write_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let written = match &self.target {
            Some(target) => replace_with(target, write),
            // Opened anew, a redirected stdout would have a position of its own in the file.
            None if FileId::of(&self.path) == FileId::of(Path::new("/dev/stdout")) => {
                return super::print_with(write);
            }
            None => (File::options().append(true).open(&self.path))
                .and_then(|mut stream| write(&mut stream)),
        };
        written.map_err(Error::io("write", &self.path))
    }
}

/// What all the names of one file have in common.
#[derive(PartialEq, Eq, Hash)]
enum FileId {
    /// The device and the inode, which hard links share too.
    #[cfg(unix)]
    Inode(u64, u64),
    Path(PathBuf),
}

impl FileId {
    fn of(path: &Path) -> Self {
        #[cfg(unix)]
        if let Ok(metadata) = path.metadata() {
            use std::os::unix::fs::MetadataExt;
            return Self::Inode(metadata.dev(), metadata.ino());
        }
        Self::Path(path.canonicalize().unwrap_or_else(|_| resolve(path)))
    }
}

/// Where a path leads, even if no file is there yet. A file descriptor is not followed.
fn resolve(path: &Path) -> PathBuf {
    let mut path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for _ in 0..MAX_LINKS {
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        let Some((folder, name)) = folder.zip(path.file_name()) else {
            break;
        };
        path = folder.join(name);
        match fs::read_link(&path) {
            Ok(link) if !is_descriptor(&path) => path = folder.join(link),
            _ => break,
        }
    }
    path
}

/// Whether a resolved path is in `/dev/fd`, where `/dev/stdout` leads.
fn is_descriptor(path: &Path) -> bool {
    fs::canonicalize("/dev/fd").is_ok_and(|descriptors| path.parent() == Some(&descriptors))
}

/// Whether a file holds timed automata or queries. Reports end in `.xml` too, so there, and under
/// an unknown extension, the root element tells.
fn is_automata(path: &Path) -> bool {
    match Format::of(path) {
        Some(Format::UppaalXml) | None => has_extension(path, "q") || has_nta_element(path),
        Some(_) => true,
    }
}

fn has_nta_element(path: &Path) -> bool {
    let mut head = Vec::new();
    // What cannot be read is no model to tazo.
    let _ = File::open(path).and_then(|file| file.take(XML_HEAD_BYTES).read_to_end(&mut head));
    let (text, ..) = encoding_rs::UTF_8.decode(&head);
    text.trim_start().starts_with('<') && text.contains("<nta")
}
