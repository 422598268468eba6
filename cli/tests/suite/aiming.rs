//! How `fuzz` chooses its programs, and with `--all-passes` its passes.

use crate::project::{FOLDCHECK, Project, Run};

/// The number before or after `words` in the summary.
fn count(run: &Run, words: &str) -> u64 {
    let (before, after) = run.out.split_once(words).expect(&run.out);
    let is_other = |c: char| !c.is_ascii_digit();
    let number = match words.starts_with(' ') {
        true => before.rsplit(is_other).next(),
        false => after.split(is_other).next(),
    };
    number.unwrap().parse().unwrap()
}

fn ids(project: &Project, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(project.path(folder)).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut ids: Vec<_> = names.filter(|name| !name.starts_with("coverage")).collect();
    ids.sort();
    ids
}

#[test]
fn time_goes_to_the_family_that_the_pass_changes() {
    let project = Project::new();
    project.tool(r"emit | sed -E 's/(arith.(add|mul)i [^:]*) overflow<[^>]*>/\1/'");
    let changed = |programs: u64| {
        let line = format!("fuzz --dialects arith,math,index,complex --programs {programs}");
        let run = project.run(&format!("{line} -- sh tool.sh --pass"));
        count(&run.exits(0), "changed ")
    };
    // The first 500 programs are spread evenly.
    let (first, all) = (changed(500), changed(2000));
    assert!(first > 0 && all - first > 2 * 3 * first, "{first} {all}");
}

#[test]
fn programs_on_memory_are_tested_and_not_called_proved() {
    let line = format!("fuzz --dialects memref --programs 100 -- {FOLDCHECK} opt --canonicalize");
    let run = Project::new().run(&line).exits(0);
    let [changed, tested] = ["changed ", " tested"].map(|words| count(&run, words));
    assert!(2 * tested > changed && tested <= changed, "{}", run.out);
}

const MANY_PASSES: &str = r#"input=$(cat)
edit() { input=$(printf '%s\n' "$input" | sed -E "$1"); }
for flag; do case $flag in
--help) echo '  Passes:
    --idle - Does nothing
    --drop-flags - Is right
    --tuned - Is wrong with an option
      --eager - A boolean
      --log=<string> - A file
    --chatty - Prints a line, and writes a file
    --test-crash - Always crashes
    --test-scramble - Is always wrong'; exit;;
--drop-flags) edit 's/ overflow<[^>]*>//';;
--tuned=eager=true) edit s/arith.maxsi/arith.maxui/;;
--chatty) echo 'module {}'; echo hello | tee litter;;
--test-crash) kill -SEGV $$;;
--test-scramble) edit 's/arith.(max|min)[su]i/arith.subi/';;
esac; done
printf '%s\n' "$input"
"#;

#[test]
fn all_passes_are_tried_with_their_options_whatever_the_jobs() {
    let project = Project::new();
    project.write("tool.sh", MANY_PASSES);
    let fuzz = |options: &str| {
        let line = format!("fuzz --all-passes --dialects arith --programs 1500 {options}");
        project.run(&format!("{line} -- sh tool.sh")).exits(1)
    };
    let run = fuzz("--jobs 1 --out one");
    let found = ids(&project, "one");
    assert_eq!(found, ["refuted-arith.maxsi-in-tuned"]);
    for words in [
        "surveyed 6 of the 6 passes",
        "drop-flags ",
        "\n  test-scramble",
    ] {
        assert!(run.err.contains(words), "{}", run.err);
    }
    assert!(!run.err.contains("idle") && !project.path("litter").exists());

    let again = fuzz("--jobs 3 --out three");
    assert_eq!((again.err, ids(&project, "three")), (run.err, found));
}

#[test]
fn all_passes_needs_a_pass_that_does_something() {
    let project = Project::new();
    let line = "fuzz --all-passes --dialects ub --programs 100 -- sh tool.sh";
    project.tool("emit").run(line).refuses("lists no pass");
    let idle = r#"[ "$1" = --help ] && printf 'Passes:\n  --idle\n' || cat"#;
    project.write("tool.sh", idle);
    project.run(line).refuses("no pass was found that changes");
}
