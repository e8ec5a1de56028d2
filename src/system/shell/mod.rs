//! Command lines as the user's shell has them. Both forms are compiled everywhere, so that both
//! are tested everywhere.

pub(crate) mod command_line;
mod posix;
mod windows;

use std::ffi::{OsStr, OsString};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Unsplittable {
    UnclosedQuote,
    /// It has a redirection, a pipe or a second command.
    NeedsShell,
}

pub(crate) fn split(line: &OsStr) -> Result<Vec<OsString>, Unsplittable> {
    if cfg!(windows) { windows::split(line) } else { posix::split(line) }
}

/// One line that sets the `variables` and runs the `words`.
pub(crate) fn join(variables: &[(&str, OsString)], words: &[OsString]) -> String {
    if cfg!(windows) { windows::join(variables, words) } else { posix::join(variables, words) }
}
