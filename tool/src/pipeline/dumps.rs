//! Reads what `--mlir-print-ir-after-all` and its relatives write, as a log or as a tree of files.

use std::io;
use std::path::Path;

use foldcheck_ir::Source;
use walkdir::WalkDir;

const HEADER_START: &str = "// -----// IR Dump ";
const HEADER_END: &str = " //----- //";

/// When, in the run of a pass, a dump was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Moment {
    Before,
    After,
    AfterFailure,
}

/// One op, as it was printed before or after a pass.
#[derive(Debug)]
pub struct Dump {
    pub(super) moment: Moment,
    pub(super) pass: String,
    /// Under `--mlir-print-ir-module-scope`, the name and the symbol of the op that the pass ran
    /// on. The text is then the whole program.
    pub(super) target: Option<(String, String)>,
    /// In a tree, the folders of the ops around the one that was dumped, outermost first.
    pub(super) folders: Option<Vec<String>>,
    pub(super) text: String,
}

/// How many dumps `text` holds.
pub fn count_dumps(text: &str) -> usize {
    let starts = text.match_indices(HEADER_START);
    starts
        .filter(|&(at, _)| at == 0 || text[..at].ends_with('\n'))
        .count()
}

/// The dumps of a log, without the diagnostics and other output between them.
pub fn dumps_in_log(log: &str) -> Vec<Dump> {
    let mut lines = log.lines().peekable();
    let mut dumps = Vec::new();
    while let Some(line) = lines.next() {
        // Other output may share the line.
        if let Some((_, title)) = line.split_once(HEADER_START) {
            let mut dump = header(title).unwrap_or_else(damaged_header);
            let rest = std::iter::from_fn(|| lines.next_if(|line| !line.contains(HEADER_START)));
            dump.text = printed_op(rest);
            dumps.push(dump);
        }
    }
    dumps
}

/// The dumps below a `--mlir-print-ir-tree-dir` folder, in the order of the passes.
///
/// A file's name starts with a counter for each op around the dumped one and for that op itself, as
/// in `2_0_cse.mlir`. It was written after the outer op's dump 2, and before its dump 3.
pub fn dumps_in_folder(folder: &Path) -> io::Result<Vec<Dump>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        let counters: Vec<u64> = name.split('_').map_while(|n| n.parse().ok()).collect();
        if !entry.file_type().is_dir() && !counters.is_empty() && name.ends_with(".mlir") {
            // The dumps of one op stay together, as in a log, so that passes seem to nest as they did.
            let inner = entry.path().ancestors().skip(1).take(counters.len());
            let mut places = Vec::from_iter(inner.map(Path::to_owned));
            places.reverse();
            files.push((
                Vec::from_iter(places.into_iter().zip(counters)),
                entry.into_path(),
            ));
        }
    }
    files.sort();
    let mut dumps = Vec::new();
    for (counters, path) in files {
        let around = path.ancestors().skip(2).take(counters.len() - 1);
        let names = around.filter_map(|folder| Some(folder.file_name()?.to_string_lossy().into()));
        let mut folders: Vec<String> = names.collect();
        folders.reverse();
        for dump in dumps_in_log(Source::new("", std::fs::read(&path)?).text()) {
            let folders = Some(folders.clone());
            dumps.push(Dump { folders, ..dump });
        }
    }
    Ok(dumps)
}

/// Reads `After CSE (cse) ('func.func' operation: @f)`. Releases after 22 write `After CSEPass: cse`.
fn header(rest_of_line: &str) -> Option<Dump> {
    let (title, _) = rest_of_line.split_once(HEADER_END)?;
    let (moment, title) = title.split_once(' ')?;
    let target = title.rsplit_once(" ('").and_then(|(title, target)| {
        let (op, symbol) = target.strip_suffix(')')?.split_once("' operation")?;
        let symbol = symbol.trim_start_matches(": @");
        Some((title, (op.to_owned(), symbol.to_owned())))
    });
    let (title, target) = target.map_or((title, None), |(title, op)| (title, Some(op)));
    let title = title.split('{').next()?;
    let flag = title.rsplit_once(": ").or(title.rsplit_once(" ("));
    let (class, pass) = flag.unwrap_or((title, title));
    Some(Dump {
        moment: match moment {
            "Before" => Moment::Before,
            _ if class.ends_with(" Failed") => Moment::AfterFailure,
            _ => Moment::After,
        },
        pass: match pass.trim_end_matches(')') {
            "" => class.into(),
            flag => flag.into(),
        },
        target,
        folders: None,
        text: String::new(),
    })
}

/// Nothing after such a header can be put in its place, so it ends the history as a failure does.
fn damaged_header() -> Dump {
    Dump {
        moment: Moment::AfterFailure,
        pass: "the pass with a damaged header".into(),
        target: None,
        folders: None,
        text: String::new(),
    }
}

/// The op that `lines` start with, and its aliases and resources. The printer indents all that is
/// inside an op but block labels, so the op ends at the first other line that opens no region.
fn printed_op<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut lines = lines.peekable();
    let mut kept = Vec::new();
    for line in lines.by_ref() {
        kept.push(line);
        let is_outermost = !line.is_empty() && !line.starts_with([' ', '^', '#', '!', '/']);
        if is_outermost && !line.trim_end().ends_with('{') {
            break;
        }
    }
    kept.extend(std::iter::from_fn(|| {
        lines.next_if(|line| line.starts_with('#') && line.contains(" = loc("))
    }));
    let mut rest = lines.skip_while(|line| line.is_empty()).peekable();
    if rest.peek().is_some_and(|line| line.starts_with("{-#")) {
        kept.extend(rest.take_while(|line| !line.starts_with("#-}")));
        kept.push("#-}");
    }
    kept.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_headers_of_each_release() {
        for (title, moment, pass, symbol) in [
            ("After CSE (cse)", Moment::After, "cse", None),
            ("Before CSEPass: cse", Moment::Before, "cse", None),
            ("After P: p{a=1 b=x: (y)}", Moment::After, "p", None),
            (
                "After (anonymous namespace)::P ()",
                Moment::After,
                "(anonymous namespace)::P",
                None,
            ),
            ("After P Failed (p)", Moment::AfterFailure, "p", None),
            (
                "After P (p) ('func.func' operation: @f)",
                Moment::After,
                "p",
                Some("f"),
            ),
            (
                "After P: p ('builtin.module' operation)",
                Moment::After,
                "p",
                Some(""),
            ),
        ] {
            let dump = header(&format!("{title}{HEADER_END}")).unwrap();
            let target = dump.target.as_ref().map(|(_, symbol)| &**symbol);
            assert_eq!((dump.moment, &*dump.pass, target), (moment, pass, symbol));
        }
    }

    #[test]
    fn no_header_is_passed_over() {
        let log = format!(
            "note{HEADER_START}After P (p){HEADER_END}note\nmodule {{\n}}\n{HEADER_START}After Q"
        );
        let moments: Vec<_> = dumps_in_log(&log).iter().map(|dump| dump.moment).collect();
        assert_eq!(moments, [Moment::After, Moment::AfterFailure]);
    }

    #[test]
    fn leaves_out_what_stands_between_dumps() {
        let op =
            "#m = 1\nmodule {\n^bb0:\n  a.b\n} loc(#l)\n#l = loc(unknown)\n{-#\n  x: {}\n#-}\n";
        let header = format!("{HEADER_START}After P (p){HEADER_END}");
        let log = format!(
            "banner\n{header}\n{op}\nwarning: x\n{header}\nfunc.func @d()\n\nmodule {{\n}}"
        );
        let dumps = dumps_in_log(&log.replace('\n', "\r\n"));
        let texts: Vec<_> = dumps.iter().map(|dump| &*dump.text).collect();
        assert_eq!(texts, [op, "func.func @d()\n"]);
    }
}
