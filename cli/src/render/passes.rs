//! The table of passes and their verdicts.

use foldcheck_check::trace::one_line;
use foldcheck_tool::harness::Checked;
use foldcheck_tool::pipeline::Pass;

use super::Tally;

/// A longer name does not widen its column.
const MAX_NAME_COLUMN: usize = 48;

#[derive(Default)]
pub struct PassTable {
    /// In the order of the pipeline.
    rows: Vec<Row>,
}

struct Row {
    pass: Pass,
    tally: Tally,
    has_changed: bool,
    has_failed: bool,
}

impl PassTable {
    pub fn add(&mut self, pass: &Pass, checked: &Checked) {
        let known = self.rows.iter().rposition(|row| row.pass == *pass);
        let position = known.unwrap_or_else(|| {
            let place = (self.rows).partition_point(|row| row.pass.number <= pass.number);
            let row = Row {
                pass: pass.clone(),
                tally: Tally::default(),
                has_changed: false,
                has_failed: false,
            };
            self.rows.insert(place, row);
            place
        });
        let (row, verdict) = (&mut self.rows[position], &checked.report.verdict);
        row.tally.add(verdict);
        row.has_changed |= checked.changed != Some(false) || !verdict.is_proved();
        row.has_failed |= verdict.is_failure();
    }

    /// The table, the first pass that failed, and the `total`.
    pub fn text(&self, total: &Tally) -> String {
        let names: Vec<_> = self
            .rows
            .iter()
            .map(|row| one_line(&row.pass.name))
            .collect();
        let widths = names.iter().map(|name| name.chars().count());
        let width = widths.filter(|&width| width <= MAX_NAME_COLUMN).max();
        let width = width.unwrap_or_default();
        let mut text = String::new();
        for (row, name) in self.rows.iter().zip(&names) {
            let verdicts = match row.has_changed {
                true => row.tally.counts(),
                false => "no change".into(),
            };
            text += &format!("{:>3}  {name:width$}  {verdicts}\n", row.pass.number);
        }
        if let Some((row, name)) = self.rows.iter().zip(&names).find(|(row, _)| row.has_failed) {
            text += &format!("first failure: {name} (pass {})\n", row.pass.number);
        }
        text + &total.of("verdict")
    }
}
