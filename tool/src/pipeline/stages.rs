//! Cuts a command line short after each of its passes.

use crate::Tool;
use crate::flags::{self, Flag};

/// A pass, and the command that runs everything up to and including it.
pub struct Stage {
    pub pass: String,
    pub tool: Tool,
}

/// What is blamed if the tool only reads and prints.
pub const NO_PASS: &str = "parsing or printing with no pass";

/// What is blamed for passes that no flag names.
pub fn program_name(tool: &Tool) -> &str {
    tool.program().rsplit('/').next().unwrap_or_default()
}

/// The first stage has no pass flag, and the last is the whole command.
pub fn stages(tool: &Tool) -> Vec<Stage> {
    let (launcher, own) = flags::after_launcher(tool.arguments());
    let (passes, others): (Vec<Flag<'_>>, Vec<_>) =
        own.into_iter().partition(|flag| flag.runs_passes());
    let mut words = flags::join(launcher.into_iter().chain(others));
    let mut stages = Vec::from_iter(tool.reader().map(|tool| Stage {
        pass: NO_PASS.into(),
        tool,
    }));
    for flag in passes {
        let mut add = |pass: &str, last: &[String]| {
            let tool = tool.with_arguments([&words, last].concat());
            stages.push(Stage {
                pass: pass.to_owned(),
                tool,
            });
        };
        match flag.value().filter(|_| flag.is_pipeline()) {
            Some(pipeline) => {
                for (pass, prefix) in pipeline_prefixes(pipeline) {
                    add(pass, &flag.with_value(&prefix));
                }
            }
            None => add(flag.name().unwrap_or_default(), flag.words),
        }
        words.extend_from_slice(flag.words);
    }
    let pass = stages
        .pop()
        .map_or(program_name(tool).to_owned(), |last| last.pass);
    stages.push(Stage {
        pass,
        tool: tool.clone(),
    });
    stages
}

/// For `m(f(a{x}),b)`: `a` with `m(f(a{x}))`, and `b` with the whole.
fn pipeline_prefixes(pipeline: &str) -> Vec<(&str, String)> {
    let mut prefixes = Vec::new();
    let (mut start, mut nesting, mut braces) = (0, 0_usize, 0_usize);
    for (at, c) in pipeline.char_indices().chain([(pipeline.len(), ',')]) {
        match c {
            '{' => braces += 1,
            '}' => braces = braces.saturating_sub(1),
            '(' if braces == 0 => (start, nesting) = (at + 1, nesting + 1),
            ',' | ')' if braces == 0 => {
                let pass = pipeline[start..at]
                    .split('{')
                    .next()
                    .unwrap_or_default()
                    .trim();
                if !pass.is_empty() {
                    prefixes.push((pass, pipeline[..at].to_owned() + &")".repeat(nesting)));
                }
                start = at + 1;
                nesting = nesting.saturating_sub(usize::from(c == ')'));
            }
            _ => {}
        }
    }
    prefixes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(line: &str) -> Vec<String> {
        let tool = Tool::new(
            "bin/opt",
            shlex::split(line).unwrap(),
            std::time::Duration::ZERO,
        );
        let show = |stage: &Stage| format!("{}: {}", stage.pass, stage.tool.arguments().join(" "));
        stages(&tool)
            .iter()
            .filter(|stage| stage.pass != NO_PASS)
            .map(show)
            .collect()
    }

    #[test]
    fn flags_are_cut_in_order() {
        assert_eq!(
            cut("-cse --sccp=a --no-implicit-module"),
            [
                "cse: --no-implicit-module -cse",
                "sccp: -cse --sccp=a --no-implicit-module"
            ]
        );
        assert_eq!(cut(""), ["opt: "]);
    }

    #[test]
    fn a_pipeline_is_cut_after_each_pass() {
        assert_eq!(
            cut("-p 'm(f(a{x=1,2 y=(}, b),c)'"),
            [
                "a: -p m(f(a{x=1,2 y=(}))",
                "b: -p m(f(a{x=1,2 y=(}, b))",
                "c: -p m(f(a{x=1,2 y=(}, b),c)"
            ]
        );
        assert_eq!(cut("--passes=a,b"), ["a: --passes=a", "b: --passes=a,b"]);
    }
}
