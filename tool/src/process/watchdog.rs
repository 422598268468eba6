//! Kills our children's process groups when we die, however we die.
//!
//! No handler runs on `SIGKILL`, and Linux's parent-death signal misses grandchildren. So a forked
//! helper listens on a pipe for the groups that are alive. Our death closes the pipe; the helper
//! then kills those groups and exits.
#![allow(unsafe_code)]

use std::io::{self, PipeWriter};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::sys;

/// The most programs that can run at once.
const SLOTS: usize = 4096;

/// A slot and the group now in it, or 0. Pipes never interleave writes this small.
type Message = [u32; 2];

struct Watchdog {
    pipe: PipeWriter,
    free_slots: Vec<u32>,
}

static WATCHDOG: Mutex<Option<Watchdog>> = Mutex::new(None);

fn watchdog() -> MutexGuard<'static, Option<Watchdog>> {
    WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this lives, the process group of one command dies with us.
pub struct Watch {
    slot: u32,
}

impl Watch {
    /// Makes `command` lead a new group and announce it before its first instruction runs.
    pub fn over(command: &mut Command) -> io::Result<Self> {
        let mut guard = watchdog();
        let watchdog = match &mut *guard {
            Some(watchdog) => watchdog,
            absent => absent.insert(start()?),
        };
        let slot = watchdog.free_slots.pop();
        let slot = slot.ok_or_else(|| io::Error::other("too many programs are running"))?;
        let pipe = watchdog.pipe.as_raw_fd();
        command.process_group(0);
        // SAFETY: `getpid` and `write` may run between fork and exec. The pipe is never closed.
        unsafe { command.pre_exec(move || send(pipe, [slot, libc::getpid() as u32])) };
        Ok(Self { slot })
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some(watchdog) = &mut *watchdog() {
            // If the helper is gone, it has no group to forget.
            let _ = send(watchdog.pipe.as_raw_fd(), [self.slot, 0]);
            watchdog.free_slots.push(self.slot);
        }
    }
}

fn send(pipe: RawFd, message: Message) -> io::Result<()> {
    // SAFETY: the pointer and length describe `message`.
    sys::check(unsafe { libc::write(pipe, message.as_ptr().cast(), size_of::<Message>()) } as i32)
}

fn start() -> io::Result<Watchdog> {
    let (reader, pipe) = io::pipe()?;
    // SAFETY: the child runs only `serve`, which neither allocates nor locks.
    unsafe {
        let helper = libc::fork();
        sys::check(helper)?;
        if helper == 0 {
            serve(reader.as_raw_fd());
        }
        // In a group of its own, the helper outlasts Ctrl-C and a kill of our whole group.
        sys::check(libc::setpgid(helper, helper))?;
    }
    Ok(Watchdog {
        pipe,
        free_slots: (0..SLOTS as u32).collect(),
    })
}

/// The helper's whole life.
///
/// # Safety
/// Closes every other descriptor, so it may only run in a freshly forked process.
unsafe fn serve(pipe: RawFd) -> ! {
    let mut groups = [0; SLOTS];
    let mut message: Message = [0; 2];
    // SAFETY: the only pointer passed describes `message`.
    unsafe {
        // `killall foldcheck` reaches the helper too.
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
            libc::signal(signal, libc::SIG_IGN);
        }
        // An inherited descriptor would keep our pipe, or someone else's, from ever closing.
        libc::dup2(pipe, 0);
        for descriptor in 1..libc::getdtablesize().min(4 * SLOTS as i32).max(pipe + 2) {
            libc::close(descriptor);
        }
        while libc::read(0, message.as_mut_ptr().cast(), size_of::<Message>()) > 0 {
            if let Some(group) = groups.get_mut(message[0] as usize) {
                *group = message[1];
            }
        }
        for group in groups.into_iter().filter(|&group| group != 0) {
            sys::kill_group(group);
        }
        libc::_exit(0)
    }
}
