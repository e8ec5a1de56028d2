//! Ctrl-C, and the closing of the console.
#![allow(unsafe_code)]

use std::io;
use std::sync::OnceLock;

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};

use super::Signal;

/// What a Unix shell gives for a hang-up.
const CONSOLE_CLOSED: i32 = 129;

static REACTION: OnceLock<fn(Signal)> = OnceLock::new();

extern "system" fn on_event(event: u32) -> i32 {
    let is_request = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    if let Some(react) = REACTION.get() {
        react(if is_request { Signal::Request } else { Signal::Order(CONSOLE_CLOSED) });
    }
    true.into()
}

/// Calls `react` for each event, on a thread that Windows starts for it.
pub(crate) fn listen(react: fn(Signal)) -> io::Result<()> {
    REACTION.get_or_init(|| react);
    // SAFETY: `on_event` has a handler's signature, and lasts as long as the process.
    match unsafe { SetConsoleCtrlHandler(Some(on_event), true.into()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
