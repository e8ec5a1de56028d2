//! On Ctrl-C or SIGTERM, a command that can sum up is asked to stop. On any other signal, and for
//! any other command, the process cleans up and ends.

#[cfg(unix)]
pub(super) fn install() -> anyhow::Result<()> {
    use std::time::{Duration, Instant};

    use anyhow::Context;

    use crate::system::{interrupt, signals, temporary};

    /// `timeout` and some shells deliver one request twice, to the process and to its group.
    const ECHO: Duration = Duration::from_millis(200);
    static REMINDER: std::sync::Once = std::sync::Once::new();
    signals::outlast_file_size_limit()?;
    let mut caught = signal_hook::iterator::Signals::new(signals::REQUESTS)?;
    for signal in signals::others() {
        // An emulator may keep some signals for itself.
        let _ = caught.add_signal(signal);
    }
    let listen = move || {
        let mut first = None;
        for signal in caught.forever() {
            if !signals::REQUESTS.contains(&signal) {
                // As a shell reports a process that a signal has ended.
                temporary::remove_all_and_exit(128 + signal);
            }
            let can_sum_up = interrupt::request();
            if !can_sum_up || first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                super::console::tell("interrupted");
                temporary::remove_all_and_exit(super::Status::INTERRUPTED.0.into());
            }
            REMINDER.call_once(|| drop(std::thread::Builder::new().spawn(remind)));
        }
    };
    std::thread::Builder::new().spawn(listen).context("cannot start a thread")?;
    Ok(())
}

#[cfg(not(unix))]
pub(super) fn install() -> anyhow::Result<()> {
    Ok(())
}

/// If the process is still there after a while, says how to end it.
#[cfg(unix)]
fn remind() {
    std::thread::sleep(std::time::Duration::from_millis(1500));
    super::console::tell("finishing a large case; press Ctrl-C again to stop at once");
}
