//! The system calls that the standard library does not offer.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

pub fn check(result: libc::c_int) -> io::Result<()> {
    if result < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}

pub fn set_nonblocking(pipe: BorrowedFd<'_>) -> io::Result<()> {
    // SAFETY: the descriptor is open for the length of the borrow.
    check(unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) })
}

/// Returns when one of the pipes is ready, a signal arrives, or `timeout` has passed.
pub fn wait_for_pipes(
    readable: [Option<BorrowedFd<'_>>; 2],
    writable: Option<BorrowedFd<'_>>,
    timeout: Duration,
) {
    let entry = |pipe: Option<BorrowedFd<'_>>, events| libc::pollfd {
        // `poll` skips negative descriptors.
        fd: pipe.map_or(-1, |pipe| pipe.as_raw_fd()),
        events,
        revents: 0,
    };
    let mut entries = [
        entry(readable[0], libc::POLLIN),
        entry(readable[1], libc::POLLIN),
        entry(writable, libc::POLLOUT),
    ];
    // SAFETY: the pointer and length describe `entries`.
    unsafe { libc::poll(entries.as_mut_ptr(), 3, timeout.as_millis() as libc::c_int) };
}

/// Whether the child has ended, without reaping it.
pub fn has_exited(child: u32) -> io::Result<bool> {
    // SAFETY: all zeroes is a valid `siginfo_t`, which `waitid` leaves so or fills in.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
        check(libc::waitid(libc::P_PID, child, &mut info, options))?;
        Ok(info.si_pid() != 0)
    }
}

pub fn kill_group(leader: u32) {
    // SAFETY: takes no pointers. It fails only if the group is already empty.
    unsafe { libc::killpg(leader as libc::pid_t, libc::SIGKILL) };
}

pub fn forbid_core_dumps(command: &mut Command) {
    let none = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: `setrlimit` neither allocates nor locks, so it may run between fork and exec.
    unsafe { command.pre_exec(move || check(libc::setrlimit(libc::RLIMIT_CORE, &none))) };
}

pub fn page_bytes() -> u64 {
    // SAFETY: takes no pointers.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

pub fn clock_tick() -> Duration {
    // SAFETY: takes no pointers.
    Duration::from_secs(1) / unsafe { libc::sysconf(libc::_SC_CLK_TCK) as u32 }
}
