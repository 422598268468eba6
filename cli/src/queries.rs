//! Writes solver queries to files, for `--emit-smt`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use foldcheck_check::QueryObserver;
use foldcheck_tool::file_name;

use crate::{Error, output};

pub struct QueryFiles {
    folder: PathBuf,
    /// How many files each stem has.
    counts: Mutex<HashMap<String, usize>>,
    first_error: OnceLock<Error>,
}

impl QueryFiles {
    pub fn create(folder: &Path) -> Result<Arc<Self>, Error> {
        let cannot =
            |error| Error::usage(format_args!("cannot create {}: {error}", folder.display()));
        std::fs::create_dir_all(folder).map_err(cannot)?;
        Ok(Arc::new(Self {
            folder: folder.to_owned(),
            counts: Mutex::default(),
            first_error: OnceLock::new(),
        }))
    }

    pub fn observer(self: &Arc<Self>) -> QueryObserver {
        let files = Arc::clone(self);
        Arc::new(move |function, query| files.write(function, query))
    }

    fn write(&self, function: &str, query: &str) {
        let stem = file_name(function);
        let number = {
            let mut counts = self.counts.lock().expect("counting does not panic");
            *counts
                .entry(stem.clone())
                .and_modify(|count| *count += 1)
                .or_insert(1)
        };
        let path = self.folder.join(format!("{stem}.{number}.smt2"));
        if let Err(error) = output::write(&path, query) {
            self.first_error.get_or_init(|| error);
        }
    }

    pub fn finish(&self) -> Result<(), Error> {
        self.first_error
            .get()
            .map_or(Ok(()), |error| Err(error.clone()))
    }
}
