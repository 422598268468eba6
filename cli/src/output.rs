//! Writes the files named on the command line.

use std::fs::{self, File, Permissions};
use std::io;
use std::path::Path;

use foldcheck_tool::temporary::Temporary;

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
        Err(_) if !path.is_symlink() => draft(path, contents).and_then(|draft| draft.rename(path)),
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
    fs::set_permissions(draft.path(), permissions)?;
    draft.rename(&target)
}

fn draft(target: &Path, contents: &str) -> io::Result<Temporary> {
    Temporary::file_in(target.parent().unwrap_or(target), contents)
}
