//! Kills a process group when foldcheck dies, however it dies.
//!
//! No handler runs on `SIGKILL`, and Linux's parent-death signal misses grandchildren. So a shell
//! waits on a pipe that only we hold open, and kills the group when that pipe closes.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// While this lives, one process group dies with us.
pub struct Watchdog(Child);

impl Watchdog {
    pub fn start(group: u32) -> io::Result<Self> {
        Command::new("/bin/sh")
            .args(["-c", "read _; kill -s KILL -- -$0", &group.to_string()])
            // In a group of its own, it outlasts Ctrl-C and a kill of our whole group.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Self)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // If it cannot be killed, it is already gone.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
