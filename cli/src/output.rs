//! Writes the files named on the command line.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::Error;

/// Makes a write past `ulimit -f` an error like a full disk, where by default it kills the process.
/// Unlike ignoring the signal, a handler does not pass to the tools that are started.
pub fn survive_size_limits() {
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default())
        .expect("this signal may be handled");
}

/// Writes a file whole or not at all, since it may be the one that was read.
pub fn write(path: &Path, contents: &str) -> Result<(), Error> {
    let written = match fs::metadata(path) {
        Ok(old) if old.is_file() => replace(path, contents, old.permissions()),
        Err(_) if !path.is_symlink() => draft(path, contents).and_then(|draft| keep(draft, path)),
        // A device or a pipe, or a link to a file that is yet to be made.
        _ => fs::write(path, contents),
    };
    written.map_err(|error| Error::usage(format_args!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, contents: &str, permissions: Permissions) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    // Renaming would get past a file that is read-only.
    File::options().write(true).open(&target)?;
    let draft = draft(&target, contents)?;
    draft.as_file().set_permissions(permissions)?;
    keep(draft, &target)
}

/// A hidden file beside `target`, which goes when it is dropped.
fn draft(target: &Path, contents: &str) -> io::Result<tempfile::NamedTempFile> {
    let mut draft = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(target.parent().unwrap_or(target))?;
    draft.as_file_mut().write_all(contents.as_bytes())?;
    Ok(draft)
}

fn keep(draft: tempfile::NamedTempFile, target: &Path) -> io::Result<()> {
    Ok(draft.persist(target).map(drop)?)
}
