//! Reads a tool's passes, and their options, from what it prints for `--help`.

/// How passes are given to a tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    /// `--a='x=1 y=2' --b`, as for `mlir-opt`.
    #[default]
    Flags,
    /// `-p a,b`, as for `xdsl-opt`.
    List,
}

#[derive(Debug, Default)]
pub struct Listing {
    pub syntax: Syntax,
    pub passes: Vec<Pass>,
    pub dialects: Vec<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Pass {
    pub name: String,
    pub options: Vec<PassOption>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct PassOption {
    pub name: String,
    pub takes: Takes,
}

/// The values of an option. The help does not tell a list of them from a single one.
#[derive(Debug, PartialEq, Eq)]
pub enum Takes {
    Boolean,
    Integer,
    OneOf(Vec<String>),
    Text,
}

impl Listing {
    pub fn parse(help: &str) -> Self {
        let dialects = help
            .lines()
            .find_map(|line| line.strip_prefix("Available Dialects:"));
        let dialects = dialects.into_iter().flat_map(|names| names.split(','));
        let (syntax, passes) = match help.split_once("Available passes are:") {
            Some((_, rest)) => (Syntax::List, wrapped_list(rest)),
            None => (Syntax::Flags, indented_flags(help)),
        };
        Self {
            syntax,
            passes,
            dialects: dialects.map(|name| name.trim().to_owned()).collect(),
        }
    }
}

/// Names with commas between them, wrapped anywhere, up to the next flag.
fn wrapped_list(text: &str) -> Vec<Pass> {
    let lines = text.lines().take_while(|line| !line.starts_with("  -"));
    let names: String = lines.map(str::trim).collect();
    let pass = |name: &str| Pass {
        name: name.to_owned(),
        options: Vec::new(),
    };
    let names = names.split(',').filter(|name| !name.is_empty());
    names.map(pass).collect()
}

/// The flags under the heading for passes. Those that are indented further are options.
fn indented_flags(help: &str) -> Vec<Pass> {
    let is_heading = |line: &str| line.trim_start().starts_with("Passes") && line.ends_with(':');
    let (mut passes, mut depth_of_passes) = (Vec::<Pass>::new(), None);
    for line in help.lines().skip_while(|line| !is_heading(line)).skip(1) {
        let word = line.split_whitespace().next().unwrap_or_default();
        let depth = line.len() - line.trim_start().len();
        let options = passes.last_mut().map(|pass| &mut pass.options);
        if let Some(flag) = word.strip_prefix("--") {
            let name = flag.split(['=', '[']).next().unwrap_or(flag).to_owned();
            match (depth.cmp(depth_of_passes.get_or_insert(depth)), options) {
                (std::cmp::Ordering::Less, _) => break,
                (std::cmp::Ordering::Greater, Some(options)) => {
                    let takes = Takes::named(flag.split_once('=').map(|(_, kind)| kind));
                    options.push(PassOption { name, takes });
                }
                _ => passes.push(Pass {
                    name,
                    options: Vec::new(),
                }),
            }
        } else if let Some(value) = word.strip_prefix('=') {
            let last = options.and_then(|options| options.last_mut());
            if let Some(Takes::OneOf(values)) = last.map(|option| &mut option.takes) {
                values.push(value.to_owned());
            }
        } else if depth == 0 && line.ends_with(':') {
            break;
        }
    }
    passes
}

impl Takes {
    fn named(kind: Option<&str>) -> Self {
        match kind {
            None => Self::Boolean,
            Some("<int>" | "<uint>" | "<long>" | "<ulong>") => Self::Integer,
            Some("<value>") => Self::OneOf(Vec::new()),
            Some(_) => Self::Text,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(listing: &Listing) -> Vec<&str> {
        listing.passes.iter().map(|pass| &*pass.name).collect()
    }

    #[test]
    fn passes_end_where_other_flags_begin() {
        let listing = Listing::parse(
            "Available Dialects: arith, toy
  --color                - Not a pass
    Passes:
      --fuse             -   Fuses
        --deep           - A boolean
        --mode=<value>   - A choice
    =all                 -   One
    =some                -   Another
        --size=<uint>    - A number
        --log=<string>   - A file
      --tidy             -   Tidies
    Pass Pipelines:
      --lower            -   Lowers
  --threads=<int>        - Not a pass
      --later            - Nor this",
        );
        assert_eq!(names(&listing), ["fuse", "tidy", "lower"]);
        assert_eq!(listing.dialects, ["arith", "toy"]);
        let modes = Takes::OneOf(vec!["all".into(), "some".into()]);
        let takes = listing.passes[0].options.iter().map(|option| &option.takes);
        assert!(takes.eq(&[Takes::Boolean, modes, Takes::Integer, Takes::Text]));
    }

    #[test]
    fn a_wrapped_list_is_joined() {
        let listing = Listing::parse(
            "  -p PASSES   Available passes are: fold-\n     all,cse\n  --quiet   Says less",
        );
        assert_eq!(names(&listing), ["fold-all", "cse"]);
        assert_eq!(listing.syntax, Syntax::List);
    }
}
