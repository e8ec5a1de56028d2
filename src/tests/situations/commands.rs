//! The columns of the table. Each runs a command on a [`Scene`], and sums it up in a word.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::Scene;
use crate::commands::judge::Programs;
use crate::commands::postmortem::Postmortem;
use crate::commands::{audit, bench, fuzz, generate, judge, shrink, stress, suite};
use crate::problem::generation::Options;
use crate::problem::{JudgeError, Verdict};
use crate::report::{Body, Conclusion, Report};

const TIME: Option<Duration> = Some(Duration::from_secs(2));
const SEED: u64 = 1;

type Command = fn(&Scene) -> Result<String>;

pub(super) const COMMANDS: [(&str, Command); 10] = [
    ("stress", |scene| stress(scene, false)),
    ("--slowest", |scene| stress(scene, true)),
    ("--fix", fix),
    ("shrink", shrink),
    ("judge", |scene| judge(scene, scene.path("tests"))),
    ("bench", bench),
    ("fuzz", fuzz),
    ("suite", suite),
    ("audit", audit),
    ("gen", generate),
];

pub(super) fn cell(command: Command, scene: &Scene) -> String {
    command(scene).unwrap_or_else(|error| match error.downcast_ref::<JudgeError>() {
        Some(_) => "JE".to_owned(),
        None => format!("error({error:#})"),
    })
}

/// Gives the verdict if there is one. It must agree with what the exit status is taken from.
fn word(body: Body, verdict: Option<Verdict>) -> String {
    let report = Report::new(body, false);
    assert_eq!(report.conclusion() == Conclusion::Failed, verdict.is_some(), "{report:?}");
    match (verdict, report.why_undecided()) {
        (Some(verdict), _) => verdict.to_string(),
        (None, Some(why)) if why.contains("question") => "ask".to_owned(),
        (None, Some(_)) => "open".to_owned(),
        (None, None) => "pass".to_owned(),
    }
}

fn stress_request(scene: &Scene) -> stress::Request {
    let (exec, shrinking) = (Some(scene.program.clone()), scene.shrinking());
    stress::Request { exec, time: TIME, seed: SEED, shrinking, ..Default::default() }
}

pub(super) fn stress(scene: &Scene, slowest: bool) -> Result<String> {
    let request = stress::Request { slowest, ..stress_request(scene) };
    let (report, _) = stress::stress(&scene.setup()?, &request)?;
    let verdict = report.puzzles[0].failure.as_ref().map(|failure| failure.verdict);
    Ok(word(Body::Stress(report), verdict))
}

fn fix(scene: &Scene) -> Result<String> {
    let setup = scene.setup()?;
    let postmortem = Postmortem::start(&setup, &scene.program, Some(Duration::from_secs(30)));
    let (report, tested) = stress::stress(&setup, &stress_request(scene))?;
    let mut body = Body::Stress(report);
    let mut failures = body.failures_mut();
    postmortem.finish(&setup, &tested.unwrap(), &mut failures);
    let fixes = failures.first().and_then(|failure| failure.fixes.as_deref());
    Ok(match fixes {
        None => "-".to_owned(),
        Some([]) => "none".to_owned(),
        Some([fix]) if fix.change.after == "constant = 0;" => "fixed".to_owned(),
        Some(fixes) => format!("{fixes:?}"),
    })
}

fn shrink(scene: &Scene) -> Result<String> {
    let (path, plan) = (scene.path("tests/1.in"), scene.shrinking());
    let (report, _) = shrink::shrink(&mut scene.setup()?, &path, &scene.program, &plan)?;
    let verdict = report.failure.as_ref().map(|failure| failure.verdict);
    Ok(word(Body::Shrink(report), verdict))
}

pub(super) fn judge(scene: &Scene, tests: PathBuf) -> Result<String> {
    let programs = Programs { execs: vec![scene.program.clone()], classes: Vec::new() };
    let report = judge::judge(&mut scene.setup()?, &[tests], &programs)?.report;
    let mut verdicts = report.files.iter().filter(|row| !row.question).map(|row| row.verdict);
    let verdict = verdicts.find(|&verdict| verdict != Verdict::Accepted);
    Ok(word(Body::Judge(report), verdict))
}

/// Times the program on the user's test, and on generated cases of the largest size.
fn bench(scene: &Scene) -> Result<String> {
    let request = bench::Request {
        execs: vec![scene.program.clone()],
        files: vec![scene.path("tests")],
        families: vec!["random".to_owned()],
        seed: SEED,
        ..Default::default()
    };
    let report = bench::bench(&mut scene.setup()?, &request)?;
    let verdict = report.failures.first().map(|failure| {
        let is_named = |verdict: &Verdict| failure.contains(&format!(": {verdict}"));
        Verdict::ALL.into_iter().find(is_named).expect(failure)
    });
    Ok(word(Body::Bench(report), verdict))
}

/// Scripts read damaged files as best they can, so only valid ones are tried.
fn fuzz(scene: &Scene) -> Result<String> {
    let request = fuzz::Request {
        exec: Some(scene.program.clone()),
        skipped: vec![fuzz::Skip::Damage],
        seed: SEED,
        runs: Some(300),
        shrinking: scene.shrinking(),
        ..Default::default()
    };
    let report = fuzz::fuzz(&scene.setup()?, &request)?;
    match report.puzzles[0].findings.first() {
        Some(finding) => Ok(finding.kind.clone().unwrap()),
        None => Ok(word(Body::Fuzz(report), None)),
    }
}

/// Says what a test set makes of the program, which is given as a wrong one.
fn rejection(audited: &audit::Audited) -> String {
    match (&audited.report.programs[..], &audited.report.questions[..]) {
        ([], [_]) => "ask".to_owned(),
        ([program], []) if program.caught_by.is_some() => program.verdict.to_string(),
        ([_], []) if audited.has_unreadable => "JE".to_owned(),
        ([_], []) => "pass".to_owned(),
        other => format!("{other:?}"),
    }
}

fn suite(scene: &Scene) -> Result<String> {
    let setup = scene.setup()?;
    let request = suite::Request {
        folder: &scene.path("suite"),
        seed: SEED,
        wrong: &setup.wrong_programs(std::slice::from_ref(&scene.program), None)?,
        time: TIME.unwrap(),
        mutants: None,
        is_kattis_package: false,
    };
    Ok(rejection(&suite::write_suite(&setup, &request)?.audited))
}

fn audit(scene: &Scene) -> Result<String> {
    let wrong = std::slice::from_ref(&scene.program);
    Ok(rejection(&audit::audit(&mut scene.setup()?, &[scene.path("tests")], wrong, None)?))
}

/// Judges the program on the tests that `gen` writes.
fn generate(scene: &Scene) -> Result<String> {
    const COUNT: usize = 40;
    let (options, folder) = (Options { seed: SEED, ..Options::default() }, scene.path("made"));
    generate::write_pairs(&scene.setup()?, &options, COUNT as u64, &folder)?;
    assert_eq!(fs::read_dir(&folder)?.count(), 2 * COUNT);
    judge(scene, folder)
}
