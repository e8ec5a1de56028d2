//! File names and arguments, which may hold any bytes.

use std::ffi::{OsStr, OsString};

use super::printable;

pub(crate) trait Name: AsRef<OsStr> {
    /// For a message: one line, with nothing in it that a terminal would obey.
    fn shown(&self) -> String {
        printable(self.as_ref().as_encoded_bytes())
    }

    /// For JSON: as it is, unless it is not UTF-8. Two names never become the same by that.
    fn spelled(&self) -> String {
        self.as_ref().to_str().map_or_else(|| self.shown(), str::to_owned)
    }
}

impl<T: AsRef<OsStr> + ?Sized> Name for T {}

#[cfg(unix)]
pub(crate) fn name_from_bytes(bytes: Vec<u8>) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(bytes)
}

#[cfg(not(unix))]
pub(crate) fn name_from_bytes(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}
