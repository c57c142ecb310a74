//! Names of files, and files that appear whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Whether a file's name ends in this extension, in upper or lower case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Creates or replaces a file in one step.
pub fn replace(target: &Path, contents: &[u8]) -> io::Result<()> {
    replace_with(target, |file| file.write_all(contents))
}

/// As [`replace`], for contents that are written bit by bit.
pub fn replace_with(
    target: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut draft = draft(target)?;
    write(draft.as_file_mut())?;
    draft.persist(target)?;
    Ok(())
}

/// Fails if [`replace`] would, and changes nothing.
pub fn check_replaceable(target: &Path) -> io::Result<()> {
    draft(target).map(drop)
}

/// A temporary file beside `target`, with the permissions that `target` has or would get.
fn draft(target: &Path) -> io::Result<NamedTempFile> {
    let create = |path: &Path| File::create_new(path);
    let folder = target.parent().unwrap_or(target);
    let draft = (tempfile::Builder::new().prefix(".tazo-")).make_in(folder, create)?;
    // A rename would also replace a file that is read-only.
    match File::options().append(true).open(target) {
        Ok(old) => (draft.as_file()).set_permissions(old.metadata()?.permissions())?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error),
    }
    Ok(draft)
}
