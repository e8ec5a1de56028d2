//! The one rule of trust: where right answers come from, how an output is compared with them,
//! and what must be confirmed before a program is accused.

mod answer_file;
mod checker;
mod confirm;
pub(crate) mod counterexample;
mod discards;
mod expected;
pub(crate) mod oracle;
mod ruling;
mod scrutiny;
pub(crate) mod subject;
mod validity;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

pub(crate) use self::answer_file::{AnswerFile, answer_text};
pub(crate) use self::checker::{CheckerProgram, Feedback, Protocol};
use self::confirm::Confirmations;
pub(crate) use self::discards::Discards;
pub(crate) use self::expected::{AnswerSource, Answers, Expected, Inquiry};
use self::oracle::{Oracle, SolverOracle};
pub(crate) use self::ruling::{Care, Hearing, Ruling};
pub(crate) use self::scrutiny::Scrutiny;
pub(crate) use self::validity::{Validator, Validity};
use crate::problem::checker::{ProperLayout, TestText};
use crate::problem::doubt::LooseComparison;
use crate::problem::solver::Role;
use crate::problem::words::WordRules;
use crate::problem::{Problem, Rejection, Verdict};
use crate::system::interrupt::StopToken;
use crate::testset::Terms;
use crate::text::{Tokens, first_layout_difference};

/// How an output is compared with a right answer.
#[derive(Clone)]
pub(crate) enum Comparison {
    /// By the problem's own checker.
    Own,
    Words(WordRules),
    Program(CheckerProgram),
}

pub(crate) struct Jury {
    pub problem: Arc<dyn Problem>,
    pub oracle: Option<Arc<dyn Oracle>>,
    pub comparison: Comparison,
    /// Right words in another layout are accepted.
    pub lenient: bool,
    pub validity: Validity,
    /// How long a user's solver may stay on one case.
    pub time_per_case: Duration,
    /// It shortens the time limit of a reference program.
    pub patience: Option<Duration>,
    /// Outputs that it excuses pass.
    pub doubt: Option<LooseComparison>,
    /// Present where the rules of the input are guesses.
    pub scrutiny: Option<Arc<Scrutiny>>,
    confirmations: Confirmations,
}

impl Jury {
    /// The problem's fastest solver and its own checker, with nothing that a user chose.
    pub fn plain(problem: &Arc<dyn Problem>) -> Self {
        let time_per_case = crate::exec::Limits::default().wall_time();
        let oracle = problem.solver_in_role(Role::Fastest).map(|solver| {
            let oracle = SolverOracle {
                problem: Arc::clone(problem),
                solver: solver.clone(),
                time_per_case,
            };
            Arc::new(oracle) as Arc<dyn Oracle>
        });
        let comparison = match problem.checker() {
            Some(_) => Comparison::Own,
            None => Comparison::Words(WordRules::default()),
        };
        Self {
            problem: Arc::clone(problem),
            oracle,
            comparison,
            lenient: false,
            validity: Validity::default(),
            time_per_case,
            patience: None,
            doubt: None,
            scrutiny: None,
            confirmations: Confirmations::default(),
        }
    }

    /// Takes the flags that Kattis passes to an output validator.
    pub fn with_validator_flags(mut self, flags: &[String]) -> Result<Self> {
        match &mut self.comparison {
            Comparison::Words(rules) => *rules = rules.with_kattis_flags(flags)?,
            Comparison::Program(checker) if checker.protocol == Protocol::Kattis => {
                checker.flags = flags.to_vec();
            }
            _ => {}
        }
        Ok(self)
    }

    /// Takes what a package says about one of its tests.
    pub fn with_terms(mut self, terms: &Terms) -> Result<Self> {
        if let (Comparison::Program(checker), Some(group)) = (&mut self.comparison, &terms.group)
            && checker.takes_group
        {
            checker.flags = ["--testset", "tests", "--group", group].map(str::to_owned).into();
        }
        self.with_validator_flags(&terms.output_validator_flags)
    }

    /// The points that a checker gives an output, and what it says of it.
    pub fn feedback(&self, test: TestText, output: &[u8], stop: StopToken) -> Result<Feedback> {
        match &self.comparison {
            Comparison::Program(checker) => checker.feedback(test, output, stop),
            _ => Ok(Feedback::default()),
        }
    }

    pub fn runs_programs(&self) -> bool {
        matches!(self.comparison, Comparison::Program(_))
            || self.oracle.as_ref().is_some_and(|oracle| oracle.is_program())
    }

    pub fn required_oracle(&self) -> Result<&dyn Oracle> {
        let name = self.problem.name();
        let advice = || format!("nothing gives the right answers for {name}; give a --reference");
        self.oracle.as_deref().with_context(advice)
    }

    /// Compares an output with the expected one, on the jury's word alone.
    pub fn compare(
        &self,
        test: TestText,
        output: &[u8],
        stop: StopToken,
    ) -> Result<Option<Rejection>> {
        match &self.comparison {
            Comparison::Program(checker) => checker.check(test, output, stop),
            _ if output == test.expected => Ok(None),
            _ => Ok(self
                .replay(test, output, self.lenient)
                .err()
                .filter(|_| !self.excuses(test, output))),
        }
    }

    fn excuses(&self, test: TestText, output: &[u8]) -> bool {
        self.doubt.is_some_and(|doubt| doubt.excuses(test, output))
    }

    /// Checks every answer of an output in this process, even if it is the expected one.
    pub fn replay(&self, test: TestText, output: &[u8], lenient: bool) -> Result<(), Rejection> {
        match self.check_words(test, Tokens::exact(output))? {
            _ if lenient => Ok(()),
            Some(proper) => check_layout(output, &proper),
            None => self.word_rules().check_spacing(test, output),
        }
    }

    fn check_words(
        &self,
        test: TestText,
        output: Tokens,
    ) -> Result<Option<ProperLayout>, Rejection> {
        match (&self.comparison, self.problem.checker()) {
            (Comparison::Own, Some(checker)) => checker.check(test, output),
            _ => self.word_rules().compare(test.expected, output).map(|()| None),
        }
    }

    fn word_rules(&self) -> WordRules {
        match self.comparison {
            Comparison::Words(rules) => rules,
            _ => WordRules::default(),
        }
    }
}

fn check_layout(output: &[u8], proper: &ProperLayout) -> Result<(), Rejection> {
    if output == proper.text {
        return Ok(());
    }
    let Some((line, difference)) = first_layout_difference(output, &proper.text) else {
        return Ok(());
    };
    let offset = memchr::memchr_iter(b'\n', &proper.text).nth(line).unwrap_or(0);
    let case = proper.ends.partition_point(|&end| end <= offset);
    let reason = format!("the words are right, but {difference}");
    Err(Rejection::new(Verdict::Presentation, reason).at_case(case))
}
