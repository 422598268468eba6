//! What a function of a meanings file says before its body: the forms that it serves.

use foldcheck_ir::SYMBOL_VISIBILITY;

use super::regions::TERMINATORS;
use super::variables::{self, DOTS};
use super::{SEGMENT_SIZES, syntax};

const OPTIONS: &str = "`elementwise`, `folds_left`, `ignores`, `matches`, `represents`, `terminators`, \
    `operandSegmentSizes` or `resultSegmentSizes`";

/// Types and attributes are kept as patterns.
#[derive(Default)]
pub(super) struct Header {
    pub parameters: Vec<Parameter>,
    pub results: Vec<String>,
    /// The attributes that an op must have.
    pub matches: Vec<(String, String)>,
    /// The attributes that make no difference to an op.
    pub ignores: Vec<String>,
    pub has_body: bool,
    pub is_elementwise: bool,
    pub folds_left: bool,
    /// Set if the function defines this type, and no op.
    pub represents: Option<String>,
    /// The function's other attributes, which are MLIR as they stand.
    pub attributes: Vec<(String, String)>,
    /// The text from the list of parameters up to the body. A function in generic form has none.
    pub place: Option<std::ops::Range<usize>>,
}

#[derive(Default)]
pub(super) struct Parameter {
    /// Without `%` and dots.
    pub name: String,
    /// A variadic operand with none takes any types.
    pub ty: Option<String>,
    pub is_variadic: bool,
    /// What stands for an attribute that the op lacks.
    pub default: Option<String>,
    /// The values that the attribute may have. The argument is the position of its value.
    pub cases: Option<Vec<String>>,
}

/// What is wrong with a header, and the text to point at.
pub(super) struct Mistake<'a> {
    pub at: &'a str,
    pub problem: String,
}

fn mistake<T>(at: &str, problem: impl Into<String>) -> Result<T, Mistake<'_>> {
    let problem = problem.into();
    Err(Mistake { at, problem })
}

impl Header {
    /// Nothing if `text` is not a function in custom form. The parser then has the last word.
    pub fn read(text: &str) -> Result<Option<Header>, Mistake<'_>> {
        let op = text.split_whitespace().next().unwrap_or_default();
        let Some([start, parameters, rest]) =
            syntax::group(text, '(').filter(|_| op.ends_with(".func"))
        else {
            return Ok(None);
        };
        let mut header = Header::default();
        for parameter in syntax::list(parameters) {
            header.parameters.push(Parameter::read(parameter)?);
        }
        let brace = |text: &str| {
            let mut starts = syntax::outer(text).map(|(start, _)| start);
            let opens = starts.find(|&start| text[start..].starts_with('{'));
            // A body need not have matching `<` and `>`.
            opens.or(text.find('{')).unwrap_or(text.len())
        };
        let (mut results, mut body) = rest.split_at(brace(rest));
        if let Some(before) = results.trim_end().strip_suffix("attributes")
            && let Some([_, options, after]) = syntax::group(body, '{')
        {
            syntax::entries(options).try_for_each(|(name, value)| header.set(name, value))?;
            (results, body) = (before, after);
        }
        let results = match results.trim().strip_prefix("->").map(str::trim) {
            Some(results) => match syntax::group(results, '(') {
                Some(["", inside, ""]) => inside,
                _ => results,
            },
            None if results.trim().is_empty() => "",
            None => return mistake(results.trim(), "expected `->`, `attributes` or the body"),
        };
        let result = |result| without_attributes(result).0.to_owned();
        header.results = syntax::list(results).into_iter().map(result).collect();
        header.place = Some(start.len()..text.len() - body.len());
        header.has_body = body.trim_start().starts_with('{');
        header.check(op).map(|()| Some(header))
    }

    fn set<'a>(&mut self, name: &'a str, value: &'a str) -> Result<(), Mistake<'a>> {
        let owned = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
        match (name, value) {
            ("elementwise", "unit") => self.is_elementwise = true,
            ("folds_left", "unit") => self.folds_left = true,
            ("elementwise" | "folds_left", _) => {
                return mistake(name, format!("`{name}` takes no value"));
            }
            ("represents", _) => self.represents = Some(value.into()),
            ("matches", _) => match syntax::group(value, '{') {
                Some(["", inside, ""]) => {
                    self.matches = syntax::entries(inside).map(owned).collect()
                }
                _ => {
                    return mistake(
                        name,
                        "`matches` needs a dictionary, as in `{axis = #n : i64}`",
                    );
                }
            },
            ("ignores", _) => {
                let unquoted =
                    |name: String| Some(name.strip_prefix('"')?.strip_suffix('"')?.into());
                match array(value).and_then(|names| names.into_iter().map(unquoted).collect()) {
                    Some(names) => self.ignores = names,
                    None => return mistake(name, "`ignores` needs an array of strings"),
                }
            }
            _ if name.contains('.') && !name.starts_with("foldcheck.")
                || [TERMINATORS, SYMBOL_VISIBILITY, "no_inline"].contains(&name)
                || SEGMENT_SIZES.contains(&name) =>
            {
                self.attributes.push(owned((name, value)));
            }
            _ => return mistake(name, format!("`{name}` is not one of {OPTIONS}")),
        }
        Ok(())
    }

    fn check<'a>(&self, op: &'a str) -> Result<(), Mistake<'a>> {
        let is_variadic = self.parameters.iter().any(|one| one.is_variadic);
        let has_invariant = self.results == ["i1"] && self.has_body;
        if self.represents.is_some()
            && (self.parameters.len() != 1
                || is_variadic
                || !has_invariant && (self.has_body || !self.results.is_empty()))
        {
            let problem = "a function that `represents` a type takes its representation, and either \
                gives an `i1` that says whether the invariant holds, or has no result and no body";
            return mistake(op, problem);
        }
        if self.folds_left && (self.parameters.len() < 2 || self.results.len() != 1 || is_variadic)
        {
            return mistake(
                op,
                "a function that `folds_left` takes two operands and gives one result",
            );
        }
        Ok(())
    }

    /// The variables to which an op or a type that fits gives values.
    pub fn bound_variables(&self) -> Vec<String> {
        let types = self.parameters.iter().filter_map(|one| one.ty.as_ref());
        let attributes = self.matches.iter().map(|(_, value)| value);
        let patterns = match &self.represents {
            Some(ty) => vec![ty],
            None => types.chain(&self.results).chain(attributes).collect(),
        };
        let lists = self.parameters.iter().filter(|one| one.is_variadic);
        let named = patterns.into_iter().flat_map(|text| variables::names(text));
        let named = named.map(str::to_owned);
        named
            .chain(lists.flat_map(Parameter::list_variables))
            .collect()
    }

    /// Whether its parameters and results say all that there is to say of it.
    pub fn is_plain(&self) -> bool {
        let is_plain = |one: &Parameter| one.default.is_none() && one.cases.is_none();
        self.parameters.iter().all(is_plain)
            && self.bound_variables().iter().all(|name| name == "!T")
            && self.matches.is_empty()
            && self.represents.is_none()
            && !(self.is_elementwise || self.folds_left)
    }
}

impl Parameter {
    fn read(text: &str) -> Result<Parameter, Mistake<'_>> {
        let (declared, attributes) = without_attributes(text);
        let (name, ty) = match declared.strip_prefix('%') {
            Some(named) => {
                syntax::split_once(named, ":").map_or((named, None), |(name, ty)| (name, Some(ty)))
            }
            None => ("", Some(declared)),
        };
        let mut parameter = Parameter {
            name: name.trim_end_matches(DOTS).into(),
            ty: ty.map(str::to_owned),
            is_variadic: name.ends_with(DOTS),
            ..Parameter::default()
        };
        if ty.is_none() && !parameter.is_variadic {
            return mistake(
                declared,
                "expected `:` and a type after the name of an argument",
            );
        }
        for (key, value) in syntax::entries(attributes) {
            match key {
                "foldcheck.default" => parameter.default = Some(value.into()),
                "foldcheck.cases" => match array(value) {
                    None => return mistake(key, "`foldcheck.cases` needs an array"),
                    cases => parameter.cases = cases,
                },
                _ if key.contains('.') && !key.starts_with("foldcheck.") => {}
                _ => {
                    let problem =
                        format!("`{key}` is not `foldcheck.default` or `foldcheck.cases`");
                    return mistake(key, problem);
                }
            }
        }
        Ok(parameter)
    }

    /// The variables for the values of a variadic operand, and for their types.
    pub fn list_variables(&self) -> [String; 2] {
        ['%', '!'].map(|sigil| format!("{sigil}{}{DOTS}", self.name))
    }
}

/// A parameter or a result without its dictionary and its location, and what the dictionary holds.
fn without_attributes(text: &str) -> (&str, &str) {
    let [declared, attributes, _] = syntax::group(text, '{').unwrap_or([text, "", ""]);
    let (declared, _) = declared.split_once(" loc(").unwrap_or((declared, ""));
    (declared.trim(), attributes)
}

fn array(text: &str) -> Option<Vec<String>> {
    match syntax::group(text, '[')? {
        ["", inside, ""] => Some(
            syntax::list(inside)
                .into_iter()
                .map(str::to_owned)
                .collect(),
        ),
        _ => None,
    }
}
