//! The options that give ops a definition and a meaning without any Rust.

use std::path::PathBuf;
use std::sync::Arc;

use foldcheck_ir::Source;
use foldcheck_semantics::Semantics;
use foldcheck_tool::lit;
use foldcheck_tool::meanings::{LowerWith, SemanticsFile};

use crate::options::Common;
use crate::{Error, input};

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Other dialects")]
pub struct Meanings {
    /// Definitions of ops, types and attributes, as tblgen-to-irdl writes them; may be repeated
    #[arg(long, global = true, value_name = "FILE")]
    irdl: Vec<PathBuf>,
    /// MLIR functions that say what the ops, native constraints and native rewrites of their names mean
    #[arg(long, global = true, value_name = "FILE")]
    semantics: Option<PathBuf>,
    /// A command that lowers ops to dialects which foldcheck models; each op then means its lowering
    #[arg(long, global = true, value_name = "'TOOL ARGS'")]
    lower_with: Option<String>,
}

/// What a command does with ops, as far as their meanings depend on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose<'a> {
    Checking,
    /// It needs a definition for each op, and takes that from the file of functions if it must.
    /// It holds the paths of the user's tests.
    Generating(&'a [PathBuf]),
    Running,
}

impl Meanings {
    /// The same options, with paths that hold in any folder.
    pub fn flags(&self) -> Vec<String> {
        let files = self.irdl.iter().map(|path| ("irdl", path));
        let files = files.chain(self.semantics.iter().map(|path| ("semantics", path)));
        let files = files.map(|(flag, path)| {
            let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
            format!("--{flag}={}", path.display())
        });
        let lowering = self
            .lower_with
            .iter()
            .map(|command| format!("--lower-with={command}"));
        files.chain(lowering).collect()
    }

    /// Extends `semantics`, and gives the file of functions if there is one.
    pub fn add_to(
        &self,
        semantics: &mut Semantics,
        common: &Common,
        purpose: Purpose<'_>,
    ) -> Result<Option<Arc<Source>>, Error> {
        for path in &self.irdl {
            foldcheck_irdl::load(semantics.registry_mut(), &input::read(path)?, &[])?;
        }
        let functions = self.semantics.as_deref().map(input::read).transpose()?;
        if let Some(source) = &functions {
            let file = SemanticsFile::new(&semantics.context(), source)?;
            if let Purpose::Generating(seeds) = purpose {
                let tests = lit::find_files(seeds)?
                    .into_iter()
                    .map(|path| lit::read_file(&path));
                file.declare_ops(
                    semantics.registry_mut(),
                    &tests.collect::<Result<Vec<_>, _>>()?,
                )
                .map_err(|error| Error::usage(format_args!("--semantics: {error}")))?;
            }
            semantics.add_definitions(Arc::new(file));
        }
        if let Some(command) = &self.lower_with {
            let lowering = LowerWith::new(common.helper("--lower-with", command)?)
                .map_err(|error| Error::usage(format_args!("--lower-with: {error}")))?;
            semantics.add_definitions(Arc::new(match purpose {
                Purpose::Running => lowering.for_running(),
                _ => lowering,
            }));
        }
        Ok(functions)
    }
}
