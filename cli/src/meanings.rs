//! The options that give ops a meaning without any Rust.

use std::path::PathBuf;
use std::sync::Arc;

use foldcheck_hunt::meanings::SemanticsFile;
use foldcheck_ir::Source;
use foldcheck_semantics::Semantics;

use crate::{Error, input};

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Other dialects")]
pub struct Meanings {
    /// MLIR functions that say what the ops, native constraints and native rewrites of their names mean
    #[arg(long, global = true, value_name = "FILE")]
    semantics: Option<PathBuf>,
}

impl Meanings {
    /// Extends `semantics`, and gives the file of functions if there is one.
    pub fn add_to(&self, semantics: &mut Semantics) -> Result<Option<Arc<Source>>, Error> {
        let functions = self.semantics.as_deref().map(input::read).transpose()?;
        if let Some(source) = &functions {
            semantics.add_definitions(Arc::new(SemanticsFile::new(&semantics.context(), source)?));
        }
        Ok(functions)
    }
}
