//! As much of lit's shell as it takes to see where data flows.

/// A simple command.
#[derive(Default)]
pub struct Command {
    /// The program and its arguments, without redirections.
    pub words: Vec<String>,
    /// Whether it reads what the command before it prints.
    pub is_piped: bool,
    /// The files after `<` and `>`.
    pub input: Option<String>,
    pub output: Option<String>,
}

/// The commands of a line. `None` if a quote is left open.
pub fn commands(line: &str) -> Option<Vec<Command>> {
    let mut commands = Vec::new();
    let mut operator = String::new();
    for (text, end) in split(line) {
        if !text.trim().is_empty() {
            let is_piped = matches!(&*std::mem::take(&mut operator), "|" | "|&");
            commands.push(Command {
                is_piped,
                ..parse(shlex::split(&text)?)
            });
        }
        operator.extend(end.filter(|end| !"()".contains(*end)));
    }
    Some(commands)
}

fn parse(words: Vec<String>) -> Command {
    let mut command = Command::default();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let Some(attached) = word.strip_prefix(['<', '>']) else {
            command.words.push(word);
            continue;
        };
        let is_for_errors = command.words.pop_if(|last| last == "2").is_some();
        let file = Some(attached.to_owned())
            .filter(|file| !file.is_empty())
            .or_else(|| words.next());
        match word.starts_with('<') {
            true => command.input = file,
            false if is_for_errors => {}
            false => command.output = file,
        }
    }
    command
}

/// Cuts a line at each unquoted `|`, `;` and `&`, and around a subshell, and gives each piece with
/// the character that ends it. A redirection is set apart from the word before it. Other
/// parentheses belong to their word, as in lit's own shell.
fn split(line: &str) -> Vec<(String, Option<char>)> {
    let (mut pieces, mut piece) = (Vec::new(), String::new());
    let (mut quote, mut previous, mut nesting) = (None, ' ', 0_usize);
    for c in line.chars() {
        let is_escaped = previous == '\\' && quote != Some('\'');
        let is_redirection = matches!(c, '&' | '>') && previous == '>';
        previous = if is_escaped { ' ' } else { c };
        match (quote, c) {
            _ if is_escaped || is_redirection => {}
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, '<' | '>') => piece.push(' '),
            (None, '(') if !piece.trim_start().is_empty() => nesting += 1,
            (None, ')') if nesting > 0 => nesting -= 1,
            (None, '|' | ';' | '&' | '(' | ')') => {
                pieces.push((std::mem::take(&mut piece), Some(c)));
                continue;
            }
            _ => {}
        }
        piece.push(c);
    }
    pieces.push((piece, None));
    pieces
}
