//! Reports as JUnit XML: a suite for each report, and a test for each thing that can fail.

use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::printable_lines;
use crate::report::{Body, Evidence, Failure, Report, Verdict};

/// What went wrong: its type, a message and the details.
struct Problem(String, String, String);

fn test(class: &str, name: &str, seconds: f64, problem: Option<Problem>) -> TestCase {
    let status = problem.map_or_else(TestCaseStatus::success, |Problem(kind, message, details)| {
        // A JE is no fault of what was tested.
        let is_error = kind == Verdict::JudgeError.to_string();
        let mut status = TestCaseStatus::non_success(if is_error {
            NonSuccessKind::Error
        } else {
            NonSuccessKind::Failure
        });
        status
            .set_type(kind)
            .set_message(printable_lines(&message))
            .set_description(printable_lines(&details));
        status
    });
    let mut test = TestCase::new(printable_lines(name), status);
    test.set_classname(printable_lines(class))
        .set_time(Duration::try_from_secs_f64(seconds).unwrap_or_default());
    test
}

fn spelled_out(Evidence { input, expected, actual }: &Evidence) -> String {
    format!("input:\n{input}\nexpected:\n{expected}\nactual:\n{actual}\n")
}

fn problem_of(failure: &Failure) -> Problem {
    let details = format!("{}\nreplay: {}", spelled_out(&failure.evidence), failure.replay);
    Problem(failure.verdict.to_string(), format!("{}: {}", failure.solver, failure.reason), details)
}

fn suite(report: &Report) -> TestSuite {
    let plain =
        |kind: &str, message: &str| Problem(kind.to_owned(), message.to_owned(), String::new());
    let (name, mut tests): (&str, Vec<TestCase>) = match &report.body {
        Body::Stress(stress) => {
            let tests = stress.puzzles.iter().map(|each| {
                test("stress", &each.puzzle, each.seconds, each.failure.as_ref().map(problem_of))
            });
            ("stress", tests.collect())
        }
        Body::Shrink(shrink) => (
            "shrink",
            vec![test("shrink", &shrink.file, 0.0, shrink.failure.as_ref().map(problem_of))],
        ),
        Body::Judge(judge) => {
            let tests = judge.files.iter().map(|file| {
                let details = file.evidence.as_ref().map(spelled_out).unwrap_or_default();
                let problem = Problem(
                    file.verdict.to_string(),
                    file.reason.clone().unwrap_or_default(),
                    details,
                );
                test(
                    "judge",
                    &file.name,
                    file.cpu_ms.unwrap_or(0.0) / 1e3,
                    (file.verdict != Verdict::Accepted).then_some(problem),
                )
            });
            ("judge", tests.collect())
        }
        Body::Bench(bench) => {
            let timed = bench.rows.iter().map(|row| {
                let message = format!(
                    "{} ns, and {} ns in the baseline",
                    row.median_ns,
                    row.baseline_ns.unwrap_or(0.0)
                );
                let name = format!("{} {} {}", row.family, row.size, row.solver);
                test(
                    &format!("bench.{}", row.puzzle),
                    &name,
                    row.median_ns / 1e9,
                    row.regressed.then(|| plain("regression", &message)),
                )
            });
            (
                "bench",
                timed
                    .chain(
                        bench.failures.iter().map(|failure| {
                            test("bench", failure, 0.0, Some(plain("wrong", failure)))
                        }),
                    )
                    .collect(),
            )
        }
        Body::Fuzz(fuzz) => {
            let tests = fuzz.puzzles.iter().map(|each| {
                let problem = each.finding.as_ref().map(|found| {
                    Problem(
                        "finding".to_owned(),
                        found.reason.clone(),
                        format!("{}\nreplay: {}", found.input, found.replay),
                    )
                });
                test("fuzz", &each.puzzle, 0.0, problem)
            });
            ("fuzz", tests.collect())
        }
        Body::Audit(audit) => {
            let tests = audit.puzzles.iter().flat_map(|each| {
                each.faults.iter().map(|fault| {
                    let problem =
                        fault.caught_by.is_none().then(|| plain("survived", &fault.description));
                    test(&format!("audit.{}", each.puzzle), &fault.name, 0.0, problem)
                })
            });
            ("audit", tests.collect())
        }
    };
    tests.extend(report.interrupted.then(|| {
        test(name, "ran to the end", 0.0, Some(plain("interrupted", "the run was interrupted")))
    }));
    let mut suite = TestSuite::new(name);
    suite.add_test_cases(tests);
    suite
}

pub(crate) fn document(reports: &[Report]) -> Result<String> {
    let mut document = quick_junit::Report::new("mazebench");
    document.add_test_suites(reports.iter().map(suite));
    Ok(document.to_string()?)
}
