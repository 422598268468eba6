//! The program on whose behalf a [`Call`](crate::Call) runs, in place of the terminal and of files.
//!
//! Like standard output, it is not passed around: each thread that works on the call knows it. A
//! call has threads of its own, so calls at the same time do not mix.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldcheck_check::Stop;
use foldcheck_tool::ToolFunction;

thread_local! {
    static HOST: RefCell<Option<Arc<Host>>> = const { RefCell::new(None) };
}

pub struct Host {
    files: HashMap<PathBuf, Vec<u8>>,
    pub function: Option<Arc<dyn ToolFunction>>,
    pub stop: Stop,
    output: Mutex<Output>,
}

#[derive(Default)]
struct Output {
    results: String,
    notes: String,
}

/// The host of this thread. There is none under the command line.
pub fn current() -> Option<Arc<Host>> {
    HOST.with_borrow(Clone::clone)
}

pub fn set(host: Option<Arc<Host>>) {
    HOST.set(host);
}

impl Host {
    pub fn new(
        files: HashMap<PathBuf, Vec<u8>>,
        function: Option<Arc<dyn ToolFunction>>,
        stop: Stop,
    ) -> Self {
        Self {
            files,
            function,
            stop,
            output: Mutex::default(),
        }
    }

    pub fn file(&self, path: &Path) -> Option<Vec<u8>> {
        self.files.get(path).cloned()
    }

    pub fn print(&self, text: &str) {
        self.output().results.push_str(text);
    }

    pub fn note(&self, line: &str) {
        self.output().notes.extend([line, "\n"]);
    }

    /// The results and the notes so far.
    pub fn take_output(&self) -> (String, String) {
        let Output { results, notes } = std::mem::take(&mut *self.output());
        (results, notes)
    }

    fn output(&self) -> MutexGuard<'_, Output> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
