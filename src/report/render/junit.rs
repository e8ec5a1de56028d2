//! Reports as JUnit XML: a suite for each report, and a test for each thing that can fail.

use std::collections::HashSet;

use maud::{Markup, html};

use crate::report::{
    Audit, Bench, Body, Evidence, Expectation, Failure, Fuzz, Judge, JudgedFile, JudgedProgram,
    Report, Stress, Verdict,
};
use crate::text::printable_lines;

struct Suite {
    name: &'static str,
    tests: Vec<TestCase>,
}

struct TestCase {
    class: String,
    name: String,
    seconds: f64,
    defect: Option<Defect>,
}

/// The content of a `failure` or `error` element.
struct Defect {
    kind: String,
    message: String,
    details: String,
}

impl TestCase {
    fn new(class: &str, name: &str, seconds: f64, defect: Option<Defect>) -> Self {
        Self { class: class.to_owned(), name: name.to_owned(), seconds, defect }
    }
}

impl Defect {
    fn new(kind: &str, message: &str) -> Self {
        Self { kind: kind.to_owned(), message: message.to_owned(), details: String::new() }
    }

    fn of_failure(failure: &Failure) -> Self {
        Self {
            kind: failure.verdict.to_string(),
            message: format!("{}: {}", failure.solver, failure.reason),
            details: format!(
                "{}{}\nreplay: {}",
                spelled_out(&failure.evidence),
                failure.stderr,
                failure.replay
            ),
        }
    }

    /// A JE is no fault of what was tested.
    fn is_error(&self) -> bool {
        self.kind == Verdict::JudgeError.to_string()
    }
}

fn spelled_out(evidence: &Evidence) -> String {
    let Evidence { input, expected, actual, .. } = evidence;
    format!("input:\n{input}\nexpected:\n{expected}\nactual:\n{actual}\n")
}

fn stress_tests(stress: &Stress) -> Vec<TestCase> {
    let tests = stress.puzzles.iter().map(|each| {
        let defect = each.failure.as_ref().map(Defect::of_failure);
        TestCase::new("stress", &each.puzzle, each.seconds, defect)
    });
    tests.collect()
}

fn judge_tests(class: &str, files: &[JudgedFile]) -> Vec<TestCase> {
    // A program that never ran has its reason on the first test alone.
    let first_reason = files.first().and_then(|file| file.reason.as_ref());
    let tests = files.iter().map(|file| {
        let defect = (!file.is_passed()).then(|| Defect {
            kind: file.verdict.to_string(),
            message: file.reason.as_ref().or(first_reason).cloned().unwrap_or_default(),
            details: file.evidence.as_ref().map(spelled_out).unwrap_or_default() + &file.stderr,
        });
        TestCase::new(class, &file.name, file.cpu_ms.unwrap_or(0.0) / 1e3, defect)
    });
    tests.collect()
}

/// Jenkins takes what follows the last dot for the class, and the rest for its package.
fn class_of(program: &str) -> String {
    format!("judge.{}", program.replace('.', "_"))
}

fn program_tests(program: &JudgedProgram) -> Vec<TestCase> {
    let class = class_of(&program.name);
    let Some(expected) = program.expected.filter(|&expected| expected != Expectation::Accepted)
    else {
        return judge_tests(&class, &program.files);
    };
    // Failing is what it is there for, so it is one test.
    let message =
        format!("{} does not belong in {expected}: it got {}", program.name, program.verdict);
    let defect = (!program.is_as_expected()).then(|| Defect::new("unexpected", &message));
    let milliseconds: f64 = program.files.iter().filter_map(|file| file.cpu_ms).sum();
    vec![TestCase::new(&class, &format!("belongs in {expected}"), milliseconds / 1e3, defect)]
}

fn bench_tests(bench: &Bench) -> Vec<TestCase> {
    let mut tests = Vec::new();
    for row in &bench.rows {
        let baseline_ns = row.baseline_ns.unwrap_or(0.0);
        let message = format!("{} ns, and {baseline_ns} ns in the baseline", row.median_ns);
        let defect = row.regressed.then(|| Defect::new("regression", &message));
        let class = format!("bench.{}", row.puzzle);
        let name = format!("{} {} {}", row.family, row.size, row.solver);
        tests.push(TestCase::new(&class, &name, row.median_ns / 1e9, defect));
    }
    for failure in &bench.failures {
        tests.push(TestCase::new("bench", failure, 0.0, Some(Defect::new("wrong", failure))));
    }
    for row in &bench.not_repeated {
        let defect = Defect::new("missing", "this row of the baseline was not measured again");
        tests.push(TestCase::new("bench", row, 0.0, Some(defect)));
    }
    tests
}

fn fuzz_tests(fuzz: &Fuzz) -> Vec<TestCase> {
    let mut tests = Vec::new();
    for each in &fuzz.puzzles {
        if each.findings().is_empty() {
            tests.push(TestCase::new("fuzz", &each.puzzle, 0.0, None));
        }
        for found in each.findings() {
            let defect = Defect {
                details: format!("{}\n{}\nreplay: {}", found.input, found.stderr, found.replay),
                ..Defect::new(found.kind.as_deref().unwrap_or("finding"), &found.reason)
            };
            let parts = [
                Some(&each.puzzle),
                found.form.as_ref(),
                found.kind.as_ref(),
                found.place.as_ref(),
            ];
            let name: Vec<&str> = parts.into_iter().flatten().map(String::as_str).collect();
            tests.push(TestCase::new("fuzz", &name.join(" "), 0.0, Some(defect)));
        }
    }
    tests
}

fn audit_tests(audit: &Audit) -> Vec<TestCase> {
    let mut tests = Vec::new();
    for each in &audit.puzzles {
        let class = format!("audit.{}", each.puzzle);
        for fault in &each.faults {
            let survived = fault.caught_by.is_none();
            let defect = survived.then(|| Defect::new("survived", &fault.description));
            tests.push(TestCase::new(&class, &fault.name, 0.0, defect));
        }
    }
    for program in &audit.programs {
        let defect =
            program.caught_by.is_none().then(|| Defect::new("survived", "no test rejects it"));
        tests.push(TestCase::new("audit.wrong", &program.name, 0.0, defect));
    }
    tests
}

/// `is_alone` says that no other report needs to be told from it.
fn suite(report: &Report, is_alone: bool) -> Suite {
    let (name, mut tests) = match &report.body {
        Body::Stress(stress) => ("stress", stress_tests(stress)),
        Body::Shrink(shrink) => {
            let defect = shrink.failure.as_ref().map(Defect::of_failure);
            ("shrink", vec![TestCase::new("shrink", &shrink.file, 0.0, defect)])
        }
        Body::Judge(Judge { programs: Some(programs), .. }) => {
            ("judge", programs.iter().flat_map(program_tests).collect())
        }
        Body::Judge(Judge { exec: Some(exec), files, .. }) if !is_alone => {
            ("judge", judge_tests(&class_of(exec), files))
        }
        Body::Judge(judge) => ("judge", judge_tests("judge", &judge.files)),
        Body::Bench(bench) => ("bench", bench_tests(bench)),
        Body::Fuzz(fuzz) => ("fuzz", fuzz_tests(fuzz)),
        Body::Audit(audit) => ("audit", audit_tests(audit)),
    };
    if report.interrupted {
        let defect = Defect::new("interrupted", "the run was interrupted");
        tests.push(TestCase::new(name, "ran to the end", 0.0, Some(defect)));
    }
    Suite { name, tests }
}

#[derive(Default)]
struct Totals {
    tests: usize,
    failures: usize,
    errors: usize,
    seconds: f64,
}

fn totals<'a>(tests: impl IntoIterator<Item = &'a TestCase>) -> Totals {
    let mut totals = Totals::default();
    for test in tests {
        totals.tests += 1;
        totals.seconds += test.seconds;
        match &test.defect {
            Some(defect) if defect.is_error() => totals.errors += 1,
            Some(_) => totals.failures += 1,
            None => {}
        }
    }
    totals
}

fn time(seconds: f64) -> String {
    format!("{:.3}", seconds.max(0.0))
}

fn test_element(test: &TestCase) -> Markup {
    html! {
        testcase name=(printable_lines(&test.name)) classname=(printable_lines(&test.class))
            time=(time(test.seconds)) {
            @if let Some(defect) = &test.defect {
                @let message = printable_lines(&defect.message);
                // GitLab shows the body alone, so the message is there too.
                @let body = format!("{message}\n{}", printable_lines(&defect.details));
                @if defect.is_error() {
                    error message=(message) type=(defect.kind) { (body) }
                } @else {
                    failure message=(message) type=(defect.kind) { (body) }
                }
            }
        }
        "\n"
    }
}

/// GitLab keeps only one test of each name, and so could hide a failure.
fn tell_apart<'a>(tests: impl Iterator<Item = &'a mut TestCase>) {
    let mut taken = HashSet::new();
    for test in tests {
        let plain = printable_lines(&test.name).replace('\n', " ");
        test.name.clone_from(&plain);
        for number in 2.. {
            if taken.insert((printable_lines(&test.class), test.name.clone())) {
                break;
            }
            test.name = format!("{plain} ({number})");
        }
    }
}

pub(crate) fn document(reports: &[Report]) -> String {
    let mut suites: Vec<Suite> =
        reports.iter().map(|report| suite(report, reports.len() == 1)).collect();
    tell_apart(suites.iter_mut().flat_map(|suite| &mut suite.tests));
    let all = totals(suites.iter().flat_map(|suite| &suite.tests));
    let root = html! {
        testsuites name="mazebench" tests=(all.tests) failures=(all.failures) errors=(all.errors)
            time=(time(all.seconds)) {
            "\n"
            @for suite in &suites {
                @let own = totals(&suite.tests);
                testsuite name=(suite.name) tests=(own.tests) skipped="0" errors=(own.errors)
                    failures=(own.failures) time=(time(own.seconds)) {
                    "\n"
                    @for test in &suite.tests { (test_element(test)) }
                }
                "\n"
            }
        }
    };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", root.into_string())
}
