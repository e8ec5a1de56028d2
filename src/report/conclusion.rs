//! Decides what a report amounts to. The exit status, the last line and JUnit all come from here.

use super::{Bench, Body, Judge, MutantResults, Report, Stress, YARDSTICK};
use crate::text::{Name, counted};

/// What a report amounts to. Among several reports, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Conclusion {
    Passed,
    /// Nothing was shown to be wrong, and the run does not show that all is well either.
    Undecided,
    Failed,
}

impl Report {
    pub fn conclusion(&self) -> Conclusion {
        if self.found_something() {
            Conclusion::Failed
        } else if self.interrupted || self.why_undecided().is_some() {
            Conclusion::Undecided
        } else {
            Conclusion::Passed
        }
    }

    /// Whether the report holds anything that makes the exit status 1.
    pub fn found_something(&self) -> bool {
        match &self.body {
            Body::Stress(stress) => stress.puzzles.iter().any(|puzzle| puzzle.failure.is_some()),
            Body::Judge(judge) => judge.has_failure(),
            Body::Bench(bench) => {
                let has_regressed = bench.rows.iter().any(|row| row.regressed);
                has_regressed || !bench.failures.is_empty() || !bench.not_repeated.is_empty()
            }
            Body::Fuzz(fuzz) => fuzz.findings > 0,
            Body::Audit(audit) => !audit.survived.is_empty() || !audit.holes().is_empty(),
            Body::Shrink(shrink) => shrink.failure.is_some(),
        }
    }

    /// Says why a run that came to its end and found nothing is no pass, if it is none.
    pub fn why_undecided(&self) -> Option<String> {
        if self.found_something() || self.interrupted {
            return None;
        }
        if let Some(why) = of_questions(self.body.questions().len()) {
            return Some(why);
        }
        match &self.body {
            Body::Stress(stress) => of_stress(stress),
            Body::Judge(judge) => of_judge(judge),
            Body::Bench(bench) => of_bench(bench),
            Body::Fuzz(fuzz) => (fuzz.inputs == 0).then(|| "no input was tried".to_owned()),
            Body::Audit(audit)
                if !audit.puzzles.is_empty()
                    && audit.puzzles.iter().all(|each| each.files == 0) =>
            {
                Some("no test is valid".to_owned())
            }
            Body::Audit(audit) => of_mutants(audit.mutants.as_ref()?),
            Body::Shrink(shrink) => shrink.unchecked.clone(),
        }
    }
}

fn of_questions(count: usize) -> Option<String> {
    (count > 0).then(|| format!("{} may show a bug", counted(count, "question")))
}

fn of_stress(stress: &Stress) -> Option<String> {
    // A search for the slowest input claims nothing about answers, and a shard may have no block.
    if stress.slowest || stress.shard.is_some() && stress.puzzles.iter().all(|it| it.drawn == 0) {
        return None;
    }
    if stress.puzzles.iter().any(|each| each.cases == 0 && each.discarded > 0) {
        return Some("every generated case was discarded".to_owned());
    }
    let unchecked = stress
        .puzzles
        .iter()
        .find(|each| each.cases <= each.unchecked && each.samples_passed == 0)?;
    Some(match unchecked.cases {
        0 => "the run ended before any case was generated and checked".to_owned(),
        _ => "no answer to a generated case could be checked".to_owned(),
    })
}

fn of_judge(judge: &Judge) -> Option<String> {
    let programs = judge.each_program();
    let mut files = programs.iter().flat_map(|program| &program.files);
    of_questions(files.clone().filter(|file| file.question).count()).or_else(|| {
        files.all(|file| file.unchecked).then(|| "no output could be checked".to_owned())
    })
}

/// Programs that agree with each other have checked each other.
fn of_bench(bench: &Bench) -> Option<String> {
    let mut rows = bench.rows.iter().filter(|row| row.solver != YARDSTICK).peekable();
    let solver = &rows.peek()?.solver;
    rows.all(|row| row.unchecked && row.solver == *solver)
        .then(|| format!("no answer of {} could be checked", solver.shown()))
}

fn of_mutants(mutants: &MutantResults) -> Option<String> {
    match mutants {
        MutantResults { error: Some(error), .. } => {
            Some(format!("no mutant was tried, since {error}"))
        }
        MutantResults { undecided: count @ 1.., .. } => Some(format!(
            "there was no time or no input for {}; see --mutant-time",
            counted(count, "mutant")
        )),
        MutantResults { tried: 0, source, .. } => {
            Some(format!("{} has no mutant that compiles", source.shown()))
        }
        _ => None,
    }
}
