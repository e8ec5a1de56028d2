//! Reports as JUnit XML: a suite for each report, and a test for each thing that can fail.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::report::{
    Audit, Bench, Body, Evidence, Expectation, Failure, Fuzz, Judge, JudgedFile, JudgedProgram,
    Question, Report, Stress, Verdict,
};
use crate::text::printable_lines;

/// The content of a `failure` or `error` element.
struct Defect {
    kind: String,
    message: String,
    details: String,
}

fn test_case(class: &str, name: &str, seconds: f64, defect: Option<Defect>) -> TestCase {
    let status = defect.map_or_else(TestCaseStatus::success, Defect::into_status);
    let mut test = TestCase::new(printable_lines(name).replace('\n', " "), status);
    test.set_classname(printable_lines(class));
    test.set_time(Duration::try_from_secs_f64(seconds).unwrap_or_default());
    test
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

    fn into_status(self) -> TestCaseStatus {
        // A JE is no fault of what was tested.
        let is_error = self.kind == Verdict::JudgeError.to_string();
        let kind = if is_error { NonSuccessKind::Error } else { NonSuccessKind::Failure };
        let message = printable_lines(&self.message);
        let mut status = TestCaseStatus::non_success(kind);
        // GitLab shows the description alone, so the message is there too.
        status.set_description(format!("{message}\n{}", printable_lines(&self.details)));
        status.set_message(message).set_type(printable_lines(&self.kind));
        status
    }
}

fn skipped(message: &str, details: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_description(printable_lines(&format!("{message}\n{details}")));
    status.set_message(printable_lines(message));
    status
}

fn spelled_out(evidence: &Evidence) -> String {
    let Evidence { input, expected, actual, .. } = evidence;
    format!("input:\n{input}\nexpected:\n{expected}\nactual:\n{actual}\n")
}

fn question_in_words(question: &Question) -> String {
    let Question { guess, verdict, reason, evidence, .. } = question;
    format!("The guess: {guess}\nIt would be {verdict}: {reason}\n{}", spelled_out(evidence))
}

fn stress_tests(stress: &Stress) -> Vec<TestCase> {
    let tests = stress.puzzles.iter().map(|each| {
        let defect = each.failure.as_ref().map(Defect::of_failure);
        test_case("stress", &each.puzzle, each.seconds, defect)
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
        let mut test = test_case(class, &file.name, file.cpu_ms.unwrap_or(0.0) / 1e3, None);
        test.status = match defect {
            Some(defect) if file.question => skipped(&defect.message, &defect.details),
            Some(defect) => defect.into_status(),
            None => test.status,
        };
        test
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
    vec![test_case(&class, &format!("belongs in {expected}"), milliseconds / 1e3, defect)]
}

fn bench_tests(bench: &Bench) -> Vec<TestCase> {
    let mut tests = Vec::new();
    for row in &bench.rows {
        let baseline_ns = row.baseline_ns.unwrap_or(0.0);
        let message = format!("{} ns, and {baseline_ns} ns in the baseline", row.median_ns);
        let defect = row.regressed.then(|| Defect::new("regression", &message));
        let class = format!("bench.{}", row.puzzle);
        let name = format!("{} {} {}", row.family, row.size, row.solver);
        tests.push(test_case(&class, &name, row.median_ns / 1e9, defect));
    }
    for failure in &bench.failures {
        tests.push(test_case("bench", failure, 0.0, Some(Defect::new("wrong", failure))));
    }
    for row in &bench.not_repeated {
        let defect = Defect::new("missing", "this row of the baseline was not measured again");
        tests.push(test_case("bench", row, 0.0, Some(defect)));
    }
    tests
}

fn fuzz_tests(fuzz: &Fuzz) -> Vec<TestCase> {
    let mut tests = Vec::new();
    for each in &fuzz.puzzles {
        if each.findings.is_empty() {
            tests.push(test_case("fuzz", &each.puzzle, 0.0, None));
        }
        for found in &each.findings {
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
            tests.push(test_case("fuzz", &name.join(" "), 0.0, Some(defect)));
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
            tests.push(test_case(&class, &fault.name, 0.0, defect));
        }
    }
    for program in &audit.programs {
        let defect =
            program.caught_by.is_none().then(|| Defect::new("survived", "no test rejects it"));
        tests.push(test_case("audit.wrong", &program.name, 0.0, defect));
    }
    for hole in audit.holes() {
        let name = format!("line {}: {}", hole.change.line, hole.change.after.trim());
        let defect = Defect::new("survived", "no test rejects this mutant");
        tests.push(test_case("audit.mutants", &name, 0.0, Some(defect)));
    }
    tests
}

/// `is_alone` says that no other report needs to be told from it.
fn suite(report: &Report, is_alone: bool) -> TestSuite {
    let (name, mut tests) = match &report.body {
        Body::Stress(stress) => ("stress", stress_tests(stress)),
        Body::Shrink(shrink) => {
            let defect = shrink.failure.as_ref().map(Defect::of_failure);
            ("shrink", vec![test_case("shrink", &shrink.file, 0.0, defect)])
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
    if let Some(why) = report.why_undecided() {
        // What passed of an audit stands. In any other report, no test has passed.
        if !matches!(report.body, Body::Audit(_)) {
            tests.retain(|test| !matches!(test.status, TestCaseStatus::Success { .. }));
        }
        let details: String = report.body.questions().into_iter().map(question_in_words).collect();
        let mut test = test_case(name, "undecided", 0.0, None);
        test.status = skipped(&why, &details);
        tests.push(test);
    }
    if report.interrupted {
        let defect = Defect::new("interrupted", "the run was interrupted");
        tests.push(test_case(name, "ran to the end", 0.0, Some(defect)));
    }
    let mut suite = TestSuite::new(name);
    suite.set_time(total(tests.iter().map(|test| test.time))).add_test_cases(tests);
    suite
}

fn total(times: impl Iterator<Item = Option<Duration>>) -> Duration {
    times.flatten().fold(Duration::ZERO, Duration::saturating_add)
}

/// GitLab keeps only one test of each name, and so could hide a failure.
fn tell_apart<'a>(tests: impl Iterator<Item = &'a mut TestCase>) {
    let mut taken = HashSet::new();
    for test in tests {
        let plain = test.name.clone();
        for number in 2.. {
            if taken.insert((test.classname.clone(), test.name.clone())) {
                break;
            }
            test.name = format!("{} ({number})", plain.as_str()).into();
        }
    }
}

pub(crate) fn document(reports: &[Report]) -> Result<String> {
    let mut suites: Vec<TestSuite> =
        reports.iter().map(|report| suite(report, reports.len() == 1)).collect();
    tell_apart(suites.iter_mut().flat_map(|suite| &mut suite.test_cases));
    let mut root = quick_junit::Report::new("mazebench");
    root.set_time(total(suites.iter().map(|suite| suite.time))).add_test_suites(suites);
    // The schema of Jenkins's xUnit refuses this attribute on the root, where it first occurs.
    Ok(root.to_string()?.replacen(&format!(" skipped=\"{}\"", root.skipped), "", 1))
}
