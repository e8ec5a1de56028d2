//! A Unix on which nothing can be confined.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Gate;
use crate::exec::confinement::Access;
use crate::exec::protocol::Order;

pub(in crate::exec) fn confinement_gap() -> Result<Option<&'static str>> {
    bail!("that needs Linux or macOS")
}

pub(in crate::exec) fn system_paths() -> &'static [PathBuf] {
    &[]
}

pub(in crate::exec::platform) enum Sandbox {}

impl Sandbox {
    pub fn new(_access: &Access) -> Result<Self> {
        bail!("confinement needs Linux or macOS")
    }

    pub fn wrapper(&self, _order: &Order) -> Result<Vec<OsString>> {
        match *self {}
    }

    pub fn gate(&self, _order: &Order) -> Result<Option<Gate>> {
        match *self {}
    }
}
