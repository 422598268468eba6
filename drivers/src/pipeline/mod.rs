//! Passes by name, and pipelines of them in MLIR's syntax.

mod options;
mod parse;
mod standard;

use foldcheck_ir::{Op, Registry, Rewriter, Stopped};

pub use options::PassOptions;

use crate::conversion::ConversionError;
use crate::scope::may_be_isolated;

/// A pass with its options set. It works inside the op that it is given.
pub type Pass = Box<dyn Fn(&mut Rewriter<'_>, Op) -> Result<(), PassError> + Send + Sync>;

/// A pass that can be asked for by name.
#[derive(Clone, Copy)]
pub struct PassDef {
    /// Its flag, without dashes.
    pub name: &'static str,
    /// One line for help text.
    pub summary: &'static str,
    /// Reads its options. Any that it does not read are refused.
    pub build: fn(&Registry, &mut PassOptions) -> Result<Pass, PipelineError>,
}

/// Why a pass did not finish.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum PassError {
    /// `message` completes "`dialect.op` ...".
    #[error("{message}")]
    Failed { op: Op, message: String },
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl From<ConversionError> for PassError {
    fn from(error: ConversionError) -> Self {
        let (op, message) = match error {
            ConversionError::Illegal(op) => (op, "could not be legalized".to_owned()),
            ConversionError::IllegalResult { rule, op } => (
                op,
                format!("was made by `{rule}` and could not be legalized"),
            ),
            ConversionError::Stopped(stopped) => return stopped.into(),
        };
        Self::Failed { op, message }
    }
}

/// What is wrong with the description of a pipeline.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum PipelineError {
    #[error("expected {expected} at column {column} of the pipeline")]
    Syntax {
        expected: &'static str,
        column: usize,
    },
    #[error("the pipeline nests more than {0} deep")]
    TooDeep(usize),
    #[error("there is no pass called `{0}`")]
    UnknownPass(String),
    #[error("a pass called `{0}` is already registered")]
    DuplicatePass(&'static str),
    #[error("`{pass}` has no option `{option}`")]
    UnknownOption { pass: &'static str, option: String },
    #[error("`{option}` must be {expected}, not `{value}`")]
    BadOption {
        option: &'static str,
        expected: &'static str,
        value: String,
    },
    #[error("passes cannot run on `{0}` alone, which is not isolated from above")]
    BadAnchor(String),
}

/// The passes that a tool offers.
#[derive(Clone)]
pub struct PassRegistry {
    passes: Vec<PassDef>,
}

impl Default for PassRegistry {
    /// The passes that work on any dialect.
    fn default() -> Self {
        Self {
            passes: standard::PASSES.into(),
        }
    }
}

impl PassRegistry {
    /// Adds a pass.
    pub fn register(&mut self, pass: PassDef) -> Result<(), PipelineError> {
        if self.get(pass.name).is_some() {
            return Err(PipelineError::DuplicatePass(pass.name));
        }
        self.passes.push(pass);
        Ok(())
    }

    /// The pass called `name`.
    pub fn get(&self, name: &str) -> Option<&PassDef> {
        self.iter().find(|pass| pass.name == name)
    }

    /// Every pass, in the order of registration.
    pub fn iter(&self) -> impl Iterator<Item = &PassDef> {
        self.passes.iter()
    }
}

enum Stage {
    Pass(&'static str, Pass),
    /// Runs on each op directly inside that has this name, or on any isolated one.
    Nested(Option<String>, Pipeline),
}

/// Passes to run in order.
#[derive(Default)]
pub struct Pipeline {
    /// The name that the root op must have, if the pipeline says.
    anchor: Option<String>,
    stages: Vec<Stage>,
}

impl Pipeline {
    /// Reads a pipeline such as `builtin.module(func.func(canonicalize{top-down=false}),cse)`.
    pub fn parse(
        text: &str,
        passes: &PassRegistry,
        registry: &Registry,
    ) -> Result<Self, PipelineError> {
        parse::pipeline(text, passes, registry)
    }

    /// Appends a pass, with options such as `top-down=false max-iterations=2`.
    pub fn push(
        &mut self,
        pass: &PassDef,
        options: &str,
        registry: &Registry,
    ) -> Result<(), PipelineError> {
        let mut options = PassOptions::parse(options);
        let built = (pass.build)(registry, &mut options)?;
        if let Some(option) = options.unread() {
            return Err(PipelineError::UnknownOption {
                pass: pass.name,
                option,
            });
        }
        self.stages.push(Stage::Pass(pass.name, built));
        Ok(())
    }

    /// Runs the passes on `root`. An error comes with the name of the pass.
    pub fn run(&self, rewriter: &mut Rewriter, root: Op) -> Result<(), (&'static str, PassError)> {
        if let Some(anchor) = self
            .anchor
            .as_ref()
            .filter(|&anchor| anchor != rewriter.op_name(root))
        {
            let message = format!("is not the `{anchor}` that the pipeline runs on");
            return Err(("pass-pipeline", PassError::Failed { op: root, message }));
        }
        for stage in &self.stages {
            match stage {
                Stage::Pass(name, pass) => pass(rewriter, root).map_err(|error| (*name, error))?,
                Stage::Nested(anchor, pipeline) => {
                    let is_anchor = |&op: &Op| match anchor {
                        Some(name) => rewriter.op_name(op) == name,
                        None => may_be_isolated(rewriter, op),
                    };
                    for op in rewriter
                        .child_ops(root)
                        .filter(is_anchor)
                        .collect::<Vec<_>>()
                    {
                        pipeline.run(rewriter, op)?;
                    }
                }
            }
        }
        Ok(())
    }
}
