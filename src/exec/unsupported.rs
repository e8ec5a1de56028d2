//! Stands in for the workspace where there is no way to run a program under limits.

use anyhow::{Result, bail};

use super::protocol::{Allowance, Finished};
use super::{Limits, build::Command};

pub(super) enum Workspace {}

impl Workspace {
    pub fn new(_: &Command, _: &Limits) -> Result<Self> {
        bail!("running outside programs needs Unix; on Windows, use WSL")
    }

    pub fn run(
        &mut self,
        _: &[u8],
        _: Allowance,
        _: &dyn Fn() -> bool,
    ) -> Result<Option<Finished>> {
        match *self {}
    }
}
