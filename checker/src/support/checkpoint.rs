//! The folder in which searches are saved: a file for each, which is replaced whole or not at all.
//!
//! A file is [`MAGIC`], the [`VERSION`], an [`Identity`], the search's own contents, and the XXH3
//! checksum of all that. Everything is in [Borsh](https://borsh.io), which is little-endian.

use std::fmt::{self, Debug, Write as _};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::limits::poll;
use crate::network::Network;
use crate::{Options, Query, Undecided};

const MAGIC: [u8; 16] = *b"tazo checkpoint\n";
/// Changes with the layout of anything that is saved, and with the order of any state's successors.
const VERSION: u32 = 1;
const EXTENSION: &str = "checkpoint";
/// The extension of a file that is being written.
const UNFINISHED: &str = "partial";
const HEADER_BYTES: u64 = (MAGIC.len() + size_of::<u32>() + size_of::<Identity>()) as u64;
const BUFFER_BYTES: usize = 256 << 10;

/// The time between saves is a quarter of the time so far, within these bounds.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_INTERVAL: Duration = Duration::from_secs(600);
/// It is also at least this many times what the last save took.
const WORK_PER_SAVE: u32 = 20;

pub(crate) type Reader = BufReader<File>;
pub(crate) type Writer = BufWriter<Summing>;

/// A digest of how something prints, which is the same on every machine.
pub(crate) fn digest(value: impl Debug) -> u128 {
    struct Hashing(Xxh3Default);
    impl fmt::Write for Hashing {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            poll();
            self.0.update(text.as_bytes());
            Ok(())
        }
    }
    let mut hashing = Hashing(Xxh3Default::new());
    write!(hashing, "{value:?}").expect("hashing cannot fail");
    hashing.0.digest128()
}

/// The digests of the network, of the queries, and of the options that a search depends on.
#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(crate) struct Identity([u128; 3]);

impl Identity {
    pub fn new(network: &Network, queries: &[Query], options: &Options) -> Self {
        let it = options;
        let given = (it.order, it.reductions, it.overflow, it.trace, it.seed);
        let hidden = (
            it.least_width,
            it.local_time_rounds,
            it.stresses_store,
            it.forces_stubborn_sets,
            it.keeps_unit,
        );
        Self([digest(network), digest(queries), digest((given, hidden))])
    }

    /// What the other identity is of, unless it is of the same.
    pub fn difference(self, other: Self) -> Option<String> {
        let names = ["another model", "other queries", "other options"];
        let differing = (0..names.len()).filter(|&part| self.0[part] != other.0[part]);
        let names: Vec<_> = differing.map(|part| names[part]).collect();
        (!names.is_empty()).then(|| names.join(" and "))
    }
}

/// A file that is being written, and the checksum of what it has so far.
pub(crate) struct Summing(File, Xxh3Default);

impl Write for Summing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A folder whose files have been checked, and that no other process is using.
pub(crate) struct Checkpoint {
    folder: PathBuf,
    identity: Identity,
    opened: Instant,
    /// Whether the last save failed.
    has_failed: AtomicBool,
    _lock: Option<File>,
}

fn refusal(path: &Path, cause: impl fmt::Display) -> Undecided {
    Undecided::Checkpoint(format!("{}: {cause}", path.display()))
}

impl Checkpoint {
    /// Opens or creates a folder. If any file in it is refused, nothing is changed.
    pub fn open(folder: &Path, identity: Identity) -> Result<Self, Undecided> {
        let mut checkpoint = Self {
            folder: folder.to_owned(),
            identity,
            opened: Instant::now(),
            has_failed: AtomicBool::new(false),
            _lock: None,
        };
        let unusable = |error| refusal(folder, error);
        match fs::create_dir_all(folder) {
            // Each save tries again, and warns.
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::StorageFull | ErrorKind::QuotaExceeded
                ) =>
            {
                return Ok(checkpoint);
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                return Err(refusal(folder, "it is not a folder"));
            }
            created => created.map_err(unusable)?,
        }
        let lock = checkpoint
            ._lock
            .insert(File::open(folder).map_err(unusable)?);
        // Some network file systems have no locks; there the search goes on without.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(refusal(folder, "another search is using it"));
        }
        let paths = fs::read_dir(folder).and_then(|it| it.map(|it| Ok(it?.path())).collect());
        let mut paths: Vec<PathBuf> = paths.map_err(unusable)?;
        paths.retain(|path| path.extension().is_some_and(|it| it == EXTENSION));
        paths.sort();
        for path in paths {
            match checkpoint.objection(&path) {
                Ok(None) => {}
                Ok(Some(cause)) => return Err(refusal(&path, cause)),
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                    return Err(refusal(&path, "it is damaged: it is cut short"));
                }
                Err(error) => return Err(refusal(&path, error)),
            }
        }
        Ok(checkpoint)
    }

    /// Why a file cannot be gone on from, if it cannot.
    fn objection(&self, path: &Path) -> io::Result<Option<String>> {
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
        let mut header = [0; HEADER_BYTES as usize];
        reader.read_exact(&mut header)?;
        let (magic, version, identity): ([u8; 16], u32, Identity) = borsh::from_slice(&header)?;
        if magic != MAGIC {
            return Ok(Some("it is damaged, or is no checkpoint".into()));
        }
        if version != VERSION {
            let cause =
                format!("its format is version {version}, and this tazo reads version {VERSION}");
            return Ok(Some(cause));
        }
        let contents = (reader.get_ref().metadata()?.len()).saturating_sub(HEADER_BYTES + 8);
        let (mut summed, mut sum) = ((&mut reader).take(contents), Xxh3Default::new());
        sum.update(&header);
        while let bytes @ [_, ..] = summed.fill_buf()? {
            poll();
            sum.update(bytes);
            let read = bytes.len();
            summed.consume(read);
        }
        if u64::deserialize_reader(&mut reader)? != sum.digest() {
            return Ok(Some("it is damaged: its checksum is wrong".into()));
        }
        Ok((self.identity.difference(identity)).map(|other| format!("it is of {other}")))
    }

    /// The file of the search that this describes.
    pub fn path(&self, search: impl Debug) -> PathBuf {
        (self.folder).join(format!("{:016x}.{EXTENSION}", digest(search) as u64))
    }

    /// The contents of a search's file, if it has one.
    pub fn read(path: &Path) -> io::Result<Option<Reader>> {
        let mut file = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        file.seek(SeekFrom::Start(HEADER_BYTES))?;
        Ok(Some(BufReader::with_capacity(BUFFER_BYTES, file)))
    }

    /// The refusal of a file whose checksum is right, but whose contents could not be taken up.
    pub fn unreadable(path: &Path, error: io::Error) -> Undecided {
        refusal(path, format_args!("it cannot be read: {error}"))
    }

    /// When a search is to be saved next, if its last save has just taken so long.
    pub fn next_save(&self, last: Duration) -> Instant {
        let interval = (self.opened.elapsed() / 4).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
        Instant::now() + interval.max(last * WORK_PER_SAVE)
    }

    /// Gives whether a file could be [replaced](Self::replace). The first of a series of failures is a
    /// warning.
    pub fn save(
        &self,
        path: &Path,
        options: &Options,
        contents: impl FnOnce(&mut Writer) -> io::Result<()>,
    ) -> bool {
        let saved = self.replace(path, contents);
        let had_failed = self.has_failed.swap(saved.is_err(), Relaxed);
        if let (Err(error), Some(warn), false) = (&saved, &options.warn, had_failed) {
            let folder = self.folder.display();
            warn(&format!("the search cannot be saved in {folder}: {error}"));
        }
        saved.is_ok()
    }

    /// Replaces a search's file. If that fails, the old one stays.
    pub fn replace(
        &self,
        path: &Path,
        contents: impl FnOnce(&mut Writer) -> io::Result<()>,
    ) -> io::Result<()> {
        let unfinished = path.with_extension(UNFINISHED);
        (self.write(&unfinished, contents))
            .and_then(|()| fs::rename(&unfinished, path))
            .inspect_err(|_| _ = fs::remove_file(&unfinished))
    }

    /// Removes the file of the search that this describes, if there is one.
    pub fn remove(&self, search: impl Debug) {
        _ = fs::remove_file(self.path(search));
    }

    fn write(
        &self,
        path: &Path,
        contents: impl FnOnce(&mut Writer) -> io::Result<()>,
    ) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let summing = Summing(File::create(path)?, Xxh3Default::new());
        let mut writer = BufWriter::with_capacity(BUFFER_BYTES, summing);
        (MAGIC, VERSION, self.identity).serialize(&mut writer)?;
        contents(&mut writer)?;
        let Summing(mut file, sum) = writer.into_inner()?;
        sum.digest().serialize(&mut file)?;
        // The old file must not give way to one that a power cut would leave empty.
        file.sync_data()
    }
}
