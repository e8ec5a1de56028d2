//! Ctrl-C and SIGTERM. A command that can sum up is asked to stop; any other just ends.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static CAN_SUM_UP: AtomicBool = AtomicBool::new(false);

/// From now on the first signal only asks the work to stop. A second still ends the process.
pub(super) fn sum_up_on_interrupt() {
    CAN_SUM_UP.store(true, Relaxed);
}

#[cfg(unix)]
pub(super) fn install() {
    use std::time::{Duration, Instant};

    use signal_hook::consts::{SIGINT, SIGTERM};

    use crate::system::{files, interrupt};

    /// `timeout` and some shells deliver one request twice, to the process and to its group.
    const ECHO: Duration = Duration::from_millis(200);
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        let mut first = None;
        for _ in signals.forever() {
            interrupt::request();
            if !CAN_SUM_UP.load(Relaxed) || first.get_or_insert_with(Instant::now).elapsed() > ECHO
            {
                super::console::tell("interrupted");
                files::abandon_and_exit(super::Status::INTERRUPTED.0.into());
            }
        }
    });
}

#[cfg(not(unix))]
pub(super) fn install() {}
