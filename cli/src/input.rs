//! Reads the files named on the command line.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use foldcheck_ir::Source;
use foldcheck_ir::limits::MAX_SOURCE_BYTES;

use crate::Error;

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path) -> Result<Arc<Source>, Error> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin {
        "<stdin>".into()
    } else {
        path.display().to_string()
    };
    let mut bytes = Vec::new();
    // One byte more, so that the parser sees a file past its limit and says so.
    let limit = MAX_SOURCE_BYTES as u64 + 1;
    let read = match is_stdin {
        true => io::stdin().take(limit).read_to_end(&mut bytes),
        false => {
            std::fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes))
        }
    };
    read.map_err(|error| Error::usage(format_args!("cannot read {name}: {error}")))?;
    let source = Source::new(name, bytes);
    foldcheck_ir::check_readable(&source)?;
    Ok(source)
}
