//! Results on stdout; progress, warnings and errors on stderr.

use std::io::{ErrorKind, Write};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Status;
use super::show::illustrate;
use crate::report::render::{describe, printable_lines, terminal};
use crate::report::{Body, Report};
use crate::system::interrupt;

/// A closed pipe is no error here, so that the exit status still says what was found.
pub(super) fn print(text: &str) -> Result<()> {
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub(super) fn tell(message: &str) {
    // With stderr gone there is nowhere left to complain.
    let _ = std::io::stderr().write_all((printable_lines(message) + "\n").as_bytes());
}

pub(super) fn warn(message: &str) {
    tell(&format!("warning: {message}"));
}

pub(super) fn error(error: &anyhow::Error) {
    tell(&format!("error: {error:#}"));
}

pub(super) fn print_report(report: &Report, json: bool) -> Result<Status> {
    print(&if json {
        serde_json::to_string_pretty(report)? + "\n"
    } else {
        terminal::render(&describe(report, &illustrate))
    })?;
    Ok(if report.found_something() { Status::FOUND } else { Status::FINE })
}

/// Prints what a command has just found.
pub(super) fn conclude(body: Body, json: bool) -> Result<Status> {
    print_report(&Report::new(body, interrupt::requested()), json)
}

/// A bar that shows on a terminal only, and clears itself.
pub(super) fn bar(label: &str, length: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix} [{bar:30}] {percent:>3}% {elapsed} {wide_msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
    let bar = ProgressBar::new(length as u64).with_style(style).with_prefix(label.to_owned());
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar.with_finish(ProgressFinish::AndClear)
}

/// Progress through a search that ends at a count of `noun`, or at a time, whichever is first.
pub(super) fn search_bar(
    label: &str,
    noun: &'static str,
    most: Option<u64>,
    time: Option<Duration>,
) -> impl Fn(u64) + use<> {
    const STEPS: usize = 1000;
    let bar = bar(label, STEPS);
    move |done: u64| {
        let by_count = most.map_or(0.0, |most| done as f64 / most as f64);
        let by_time = time.map_or(0.0, |time| bar.elapsed().div_duration_f64(time));
        bar.set_position((by_count.max(by_time) * STEPS as f64) as u64);
        bar.set_message(format!("{done} {noun}"));
    }
}
