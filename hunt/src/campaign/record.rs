//! What a campaign has done so far, kept where an interruption can report it and save it.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use foldcheck_check::InternalError;

use crate::findings::coverage::{Counts, Coverage};
use crate::findings::{Cause, Error, Folder};

/// The coverage of one campaign, and the file that holds it.
pub struct Record {
    folder: Folder,
    /// Tells this campaign from others with the same command.
    run: String,
    /// There is no file until the first save.
    state: Mutex<(Coverage, Option<PathBuf>)>,
    /// Each cause that is known, and whether the campaign has met it.
    causes: Mutex<Vec<(Cause, bool)>>,
    internal_error: OnceLock<InternalError>,
}

impl Record {
    pub(super) fn new(folder: Folder, command: Vec<String>, run: String) -> Self {
        let state = Mutex::new((Coverage::new(command), None));
        Self {
            folder,
            run,
            state,
            causes: Mutex::default(),
            internal_error: OnceLock::new(),
        }
    }

    fn state(&self) -> MutexGuard<'_, (Coverage, Option<PathBuf>)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn causes(&self) -> MutexGuard<'_, Vec<(Cause, bool)>> {
        self.causes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut Coverage)) {
        change(&mut self.state().0);
    }

    /// Keeps the first error in foldcheck itself, and saves the `program` that gave it.
    pub(super) fn note_internal_error(
        &self,
        error: InternalError,
        program: Option<&str>,
    ) -> Result<(), Error> {
        match (self.internal_error.set(error), program) {
            (Ok(()), Some(program)) => self.folder.save_unexplained(program),
            _ => Ok(()),
        }
    }

    /// The first error in foldcheck itself. The campaign went on with the other programs.
    pub fn internal_error(&self) -> Option<&InternalError> {
        self.internal_error.get()
    }

    pub fn counts(&self) -> Counts {
        self.state().0.counts
    }

    pub fn save(&self) -> Result<(), Error> {
        match &mut *self.state() {
            (coverage, Some(file)) => self.folder.save_coverage(coverage, file)?,
            (coverage, file) => *file = Some(self.folder.add_coverage(coverage, &self.run)?),
        }
        Ok(())
    }
}
