//! The tests of a suite so far, each with its row of the matrix.

use anyhow::Result;

use super::cover::Covered;
use crate::commands::matrix::{Goal, Matrix};
use crate::commands::searcher::Searcher;
use crate::jury::{Expected, StoredTest, answer_text};
use crate::problem::coverage::FaultId;
use crate::problem::{Case, file, total_cells};
use crate::system::interrupt::StopToken;

pub(super) const MAX_FILES: usize = 40;

/// A file that may become a test.
pub(super) struct Candidate {
    /// This is for its file's name. Contestants may see that, so it says what the test holds, and
    /// never what is wrong with a program that fails it.
    pub label: &'static str,
    pub purpose: String,
    pub cases: Vec<Case>,
    pub goals: Vec<Goal>,
}

impl Candidate {
    pub fn new(label: &'static str, purpose: impl Into<String>, cases: Vec<Case>) -> Self {
        Self { label, purpose: purpose.into(), cases, goals: Vec::new() }
    }

    pub fn meeting(mut self, goal: Goal) -> Self {
        self.goals.push(goal);
        self
    }

    pub fn is_sample(&self) -> bool {
        self.goals.iter().any(|goal| matches!(goal, Goal::Sample(_)))
    }
}

pub(super) struct SuiteTest {
    pub file: Candidate,
    pub stored: StoredTest,
    pub answer_bytes: usize,
}

pub(super) enum Answered {
    Test(Box<SuiteTest>),
    Invalid,
    TooLarge,
    /// The reference crashed.
    Discarded,
}

impl Answered {
    pub fn test(self) -> Option<SuiteTest> {
        if let Self::Test(test) = self { Some(*test) } else { None }
    }
}

pub(super) struct Selection<'a> {
    pub searcher: &'a Searcher<'a>,
    pub matrix: &'a Matrix,
    pub tests: Vec<SuiteTest>,
    pub covered: Covered,
}

impl<'a> Selection<'a> {
    pub fn new(searcher: &'a Searcher, matrix: &'a Matrix) -> Self {
        Self { searcher, matrix, tests: Vec::new(), covered: Covered::default() }
    }

    /// With thousands of cases in a suite, one file that exposes each fault is enough to plan by.
    pub fn wants(&self, fault: FaultId) -> bool {
        let is_exposed =
            |is_solvable: bool| self.covered.has(&Goal::Exposes { fault, is_solvable });
        !self.searcher.jury.problem.framing().holds_many()
            || !is_exposed(true) && !is_exposed(false)
    }

    /// Rids cases of the quirks that only special files have.
    pub fn plain(&self, cases: Vec<Case>) -> Vec<Case> {
        let Some(coverage) = self.searcher.jury.problem.coverage() else { return cases };
        cases.iter().enumerate().map(|(place, case)| coverage.without_quirks(case, place)).collect()
    }

    /// Checks every rule, has the reference answer in a new process, and works out the file's row.
    pub fn answer(&self, mut file: Candidate) -> Result<Answered> {
        let Searcher { setup, jury, .. } = self.searcher;
        if file.cases.is_empty() || !jury.is_valid(&file.cases, StopToken::INTERRUPT)? {
            return Ok(Answered::Invalid);
        }
        let input = file::write(&*jury.problem, &file.cases);
        let mut text = match jury.ask_afresh(&input, StopToken::INTERRUPT)? {
            Expected::Known(answers) if jury.is_built_in() => answers.text,
            Expected::Known(answers) => answer_text(&answers.text),
            Expected::Unasked | Expected::TooLarge(_) => return Ok(Answered::TooLarge),
            Expected::Failed(error) => {
                setup.observer.warn(&format!("left out a test, since {}", error.reason));
                return Ok(Answered::Discarded);
            }
        };
        if text.last().is_some_and(|&last| last != b'\n') {
            text.push(b'\n');
        }
        file.goals.extend(self.matrix.row(&file.cases, Some(&text), &|fault| self.wants(fault))?);
        let (name, answer_bytes) = (format!("a new test ({})", file.purpose), text.len());
        let stored = StoredTest::new(&name, jury, input, Some(text));
        Ok(Answered::Test(Box::new(SuiteTest { file, stored, answer_bytes })))
    }

    /// Adds a file if it can be a test, and gives its place.
    pub fn offer(&mut self, file: Candidate) -> Result<Option<usize>> {
        Ok(self.answer(file)?.test().map(|test| self.add(test)))
    }

    /// Gives its place. If the same cases are there already, that test gains its goals.
    pub fn add(&mut self, mut test: SuiteTest) -> usize {
        let goals = std::mem::take(&mut test.file.goals);
        let same = self.tests.iter().position(|other| other.file.cases == test.file.cases);
        let place = same.unwrap_or_else(|| {
            self.tests.push(test);
            self.tests.len() - 1
        });
        goals.into_iter().for_each(|goal| self.credit(place, goal));
        place
    }

    /// Notes that the test at `place` meets a goal.
    pub fn credit(&mut self, place: usize, goal: Goal) {
        let goals = &mut self.tests[place].file.goals;
        if !goals.contains(&goal) {
            self.covered.add(std::slice::from_ref(&goal));
            goals.push(goal);
        }
    }

    pub fn stored(&self) -> Vec<&StoredTest> {
        self.tests.iter().map(|test| &test.stored).collect()
    }

    /// Keeps the tests that cover most, as far as there is room. The samples come first and then the
    /// smallest, since a small test that fails is of more use than a large one, and quicker to find.
    pub fn settle(&mut self) {
        let rows = self.tests.iter().map(|test| &test.file.goals[..]).collect();
        let kept: Vec<usize> = Covered::default().greedy_order(rows).take(MAX_FILES).collect();
        let mut places = 0..;
        self.tests.retain(|_| places.next().is_some_and(|place| kept.contains(&place)));
        self.tests
            .sort_by_key(|test| (!test.file.is_sample()).then(|| total_cells(&test.file.cases)));
        self.covered = Covered::default();
        self.tests.iter().for_each(|test| self.covered.add(&test.file.goals));
    }
}
