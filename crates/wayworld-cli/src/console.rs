//! Reports, progress bars and exit codes.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Map, Value};
use wayworld::Error;

/// The exit code for a valid but negative answer, such as that there is no route.
const NEGATIVE: u8 = 1;
const BAD_INPUT: u8 = 2;
const MAX_LISTED: usize = 5;

/// A command's answer, both as rows for people and as JSON.
#[derive(Default)]
pub(crate) struct Report {
    rows: Vec<(&'static str, String)>,
    /// Text that is printed unchanged, after the rows.
    verbatim: String,
    json: Map<String, Value>,
    errors: Vec<String>,
    exit_code: u8,
}

impl Report {
    pub(crate) fn failure(errors: &[Error]) -> Self {
        let errors = Vec::from_iter(errors.iter().map(Error::to_string));
        let report = Self::default().key("error", errors.join("\n"));
        Self { errors, exit_code: BAD_INPUT, ..report }
    }

    pub(crate) fn row(mut self, label: &'static str, text: impl Display) -> Self {
        self.rows.push((label, text.to_string()));
        self
    }

    /// Adds a row for each of the first `MAX_LISTED` lines, and one that counts the rest.
    pub(crate) fn list(self, label: &'static str, lines: &[String]) -> Self {
        let (shown, rest) = lines.split_at(lines.len().min(MAX_LISTED));
        let more = (!rest.is_empty()).then(|| format!("and {} more; see --json", rest.len()));
        shown.iter().chain(&more).fold(self, |report, line| report.row(label, line))
    }

    pub(crate) fn verbatim(self, text: &str) -> Self {
        Self { verbatim: text.into(), ..self }
    }

    pub(crate) fn key(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.json.insert(key.into(), value.into());
        self
    }

    /// Marks the answer as valid but negative, which exits with 1.
    pub(crate) fn negative_if(self, is_negative: bool) -> Self {
        Self { exit_code: if is_negative { NEGATIVE } else { self.exit_code }, ..self }
    }

    fn text(&self) -> String {
        let width = self.rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        let rows = self.rows.iter().map(|(label, text)| format!("{label:width$}  {text}\n"));
        rows.collect::<String>() + &self.verbatim
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Console {
    json: bool,
}

impl Console {
    pub(crate) fn new(json: bool) -> Self {
        Self { json }
    }

    /// A bar on standard error, if that is a terminal. It is wiped when dropped.
    pub(crate) fn progress(self, task: &'static str, steps: u64) -> ProgressBar {
        let style =
            ProgressStyle::with_template("{msg:10} {bar:40.cyan/blue} {pos}/{len} {elapsed}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─");
        self.animate(ProgressBar::new(steps).with_style(style), task)
    }

    /// As `progress`, for work of unknown length.
    pub(crate) fn spinner(self, task: &'static str) -> ProgressBar {
        self.animate(ProgressBar::new_spinner(), task)
    }

    fn animate(self, bar: ProgressBar, task: &'static str) -> ProgressBar {
        if self.json || bar.is_hidden() {
            return ProgressBar::hidden();
        }
        let bar = bar.with_message(task).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(100));
        bar
    }

    /// Prints the help, the version or what is wrong with the arguments.
    pub(crate) fn usage(self, error: &clap::Error) -> ExitCode {
        // If even this can't be printed, there is nowhere left to say so.
        let _ = error.print();
        if !error.use_stderr() {
            return ExitCode::SUCCESS;
        }
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        self.finish(Report { exit_code: BAD_INPUT, ..Report::default().key("error", cause) })
    }

    pub(crate) fn finish(self, mut report: Report) -> ExitCode {
        let text = match self.json {
            true => format!("{}\n", Value::Object(std::mem::take(&mut report.json))),
            false => report.text(),
        };
        let mut stdout = io::stdout().lock();
        // A pipe that its reader has closed early, as `head` does, is no failure.
        if let Err(error) = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            report.errors.push(format!("standard output: {error}"));
            report.exit_code = BAD_INPUT;
        }
        for error in &report.errors {
            let _ = writeln!(io::stderr(), "error: {error}");
        }
        report.exit_code.into()
    }
}

/// A count with its noun, such as `1,024 nodes`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// A JSON number that is an integer when it is whole.
pub(crate) fn number(value: f64) -> Value {
    if (value as i64) as f64 == value { (value as i64).into() } else { value.into() }
}
