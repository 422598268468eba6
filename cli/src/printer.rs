//! Prints verdicts as they come, and their summary at the end or on an interruption.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldcheck_check::{InternalError, Stop, Verdict};
use foldcheck_pdl::RuleReport;
use foldcheck_tool::order::InOrder;

use crate::baseline::{Baseline, Standing};
use crate::options::{Common, Format, Style};
use crate::progress::Bar;
use crate::render::{self, Case, Item, NOT_CHECKED, Origin, Outcome, Tally};
use crate::{Error, Status, console, interrupt};

/// Standard output during a command that gives verdicts. Clones share it.
#[derive(Clone)]
pub struct Printer(Arc<Mutex<State>>);

struct State {
    style: Style,
    /// Whether the log is made of GitHub annotations.
    annotates: bool,
    allowed: Vec<String>,
    stop: Stop,
    bar: Bar,
    tally: Tally,
    /// Of what the baseline does not excuse.
    counted: Tally,
    baseline: Option<Baseline>,
    /// The items of one file, which are compared with the baseline together.
    held: Vec<Item>,
    /// How many results that matter are new or worse, known, and better.
    standings: [usize; 3],
    /// For a JUnit report.
    cases: Vec<Case>,
    /// Chunk after chunk may fail for one reason, which is printed once.
    last_problem: String,
    write_error: Option<Error>,
}

impl Printer {
    pub fn new(common: &Common, baseline: Option<Baseline>) -> Self {
        let is_on_github = || std::env::var_os("GITHUB_ACTIONS").is_some_and(|set| set == "true");
        let style = common.style;
        Self(Arc::new(Mutex::new(State {
            style,
            annotates: style == Style::Github || style == Style::Junit && is_on_github(),
            allowed: common.allow.clone(),
            stop: common.check_options().stop,
            bar: Bar::of_verdicts(),
            tally: Tally::default(),
            counted: Tally::default(),
            baseline,
            held: Vec::new(),
            standings: [0; 3],
            cases: Vec::new(),
            last_problem: String::new(),
            write_error: None,
        })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts an item and prints it. Under a baseline that waits for the end of its file.
    pub fn add(&self, item: Item) {
        let mut state = self.state();
        if let Item::Verdict { checked, .. } = &item {
            state.tally.add(&checked.report.verdict);
            state.bar.add(1);
        }
        if state.baseline.is_none() {
            return state.print(item);
        }
        if (state.held.last()).is_some_and(|last| last.origin().file != item.origin().file) {
            state.release(true);
        }
        state.held.push(item);
    }

    pub fn add_rule(&self, rule: &RuleReport) {
        let (mut state, verdict) = (self.state(), &rule.report.verdict);
        state.tally.add(verdict);
        state.counted.add(verdict);
        state.bar.add(1);
        let case = Case {
            name: format!("@{}", rule.report.function),
            verdict: verdict.name(),
            outcome: state.outcome(verdict, false),
            file: None,
            line: None,
            text: render::rule(state.style.format(), rule),
        };
        state.show(case, true);
    }

    /// Reports a bug of ours that cost one verdict. The others still count.
    pub fn internal_error(&self, error: InternalError) {
        let mut state = self.state();
        state.counted.has_internal_error = true;
        let (name, error) = (format!("@{}", error.function), Error::from(error));
        state.bar.aside(|| console::note(&error));
        state.note_for_report(name, error);
    }

    /// Runs `work`, which fills `results`, and then prints the `summary`. `nothing` is the error if
    /// there turns out to be nothing to check.
    pub fn run<T: Send + 'static>(
        &self,
        results: InOrder<T>,
        work: impl FnOnce(&InOrder<T>) -> Result<(), Error>,
        summary: impl Fn(&Tally) -> String + Clone + Send + 'static,
        nothing: &str,
    ) -> Result<Status, Error> {
        let results = Arc::new(results);
        let guard = interrupt::on_interrupt({
            let (printer, results, summary) = (self.clone(), Arc::clone(&results), summary.clone());
            move || {
                results.close();
                let mut state = printer.state();
                state.release(false);
                state.bar.clear();
                console::note("interrupted");
                state.note_for_report("run".into(), "interrupted");
                // The process ends either way.
                let _ = state.log(&summary(&state.tally));
                let _ = state.print_report();
            }
        });
        let worked = work(&results);
        drop(guard);
        let mut state = self.state();
        state.release(worked.is_ok());
        state.bar.clear();
        let status = worked.and_then(|()| state.finish(summary, nothing));
        if let Err(error) = &status {
            state.note_for_report("run".into(), error);
        }
        let printed = state.print_report();
        status.and_then(|status| printed.map(|()| status))
    }
}

impl State {
    fn release(&mut self, is_whole_file: bool) {
        let mut items = std::mem::take(&mut self.held);
        if let Some(baseline) = &mut self.baseline {
            baseline.compare(&mut items, is_whole_file);
        }
        items.into_iter().for_each(|item| self.print(item));
    }

    fn outcome(&self, verdict: &Verdict, is_excused: bool) -> Outcome {
        match verdict {
            _ if verdict.is_proved() => Outcome::Proved,
            _ if is_excused || self.allowed.iter().any(|name| name == verdict.name()) => {
                Outcome::Excused
            }
            _ if verdict.is_failure() => Outcome::Fault,
            _ => Outcome::Undecided,
        }
    }

    fn print(&mut self, item: Item) {
        let standing = &item.origin().standing;
        let is_excused = standing.as_ref().is_some_and(Standing::is_excused);
        let is_proved =
            matches!(&item, Item::Verdict { checked, .. } if checked.report.verdict.is_proved());
        match standing {
            Some(Standing::Better(_)) => self.standings[2] += 1,
            Some(_) if !is_proved => self.standings[usize::from(is_excused)] += 1,
            _ => {}
        }
        match item {
            Item::Started(..) => {}
            Item::Verdict {
                checked,
                origin,
                is_shown,
            } => {
                let verdict = &checked.report.verdict;
                if !is_excused {
                    self.counted.add(verdict);
                }
                let outcome = self.outcome(verdict, is_excused);
                let turns_red = origin.standing.is_some() && outcome == Outcome::Undecided;
                let is_shown = is_shown || turns_red || self.style == Style::Json;
                if is_shown || self.style != Style::Text {
                    let subject = format!("@{}", checked.report.function);
                    let text = render::entry(self.style.format(), &checked, &origin);
                    let case = case_of(subject, verdict.name(), outcome, &origin, text);
                    let line = checked.line.or(case.line);
                    self.show(Case { line, ..case }, is_shown);
                }
            }
            Item::NotChecked(problem, origin) => {
                self.counted.has_unchecked |= !is_excused;
                let (outcome, known) = match is_excused {
                    true => (Outcome::Excused, ", as in the baseline"),
                    false => (Outcome::Undecided, ""),
                };
                let text = format!("{NOT_CHECKED}{known}: {}\n", problem.message);
                if std::mem::replace(&mut self.last_problem, text.clone()) == text {
                    return;
                }
                match self.style {
                    Style::Json => self.bar.aside(|| console::note(text.trim_end())),
                    _ => {
                        let text = console::printable(&text);
                        self.show(
                            case_of("RUN line".into(), NOT_CHECKED, outcome, &origin, text),
                            true,
                        );
                    }
                }
            }
        }
    }

    fn show(&mut self, case: Case, is_shown: bool) {
        let text = match self.annotates {
            true => case.annotation(),
            false => is_shown.then(|| case.text.clone()),
        };
        if let Some(text) = text.filter(|_| self.write_error.is_none()) {
            self.write_error = self.bar.aside(|| self.write(&text)).err();
        }
        if self.style == Style::Junit {
            self.cases.push(case);
        }
    }

    /// Standard output is left to the JUnit report, if there is one.
    fn write(&self, text: &str) -> Result<(), Error> {
        match self.style {
            Style::Junit => console::note(text.strip_suffix('\n').unwrap_or(text)),
            _ => console::print(text)?,
        }
        Ok(())
    }

    /// Prints closing lines.
    fn log(&self, text: &str) -> Result<(), Error> {
        match self.style.format() {
            Format::Text if self.annotates => self.write(&render::without_commands(
                &console::printable(&format!("{text}\n")),
            )),
            Format::Text => self.write(&console::printable(&format!("{text}\n"))),
            Format::Json => render::summary(Format::Json, text),
        }
    }

    /// Keeps a report from looking green where the run is not.
    fn note_for_report(&mut self, name: String, text: impl ToString) {
        self.cases.push(Case {
            name,
            verdict: NOT_CHECKED,
            outcome: Outcome::Undecided,
            file: None,
            line: None,
            text: text.to_string(),
        });
    }

    fn print_report(&self) -> Result<(), Error> {
        match self.style {
            Style::Junit => console::print(render::junit(&self.cases)),
            _ => Ok(()),
        }
    }

    fn finish(
        &mut self,
        summary: impl Fn(&Tally) -> String,
        nothing: &str,
    ) -> Result<Status, Error> {
        self.write_error.take().map_or(Ok(()), Err)?;
        let status = self.counted.status(&self.allowed);
        let updates = self
            .baseline
            .as_ref()
            .is_some_and(|baseline| baseline.updates)
            && status != Status::Internal
            && !self.stop.is_requested();
        if self.tally.total() == 0 && (status == Status::Success || updates) {
            return Err(Error::NothingToCheck(nothing.into()));
        }
        self.log(&summary(&self.tally))?;
        let Some(mut baseline) = self.baseline.take() else {
            return Ok(status);
        };
        let [worse, known, better] = self.standings;
        let advice = match better > 0 && !updates {
            true => "; record what is better with --update-baseline",
            false => "",
        };
        self.log(&format!(
            "baseline: {worse} new or worse, {known} known, {better} better{advice}"
        ))?;
        if !updates {
            return Ok(status);
        }
        self.log(&baseline.update()?)?;
        Ok(Status::Success)
    }
}

fn case_of(
    subject: String,
    verdict: &'static str,
    outcome: Outcome,
    origin: &Origin,
    text: String,
) -> Case {
    let passes = (origin.numbered_pass()).or_else(|| Some(origin.run.split_once(' ')?.1.into()));
    Case {
        name: passes.map_or(subject.clone(), |passes| format!("{subject} [{passes}]")),
        verdict,
        outcome,
        file: origin.file.clone(),
        line: origin.run_line,
        text,
    }
}
