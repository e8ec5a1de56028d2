//! The jury owns every run of what is tested. It knows where right answers come from, how an output
//! is compared with them, and what must be confirmed before a program is accused.
//!
//! [`Jury::evaluate`] is the one way from a [`Subject`] and a [`Test`] to an [`Outcome`].

mod answer_file;
mod checker;
mod checks;
mod confirm;
mod evaluate;
mod expected;
mod finding;
pub(crate) mod oracle;
mod outcome;
mod output_file;
mod questions;
mod solvers;
mod stored;
mod subject;
mod test;
pub(crate) mod timeouts;
mod validity;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};

pub(crate) use self::answer_file::{AnswerFile, answer_text};
pub(crate) use self::checker::{CheckerProgram, Feedback, Protocol};
pub(crate) use self::checks::relations::{Relation, least_number};
pub(crate) use self::checks::robustness::{Bucket, Symptom};
use self::confirm::Confirmations;
pub(crate) use self::expected::{AnswerSource, Answers, Expected, Inquiry};
pub(crate) use self::finding::Finding;
use self::oracle::{Oracle, SolverOracle};
pub(crate) use self::outcome::{Evaluation, Outcome, Unchecked};
pub(crate) use self::solvers::{Panel, SolverTimer};
pub(crate) use self::stored::StoredTest;
pub(crate) use self::subject::{Probe, Subject};
pub(crate) use self::test::{Check, Effort, Form, Legality, Test, Watch};
pub(crate) use self::validity::{Validator, Validity};
use crate::exec::{Limits, Program, Tool};
use crate::problem::answering::{ProperLayout, TestText};
use crate::problem::guesses::{Guess, Guesses};
use crate::problem::loose_comparison::LooseComparison;
use crate::problem::size_limits::{Checking, SizeLimits};
use crate::problem::words::WordRules;
use crate::problem::{Case, Problem, Rejection, Verdict};
use crate::system::interrupt::StopToken;
use crate::testset::Terms;
use crate::text::{Tokens, first_layout_difference};

/// Says how an output is compared with a right answer.
#[derive(Clone)]
pub(crate) enum Comparison {
    /// The problem's own checker compares them.
    Own,
    Words(WordRules),
    Program(CheckerProgram),
}

/// What the user has given a jury. The default is the problem's own solver and checker.
#[derive(Default)]
pub(crate) struct JurySettings {
    pub oracle: Option<Arc<dyn Oracle>>,
    pub generator: Option<Arc<Tool>>,
    pub checker: Option<CheckerProgram>,
    pub word_rules: WordRules,
    /// Right words in another layout are accepted.
    pub lenient: bool,
    pub validity: Validity,
    pub guesses: Arc<Guesses>,
    /// These are the limits of what is tested.
    pub limits: Limits,
    pub time_limit: TimeLimitSource,
}

/// Says how far the time limit is known to be the judge's.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum TimeLimitSource {
    /// It holds for any language.
    Typed,
    /// It is the problem's or the usual one, and a judge may give Python more.
    #[default]
    Problem,
    /// A package works it out from its programs, which takes too long before a search.
    Unknown,
}

/// A clone shares all that the jury has learnt.
#[derive(Clone)]
pub(crate) struct Jury {
    /// Inputs are made and shrunk by its rules.
    pub problem: Arc<dyn Problem>,
    pub oracle: Option<Arc<dyn Oracle>>,
    pub generator: Option<Arc<Tool>>,
    comparison: Comparison,
    lenient: bool,
    pub validity: Arc<Validity>,
    pub guesses: Arc<Guesses>,
    time_limit: TimeLimitSource,
    /// A user's solver may stay on one case of the judge's size for this long.
    time_per_case: Duration,
    /// This shortens the time limit of a reference program.
    patience: Option<Duration>,
    /// A case may be tried though it is too large for the reference to say whether `discard` rules
    /// it out. A failure on it is then a question.
    pub tries_unvetted: bool,
    /// A case that is not valid is only left out, so few refusals are repeated in a new process.
    pub only_screens: bool,
    learnt: Arc<Learnt>,
}

/// What a jury need not find out twice.
#[derive(Default)]
struct Learnt {
    confirmations: Confirmations,
    routine_limits: OnceLock<SizeLimits>,
    full_limits: OnceLock<SizeLimits>,
    /// It is None unless the reference is C or C++ in which the sanitizers pass every sample.
    sanitized_reference: OnceLock<Option<Program>>,
}

impl Jury {
    pub fn new(problem: &Arc<dyn Problem>, settings: JurySettings) -> Self {
        let time_per_case = settings.limits.wall_time();
        let own_solver = || {
            let (problem, solver) = (Arc::clone(problem), problem.own_solver()?.clone());
            Some(Arc::new(SolverOracle { problem, solver, time_per_case }) as Arc<dyn Oracle>)
        };
        Self {
            problem: Arc::clone(problem),
            oracle: settings.oracle.or_else(own_solver),
            generator: settings.generator,
            comparison: match (settings.checker, problem.checker()) {
                (Some(checker), _) => Comparison::Program(checker),
                (None, Some(_)) => Comparison::Own,
                (None, None) => Comparison::Words(settings.word_rules),
            },
            lenient: settings.lenient,
            validity: Arc::new(settings.validity),
            guesses: settings.guesses,
            time_limit: settings.time_limit,
            time_per_case,
            patience: None,
            tries_unvetted: false,
            only_screens: false,
            learnt: Arc::default(),
        }
    }

    /// Makes the jury of the problem's own solver and checker, with nothing that a user chose.
    pub fn plain(problem: &Arc<dyn Problem>) -> Self {
        Self::new(problem, JurySettings::default())
    }

    /// Narrows the rules to the inputs that are legal whichever guesses are true.
    pub fn within_guesses(self) -> Self {
        let sure = self.guesses.rules().map(|rules| Arc::clone(&rules.sure));
        Self { problem: sure.unwrap_or(self.problem), ..self }
    }

    /// Gives the jury once for each guess about the input, with the rules widened to break it.
    pub fn relaxing_each_guess(&self) -> Vec<Self> {
        let relaxed = self.guesses.rules().into_iter().flat_map(|rules| &rules.relaxed);
        let patience = Some(timeouts::REFERENCE_ON_DOUBTFUL_INPUT);
        relaxed
            .map(|each| Self { problem: Arc::clone(&each.problem), patience, ..self.clone() })
            .collect()
    }

    /// Gives the reference, if that is a program, which may be slow or wrong in ways that ours are not.
    pub fn reference(&self) -> Option<&Tool> {
        self.oracle.as_ref()?.tool()
    }

    /// Whether the right answers come from a solver in this process, which is quick.
    pub fn is_built_in(&self) -> bool {
        self.oracle.is_some() && self.reference().is_none()
    }

    /// Gives a jury that goes by answer files alone, if this one has a reference program.
    pub fn without_reference(&self) -> Option<Self> {
        self.reference().map(|_| Self { oracle: None, ..self.clone() })
    }

    /// Gives as much of them as has been measured.
    pub fn size_limits(&self) -> Option<SizeLimits> {
        self.full_limits().or(self.learnt.routine_limits.get().copied())
    }

    pub fn full_limits(&self) -> Option<SizeLimits> {
        self.learnt.full_limits.get().copied()
    }

    /// These serve until the full ones are set. The first that are set stay.
    pub fn set_routine_limits(&self, limits: SizeLimits) -> SizeLimits {
        *self.learnt.routine_limits.get_or_init(|| limits)
    }

    /// The first that are set stay.
    pub fn set_size_limits(&self, limits: SizeLimits) -> SizeLimits {
        *self.learnt.full_limits.get_or_init(|| limits)
    }

    /// Says whether the reference is quick enough for a file of `cases`.
    pub fn checking(&self, cases: &[Case]) -> Checking {
        let Some((limits, probes)) = self.size_limits().zip(self.problem.probes()) else {
            return Checking::Always;
        };
        let cells = cases.iter().map(|case| case.size().area()).max().unwrap_or(0);
        limits.checking(cells, cases.iter().map(|case| probes.magnitude(case)).max().unwrap_or(0))
    }

    /// Whether two right outputs for one input must agree.
    pub fn has_one_answer(&self) -> bool {
        let has_several =
            |(_, loose): &(Guess, LooseComparison)| *loose == LooseComparison::AnyConstruction;
        !matches!(self.comparison, Comparison::Program(_))
            && !self.guesses.answers.as_ref().is_some_and(has_several)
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

    /// Gives the points that a checker gives an output, and what it says of it.
    pub fn feedback(&self, test: TestText, output: &[u8], stop: StopToken) -> Result<Feedback> {
        match &self.comparison {
            Comparison::Program(checker) => checker.feedback(test, output, stop),
            _ => Ok(Feedback::default()),
        }
    }

    pub fn runs_programs(&self) -> bool {
        matches!(self.comparison, Comparison::Program(_)) || self.reference().is_some()
    }

    pub fn required_oracle(&self) -> Result<&dyn Oracle> {
        let name = self.problem.name();
        let advice = || format!("nothing gives the right answers for {name}; give a --reference");
        self.oracle.as_deref().with_context(advice)
    }

    /// Compares an output with the expected one, on the jury's word alone.
    fn compare(&self, test: TestText, output: &[u8], stop: StopToken) -> Result<Option<Rejection>> {
        match &self.comparison {
            Comparison::Program(checker) => checker.check(test, output, stop),
            _ if output == test.expected => Ok(None),
            _ => Ok(self.replay(test, output, self.lenient).err()),
        }
    }

    /// Gives the guess without which `output`, though it is not the expected one, may be right.
    fn excuse(&self, test: TestText, output: &[u8]) -> Option<&Guess> {
        let (guess, loose) = self.guesses.answers.as_ref()?;
        let has_checker = matches!(self.comparison, Comparison::Program(_));
        (!has_checker && loose.excuses(test, output)).then_some(guess)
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
