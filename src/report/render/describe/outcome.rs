//! The title of a report, and its result in one sentence.

use super::programs;
use crate::report::render::document::{Text, Tone, grouped};
use crate::report::{Audit, Bench, Body, Failure, Judge, Report, Stress, Verdict};
use crate::text::{Name, counted};

pub(super) fn title(report: &Report) -> String {
    let subject = |exec: &Option<String>| exec.as_deref().unwrap_or("the built-in solvers").shown();
    let title = match &report.body {
        Body::Stress(body) if body.slowest => {
            format!("The slowest input for {}", subject(&body.exec))
        }
        Body::Stress(body) => format!("Stress test of {}", subject(&body.exec)),
        Body::Judge(Judge { programs: Some(all), .. }) => {
            format!("Results of {}", programs::scope(all))
        }
        Body::Judge(Judge { exec: Some(exec), .. }) => format!("Results of {}", exec.shown()),
        Body::Judge(_) => "Check of the answer files".to_owned(),
        Body::Bench(_) => "Benchmark".to_owned(),
        Body::Fuzz(body) => {
            format!("Fuzzing of {}", body.exec.as_deref().unwrap_or("the built-in parsers").shown())
        }
        Body::Audit(_) => "Audit of the tests".to_owned(),
        Body::Shrink(body) => format!("Shrinking of {}", body.file.shown()),
    };
    match problem_name(report) {
        Some(problem) => format!("{title} ({})", problem.shown()),
        None => title,
    }
}

/// None unless the report is about one problem that has a name.
fn problem_name(report: &Report) -> Option<&str> {
    let names: Vec<&String> = match &report.body {
        Body::Stress(body) => body.puzzles.iter().map(|each| &each.puzzle).collect(),
        Body::Judge(body) => {
            let of_programs = body.programs.iter().flatten().flat_map(|program| &program.files);
            body.files.iter().chain(of_programs).flat_map(|file| &file.puzzle).collect()
        }
        Body::Bench(body) => body.rows.iter().map(|row| &row.puzzle).collect(),
        Body::Fuzz(body) => body.puzzles.iter().map(|each| &each.puzzle).collect(),
        Body::Audit(body) => body.puzzles.iter().map(|each| &each.puzzle).collect(),
        Body::Shrink(body) => vec![&body.puzzle],
    };
    let first = names.first()?.as_str();
    (names.iter().all(|name| *name == first) && !["none", "draft"].contains(&first))
        .then_some(first)
}

pub(super) fn sentence(report: &Report) -> Text {
    let sentence = match &report.body {
        Body::Stress(body) => of_stress(body),
        Body::Judge(Judge { programs: Some(all), .. }) => programs::outcome(all).0,
        Body::Judge(body) => of_one_program(body),
        Body::Bench(body) => of_bench(body),
        Body::Fuzz(body) => {
            format!(
                "{} in {}.",
                counted(body.findings, "finding"),
                counted(grouped(body.inputs), "input")
            )
        }
        Body::Audit(body) => of_audit(body),
        Body::Shrink(body) => {
            body.failure.as_ref().map_or("No failure was found.".to_owned(), of_failure)
        }
    };
    match report.interrupted {
        true => Text(format!("The run was interrupted. {sentence}"), Tone::Bad),
        false => Text(sentence, Tone::good_if(!report.found_something())),
    }
}

fn capitalised(verdict: Verdict) -> String {
    let (first, rest) = verdict.spelled_out().split_at(1);
    format!("{}{rest}", first.to_ascii_uppercase())
}

fn of_failure(failure: &Failure) -> String {
    format!(
        "{} ({}) from {}.",
        capitalised(failure.verdict),
        failure.verdict,
        failure.solver.shown()
    )
}

fn of_stress(stress: &Stress) -> String {
    if let Some(failure) = stress.puzzles.iter().find_map(|each| each.failure.as_ref()) {
        return of_failure(failure);
    }
    let cases = stress.puzzles.iter().map(|each| each.cases).fold(0, u64::saturating_add);
    format!("No failure in {}.", counted(grouped(cases), "case"))
}

fn of_one_program(judge: &Judge) -> String {
    let passed = judge.files.iter().filter(|file| file.is_passed()).count();
    let first_failure = judge.files.iter().find(|file| !file.is_passed());
    let verdict = capitalised(first_failure.map_or(Verdict::Accepted, |file| file.verdict));
    format!("{verdict}: {passed} of {} passed.", counted(judge.files.len(), "test"))
}

fn of_bench(bench: &Bench) -> String {
    let regressions = bench.rows.iter().filter(|row| row.regressed).count();
    let troubles = [
        (bench.failures.len(), "failure"),
        (regressions, "regression"),
        (bench.not_repeated.len(), "missing row"),
    ];
    let troubles: Vec<String> = troubles
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    if !troubles.is_empty() {
        return format!("Found {}.", troubles.join(", "));
    }
    let ranking: Vec<_> = bench.ranking.iter().collect();
    match &ranking[..] {
        [first, .., last] if first.puzzle == last.puzzle => super::bench::winner(&ranking),
        _ => format!("Measured {}.", counted(bench.rows.len(), "time")),
    }
}

fn of_audit(audit: &Audit) -> String {
    let limits = audit.puzzles.iter().flat_map(|each| &each.limits);
    let reached = limits.clone().filter(|limit| limit.reached >= limit.limit).count();
    let wrong = counted(audit.caught.len() + audit.survived.len(), "wrong program");
    let limits = counted(limits.count(), "limit");
    format!("The tests reject {} of {wrong}, and reach {reached} of {limits}.", audit.caught.len())
}
