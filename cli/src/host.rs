//! The program on whose behalf a [`Call`](crate::Call) runs, in place of the terminal and of files.
//!
//! Like standard output, it is not passed around: each thread that works on the call knows it. A
//! call has threads of its own, so calls at the same time do not mix.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{io, thread};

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
    threads: Mutex<Vec<thread::JoinHandle<()>>>,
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
            threads: Mutex::default(),
        }
    }

    /// Starts a thread of the call's pool.
    pub fn spawn(self: &Arc<Self>, worker: rayon::ThreadBuilder) -> io::Result<()> {
        let mut builder = thread::Builder::new();
        if let Some(bytes) = worker.stack_size() {
            builder = builder.stack_size(bytes);
        }
        let host = Arc::clone(self);
        let thread = builder.spawn(move || {
            set(Some(host));
            worker.run();
        })?;
        lock(&self.threads).push(thread);
        Ok(())
    }

    /// Waits for the threads of a pool that was dropped. Each frees its Z3 context as it ends, and
    /// the program must not exit or fork in the middle of that.
    pub fn join_threads(&self) {
        for thread in std::mem::take(&mut *lock(&self.threads)) {
            // The pool has already passed on any panic.
            let _ = thread.join();
        }
    }

    pub fn file(&self, path: &Path) -> Option<Vec<u8>> {
        self.files.get(path).cloned()
    }

    pub fn print(&self, text: &str) {
        lock(&self.output).results.push_str(text);
    }

    pub fn note(&self, line: &str) {
        lock(&self.output).notes.extend([line, "\n"]);
    }

    /// The results and the notes so far.
    pub fn take_output(&self) -> (String, String) {
        let Output { results, notes } = std::mem::take(&mut *lock(&self.output));
        (results, notes)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
