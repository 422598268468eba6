//! Reads the traceback with which a tool written in Python, such as `xdsl-opt`, ends.

/// Exceptions that no code raises on purpose. Any other is how such a tool reports an error.
const BUGS: [&str; 9] = [
    "AssertionError",
    "AttributeError",
    "IndexError",
    "KeyError",
    "NameError",
    "OverflowError",
    "RecursionError",
    "TypeError",
    "ZeroDivisionError",
];

/// The exception that ended a run.
pub struct Exception<'a> {
    /// From the name of its class to the end of the log.
    pub text: &'a str,
    /// The function that raised it.
    function: &'a str,
}

impl<'a> Exception<'a> {
    pub fn in_log(log: &'a str) -> Option<Self> {
        let (_, mut text) = log.rsplit_once("Traceback (most recent call last):\n")?;
        let mut function = "";
        while text.starts_with(' ') {
            let (frame, rest) = text.split_once('\n')?;
            if frame.starts_with("  File ") {
                function = frame
                    .rsplit_once(", in ")
                    .map_or(function, |(_, name)| name);
            }
            text = rest;
        }
        Some(Self { text, function })
    }

    fn first_line(&self) -> (&'a str, &'a str) {
        let line = self.text.lines().next().unwrap_or_default();
        line.split_once(": ").unwrap_or((line, ""))
    }

    /// How the tool died, if this is a bug in it. The message is left out, as it may quote the input.
    pub fn crash(&self) -> Option<String> {
        let (class, _) = self.first_line();
        BUGS.contains(&class)
            .then(|| format!("died with {class} in {}", self.function))
    }

    /// The line of the input, if the first line is as in `ParseError: stdin:2:18`.
    pub fn line(&self) -> Option<usize> {
        let (_, place) = self.first_line();
        place
            .strip_prefix("stdin:")?
            .split(':')
            .next()?
            .parse()
            .ok()
    }

    /// After a place come the line of input, a caret, and only then the message.
    pub fn message(&self) -> &'a str {
        match self.first_line() {
            _ if self.line().is_some() => self.text.trim_end().lines().last().unwrap_or_default(),
            (class, "") => class,
            (_, message) => message,
        }
    }
}
