//! Measures the CPU time and the memory of a running program.
//!
//! Resource limits would be simpler, but they apply per process, count time in whole seconds, and
//! stop sanitizer builds, which reserve terabytes of address space, from starting at all.
//! What cannot be measured counts as zero, and only the wall clock stops it.

use std::time::Duration;

/// CPU time, and resident memory in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub time: Duration,
    pub memory: u64,
}

/// A process alone. Finding its descendants would mean asking about every process, at each look.
#[cfg(target_os = "macos")]
pub fn of_tree(root: u32) -> Usage {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

    let Ok(mut system) = System::new() else {
        return Usage::default();
    };
    let root = Pid::from_u32(root);
    let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[root]), false, wanted);
    let usage = system.process(root).map(|process| Usage {
        time: Duration::from_millis(process.accumulated_cpu_time()),
        memory: process.memory(),
    });
    usage.unwrap_or_default()
}

/// A process and its descendants, as `/proc` shows them.
#[cfg(not(target_os = "macos"))]
pub fn of_tree(root: u32) -> Usage {
    let mut total = Usage::default();
    let mut pending = vec![root];
    while let Some(process) = pending.pop() {
        // A process may end between two reads.
        let own = of_process(process).unwrap_or_default();
        total.time += own.time;
        total.memory += own.memory;
        if let Ok(children) =
            std::fs::read_to_string(format!("/proc/{process}/task/{process}/children"))
        {
            pending.extend(children.split_whitespace().flat_map(str::parse::<u32>));
        }
    }
    total
}

#[cfg(not(target_os = "macos"))]
fn of_process(process: u32) -> Option<Usage> {
    use rustix::param::{clock_ticks_per_second, page_size};

    let stat = std::fs::read(format!("/proc/{process}/stat")).ok()?;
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
