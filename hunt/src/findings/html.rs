//! Findings and coverage as one page, with no script and nothing to fetch.

use std::collections::{BTreeMap, BTreeSet};

use foldcheck_check::trace::Row;

use super::Finding;
use crate::campaign::{Coverage, PairCount};

const STYLE: &str = include_str!("page.css");

/// Merges the work of several campaigns. Of findings with one cause, the shortest is shown.
/// Returns the page, and how many findings it has.
pub fn page(mut findings: Vec<Finding>, runs: &[Coverage]) -> (String, usize) {
    findings.sort_by_key(|finding| (finding.before.len(), finding.id.clone()));
    let mut distinct: Vec<Finding> = Vec::new();
    for finding in findings {
        if !distinct
            .iter()
            .any(|kept| kept.cause().explains(&finding.cause()))
        {
            distinct.push(finding);
        }
    }
    distinct.sort_by(|a, b| a.id.cmp(&b.id));

    let mut total = Coverage::default();
    for run in runs {
        total.counts += run.counts;
        for (producer, row) in &run.pairs {
            row.iter()
                .for_each(|(consumer, &count)| total.count(producer, consumer, count));
        }
    }
    let commands = runs
        .iter()
        .map(|run| &run.command)
        .chain(distinct.iter().map(|finding| &finding.command));
    let commands: BTreeSet<String> = commands
        .map(|words| {
            format!(
                "<code>{}</code>",
                escape(&foldcheck_tool::shell_line(words))
            )
        })
        .collect();
    let counts = total.counts;
    let page = format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>foldcheck report</title><style>{STYLE}</style>\n\
         <h1>foldcheck report</h1><p>{commands}</p>\
         <dl class=\"totals\">{totals}</dl>\n{index}\n{sections}\n{heat_map}</html>\n",
        commands = Vec::from_iter(commands).join("<br>"),
        totals = [
            ("findings", distinct.len() as u64),
            ("programs", counts.programs),
            ("proved", counts.proved),
            ("failed", counts.failed),
            ("undecided", counts.undecided),
            ("not run or rejected", counts.avoided + counts.rejected),
        ]
        .map(|(label, count)| format!("<div><dt>{label}</dt><dd>{count}</dd></div>"))
        .concat(),
        index = index(&distinct),
        sections = distinct.iter().enumerate().map(section).collect::<String>(),
        heat_map = heat_map(&total, &distinct),
    );
    (page, distinct.len())
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn index(findings: &[Finding]) -> String {
    if findings.is_empty() {
        return "<p>No findings.</p>".into();
    }
    let row = |(number, finding): (usize, &Finding)| {
        let [verdict, culprit, headline] =
            [finding.verdict(), &finding.culprit, &finding.headline].map(escape);
        format!(
            "<tr><td><b class=\"verdict\">{verdict}</b><td><a href=\"#f{number}\">{culprit}</a><td>{headline}"
        )
    };
    let rows: String = findings.iter().enumerate().map(row).collect();
    format!(
        "<h2>Findings</h2><table class=\"index\"><tr><th>Verdict<th>Culprit<th>What goes wrong{rows}</table>"
    )
}

fn section((number, finding): (usize, &Finding)) -> String {
    let side = |title: &str, text: &str, trace: Option<&Vec<Row>>| {
        let row = |row: &Row| format!("<tr><td>{}<td>{}", escape(&row.op), escape(&row.value));
        let rows = trace.map(|rows| {
            format!(
                "<table class=\"trace\">{}</table>",
                rows.iter().map(row).collect::<String>()
            )
        });
        format!(
            "<div><h4>{title}</h4><pre>{}</pre>{}</div>",
            escape(text),
            rows.unwrap_or_default()
        )
    };
    let traces = finding.traces.as_ref();
    let before = side(
        "Before",
        &finding.before,
        traces.map(|traces| &traces.before),
    );
    let after = match (&finding.log, &finding.after) {
        (Some(log), _) => side("The tool's messages", log, None),
        (_, Some(after)) => side("After", after, traces.map(|traces| &traces.after)),
        _ => String::new(),
    };
    let inputs = traces.filter(|traces| !traces.inputs.is_empty());
    let inputs =
        inputs.map(|traces| format!(" on <code>{}</code>", escape(&traces.inputs.join(", "))));
    let [verdict, culprit, headline, id, reproduce] = [
        finding.verdict(),
        &finding.culprit,
        &finding.headline,
        &finding.id,
        &finding.reproduce,
    ]
    .map(escape);
    format!(
        "<section id=\"f{number}\"><h3><b class=\"verdict\">{verdict}</b> {culprit}</h3><p>{headline}{}</p>\
         <div class=\"sides\">{before}{after}</div><p class=\"how\">In <code>{id}/</code>: <code>{reproduce}</code></p></section>\n",
        inputs.unwrap_or_default()
    )
}

fn heat_map(coverage: &Coverage, findings: &[Finding]) -> String {
    let mut guilty: BTreeMap<[&str; 2], usize> = BTreeMap::new();
    for (number, finding) in findings.iter().enumerate() {
        // The last link of a chain is the one that matters.
        let is_link = |[producer, _]: &&[String; 2]| {
            producer != crate::campaign::INPUT || finding.pairs.len() == 1
        };
        for [producer, consumer] in finding.pairs.iter().filter(is_link) {
            guilty.entry([producer, consumer]).or_insert(number);
        }
    }
    let consumers: BTreeSet<&String> = coverage.pairs.values().flat_map(BTreeMap::keys).collect();
    if consumers.is_empty() {
        return String::new();
    }
    let head: String = consumers
        .iter()
        .map(|name| format!("<th><span>{}</span>", escape(name)))
        .collect();
    let row = |(producer, counts): (&String, &BTreeMap<String, PairCount>)| {
        let cells = consumers.iter().map(|&consumer| {
            let finding = guilty.get(&[producer.as_str(), consumer]).copied();
            cell(
                &format!("{producer} into {consumer}"),
                counts.get(consumer),
                finding,
            )
        });
        format!(
            "<tr><th>{}{}\n",
            escape(producer),
            cells.collect::<String>()
        )
    };
    format!(
        "<h2>Pairs of ops</h2><p>A row's op feeds a column's. Point at a cell for its counts.</p>\
         <p class=\"legend\"><i></i> not tried <i class=\"r0\"></i> tried, never rewritten \
         <i class=\"r1\"></i><i class=\"r2\"></i><i class=\"r3\"></i><i class=\"r4\"></i> rewritten in up to 25, 50, 75, 100% \
         <i class=\"bad\"></i> in a finding</p>\
         <div class=\"scroll\"><table class=\"heat\"><thead><tr><td>{head}</thead>{}</table></div>",
        coverage.pairs.iter().map(row).collect::<String>()
    )
}

fn cell(pair: &str, count: Option<&PairCount>, finding: Option<usize>) -> String {
    let PairCount { tried, rewritten } = count.copied().unwrap_or_default();
    let title = format!("{}: {tried} tried, {rewritten} rewritten", escape(pair));
    match finding {
        Some(number) => format!("<td class=\"bad\" title=\"{title}\"><a href=\"#f{number}\">×</a>"),
        None if tried == 0 => "<td>".into(),
        None => format!(
            "<td class=\"r{}\" title=\"{title}\">",
            rewritten.saturating_mul(4).div_ceil(tried).min(4)
        ),
    }
}
