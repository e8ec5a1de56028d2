//! Stands in for the workspace where there is no way to run a program under limits.

use anyhow::{Result, bail};

use super::command::Command;
use super::protocol::{Allowance, Finished};
use super::{FileIo, Job};

pub(super) enum Workspace {}

impl Workspace {
    pub fn new(_: &Command, _: &FileIo) -> Result<Self> {
        bail!("running programs needs Unix; on Windows, use WSL")
    }

    pub fn answer_for(&mut self, _: &std::path::Path) {
        match *self {}
    }

    pub fn run(&mut self, _: Job, _: Allowance) -> Result<Finished> {
        match *self {}
    }
}
