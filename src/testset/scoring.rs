//! Groups of tests, and how their verdicts and points add up.

use std::collections::HashMap;

use crate::problem::Verdict;
use crate::report::{JudgedFile, Points, ScoredGroup};

/// The order in which Kattis's default grader looks for the worst verdict.
const WORST_FIRST: [Verdict; 8] = [
    Verdict::JudgeError,
    Verdict::CompileError,
    Verdict::RuntimeError,
    Verdict::MemoryLimit,
    Verdict::TimeLimit,
    Verdict::OutputLimit,
    Verdict::WrongAnswer,
    Verdict::Presentation,
];

#[derive(Clone, Default)]
pub(crate) struct Group {
    pub(super) name: String,
    pub(super) members: Vec<Member>,
    pub(super) aggregation: Aggregation,
    pub(super) grading: Grading,
    pub(super) accepts_if_any_is: bool,
    /// The members after one that is rejected do not count.
    pub(super) stops_at_rejection: bool,
    /// Groups whose tests must all pass for this one to score.
    pub(super) requires: Vec<String>,
    /// It adds nothing to the score of the group around it.
    pub(super) is_unscored: bool,
    /// Nor to its verdict.
    pub(super) is_ignored: bool,
    pub(super) scores_only_if_accepted: bool,
}

#[derive(Clone)]
pub(super) enum Member {
    /// By its name in a report, with its points if it passes and if it does not.
    TestFiles {
        label: String,
        accepted: f64,
        rejected: f64,
    },
    Group(Group),
}

#[derive(Clone, Copy, Default)]
pub(super) enum Aggregation {
    #[default]
    Sum,
    Average,
    Least,
    Most,
    AllOrNothing(f64),
}

#[derive(Clone, Copy, Default)]
pub(super) enum Grading {
    #[default]
    FirstError,
    WorstError,
    AlwaysAccept,
}

type Rows<'a> = HashMap<&'a str, &'a JudgedFile>;

impl Group {
    /// The result of each group in this one, and last its own.
    pub fn score(&self, files: &[JudgedFile]) -> Vec<ScoredGroup> {
        let rows: Rows = files.iter().map(|file| (file.name.as_str(), file)).collect();
        let mut results = Vec::new();
        self.add_results(self, &rows, &mut results);
        results
    }

    fn named(&self, name: &str) -> Option<&Self> {
        if self.name == name {
            return Some(self);
        }
        self.members.iter().find_map(|member| match member {
            Member::Group(group) => group.named(name),
            Member::TestFiles { .. } => None,
        })
    }

    /// `depth` ends a circle of requirements.
    fn is_all_passed(&self, root: &Self, rows: &Rows, depth: usize) -> bool {
        let passes = |member: &Member| match member {
            Member::TestFiles { label, .. } => {
                rows.get(label.as_str()).is_none_or(|row| row.is_passed())
            }
            Member::Group(group) => group.is_all_passed(root, rows, depth),
        };
        self.members.iter().all(passes) && self.is_unlocked(root, rows, depth)
    }

    fn is_unlocked(&self, root: &Self, rows: &Rows, depth: usize) -> bool {
        const MAX_DEPTH: usize = 8;
        let mut required = self.requires.iter().filter_map(|name| root.named(name));
        depth > MAX_DEPTH || required.all(|group| group.is_all_passed(root, rows, depth + 1))
    }

    fn add_results(
        &self,
        root: &Self,
        rows: &Rows,
        results: &mut Vec<ScoredGroup>,
    ) -> (Verdict, f64) {
        let (mut verdicts, mut scores) = (Vec::new(), Vec::new());
        let mut has_stopped = false;
        for member in &self.members {
            let (verdict, score, counts, scores_too) = match member {
                Member::TestFiles { label, accepted, rejected } => {
                    let Some(row) = rows.get(label.as_str()) else { continue };
                    let score = match row.points {
                        Some(Points::Absolute(points)) => points,
                        Some(Points::Share(share)) => share * accepted,
                        None if row.is_passed() => *accepted,
                        None => *rejected,
                    };
                    (row.verdict, score, true, true)
                }
                Member::Group(group) => {
                    let (verdict, score) = group.add_results(root, rows, results);
                    (verdict, score, !group.is_ignored, !group.is_unscored)
                }
            };
            if counts && !has_stopped {
                verdicts.push(verdict);
                scores.extend(scores_too.then_some(score));
            }
            has_stopped |= self.stops_at_rejection && verdict != Verdict::Accepted;
        }
        let verdict = self.verdict(&verdicts);
        let has_score = self.is_unlocked(root, rows, 0)
            && (verdict == Verdict::Accepted || !self.scores_only_if_accepted);
        let score = if has_score { self.aggregate(&verdicts, &scores) } else { 0.0 };
        // Shares of 100 points do not add up exactly.
        let shown = (score * 1e6).round() / 1e6 + 0.0;
        results.push(ScoredGroup { name: self.name.clone(), verdict, score: shown });
        (verdict, score)
    }

    fn verdict(&self, verdicts: &[Verdict]) -> Verdict {
        let error = match self.grading {
            _ if verdicts.contains(&Verdict::JudgeError) => Some(Verdict::JudgeError),
            _ if verdicts.contains(&Verdict::CompileError) => Some(Verdict::CompileError),
            _ if self.accepts_if_any_is && verdicts.contains(&Verdict::Accepted) => None,
            Grading::FirstError => verdicts.iter().copied().find(|&each| each != Verdict::Accepted),
            Grading::WorstError => WORST_FIRST.into_iter().find(|worst| verdicts.contains(worst)),
            Grading::AlwaysAccept => None,
        };
        error.unwrap_or(Verdict::Accepted)
    }

    fn aggregate(&self, verdicts: &[Verdict], scores: &[f64]) -> f64 {
        let sum: f64 = scores.iter().sum();
        let is_all_accepted = verdicts.iter().all(|&verdict| verdict == Verdict::Accepted);
        match self.aggregation {
            Aggregation::Sum => sum,
            Aggregation::Average => sum / scores.len().max(1) as f64,
            Aggregation::Least => scores.iter().copied().reduce(f64::min).unwrap_or(0.0),
            Aggregation::Most => scores.iter().copied().reduce(f64::max).unwrap_or(0.0),
            Aggregation::AllOrNothing(points) if is_all_accepted => points,
            Aggregation::AllOrNothing(_) => 0.0,
        }
    }
}
