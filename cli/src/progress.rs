//! A progress bar on standard error. It shows only on a terminal, and is gone when dropped.

use foldcheck_tool::harness::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Bar(ProgressBar);

impl Bar {
    /// Counts checked functions.
    pub fn of_functions() -> Self {
        Self::new("{spinner} checking {wide_bar} {pos}/{len} functions, {elapsed}")
    }

    /// Counts the programs of a campaign, out of `total` if that is known.
    pub fn of_programs(total: Option<u64>) -> Self {
        let bar = Self::new(match total {
            Some(_) => "{spinner} {wide_bar} {human_pos}/{human_len} programs, {eta} left",
            None => "{spinner} {human_pos} programs, {elapsed}",
        });
        bar.0.set_length(total.unwrap_or(0));
        bar
    }

    pub fn add(&self, count: u64) {
        self.0.inc(count);
    }

    /// Hides the bar while `print` runs.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    fn new(template: &str) -> Self {
        let bar = ProgressBar::new(0).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
            bar.enable_steady_tick(std::time::Duration::from_millis(100));
        }
        Self(bar)
    }
}

impl Progress for Bar {
    fn expect(&self, functions: usize) {
        self.0.inc_length(functions as u64);
    }

    fn advance(&self) {
        self.0.inc(1);
    }
}
