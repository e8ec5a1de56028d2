//! What the folders of a Kattis package's `submissions` expect of their programs.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Verdict;

/// Each is named as its folder is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Expectation {
    Accepted,
    WrongAnswer,
    TimeLimitExceeded,
    RunTimeError,
    PartiallyAccepted,
    Rejected,
    BruteForce,
}

impl Expectation {
    pub fn of_folder(name: &str) -> Option<Self> {
        serde_json::from_value(name.to_ascii_lowercase().into()).ok()
    }

    /// Kattis knows fewer verdicts than we do. None for a CE or a JE.
    pub fn of_verdict(verdict: Verdict) -> Option<Self> {
        match verdict {
            Verdict::Accepted => Some(Self::Accepted),
            Verdict::WrongAnswer | Verdict::Presentation | Verdict::OutputLimit => {
                Some(Self::WrongAnswer)
            }
            Verdict::TimeLimit => Some(Self::TimeLimitExceeded),
            Verdict::RuntimeError | Verdict::MemoryLimit => Some(Self::RunTimeError),
            Verdict::CompileError | Verdict::JudgeError => None,
        }
    }

    /// The format lets a slow program be wrong too, and one that crashes be anything. Its own
    /// tool goes by the first failure alone. A program that satisfies either is as expected.
    pub fn is_met_by(self, verdicts: &[Verdict]) -> bool {
        let kinds: Option<Vec<Self>> = verdicts.iter().copied().map(Self::of_verdict).collect();
        let Some(kinds) = kinds else { return false };
        let first_failure = kinds.iter().copied().find(|&kind| kind != Self::Accepted);
        let has = |kind: Self| kinds.contains(&kind);
        match self {
            Self::Accepted => first_failure.is_none(),
            Self::WrongAnswer => first_failure == Some(self),
            Self::TimeLimitExceeded => {
                first_failure == Some(self) || has(self) && !has(Self::RunTimeError)
            }
            Self::RunTimeError => has(self),
            Self::PartiallyAccepted => first_failure.is_some() && has(Self::Accepted),
            Self::Rejected => first_failure.is_some(),
            Self::BruteForce => first_failure.is_some() && !has(Self::WrongAnswer),
        }
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_folder_wants_its_own_verdict() {
        let is_met = |folder: &str, verdicts: &str| {
            let verdict = |code: &str| serde_json::from_value(code.into()).unwrap();
            let verdicts: Vec<Verdict> = verdicts.split(' ').map(verdict).collect();
            Expectation::of_folder(folder).unwrap().is_met_by(&verdicts)
        };
        assert!(is_met("accepted", "AC AC") && !is_met("accepted", "AC PE"));
        assert!(is_met("wrong_answer", "AC PE TLE") && !is_met("wrong_answer", "RE WA"));
        assert!(
            is_met("time_limit_exceeded", "WA TLE") && !is_met("time_limit_exceeded", "RE TLE")
        );
        assert!(is_met("run_time_error", "WA MLE") && !is_met("run_time_error", "AC AC"));
        assert!(!is_met("rejected", "CE CE") && !is_met("wrong_answer", "WA JE"));
    }
}
