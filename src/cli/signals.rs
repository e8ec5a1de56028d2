//! Ctrl-C and SIGTERM. A command that can sum up is asked to stop; any other just ends.

#[cfg(unix)]
pub(super) fn install() {
    use std::time::{Duration, Instant};

    use signal_hook::consts::{SIGINT, SIGTERM};

    use crate::system::{interrupt, temporary};

    /// `timeout` and some shells deliver one request twice, to the process and to its group.
    const ECHO: Duration = Duration::from_millis(200);
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        let mut first = None;
        for _ in signals.forever() {
            let can_sum_up = interrupt::request();
            if !can_sum_up || first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                super::console::tell("interrupted");
                temporary::remove_all_and_exit(super::Status::INTERRUPTED.0.into());
            }
        }
    });
}

#[cfg(not(unix))]
pub(super) fn install() {}
