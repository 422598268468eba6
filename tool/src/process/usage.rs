//! Measures a process and its descendants through `/proc`.
//!
//! Resource limits would be simpler, but they apply per process, count time in whole seconds, and
//! stop sanitizer builds, which reserve terabytes of address space, from starting at all.
//! Without `/proc` everything measures zero, and only the wall clock stops a run.

use std::fs;
use std::time::Duration;

use rustix::param::{clock_ticks_per_second, page_size};

/// CPU time, and resident memory in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub time: Duration,
    pub memory: u64,
}

pub fn of_tree(root: u32) -> Usage {
    let mut total = Usage::default();
    let mut pending = vec![root];
    while let Some(process) = pending.pop() {
        // A process may end between two reads.
        let own = of_process(process).unwrap_or_default();
        total.time += own.time;
        total.memory += own.memory;
        if let Ok(children) = fs::read_to_string(format!("/proc/{process}/task/{process}/children"))
        {
            pending.extend(children.split_whitespace().flat_map(str::parse::<u32>));
        }
    }
    total
}

fn of_process(process: u32) -> Option<Usage> {
    let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // Field 2 is the program's name in parentheses, and may hold anything.
    let from_third: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let field = |number: usize| from_third.get(number - 3)?.parse::<u32>().ok();
    // User and system time, of the process and of the children it has waited for.
    let ticks = (14..=17).map(field).sum::<Option<u32>>()?;
    Some(Usage {
        time: Duration::from_secs(ticks.into()) / clock_ticks_per_second() as u32,
        memory: u64::from(field(24)?) * page_size() as u64,
    })
}
