//! What is not known of a problem. A failure that rests on a guess is a question, and no verdict.

use std::sync::{Arc, LazyLock};

use super::loose_comparison::LooseComparison;
use super::{Case, Problem};

/// Something that nobody has confirmed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Guess {
    /// This is only for the user to read. Nothing depends on its wording.
    pub text: String,
    pub topic: Topic,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    /// It is a rule of the input. This says what breaks it, as in "has no wall around it".
    Input(String),
    /// It is that the statement's unread sentences allow the input.
    Unread,
    /// It is about which outputs are right.
    Answers,
    /// It is that large cases keep a relation which the reference kept on small ones.
    Relation,
    /// It is that the time limit holds for the program's language.
    TimeLimit,
}

type LazyRules = LazyLock<Option<GuessedRules>, Box<dyn FnOnce() -> Option<GuessedRules> + Send>>;

pub(crate) struct Guesses {
    /// The description still has a line that is marked as a guess.
    pub is_draft: bool,
    /// An output that this comparison accepts may be right.
    pub answers: Option<(Guess, LooseComparison)>,
    /// These sentences of the statement may forbid any input that we make.
    pub unread: Vec<String>,
    /// These take long to work out, and only a command that makes its own cases needs them.
    pub rules: LazyRules,
}

pub(crate) struct GuessedRules {
    /// This problem has every guess in force, and no longer sides than the samples have.
    pub sure: Arc<dyn Problem>,
    pub relaxed: Vec<Relaxed>,
    /// These cases are known to be legal.
    pub samples: Vec<Case>,
    /// This says whether a case keeps the rules that are no guesses.
    pub keeps_known_rules: Box<dyn Fn(&Case) -> bool + Send + Sync>,
}

/// The problem without one of its guesses.
pub(crate) struct Relaxed {
    pub guess: Guess,
    pub problem: Arc<dyn Problem>,
}

impl Default for Guesses {
    fn default() -> Self {
        Self {
            is_draft: false,
            answers: None,
            unread: Vec::new(),
            rules: LazyLock::new(Box::new(|| None)),
        }
    }
}

impl Guesses {
    pub fn rules(&self) -> Option<&GuessedRules> {
        self.rules.as_ref()
    }

    /// Refuses work that would take a generated input for a legal one.
    pub fn require_all_read(&self) -> anyhow::Result<()> {
        let Some(sentence) = self.unread.first() else { return Ok(()) };
        anyhow::bail!(
            "no test can be known to be legal while this sentence is unread: {sentence}\nState its rule in the description that `mazebench init` writes, and delete it from `unread`"
        )
    }

    /// Says why a file of `cases` that we have made may be illegal. It gives None if it is sure not to be.
    pub fn doubt_about(&self, cases: &[Case]) -> Option<Guess> {
        let text = "the sentences of the statement that were not read allow this input.";
        let of_unread = || Guess { text: text.to_owned(), topic: Topic::Unread };
        self.broken_by(cases).or_else(|| (!self.unread.is_empty()).then(of_unread))
    }

    /// Gives the guess that a file of `cases` breaks, if it breaks one.
    pub fn broken_by(&self, cases: &[Case]) -> Option<Guess> {
        let rules = self.rules().filter(|rules| !rules.sure.is_valid(cases))?;
        let alone = rules.relaxed.iter().find(|relaxed| relaxed.problem.is_valid(cases));
        Some(alone.map_or_else(
            || Guess {
                text: "inputs are like the samples.".to_owned(),
                topic: Topic::Input("goes beyond what the samples show".to_owned()),
            },
            |relaxed| relaxed.guess.clone(),
        ))
    }
}
