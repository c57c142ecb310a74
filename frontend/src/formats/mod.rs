//! The file formats of automata: from a text to syntax trees.

pub(crate) mod tchecker;
pub(crate) mod uppaal;

use std::path::Path;

/// A file format for networks of timed automata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// UPPAAL's `.xml`.
    UppaalXml,
    /// UPPAAL's `.xta`.
    UppaalXta,
    /// UPPAAL's `.ta`: as `.xta`, but a text that fits both syntaxes is read in that of 3.x.
    UppaalTa,
    /// TChecker's `.tck`.
    TChecker,
}

impl Format {
    /// The format that a file's extension stands for, in upper or lower case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?.to_str()?;
        match extension.to_ascii_lowercase().as_str() {
            "xml" => Some(Self::UppaalXml),
            "xta" => Some(Self::UppaalXta),
            "ta" => Some(Self::UppaalTa),
            "tck" => Some(Self::TChecker),
            _ => None,
        }
    }
}
