//! The files that programs are timed on, each with the reference's answer if that comes in time.

use std::time::Duration;

use anyhow::{Result, bail};

use super::allotment::Allotment;
use crate::config::Setup;
use crate::jury::{Answers, Expected, Inquiry, Jury, Legality};
use crate::problem::Case;
use crate::problem::file::{self, FileLimits, LimitSource};
use crate::system::budget::Budget;
use crate::testset::{Entry, TestFiles};
use crate::text::decoded;

/// After the reference has failed on so many cases of a workload, no more are tried.
const MAX_DISCARDS: usize = 32;

pub(super) struct TimedFile {
    pub input: Vec<u8>,
    /// With `--raw`, the programs get this in place of `input`.
    pub as_saved: Option<Vec<u8>>,
    /// A user's file has none here.
    pub cases: Vec<Case>,
    pub case_count: usize,
    pub legality: Legality,
    pub answers: Option<Answers>,
}

/// Makes the files of one workload.
pub(super) struct FileMaker<'a> {
    setup: &'a Setup<'a>,
    jury: &'a Jury,
    allotment: Allotment,
    /// The reference may take this much more in all.
    patience: Duration,
    /// These are the workload's cases, less those on which the reference has failed.
    pub cases: Vec<Case>,
    discards: usize,
}

impl<'a> FileMaker<'a> {
    pub fn new(setup: &'a Setup, jury: &'a Jury, cases: &[Case], allotment: Allotment) -> Self {
        Self {
            setup,
            jury,
            allotment,
            patience: allotment.patience,
            cases: cases.to_vec(),
            discards: 0,
        }
    }

    pub fn read(&mut self, test: &TestFiles) -> Result<TimedFile> {
        let problem = &*self.jury.problem;
        let bytes = test.input.source.load_input()?;
        let input = file::clean_copy(problem, &decoded(&bytes))?;
        let answers = match self.ask(&input, test.answer.as_ref())? {
            Expected::Failed(error) => bail!(error),
            expected => expected.known(),
        };
        Ok(TimedFile {
            case_count: file::count(problem, &input)?.0,
            input,
            as_saved: self.setup.settings.raw.then_some(bytes),
            cases: Vec::new(),
            legality: Legality::Given,
            answers,
        })
    }

    /// Puts the first `count` cases in as few files as the problem allows, so that starting a process
    /// counts for little.
    pub fn grouped(&self, count: usize, most_files: usize) -> Vec<Vec<Case>> {
        let problem = &*self.jury.problem;
        let mut limits = problem.file_limits();
        match limits.source {
            _ if !problem.framing().holds_many() => {}
            LimitSource::Statement => {}
            LimitSource::Convention => (limits.cells, limits.times_largest) = (usize::MAX, 0),
            LimitSource::Packing => limits = FileLimits::packed(usize::MAX, usize::MAX),
        }
        file::in_files(problem, &mut self.cases.iter().take(count).cloned(), &limits)
            .take(most_files)
            .collect()
    }

    /// Makes those files with their answers. There are none if the reference fails too often.
    pub fn answered(&mut self, count: usize, most_files: usize) -> Result<Vec<TimedFile>> {
        let problem = &*self.jury.problem;
        let may_be_overfull = problem.file_limits().source != LimitSource::Statement;
        let mut files: Vec<TimedFile> = Vec::new();
        while let Some(cases) = self.grouped(count, most_files).into_iter().nth(files.len()) {
            let input = file::write(problem, &cases);
            let expected = self.ask(&input, None)?;
            if let Expected::Failed(error) = expected {
                self.discards += 1;
                if self.jury.is_built_in() {
                    bail!(error);
                } else if self.discards > MAX_DISCARDS {
                    return Ok(Vec::new());
                }
                let before: usize = files.iter().map(|file| file.case_count).sum();
                let culprit = self.first_that_fails(&cases)?;
                self.cases.remove(before + culprit);
                continue;
            }
            let legality = if may_be_overfull && cases.len() > 1 {
                Legality::Overfull
            } else {
                Legality::Generated
            };
            files.push(TimedFile {
                input,
                as_saved: None,
                case_count: cases.len(),
                cases,
                legality,
                answers: expected.known(),
            });
        }
        Ok(files)
    }

    /// Gives the place of the case at which the reference first fails on a file.
    fn first_that_fails(&mut self, cases: &[Case]) -> Result<usize> {
        let mut suspects = 0..cases.len();
        while suspects.len() > 1 {
            let middle = suspects.start + suspects.len() / 2;
            match self.ask(&file::write(&*self.jury.problem, &cases[..middle]), None)? {
                Expected::Failed(_) => suspects.end = middle,
                _ => suspects.start = middle,
            }
        }
        Ok(suspects.start)
    }

    fn ask(&mut self, input: &[u8], answer_file: Option<&Entry>) -> Result<Expected> {
        let asking: Budget = self.allotment.budget.another(self.patience);
        let patience = Some(self.patience.max(Duration::from_millis(1)));
        let inquiry = Inquiry { input, answer_file, patience, stop: self.allotment.stop };
        let expected = self.jury.answers_to(inquiry, self.setup.observer)?;
        self.patience = asking.left().unwrap_or_default();
        Ok(expected)
    }
}
