//! `foldcheck report`.

use std::path::PathBuf;

use foldcheck_hunt::findings::{self, Folder};
use foldcheck_semantics::Semantics;

use crate::render::counted;
use crate::{Error, Status, console, output};

/// Merge folders of findings into one HTML page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  foldcheck report shard-1 shard-2 > report.html")]
pub struct Arguments {
    /// Folders that `fuzz` or `sweep` wrote, or folders of those
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Write the page here instead of to standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub fn run(&self, semantics: &Semantics) -> Result<Status, Error> {
        let (mut found, mut runs) = (Vec::new(), Vec::new());
        for folder in self.folders.iter().map(|path| Folder::at(path)) {
            found.extend(folder.findings()?);
            runs.extend(folder.coverage()?);
        }
        if found.is_empty() && runs.is_empty() {
            return Err(Error::usage(
                "nothing to report: no campaign has written to these folders",
            ));
        }
        found
            .iter_mut()
            .for_each(|finding| finding.classify(semantics));
        let (page, distinct) = findings::page(found, &runs);
        match &self.out {
            Some(path) => output::write(path, &page)?,
            None => console::print(page)?,
        }
        console::note(format_args!(
            "{} from {}",
            counted(distinct, "finding"),
            counted(runs.len(), "campaign")
        ));
        Ok(Status::Success)
    }
}
