//! The process wrapper against programs that misbehave.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use foldcheck_tool::process::{Caps, Exceeded, Finished, run};
use foldcheck_tool::{TimeLimit, Tool};

const CAPS: Caps = Caps {
    silence: Duration::MAX,
    time: Duration::from_secs(20),
    memory: 1 << 30,
    output: 8 << 20,
};

fn shell(script: &str, input: &[u8], caps: Caps) -> Finished {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    run(command, input, caps).unwrap()
}

fn assert_ends(process: &[u8]) {
    let stat = format!("/proc/{}/stat", str::from_utf8(process).unwrap().trim());
    assert!(Path::new("/proc/self/stat").exists());
    let started = Instant::now();
    while std::fs::read_to_string(&stat).is_ok_and(|stat| !stat.contains(") Z ")) {
        assert!(started.elapsed().as_secs() < 20, "{stat} is still alive");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn input_and_output_larger_than_a_pipe_pass_through() {
    let input = vec![b'x'; 3 << 20];
    let run = shell("cat; echo done >&2; exit 4", &input, CAPS);
    assert_eq!(run.status.unwrap().code(), Some(4));
    assert!(run.stdout == input);
    assert_eq!(run.stderr, b"done\n");
}

#[test]
fn a_program_need_not_read_its_input() {
    let run = shell("echo early", &vec![b'x'; 3 << 20], CAPS);
    assert!(run.status.unwrap().success());
    assert_eq!(run.stdout, b"early\n");
}

#[test]
fn a_flood_on_either_stream_is_stopped() {
    for script in ["yes", "yes >&2"] {
        let run = shell(script, b"", CAPS);
        assert_eq!(run.status, Err(Exceeded::Output));
        assert!(run.stdout.len() <= CAPS.output);
    }
}

#[test]
fn a_forked_child_that_holds_the_pipes_is_killed() {
    let run = shell("sleep 600 & echo $!", b"", CAPS);
    assert!(run.status.unwrap().success());
    assert_ends(&run.stdout);
}

#[test]
fn ignoring_signals_does_not_outlast_the_time_limit() {
    let time = Duration::from_millis(100);
    for work in ["(while :; do :; done)", "sleep 600"] {
        let script = format!("trap '' TERM INT HUP XCPU; {work} & echo $!; wait");
        let run = shell(&script, b"", Caps { time, ..CAPS });
        assert_eq!(run.status, Err(Exceeded::Time));
        assert_ends(&run.stdout);
    }
}

#[test]
fn memory_of_a_grandchild_counts() {
    let memory = 32 << 20;
    let run = shell("cat /dev/zero | tail", b"", Caps { memory, ..CAPS });
    assert_eq!(run.status, Err(Exceeded::Memory));
}

#[test]
fn core_dumps_are_off() {
    assert_eq!(shell("ulimit -c", b"", CAPS).stdout, b"0\n");
}

#[test]
fn a_silent_program_is_stopped_and_one_that_reports_is_not() {
    let caps = Caps {
        silence: Duration::from_millis(200),
        ..CAPS
    };
    let spin = "i=0; while [ $i -lt 2000 ]; do i=$((i+1)); done";
    let silent = shell("while :; do :; done", b"", caps);
    assert_eq!(silent.status.unwrap_err(), Exceeded::Time);
    let reporting = format!("for n in $(seq 150); do {spin}; echo >&2; done");
    assert!(shell(&reporting, b"", caps).status.unwrap().success());
}

/// Z3 4.8.12 registers a fork handler that deadlocks with timed queries on other threads.
#[test]
#[allow(unsafe_code)]
fn starting_a_program_runs_no_fork_handler() {
    type Handler = Option<extern "C" fn()>;
    unsafe extern "C" {
        safe fn pthread_atfork(prepare: Handler, parent: Handler, child: Handler) -> i32;
    }
    static HAS_FORKED: AtomicBool = AtomicBool::new(false);
    extern "C" fn note_fork() {
        HAS_FORKED.store(true, Ordering::Relaxed);
    }
    assert_eq!(pthread_atfork(Some(note_fork), None, None), 0);
    let tool = Tool::new("cat", Vec::new(), CAPS.time)
        .in_directory(Path::new("/"))
        .unwrap();
    assert_eq!(tool.run("text", TimeLimit::Full).unwrap().unwrap(), "text");
    assert!(!HAS_FORKED.load(Ordering::Relaxed));
}
