//! Ctrl-C and `SIGTERM`: print what is known, remove temporary files, and die by that signal.
//!
//! A query or a tool may run for minutes, so the work is not asked to stop. It goes on until the
//! process ends, which also kills the tools.

use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::Duration;

use foldcheck_tool::temporary;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// How long the last output may take. Nobody may be reading it.
const MAX_WAIT: Duration = Duration::from_secs(3);

type Action = Box<dyn FnOnce() + Send>;

fn action() -> MutexGuard<'static, Option<Action>> {
    static ACTION: Mutex<Option<Action>> = Mutex::new(None);
    ACTION.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts to listen for the signals.
pub fn listen() {
    static LISTEN: Once = Once::new();
    LISTEN.call_once(|| {
        let mut signals = Signals::new([SIGINT, SIGTERM]).expect("these signals may be handled");
        thread::spawn(move || signals.forever().for_each(wind_up));
    });
}

fn wind_up(signal: i32) {
    let die = move || {
        temporary::remove_all();
        signal_hook::low_level::emulate_default_handler(signal).expect("the signal is known");
    };
    thread::spawn(move || {
        thread::sleep(MAX_WAIT);
        die();
    });
    // These locks are never released, so that nothing is printed after the action's output.
    let mut action = action();
    if let Some(action) = action.take() {
        action();
    }
    let _silence = (std::io::stdout().lock(), std::io::stderr().lock());
    die();
}

/// Keeps an action ready. Once an interruption has begun, dropping it waits for the end.
pub struct Guard(());

/// Runs `last_output` if the process is interrupted while the guard lives.
pub fn on_interrupt(last_output: impl FnOnce() + Send + 'static) -> Guard {
    *action() = Some(Box::new(last_output));
    Guard(())
}

impl Drop for Guard {
    fn drop(&mut self) {
        *action() = None;
    }
}
