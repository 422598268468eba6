//! Temporary files and folders, which can all be removed at once when the process is interrupted.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A tool that is still running may add a file to a folder while that is removed.
const REMOVAL_ATTEMPTS: usize = 8;

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hidden file or folder, removed when dropped.
pub struct Temporary(PathBuf);

impl Temporary {
    pub fn folder_in(parent: &Path) -> io::Result<Self> {
        let mut live = live();
        let path = tempfile::tempdir_in(parent)?.keep();
        live.push(path.clone());
        Ok(Self(path))
    }

    pub fn file_in(parent: &Path, contents: impl AsRef<[u8]>) -> io::Result<Self> {
        let mut live = live();
        let usual = Permissions::from_mode(0o666);
        let (mut file, path) = tempfile::Builder::new()
            .permissions(usual)
            .tempfile_in(parent)?
            .keep()?;
        live.push(path.clone());
        drop(live);
        let temporary = Self(path);
        file.write_all(contents.as_ref())?;
        Ok(temporary)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes it permanent in one step, in place of any file at `target`.
    pub fn rename(self, target: &Path) -> io::Result<()> {
        let _not_being_removed = live();
        fs::rename(&self.0, target)
    }

    /// [`Self::rename`] for a file, but it fails if `target` exists.
    pub fn rename_to_new(self, target: &Path) -> io::Result<()> {
        let _not_being_removed = live();
        Ok(tempfile::TempPath::try_from_path(&self.0)?.persist_noclobber(target)?)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut live = live();
        remove(&self.0);
        live.retain(|path| *path != self.0);
    }
}

/// Removes them all, for a process that is about to end. Any later use of one waits forever.
pub fn remove_all() {
    let live = live();
    live.iter().for_each(|path| remove(path));
    std::mem::forget(live);
}

fn remove(path: &Path) {
    for _ in (0..REMOVAL_ATTEMPTS).take_while(|_| path.exists()) {
        // There is nobody to tell if this fails.
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    }
}
