//! The tests that programs are judged on.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, anyhow};

use super::ready::{Prepared, ReadyTest, row};
use crate::config::Setup;
use crate::config::inputs::LoadedInput;
use crate::findings::saved::SavedAnswer;
use crate::problem::Verdict;
use crate::report::JudgedFile;
use crate::system::interrupt::{Cancelled, unless_cancelled};
use crate::system::spool::Spool;
use crate::testset::Test;

pub(crate) struct TestBank<'a> {
    pub setup: &'a Setup<'a>,
    pub tests: &'a [Test],
    /// The inputs that are saved failures.
    saved: HashMap<PathBuf, SavedAnswer>,
    /// None if preparing it was interrupted.
    prepared: Vec<OnceLock<Result<Option<Prepared>, String>>>,
    spool: Spool,
    has_unreadable: AtomicBool,
}

impl<'a> TestBank<'a> {
    pub fn new(
        setup: &'a Setup,
        tests: &'a [Test],
        saved: HashMap<PathBuf, SavedAnswer>,
        spool: Spool,
    ) -> Self {
        let prepared = tests.iter().map(|_| OnceLock::new()).collect();
        Self { setup, tests, saved, prepared, spool, has_unreadable: AtomicBool::new(false) }
    }

    pub fn has_unreadable(&self) -> bool {
        self.has_unreadable.load(Relaxed)
    }

    /// The error is the row of an input that cannot be read.
    pub(super) fn load(&self, test: &Test) -> Result<LoadedInput, Box<JudgedFile>> {
        self.setup.load_input(&test.input).map_err(|error| {
            self.has_unreadable.store(true, Relaxed);
            self.setup.observer.error(&error);
            let first_line = format!("{error:#}").lines().next().unwrap_or_default().to_owned();
            Box::new(row(test, Verdict::JudgeError, Some(format!("bad input: {first_line}"))))
        })
    }

    /// For a test that is used once.
    pub(super) fn prepare(&self, index: usize) -> Result<Prepared> {
        let test = &self.tests[index];
        let saved = test.input.source.path().and_then(|path| self.saved.get(path));
        match self.load(test) {
            Ok(loaded) => ReadyTest::prepare(self.setup, test, loaded, saved, &self.spool),
            Err(row) => Ok(Prepared::Refused(row)),
        }
    }

    /// For a test that is used again and again.
    pub fn get(&self, index: usize) -> Result<&Prepared> {
        let prepare =
            || unless_cancelled(self.prepare(index)).map_err(|error| format!("{error:#}"));
        match self.prepared[index].get_or_init(prepare) {
            Ok(Some(prepared)) => Ok(prepared),
            Ok(None) => Err(Cancelled.into()),
            Err(why) => Err(anyhow!("{why}")),
        }
    }

    /// The rows of a program that never runs. The first says why.
    pub(super) fn unrun(&self, verdict: Verdict, why: String) -> Vec<JudgedFile> {
        let mut reason = Some(why);
        self.tests.iter().map(|test| row(test, verdict, reason.take())).collect()
    }
}
