//! `stress` with solvers planted to be wrong, to panic and to hang.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::mixed;
use crate::harness::lineup::{Entrant, built_in};
use crate::harness::stress::{Plan, Solvers, Subject, shrink_and_save, stress};
use crate::puzzle::{Puzzle, Solver};
use crate::report::{Failure, StressedPuzzle, Verdict};
use crate::robot::{Case, Programs, Robot};
use crate::system::files::FailureFolder;

/// Right, but for what it does to the right answer.
struct Planted(fn(&Case, Option<Programs>) -> Option<Programs>);

impl Solver<Robot> for Planted {
    fn solve(&mut self, case: &Case) -> Option<Programs> {
        self.0(case, Robot::solver().solve(case))
    }
}

fn run(
    spoil: fn(&Case, Option<Programs>) -> Option<Programs>,
    jobs: usize,
    patience: Duration,
) -> (StressedPuzzle, Failure, String) {
    let mut lineup = built_in::<Robot>(Default::default());
    lineup.push(Entrant {
        name: "planted".to_owned(),
        make: Arc::new(move || Box::new(Planted(spoil))),
        built_in: false,
    });
    let subject: Arc<dyn Subject<Robot>> = Arc::new(Solvers(lineup));
    let plan = Plan { cases: Some(5000), deadline: None, shard: None, patience, workers: jobs };
    let (totals, caught) = stress(mixed::<Robot>(9), Arc::clone(&subject), plan, &|_| {}).unwrap();
    let parent = tempfile::tempdir().unwrap();
    let folder = FailureFolder::create(parent.path(), "planted").unwrap();
    let failure = shrink_and_save(
        caught.unwrap(),
        b"",
        &*subject,
        Duration::from_secs(600),
        &folder,
        &|_| {},
    )
    .unwrap();
    (totals, failure, fs::read_to_string(folder.path().join("minimal.in")).unwrap())
}

const AMPLE: Duration = Duration::from_secs(600);

#[test]
fn a_wrong_solver_fails_the_same_at_any_number_of_jobs() {
    let outcomes = [1, 2, 7].map(|jobs| {
        let (totals, failure, minimal) =
            run(|_, answer| answer.filter(|programs| programs.count != 7), jobs, AMPLE);
        assert_eq!(
            (failure.verdict, &*failure.solver, &*failure.evidence.actual),
            (Verdict::WrongAnswer, "planted", "0 0\n")
        );
        assert!(failure.evidence.expected.ends_with(" 7\n"));
        (totals.cases, totals.digest, failure.index, minimal)
    });
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{outcomes:?}");
}

#[test]
fn a_panic_is_reported_and_shrunk() {
    let (_, failure, minimal) = run(
        |case, answer| if case.size().rows > 10 { panic!("too tall") } else { answer },
        2,
        AMPLE,
    );
    assert!(
        failure.verdict == Verdict::RuntimeError && failure.reason.contains("too tall"),
        "{failure:?}"
    );
    assert!(minimal.starts_with("11 2\n"), "{minimal}");
}

#[test]
fn a_hang_is_reported_with_its_input() {
    static RELEASED: AtomicBool = AtomicBool::new(false);
    fn hang(case: &Case, answer: Option<Programs>) -> Option<Programs> {
        while case.size().rows == 3 && !RELEASED.load(Relaxed) {
            std::thread::sleep(Duration::from_millis(10));
        }
        answer
    }
    let (_, failure, minimal) = run(hang, 1, Duration::from_secs(1));
    RELEASED.store(true, Relaxed);
    assert_eq!(
        (failure.verdict, &*failure.solver, &minimal[..2]),
        (Verdict::TimeLimit, "planted", "3 ")
    );
}
