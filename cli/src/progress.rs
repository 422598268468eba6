//! A progress bar on standard error. It shows only on a terminal, and is gone when dropped.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

#[derive(Clone)]
pub struct Bar(ProgressBar);

impl Bar {
    pub fn of_verdicts() -> Self {
        Self::new("{spinner} {human_pos} checked, {elapsed}")
    }

    pub fn of_rounds() -> Self {
        Self::new("{spinner} reduced {pos} times, {elapsed}")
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

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }

    /// Hides the bar while `print` runs.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    fn new(template: &str) -> Self {
        let bar = match crate::host::current() {
            Some(_) => ProgressBar::hidden(),
            None => ProgressBar::new(0),
        };
        let bar = bar.with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
            bar.enable_steady_tick(std::time::Duration::from_millis(100));
        }
        Self(bar)
    }
}
