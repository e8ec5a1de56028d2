//! The title of a report, and its result in one sentence.

use super::{failure, programs};
use crate::report::render::document::{Text, Tone, duration, grouped, share};
use crate::report::{Audit, Bench, Body, Conclusion, Failure, Judge, Report, Stress, Verdict};
use crate::text::{Name, counted};

/// What a page says first of any kind of report.
struct Summary<'a> {
    title: String,
    /// The problem of each of its parts.
    problems: Vec<&'a String>,
    result: String,
}

pub(super) fn title(report: &Report) -> String {
    let Summary { mut title, problems, .. } = summary(&report.body);
    if let [first, others @ ..] = &problems[..]
        && others.iter().all(|other| other == first)
        && failure::is_named(first)
    {
        title += &format!(" ({})", first.shown());
    }
    title
}

pub(super) fn sentence(report: &Report) -> Text {
    match (report.why_undecided(), report.conclusion()) {
        (Some(why), _) => Text(format!("Undecided: {why}."), Tone::Bad),
        (None, Conclusion::Undecided) if matches!(report.body, Body::Shrink(_)) => {
            "Nothing was shrunk.".into()
        }
        (None, Conclusion::Undecided) => summary(&report.body).result.into(),
        (None, conclusion) => {
            Text(summary(&report.body).result, Tone::good_if(conclusion == Conclusion::Passed))
        }
    }
}

fn summary(body: &Body) -> Summary<'_> {
    match body {
        Body::Stress(stress) => Summary {
            title: format!(
                "{} {}",
                if stress.slowest { "The slowest input for" } else { "Stress test of" },
                stress.exec.as_deref().unwrap_or("the built-in solvers").shown()
            ),
            problems: stress.puzzles.iter().map(|each| &each.puzzle).collect(),
            result: of_stress(stress),
        },
        Body::Judge(Judge { programs: Some(all), .. }) => Summary {
            title: format!("Results of {}", programs::scope(all)),
            problems: all
                .iter()
                .flat_map(|each| &each.files)
                .flat_map(|file| &file.puzzle)
                .collect(),
            result: programs::outcome(all),
        },
        Body::Judge(judge) => Summary {
            title: match &judge.exec {
                Some(exec) => format!("Results of {}", exec.shown()),
                None => "Check of the answer files".to_owned(),
            },
            problems: judge.files.iter().flat_map(|file| &file.puzzle).collect(),
            result: of_one_program(judge),
        },
        Body::Bench(bench) => Summary {
            title: "Benchmark".to_owned(),
            problems: bench.rows.iter().map(|row| &row.puzzle).collect(),
            result: of_bench(bench),
        },
        Body::Fuzz(fuzz) => Summary {
            title: format!(
                "Fuzzing of {}",
                fuzz.exec.as_deref().unwrap_or("the built-in parsers").shown()
            ),
            problems: fuzz.puzzles.iter().map(|each| &each.puzzle).collect(),
            result: format!(
                "{} in {}.",
                counted(fuzz.findings, "finding"),
                counted(grouped(fuzz.inputs), "input")
            ),
        },
        Body::Audit(audit) => Summary {
            title: "Audit of the tests".to_owned(),
            problems: audit.puzzles.iter().map(|each| &each.puzzle).collect(),
            result: of_audit(audit),
        },
        Body::Shrink(shrink) => Summary {
            title: format!("Shrinking of {}", shrink.file.shown()),
            problems: vec![&shrink.puzzle],
            result: shrink.failure.as_ref().map_or_else(
                || {
                    format!(
                        "The program is right on {}, so there is nothing to shrink.",
                        shrink.file.shown()
                    )
                },
                of_failure,
            ),
        },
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
    let slowest = stress.puzzles.iter().find_map(|each| each.slowest_input.as_ref()?.cpu_ms);
    match slowest.zip(stress.time_limit_ms) {
        Some((ms, limit)) => format!(
            "The slowest input that was found takes {}, or {} of the time limit.",
            duration(ms * 1e6),
            share(ms, limit)
        ),
        None => super::stress::pass(stress),
    }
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
    let mut sentences = Vec::new();
    if !troubles.is_empty() {
        sentences.push(format!("Found {}.", troubles.join(", ")));
    } else if bench.rows.iter().any(|row| row.baseline_ns.is_some()) {
        sentences.push("Nothing has become slower than the baseline allows.".to_owned());
    }
    sentences.extend(super::bench::winners(bench));
    if sentences.is_empty() {
        sentences.push(format!("Measured {}.", counted(bench.rows.len(), "time")));
    }
    sentences.join("\n")
}

fn of_audit(audit: &Audit) -> String {
    let limits = audit.puzzles.iter().flat_map(|each| &each.limits);
    let reached = limits.clone().filter(|limit| limit.reached >= limit.limit).count();
    let wrong = counted(audit.caught.len() + audit.survived.len(), "wrong program");
    let limits = counted(limits.count(), "limit");
    let holes = audit
        .mutants
        .as_ref()
        .map(|mutants| format!(" Mutants show {}.", counted(mutants.holes.len(), "hole")));
    let (caught, holes) = (audit.caught.len(), holes.unwrap_or_default());
    match caught + audit.survived.len() {
        0 => format!("The tests reach {reached} of {limits}.{holes}"),
        _ => {
            format!("The tests reject {caught} of {wrong}, and reach {reached} of {limits}.{holes}")
        }
    }
}
