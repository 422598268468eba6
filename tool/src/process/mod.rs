//! Runs a program that may misbehave, and leaves nothing of it behind.
//!
//! The program gets a process group of its own, which is killed as a whole when the run ends.
//! One loop feeds its input, drains its output and watches its limits, so it cannot block us by
//! not reading, by flooding, or by leaving a forked child that holds the pipes open.
//!
//! Nothing here may cause a `fork`, as `pre_exec` would. Z3 4.8.12 registers a fork handler that
//! waits for every timed query on other threads, and deadlocks. `posix_spawn` runs no handlers.

mod usage;
mod watchdog;

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use foldcheck_check::Stop;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self as unix, Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};

pub use usage::Usage;
use watchdog::Watchdog;

/// How often a running program's time and memory are measured.
const TICK: Duration = Duration::from_millis(25);

/// The first measurements come sooner, so that a short run has some too.
const FIRST_TICK: Duration = Duration::from_millis(2);

/// A longer gap between two looks at the program means that we were suspended, as by Ctrl-Z. The
/// program may have been waiting for us, so the rest of the gap does not count against it.
const MAX_COUNTED_GAP: Duration = Duration::from_millis(100);

/// Time is counted on the CPU, so that a busy machine does not look like a hang. A program that
/// sleeps is stopped by the wall clock, after this many times its limit.
const WALL_TIME_FACTOR: u32 = 4;

/// The least wall time that any program gets, since starting one can stall on a busy machine.
const MIN_WALL_TIME: Duration = Duration::from_secs(2);

/// Standard error is kept up to this size; the rest is read and dropped.
pub(crate) const KEPT_STDERR_BYTES: usize = 4 << 20;

/// What one run may use, together with the processes it starts.
#[derive(Clone, Copy, Debug)]
pub struct Caps {
    /// CPU time.
    pub time: Duration,
    /// CPU time in which it writes nothing to standard error.
    pub silence: Duration,
    /// Resident memory, in bytes.
    pub memory: u64,
    /// Bytes written to standard output, and likewise to standard error.
    pub output: usize,
}

/// The cap that a run went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exceeded {
    Time,
    Memory,
    Output,
}

/// What a run left.
#[derive(Debug)]
pub struct Finished {
    /// How the program ended by itself, or why it was stopped.
    pub status: Result<ExitStatus, Exceeded>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Its CPU time, and the most memory that it was seen to hold.
    pub used: Usage,
    /// Its wall time.
    pub waited: Duration,
}

/// Runs `command` with `input` on its standard input.
pub fn run(command: Command, input: &[u8], caps: Caps) -> io::Result<Finished> {
    run_keeping(command, input, caps, KEPT_STDERR_BYTES, &Stop::default())
}

/// Like [`run`], but keeps this much of standard error, and fails once `stop` is requested.
pub(crate) fn run_keeping(
    command: Command,
    input: &[u8],
    caps: Caps,
    kept_stderr: usize,
    stop: &Stop,
) -> io::Result<Finished> {
    let (mut group, mut stdin) = Group::start(command, input)?;
    let mut stdout = Drain::new(group.leader.stdout.take(), caps.output)?;
    let mut stderr = Drain::new(group.leader.stderr.take(), kept_stderr)?;

    let (mut last_look, mut waited) = (Instant::now(), Duration::ZERO);
    let (mut next_measurement, mut used) = (FIRST_TICK, Usage::default());
    // How much of standard error had come at the last sign of life, and the CPU time by then.
    let mut last_heard = (0, Duration::ZERO);
    let mut pause = Duration::from_micros(50);
    let exceeded = loop {
        if stop.is_requested() {
            return Err(ErrorKind::Interrupted.into());
        }
        // Asked before draining, so that all a finished program wrote is read.
        let exited = group.has_exited()?;
        stdin.write_some();
        stdout.read_available(caps.output)?;
        stderr.read_available(caps.output)?;
        if stdout.total.max(stderr.total) > caps.output {
            break Some(Exceeded::Output);
        }
        waited += std::mem::replace(&mut last_look, Instant::now())
            .elapsed()
            .min(MAX_COUNTED_GAP);
        if exited || waited >= next_measurement {
            next_measurement = waited + waited.min(TICK);
            let now = usage::of_tree(group.leader.id());
            used.time = used.time.max(now.time);
            used.memory = used.memory.max(now.memory);
        }
        if exited {
            break None;
        }
        if stderr.total > last_heard.0 {
            last_heard = (stderr.total, used.time);
        }
        if let Some(cap) = exceeded_cap(&used, waited, last_heard.1, caps) {
            break Some(cap);
        }
        let readable = PollFlags::IN;
        let mut pipes: Vec<PollFd<'_>> = [
            stdin
                .pipe
                .as_ref()
                .map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
            stdout.pipe.as_ref().map(|pipe| PollFd::new(pipe, readable)),
            stderr.pipe.as_ref().map(|pipe| PollFd::new(pipe, readable)),
        ]
        .into_iter()
        .flatten()
        .collect();
        if stdout.pipe.is_none() && stderr.pipe.is_none() {
            // Closed pipes nearly always mean that the exit is microseconds away.
            std::thread::sleep(pause);
            pause = (pause * 2).min(TICK);
        } else {
            // A signal only ends the wait early.
            let _ = poll(
                &mut pipes,
                Timespec::try_from(next_measurement - waited).ok().as_ref(),
            );
        }
    };
    let status = group.end()?;
    Ok(Finished {
        status: exceeded.map_or(Ok(status), Err),
        stdout: stdout.kept,
        stderr: stderr.kept,
        used,
        waited,
    })
}

/// The wall time that goes with a limit on CPU time.
pub(crate) fn wall_time(cpu_time: Duration) -> Duration {
    cpu_time.saturating_mul(WALL_TIME_FACTOR).max(MIN_WALL_TIME)
}

fn exceeded_cap(
    used: &Usage,
    elapsed: Duration,
    heard_at: Duration,
    caps: Caps,
) -> Option<Exceeded> {
    let is_silent = used.time.saturating_sub(heard_at) > caps.silence;
    if used.time > caps.time || is_silent || elapsed > wall_time(caps.time) {
        Some(Exceeded::Time)
    } else if used.memory > caps.memory {
        Some(Exceeded::Memory)
    } else {
        None
    }
}

/// A process group, killed when dropped.
struct Group {
    leader: Child,
    watchdog: Option<Watchdog>,
    is_killed: bool,
}

impl Group {
    fn start(mut command: Command, input: &[u8]) -> io::Result<(Self, Feed<'_>)> {
        // macOS cannot make a pipe and close it to children in one step. A program that another
        // thread started in between would hold this one's input open.
        static STARTING: Mutex<()> = Mutex::new(());
        let _turn = cfg!(target_os = "macos").then(|| STARTING.lock());
        let feed = Feed::new(input)?;
        command.stdin(feed.reader.try_clone()?);
        command.stdout(Stdio::piped());
        command.stderr(Stdio::piped());
        let mut group = Self {
            leader: command.process_group(0).spawn()?,
            watchdog: None,
            is_killed: false,
        };
        // The program has no input yet, so if we die before this line it only reads an empty file.
        group.watchdog = Some(Watchdog::start(group.leader.id())?);
        Ok((group, feed))
    }

    /// Whether the leader has ended. It is not reaped.
    fn has_exited(&self) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(unix::waitid(WaitId::Pid(Pid::from_child(&self.leader)), options)?.is_some())
    }

    /// The leader is reaped last: until then its id, which is the group's, cannot be reused.
    fn end(&mut self) -> io::Result<ExitStatus> {
        if !std::mem::replace(&mut self.is_killed, true) {
            // This fails only if the group is already empty.
            let _ = unix::kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
            self.watchdog = None;
            // The leader may have left its group. If it has ended, macOS may call that an error.
            if let Err(error) = self.leader.kill()
                && !self.has_exited()?
            {
                return Err(error);
            }
        }
        self.leader.wait()
    }
}

/// Turns off core dumps for children, and makes sure that their exit status can be read. Both hold
/// for the whole process, so it is for a program to call this, and not for a library.
pub fn prepare_for_children() {
    let no_core_dumps = Rlimit {
        current: Some(0),
        ..unix::getrlimit(Resource::Core)
    };
    unix::setrlimit(Resource::Core, no_core_dumps).expect("a limit may be lowered");
    // Whoever started us may have left SIGCHLD ignored, and then no exit status can be read.
    signal_hook::flag::register(signal_hook::consts::SIGCHLD, Default::default())
        .expect("this signal may be handled");
}

impl Drop for Group {
    fn drop(&mut self) {
        // Only reached with work to do when another error is already on its way up.
        let _ = self.end();
    }
}

/// The part of the input that the program has not taken yet.
struct Feed<'a> {
    pipe: Option<PipeWriter>,
    /// While we hold this end too, no write raises `SIGPIPE`, which would kill a calling C program.
    reader: PipeReader,
    rest: &'a [u8],
}

impl<'a> Feed<'a> {
    fn new(rest: &'a [u8]) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&writer, true)?;
        Ok(Self {
            pipe: Some(writer),
            reader,
            rest,
        })
    }

    fn write_some(&mut self) {
        let Some(pipe) = &mut self.pipe else { return };
        match pipe.write(self.rest) {
            Ok(written) => self.rest = &self.rest[written..],
            Err(error) if is_transient(&error) => {}
            // A program need not read its input; how it ends is what counts.
            Err(_) => self.rest = &[],
        }
        if self.rest.is_empty() {
            self.pipe = None;
        }
    }
}

/// One of the program's output streams.
struct Drain<P> {
    pipe: Option<P>,
    kept: Vec<u8>,
    keep: usize,
    total: usize,
}

impl<P: Read + AsFd> Drain<P> {
    fn new(pipe: Option<P>, keep: usize) -> io::Result<Self> {
        if let Some(pipe) = &pipe {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        Ok(Self {
            pipe,
            kept: Vec::new(),
            keep,
            total: 0,
        })
    }

    fn read_available(&mut self, cap: usize) -> io::Result<()> {
        let mut buffer = [0; 1 << 16];
        while let Some(pipe) = &mut self.pipe
            && self.total <= cap
        {
            match pipe.read(&mut buffer) {
                Ok(0) => self.pipe = None,
                Ok(count) => {
                    self.total += count;
                    let room = self.keep - self.kept.len();
                    self.kept.extend_from_slice(&buffer[..count.min(room)]);
                }
                Err(error) if is_transient(&error) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
