//! Reading `anchor(pass, pass{options}, anchor(...))`.

use foldcheck_ir::limits::MAX_NESTING_DEPTH;
use foldcheck_ir::{Registry, Trait};

use super::{PassRegistry, Pipeline, PipelineError, Stage};

pub(super) fn pipeline(
    text: &str,
    passes: &PassRegistry,
    registry: &Registry,
) -> Result<Pipeline, PipelineError> {
    let mut parser = Parser {
        text,
        rest: text,
        passes,
        registry,
    };
    let name = parser.name()?;
    let anchor = parser.anchor(name)?;
    parser.expect('(', "`(`, as in `builtin.module(cse)`,")?;
    let pipeline = parser.stages(1)?;
    if !parser.rest.trim().is_empty() {
        return Err(parser.expected("the end"));
    }
    Ok(Pipeline { anchor, ..pipeline })
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    passes: &'a PassRegistry,
    registry: &'a Registry,
}

impl<'a> Parser<'a> {
    fn expected(&self, expected: &'static str) -> PipelineError {
        let column = self.text[..self.text.len() - self.rest.len()]
            .chars()
            .count()
            + 1;
        PipelineError::Syntax { expected, column }
    }

    fn eat(&mut self, punctuation: char) -> bool {
        self.rest = self.rest.trim_start();
        let rest = self.rest.strip_prefix(punctuation);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn expect(&mut self, punctuation: char, expected: &'static str) -> Result<(), PipelineError> {
        self.eat(punctuation)
            .then_some(())
            .ok_or_else(|| self.expected(expected))
    }

    fn name(&mut self) -> Result<&'a str, PipelineError> {
        let rest = self.rest.trim_start();
        let end = rest.find(|each: char| each.is_whitespace() || "(){},".contains(each));
        let name;
        (name, self.rest) = rest.split_at(end.unwrap_or(rest.len()));
        if name.is_empty() {
            return Err(self.expected("the name of a pass or an op"));
        }
        Ok(name)
    }

    fn anchor(&self, name: &str) -> Result<Option<String>, PipelineError> {
        let def = self
            .registry
            .kind_named(name)
            .and_then(|kind| self.registry.def(kind));
        if def.is_some_and(|def| !def.has_trait(Trait::IsolatedFromAbove)) {
            return Err(PipelineError::BadAnchor(name.to_owned()));
        }
        Ok((name != "any").then(|| name.to_owned()))
    }

    /// Reads up to and including the `)` that ends a list.
    fn stages(&mut self, depth: usize) -> Result<Pipeline, PipelineError> {
        if depth > MAX_NESTING_DEPTH {
            return Err(PipelineError::TooDeep(MAX_NESTING_DEPTH));
        }
        let mut pipeline = Pipeline::default();
        while !self.eat(')') {
            if !pipeline.stages.is_empty() {
                self.expect(',', "`,` or `)`")?;
            }
            let name = self.name()?;
            if self.eat('(') {
                pipeline
                    .stages
                    .push(Stage::Nested(self.anchor(name)?, self.stages(depth + 1)?));
            } else {
                let pass = self
                    .passes
                    .get(name)
                    .ok_or_else(|| PipelineError::UnknownPass(name.to_owned()))?;
                pipeline.push(pass, self.options()?, self.registry)?;
            }
        }
        Ok(pipeline)
    }

    /// The text between braces, which may nest.
    fn options(&mut self) -> Result<&'a str, PipelineError> {
        if !self.eat('{') {
            return Ok("");
        }
        let mut depth = 1;
        let end = self.rest.find(|each| {
            depth += i32::from(each == '{') - i32::from(each == '}');
            depth == 0
        });
        let options;
        (options, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.expect('}', "`}`")?;
        Ok(options)
    }
}
