//! The tests of a suite so far, and what each is there for.

use std::collections::HashMap;

use anyhow::Result;

use crate::commands::judge::ReadyTest;
use crate::config::Setup;
use crate::jury::Expected;
use crate::jury::{Jury, answer_text};
use crate::problem::mutants::FaultId;
use crate::problem::{Case, file};
use crate::system::interrupt::StopToken;

pub(super) const MAX_FILES: usize = 40;

/// Something that a suite should do at least once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Aim {
    Sample(usize),
    /// It rejects the wrong program at this place.
    Rejects(usize),
    /// It rejects the mutant of the reference that has this number.
    Kills(usize),
    Fault(FaultId),
    Limit(usize),
    KindOfAnswer(usize),
    /// A family, or another sort of test that its label names.
    Sort(&'static str),
    /// A mutant shown on a solvable case, and on an unsolvable one. The second catches a program
    /// that is too bold whichever route it prefers.
    Mutant {
        mutant: FaultId,
        solvable: bool,
    },
}

impl Aim {
    pub fn worth(self) -> usize {
        match self {
            Self::Sample(0) | Self::Rejects(_) => 1000,
            Self::Kills(_) | Self::Fault(_) | Self::Limit(_) | Self::KindOfAnswer(_) => 20,
            Self::Sample(_) | Self::Sort(_) => 10,
            Self::Mutant { solvable: false, .. } => 3,
            Self::Mutant { solvable: true, .. } => 2,
        }
    }
}

/// A test that has no answer yet.
pub(super) struct SuiteFile {
    /// For its file's name. Contestants may see that, so it says what the test holds, and never
    /// what is wrong with a program that fails it.
    pub label: &'static str,
    pub purpose: String,
    pub cases: Vec<Case>,
    pub meets: Vec<Aim>,
}

impl SuiteFile {
    pub fn new(label: &'static str, purpose: impl Into<String>, cases: Vec<Case>) -> Self {
        Self { label, purpose: purpose.into(), cases, meets: Vec::new() }
    }

    pub fn meeting(mut self, aim: Aim) -> Self {
        self.meets.push(aim);
        self
    }

    pub fn is_sample(&self) -> bool {
        self.meets.iter().any(|aim| matches!(aim, Aim::Sample(_)))
    }
}

pub(super) struct SuiteTest {
    pub file: SuiteFile,
    pub ready: ReadyTest,
    pub answer_bytes: usize,
}

pub(super) enum Answered {
    TestFiles(Box<SuiteTest>),
    Invalid,
    TooSlow,
    /// The reference crashed.
    Failed,
}

impl Answered {
    pub fn test(self) -> Option<SuiteTest> {
        if let Self::TestFiles(test) = self { Some(*test) } else { None }
    }
}

/// Checks every rule, and has the reference answer in a new process.
pub(super) fn answer(setup: &Setup, jury: &Jury, file: SuiteFile) -> Result<Answered> {
    if !jury.is_valid(&file.cases, StopToken::INTERRUPT)? {
        return Ok(Answered::Invalid);
    }
    let input = file::write(&*jury.problem, &file.cases);
    let oracle = jury.required_oracle()?;
    let mut text = match jury.ask_afresh(&input, StopToken::INTERRUPT)? {
        Expected::Known(answers) if oracle.is_program() => answer_text(&answers.text),
        Expected::Known(answers) => answers.text,
        Expected::Missing(_) => return Ok(Answered::TooSlow),
        Expected::Failed(why) => {
            setup.observer.warn(&format!("left out a test, since {why}"));
            return Ok(Answered::Failed);
        }
    };
    if text.last().is_some_and(|&last| last != b'\n') {
        text.push(b'\n');
    }
    let answer_bytes = text.len();
    let name = format!("a new test ({})", file.purpose);
    let ready = ReadyTest::of_text(&name, setup.jury(&jury.problem)?, input, text);
    Ok(Answered::TestFiles(Box::new(SuiteTest { file, ready, answer_bytes })))
}

#[derive(Default)]
pub(super) struct Draft {
    pub tests: Vec<SuiteTest>,
}

impl Draft {
    /// Gives its place. If it is there already, its twin gains its aims.
    pub fn add(&mut self, test: SuiteTest) -> usize {
        let Some(place) = self.tests.iter().position(|other| other.file.cases == test.file.cases)
        else {
            self.tests.push(test);
            return self.tests.len() - 1;
        };
        let meets = &mut self.tests[place].file.meets;
        for aim in test.file.meets {
            if !meets.contains(&aim) {
                meets.push(aim);
            }
        }
        place
    }

    pub fn meets(&self, aim: Aim) -> bool {
        self.tests.iter().any(|test| test.file.meets.contains(&aim))
    }

    /// Drops the tests that would be missed least, the later ones first, until few enough are left.
    pub fn trim(&mut self) {
        while self.tests.len() > MAX_FILES {
            let mut counts: HashMap<Aim, usize> = HashMap::new();
            for &aim in self.tests.iter().flat_map(|test| &test.file.meets) {
                *counts.entry(aim).or_default() += 1;
            }
            let loss = |&index: &usize| {
                let own = self.tests[index].file.meets.iter().filter(|aim| counts[aim] == 1);
                own.map(|aim| aim.worth()).sum::<usize>()
            };
            let least = (0..self.tests.len()).rev().min_by_key(loss);
            self.tests.remove(least.expect("there are tests"));
        }
    }
}
