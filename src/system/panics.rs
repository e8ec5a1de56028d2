//! Turns a panic in a solver or parser into a message.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// Some while this thread is inside `catch`; the hook fills it in.
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `work`. If it panics, nothing is printed, and whatever it was using must be rebuilt.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            CAUGHT.with_borrow_mut(|caught| match caught {
                Some(message) => *message = info.to_string().replace(":\n", ": "),
                None => usual(info),
            });
        }));
    });
    let outer = CAUGHT.replace(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let message = CAUGHT.replace(outer).filter(|message| !message.is_empty());
    outcome.map_err(|_| message.unwrap_or_else(|| "panicked".to_owned()))
}
