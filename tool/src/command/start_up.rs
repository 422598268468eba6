//! What a tool costs apart from its passes, so that neither our flags nor our limits make it fail.

use std::sync::Mutex;
use std::time::Duration;

use super::flags::{FAMILIES, Family};
use super::{EMPTY_MODULE, Fault, FaultKind, RunError, TimeLimit, Tool, outcome};
use crate::process::{Caps, Usage};

/// The least time and memory that a tool gets to start, whatever its limits are.
const MIN_TIME_TO_START: Duration = Duration::from_secs(5);
const MIN_MEMORY_TO_START: u64 = 512 << 20;

/// No program fits in less, though a short run may end before it is measured.
const MIN_MEMORY: u64 = 8 << 20;

/// On less input than this, a run's time says nothing about the time for a byte.
const MIN_TIMED_BYTES: usize = 8 << 10;

/// A run on an empty module, with no pass.
#[derive(Clone, Copy, Debug)]
pub struct StartUp {
    pub family: &'static Family,
    pub used: Usage,
    pub waited: Duration,
}

impl StartUp {
    /// A lower limit on memory is a mistake, since it leaves a pass too little to work in.
    pub fn least_memory(&self) -> u64 {
        MIN_MEMORY.max(2 * self.used.memory)
    }
}

impl Tool {
    pub(super) fn known_start_up(&self) -> Option<&StartUp> {
        self.learnt.start_up.get()?.as_ref().ok()
    }

    /// Measures the start-up, unless that has been done.
    pub(super) fn start_up(&self) -> Result<StartUp, RunError> {
        let _turn = self.learnt.measuring.lock().expect("no run panics");
        let known = match self.learnt.start_up.get() {
            Some(known) => known,
            None => {
                let measured = self.measure()?;
                self.learnt.start_up.get_or_init(|| measured)
            }
        };
        known.clone().map_err(RunError::StartUp)
    }

    fn measure(&self) -> Result<Result<StartUp, Box<Fault>>, RunError> {
        let time = self.time.max(MIN_TIME_TO_START);
        let caps = Caps {
            time,
            silence: time,
            memory: self.memory.max(MIN_MEMORY_TO_START),
            ..self.caps(b"", TimeLimit::Full)?
        };
        let reader = self.reader();
        // The flags that an error has named are not tried again.
        let mut refused = Vec::new();
        let is_possible = |family: &Family, refused: &[&str]| {
            !family.always.iter().any(|flag| refused.contains(flag))
        };
        // A script may not work without its flags, so the whole command gets a turn too.
        for (tool, has_no_pass) in reader
            .iter()
            .map(|tool| (tool, true))
            .chain([(self, false)])
        {
            for family in FAMILIES {
                if !is_possible(family, &refused) {
                    continue;
                }
                let run = tool.start(family, EMPTY_MODULE.as_bytes(), caps)?;
                let (used, waited) = (run.used, run.waited);
                match outcome(run, caps) {
                    Err(fault) if fault.kind == FaultKind::Error && fault.errors.is_empty() => {
                        refused.extend(
                            family
                                .always
                                .iter()
                                .filter(|&&flag| fault.reason.contains(flag)),
                        );
                    }
                    Err(fault) if fault.kind.is_fatal() && has_no_pass => {
                        return Ok(Err(Box::new(fault)));
                    }
                    // The passes may be built into the command, and so be at fault.
                    Err(fault) if fault.kind.is_fatal() => return Ok(Ok(unmeasured(family))),
                    _ => {
                        return Ok(Ok(StartUp {
                            family,
                            used,
                            waited,
                        }));
                    }
                }
            }
        }
        let family = FAMILIES.iter().find(|family| is_possible(family, &refused));
        Ok(Ok(unmeasured(
            family.expect("the last family adds no flag"),
        )))
    }
}

pub(super) fn unmeasured(family: &'static Family) -> StartUp {
    StartUp {
        family,
        used: Usage::default(),
        waited: Duration::ZERO,
    }
}

/// The bytes that a tool has compiled, and the CPU time that took beyond starting.
#[derive(Debug, Default)]
pub struct Throughput(Mutex<(usize, Duration)>);

impl Throughput {
    pub fn add(&self, bytes: usize, time: Duration) {
        if bytes >= MIN_TIMED_BYTES {
            let mut total = self.0.lock().expect("adding does not panic");
            *total = (total.0 + bytes, total.1 + time);
        }
    }

    pub fn time_per_byte(&self) -> Duration {
        let (bytes, time) = *self.0.lock().expect("adding does not panic");
        time.div_f64(bytes.max(1) as f64)
    }
}
