//! Findings and coverage as one page, with no script and nothing to fetch.

use std::collections::{BTreeMap, BTreeSet};

use foldcheck_check::trace::Row;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::coverage::{Coverage, INPUT, PairCount};
use super::{Finding, by_category};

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
    let index = index(&mut distinct);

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
        .map(|words| foldcheck_tool::shell_line(words))
        .collect();
    let counts = total.counts;
    let totals = [
        ("findings", distinct.len() as u64),
        ("programs", counts.programs),
        ("changed", counts.changed),
        ("proved", counts.proved),
        ("tested", counts.tested),
        ("disputed", counts.disputed),
        ("failed", counts.failed),
        ("undecided", counts.undecided),
        ("not run or rejected", counts.avoided + counts.rejected),
    ];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            title { "foldcheck report" }
            style { (PreEscaped(STYLE)) }
            h1 { "foldcheck report" }
            p { @for command in &commands { code { (command) } br; } }
            dl.totals { @for (label, count) in totals { div { dt { (label) } dd { (count) } } } }
            (index)
            @for (number, finding) in distinct.iter().enumerate() { (section(number, finding)) }
            @if !total.pairs.is_empty() { (heat_map(&total, &distinct)) }
        }
    };
    (page.into_string() + "\n", distinct.len())
}

/// Also sorts the findings, those that matter most first.
fn index(findings: &mut [Finding]) -> Markup {
    if findings.is_empty() {
        return html! { p { "No findings." } };
    }
    let mut numbers = 0..;
    html! {
        @for (category, group) in by_category(findings) {
            h2 { (category.title()) }
            table.index {
                tr { th { "Verdict" } th { "Culprit" } th { "What goes wrong" } }
                @for (finding, number) in group.iter().zip(&mut numbers) {
                    tr {
                        td { b.verdict { (finding.verdict()) } }
                        td { a href={ "#f" (number) } { (finding.culprit) } }
                        td { (finding.headline) @for remark in finding.remarks() { span.how { "; " (remark) } } }
                    }
                }
            }
        }
    }
}

fn section(number: usize, finding: &Finding) -> Markup {
    let traces = finding.traces.as_ref();
    html! {
        section id={ "f" (number) } {
            h3 { b.verdict { (finding.verdict()) } " " (finding.culprit) }
            p {
                (finding.headline)
                @if let Some(traces) = traces.filter(|traces| !traces.inputs.is_empty()) {
                    " on " code { (traces.inputs.join(", ")) }
                }
            }
            @for remark in finding.remarks() { p.how { "Note: " (remark) "." } }
            div.sides {
                (side("Before", &finding.before, traces.map(|traces| &traces.before)))
                @if let Some(log) = &finding.log {
                    (side("The tool's messages", log, None))
                } @else if let Some(after) = &finding.after {
                    (side("After", after, traces.map(|traces| &traces.after)))
                }
            }
            @if let Some(reproducer) = &finding.reproducer {
                details {
                    summary { "A program that shows it under mlir-runner" }
                    div.sides {
                        (side("The program", &reproducer.program, None))
                        (side("What it must print", &reproducer.expected, None))
                    }
                }
            }
            p.how {
                "In " code { (finding.id) "/" } ": " code { (finding.reproduce) }
                @if let Some(run) = &finding.run { " or " code { (run) } }
                @if let Some(version) = &finding.tool_version { br; "Tool: " (version) }
            }
        }
    }
}

fn side(title: &str, text: &str, trace: Option<&Vec<Row>>) -> Markup {
    html! {
        div {
            h4 { (title) }
            pre { (text) }
            @if let Some(rows) = trace {
                table.trace { @for row in rows { tr { td { (row.op) } td { (row.value) } } } }
            }
        }
    }
}

fn heat_map(coverage: &Coverage, findings: &[Finding]) -> Markup {
    let mut guilty: BTreeMap<[&str; 2], usize> = BTreeMap::new();
    for (number, finding) in findings.iter().enumerate() {
        // The last link of a chain is the one that matters.
        let is_link = |[producer, _]: &&[String; 2]| producer != INPUT || finding.pairs.len() == 1;
        for [producer, consumer] in finding.pairs.iter().filter(is_link) {
            guilty.entry([producer, consumer]).or_insert(number);
        }
    }
    let consumers: BTreeSet<&String> = coverage.pairs.values().flat_map(BTreeMap::keys).collect();
    html! {
        h2 { "Pairs of ops" }
        p { "A row's op feeds a column's. Point at a cell for its counts." }
        p.legend {
            i {} " not tried " i.r0 {} " tried, never rewritten "
            i.r1 {} i.r2 {} i.r3 {} i.r4 {} " rewritten in up to 25, 50, 75, 100% "
            i.bad {} " in a finding"
        }
        div.scroll { table.heat {
            thead { tr { td {} @for consumer in &consumers { th { span { (consumer) } } } } }
            @for (producer, counts) in &coverage.pairs {
                tr {
                    th { (producer) }
                    @for &consumer in &consumers {
                        @let pair = [producer.as_str(), consumer];
                        (cell(pair, counts.get(consumer), guilty.get(&pair)))
                    }
                }
            }
        } }
    }
}

fn cell(
    [producer, consumer]: [&str; 2],
    count: Option<&PairCount>,
    finding: Option<&usize>,
) -> Markup {
    let PairCount { tried, rewritten } = count.copied().unwrap_or_default();
    let title = format!("{producer} into {consumer}: {tried} tried, {rewritten} rewritten");
    html! {
        @match finding {
            Some(number) => td.bad title=(title) { a href={ "#f" (number) } { "×" } },
            None if tried == 0 => td {},
            None => td class={ "r" (rewritten.saturating_mul(4).div_ceil(tried).min(4)) } title=(title) {},
        }
    }
}
