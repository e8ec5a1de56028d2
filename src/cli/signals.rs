//! On Ctrl-C or SIGTERM, a command that can sum up is asked to stop. On any other signal, and for
//! any other command, the process cleans up and ends.

use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{Status, console};
use crate::system::signals::{self, Signal};
use crate::system::{interrupt, temporary};

/// `timeout` and some shells deliver one request twice, to the process and to its group.
const ECHO: Duration = Duration::from_millis(200);
/// Windows removes no file that a program has open, so there the runs get this long to end.
const TIME_FOR_RUNS_TO_END: Duration = Duration::from_millis(if cfg!(windows) { 300 } else { 0 });

pub(super) fn install() -> Result<()> {
    signals::listen(react).context("cannot listen for Ctrl-C")
}

fn react(signal: Signal) {
    static FIRST_REQUEST: OnceLock<Instant> = OnceLock::new();
    static REMINDER: Once = Once::new();
    match signal {
        Signal::Request => {}
        Signal::Order(status) => end(status),
        #[cfg(target_os = "linux")]
        Signal::FileCutShort => {
            console::tell("error: an input file was cut short while it was being read");
            end(Status::UNUSABLE.0.into());
        }
    }
    let can_sum_up = interrupt::request();
    if !can_sum_up || FIRST_REQUEST.get_or_init(Instant::now).elapsed() > ECHO {
        console::tell("interrupted");
        end(Status::INTERRUPTED.0.into());
    }
    REMINDER.call_once(|| drop(std::thread::Builder::new().spawn(remind)));
}

fn end(status: i32) -> ! {
    if !TIME_FOR_RUNS_TO_END.is_zero() {
        interrupt::request();
        std::thread::sleep(TIME_FOR_RUNS_TO_END);
    }
    temporary::remove_all_and_exit(status)
}

/// If the process is still there after a while, says how to end it.
fn remind() {
    std::thread::sleep(Duration::from_millis(1500));
    console::tell("finishing a large case; press Ctrl-C again to stop at once");
}
