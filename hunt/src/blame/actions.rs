//! Reads the log that `--log-actions-to` writes.

/// One attempt to apply a pattern, whether or not it matched.
#[derive(Debug, PartialEq, Eq)]
pub struct Attempt {
    /// Empty if the pattern has none.
    pub pattern: String,
    /// The op that it was tried on.
    pub op: String,
    /// That op, as it was printed.
    text: String,
}

#[derive(Debug, Default)]
pub struct Actions {
    pub attempts: Vec<Attempt>,
    /// Whether the log ends inside the last attempt.
    pub ends_in_attempt: bool,
    /// Whether the last pass ran the greedy driver, which folds.
    pub last_pass_folds: bool,
    /// How many times a pass began.
    pub passes: usize,
}

impl Actions {
    /// Whether a pattern is tried on any op, as those are that apply the results of an analysis.
    pub fn is_for_any_op(&self, pattern: &str) -> bool {
        let mut attempts = self.attempts.iter();
        attempts.any(|attempt| attempt.pattern == pattern && attempt.op == "func.return")
    }

    /// The attempts that may have matched. One did not if the driver went on to try a further
    /// pattern on the same op, as it was.
    pub fn possible_matches(&self) -> Vec<usize> {
        let mut possible = Vec::new();
        let mut tried = Vec::new();
        for (number, attempt) in self.attempts.iter().enumerate() {
            tried.push(&attempt.pattern);
            let next = self.attempts.get(number + 1);
            if !next
                .is_some_and(|next| next.text == attempt.text && !tried.contains(&&next.pattern))
            {
                possible.push(number);
                tried.clear();
            }
        }
        possible
    }

    pub fn parse(log: &str) -> Self {
        let mut actions = Self::default();
        for line in log.lines().filter(|line| line.starts_with("[thread ")) {
            if let Some((_, attempt)) = line.split_once("Action `apply-pattern pattern: ") {
                actions.attempts.push(parse_attempt(attempt));
                actions.ends_in_attempt = true;
            } else if line.ends_with("completed `apply-pattern`") {
                actions.ends_in_attempt = false;
            } else if line.contains("Action `pass-execution`") {
                actions.last_pass_folds = false;
                actions.passes += 1;
            } else if line.contains("Action GreedyPatternRewriteIteration") {
                actions.last_pass_folds = true;
            }
        }
        actions
    }
}

/// Reads `(anonymous namespace)::Name (%2 = "arith.addi"(...`.
fn parse_attempt(text: &str) -> Attempt {
    let text = text
        .replace("(anonymous namespace)::", "")
        .replace("{anonymous}::", "");
    let quote = text.find('"').unwrap_or(text.len());
    let pattern_end = text[..quote].rfind(" (").unwrap_or(0);
    let pattern = &text[..pattern_end];
    // The wrapper that MLIR puts around a plain function is no name.
    let pattern = if pattern.contains("FnPattern") {
        ""
    } else {
        pattern
    };
    Attempt {
        pattern: pattern.replace("mlir::", "").trim().to_owned(),
        op: text[quote..]
            .split('"')
            .nth(1)
            .unwrap_or("an op")
            .to_owned(),
        text: text[pattern_end..].to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_named_and_unnamed_patterns() {
        let begins = "[thread t] begins (no breakpoint) Action `apply-pattern pattern:";
        let actions = Actions::parse(&format!(
            "{begins} (anonymous namespace)::Merge<mlir::a::Op> (%2 = \"a.op\"(%0) : (i8) -> i8)`\n\
             [thread t] completed `apply-pattern`\n\
             {begins}  (\"cf.br\"()[^bb1] : () -> ())`\n"
        ));
        let read: Vec<_> = actions
            .attempts
            .iter()
            .map(|a| (&*a.pattern, &*a.op))
            .collect();
        assert_eq!(read, [("Merge<a::Op>", "a.op"), ("", "cf.br")]);
        assert!(actions.ends_in_attempt);
    }

    #[test]
    fn only_the_last_attempt_of_a_visit_may_have_matched() {
        let attempts = [("A", 0), ("B", 0), ("A", 0), ("B", 0), ("C", 1), ("D", 1)];
        let log = attempts.map(|(pattern, value)| {
            format!(
                "[thread t] Action `apply-pattern pattern: {pattern} (%{value} = \"a.op\"())`\n"
            )
        });
        assert_eq!(Actions::parse(&log.concat()).possible_matches(), [1, 3, 5]);
    }
}
