//! `stress` and `bench` with a user's solvers that are wrong, panic and hang.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::commands::{bench, stress};
use crate::config::registry::Registry;
use crate::config::{Choices, Setup};
use crate::findings::ShrinkPlan;
use crate::grid::geometry::Size;
use crate::problem::{Puzzle, Solver};
use crate::report::{Failure, StressedPuzzle, Verdict};
use crate::robot::{Case, Programs, Robot};
use crate::settings::Settings;
use crate::system::observer::Silent;

type Mutate = fn(&Case, Option<Programs>) -> Option<Programs>;

/// Right, but for what it does to the right answer.
struct Planted(Mutate);

impl Solver<Robot> for Planted {
    fn solve(&mut self, case: &Case) -> Option<Programs> {
        self.0(case, Robot::solver().solve(case))
    }
}

const AMPLE: Duration = Duration::from_secs(600);
const SHORT: Duration = Duration::from_millis(300);

fn setup(name: &str, spoil: Mutate, jobs: usize, time_limit: Duration) -> Setup<'static> {
    let mut registry = Registry::default();
    registry.add_solver::<Robot>(name, Arc::new(move |_| Box::new(Planted(spoil))));
    let flags = Settings { time_limit: Some(time_limit), ..Settings::default() };
    let choices = Choices { puzzle: Some("robot".into()), jobs: 2, flags, ..Choices::default() };
    let mut setup = Setup::new(choices, registry, &Silent).unwrap();
    setup.choices.jobs = jobs;
    setup
}

fn run(setup: &Setup) -> (StressedPuzzle, Failure) {
    let failures = tempfile::tempdir().unwrap();
    let request = stress::Request {
        cases: Some(5000),
        seed: 9,
        shrinking: ShrinkPlan { failures: failures.path().to_owned(), time: AMPLE },
        ..stress::Request::default()
    };
    let mut totals = stress::stress(setup, &request).unwrap().0.puzzles.remove(0);
    let failure = totals.failure.take().unwrap();
    (totals, failure)
}

fn never_seven(_: &Case, answer: Option<Programs>) -> Option<Programs> {
    answer.filter(|programs| programs.count != 7)
}

/// Waits until the test that holds `released` is over.
fn hang(released: &AtomicBool) {
    while !released.load(Relaxed) {
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_wrong_solver_fails_the_same_at_any_number_of_jobs() {
    let outcomes = [1, 2, 7].map(|jobs| {
        let (totals, failure) = run(&setup("planted", never_seven, jobs, AMPLE));
        assert_eq!(
            (failure.verdict, &*failure.solver, &*failure.evidence.actual),
            (Verdict::WrongAnswer, "planted", "0 0\n")
        );
        assert!(failure.evidence.expected.ends_with(" 7\n"));
        (totals.cases, totals.digest, failure.index, failure.evidence.input)
    });
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{outcomes:?}");
}

#[test]
fn a_panic_is_reported_and_shrunk() {
    let spoil: Mutate =
        |case, answer| if case.size().rows > 10 { panic!("too tall") } else { answer };
    let (_, failure) = run(&setup("planted", spoil, 2, AMPLE));
    assert!(
        failure.verdict == Verdict::RuntimeError && failure.reason.contains("too tall"),
        "{failure:?}"
    );
    assert!(failure.evidence.input.starts_with("11 2\n"), "{failure:?}");
}

#[test]
fn a_hang_is_reported_with_its_input() {
    static RELEASED: AtomicBool = AtomicBool::new(false);
    let spoil: Mutate = |case, answer| {
        if case.size().rows == 3 {
            hang(&RELEASED);
        }
        answer
    };
    let (_, failure) = run(&setup("planted", spoil, 1, SHORT));
    RELEASED.store(true, Relaxed);
    assert_eq!(
        (failure.verdict, &*failure.solver, &failure.evidence.input[..2]),
        (Verdict::TimeLimit, "planted", "3 ")
    );
}

#[test]
fn a_hang_while_shrinking_leaves_the_failure_that_was_found() {
    static WAS_WRONG: AtomicBool = AtomicBool::new(false);
    static RELEASED: AtomicBool = AtomicBool::new(false);
    let spoil: Mutate = |case, answer| {
        if case.size().rows > 10 {
            WAS_WRONG.store(true, Relaxed);
            return Some(Programs { length: 99_999, count: 1 });
        }
        // The search runs on a pool, and the shrinker tries a solver on threads outside any.
        if WAS_WRONG.load(Relaxed) && rayon::current_thread_index().is_none() {
            hang(&RELEASED);
        }
        answer
    };
    let (_, failure) = run(&setup("planted", spoil, 1, SHORT));
    RELEASED.store(true, Relaxed);
    assert_eq!(failure.verdict, Verdict::WrongAnswer);
}

#[test]
fn a_solver_named_packed_is_tested_and_is_not_the_jury() {
    let mut setup = setup("packed", |_, _| None, 2, AMPLE);
    assert_eq!(run(&setup).1.solver, "packed (2)");
    for solvers in [vec![], vec!["packed".to_owned()]] {
        setup.settings.solvers = solvers;
        let jury = setup.jury(setup.problem()).unwrap();
        assert_eq!(jury.solve(b"2 2\nWX\n..\n0 0\n").unwrap().text, b"3 2\n");
    }
}

fn bench_failures(mut setup: Setup) -> Vec<String> {
    setup.settings.solvers = vec!["planted".to_owned()];
    let request = bench::Request {
        has_built_ins: true,
        families: vec!["random".to_owned()],
        sizes: vec![Size::square(5)],
        seed: 1,
        ..Default::default()
    };
    let report = bench::bench(&mut setup, &request).unwrap();
    assert!(report.rows.is_empty());
    report.failures
}

#[test]
fn bench_rejects_a_wrong_solver_and_outlives_one_that_hangs() {
    static RELEASED: AtomicBool = AtomicBool::new(false);
    let wrong = bench_failures(setup("planted", |_, _| None, 2, AMPLE));
    assert!(wrong[0].starts_with("planted on robot random 5x5: WA"), "{wrong:?}");
    let spoil: Mutate = |_, answer| {
        hang(&RELEASED);
        answer
    };
    let hung = bench_failures(setup("planted", spoil, 2, SHORT));
    RELEASED.store(true, Relaxed);
    assert!(hung[0].starts_with("planted on robot random 5x5: TLE"), "{hung:?}");
}
