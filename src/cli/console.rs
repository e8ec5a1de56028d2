//! Results on stdout; progress, warnings and errors on stderr.

use std::io::{ErrorKind, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};

use crate::report::render::document::Detail;
use crate::system::interrupt;
use crate::system::observer::Observer;
use crate::text::printable_lines;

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

/// Writes the log to stderr from now on. If a user's `main` has its own subscriber, that one serves.
fn start_log() {
    let log = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(tracing::Level::DEBUG);
    let _ = log.with_target(false).with_timer(tracing_subscriber::fmt::time::uptime()).try_init();
}

pub(super) fn error(error: &anyhow::Error) {
    tell(&format!("error: {error:#}"));
}

const BAR_STEPS: u64 = 1000;

/// Shows the harness's messages, and its progress if stderr is a terminal.
pub(super) struct Console {
    pub detail: Detail,
    bar: Mutex<Option<ProgressBar>>,
}

impl Console {
    pub fn start(detail: Detail, color: ColorChoice) -> Self {
        match color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        }
        .write_global();
        if detail == Detail::Whole {
            start_log();
        }
        Self { detail, bar: Mutex::default() }
    }

    /// Says on stderr what is neither a result nor an error.
    pub fn remark(&self, message: &str) {
        if self.detail > Detail::Result && !interrupt::is_superseded() {
            self.above_bar(|| tell(message));
        }
    }

    fn bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps the bar out of the way while `write` prints.
    pub fn above_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match &*self.bar() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

impl Observer for Console {
    fn note(&self, message: &str) {
        self.remark(&format!("note: {message}"));
    }

    fn warn(&self, message: &str) {
        self.remark(&format!("warning: {message}"));
    }

    fn error(&self, failure: &anyhow::Error) {
        self.above_bar(|| error(failure));
    }

    fn begin_stage(&self, label: &str) {
        let template = "{prefix} [{bar:30}] {percent:>3}% {elapsed} {wide_msg}";
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(BAR_STEPS).with_style(style.progress_chars("=> "));
        if !bar.is_hidden() && self.detail > Detail::Result {
            bar.set_prefix(printable_lines(label));
            bar.enable_steady_tick(Duration::from_millis(200));
            *self.bar() = Some(bar);
        }
    }

    fn advance(&self, fraction: f64, message: Option<&str>) {
        if let Some(bar) = &*self.bar() {
            bar.set_position((fraction * BAR_STEPS as f64) as u64);
            if let Some(message) = message {
                bar.set_message(printable_lines(message));
            }
        }
    }

    fn end_stage(&self) {
        if let Some(bar) = self.bar().take() {
            bar.finish_and_clear();
        }
    }
}
