//! Prints verdicts as they come, and their summary at the end or on an interruption.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldcheck_check::{InternalError, Verdict};
use foldcheck_tool::order::InOrder;

use crate::options::{Common, Format};
use crate::progress::Bar;
use crate::render::{self, Tally};
use crate::{Error, Status, console, interrupt};

/// Standard output during a command that gives verdicts. Clones share it.
#[derive(Clone)]
pub struct Printer {
    pub format: Format,
    state: Arc<Mutex<State>>,
}

struct State {
    bar: Bar,
    tally: Tally,
    write_error: Option<Error>,
}

impl Printer {
    pub fn new(common: &Common) -> Self {
        let state = State {
            bar: Bar::of_verdicts(),
            tally: Tally::default(),
            write_error: None,
        };
        Self {
            format: common.format,
            state: Arc::new(Mutex::new(state)),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts a verdict, and prints `text` for it.
    pub fn verdict(&self, verdict: &Verdict, text: &str) {
        let mut state = self.state();
        state.tally.add(verdict);
        state.bar.add(1);
        if !text.is_empty() {
            state.write(|| console::print(text));
        }
    }

    /// Reports code that should have been checked and was not.
    pub fn not_checked(&self, why: &str) {
        let mut state = self.state();
        state.tally.has_unchecked = true;
        state.write(|| render::summary(self.format, format_args!("not checked: {why}")));
    }

    /// Reports a bug of ours that cost one verdict. The others still count.
    pub fn internal_error(&self, error: InternalError) {
        let mut state = self.state();
        state.tally.has_internal_error = true;
        state.bar.aside(|| console::note(Error::from(error)));
    }

    /// Runs `work`, which fills `results`, and then prints the `summary`. `nothing` is the error if
    /// there turns out to be nothing to check.
    pub fn run<T: Send + 'static>(
        &self,
        common: &Common,
        results: InOrder<T>,
        work: impl FnOnce(&InOrder<T>) -> Result<(), Error>,
        summary: impl Fn(&Tally) -> String + Clone + Send + 'static,
        nothing: &str,
    ) -> Result<Status, Error> {
        let results = Arc::new(results);
        let guard = interrupt::on_interrupt({
            let (printer, results, summary) = (self.clone(), Arc::clone(&results), summary.clone());
            move || {
                results.close();
                let state = printer.state();
                state.bar.clear();
                console::note("interrupted");
                // The process ends either way.
                let _ = render::summary(printer.format, summary(&state.tally));
            }
        });
        let worked = work(&results);
        drop(guard);
        let mut state = self.state();
        state.bar.clear();
        worked?;
        state.write_error.take().map_or(Ok(()), Err)?;
        let status = state.tally.status(&common.allow);
        if state.tally.total() == 0 && status == Status::Success {
            return Err(Error::NothingToCheck(nothing.into()));
        }
        render::summary(self.format, summary(&state.tally))?;
        Ok(status)
    }
}

impl State {
    fn write(&mut self, print: impl FnOnce() -> Result<(), Error>) {
        if self.write_error.is_none() {
            self.write_error = self.bar.aside(print).err();
        }
    }
}
