//! Verdicts and reasons for outputs.

use super::named;
use crate::grid::geometry::Size;
use crate::jury::{AnswerSource, Answers, Jury};
use crate::problem::JudgeError;
use crate::problem::answering::TestText;

/// Each output's verdict and reason must contain the words beside it.
fn assert_rulings(puzzle: &str, input: &str, rulings: &[(&str, &str)]) {
    let jury = Jury::plain(&named(puzzle));
    let expected = jury.solve(input.as_bytes()).unwrap().text;
    let test = TestText { input: input.as_bytes(), expected: &expected };
    for (output, words) in rulings {
        let said = match jury.replay(test, output.as_bytes(), false) {
            Ok(()) => "AC".to_owned(),
            Err(rejection) => format!("{} {}", rejection.verdict, rejection.reason),
        };
        assert!(said.contains(words), "{output:?} got {said}");
    }
}

#[test]
fn abbott_takes_any_shortest_route() {
    let maze = "M\n1 1 E 2 3\n1 2 EFR *\n1 3 ER *\n2 2 SLF *\n3 2 SL *\n3 3 EL *\n0\nEND\n";
    assert_rulings(
        "abbott",
        maze,
        &[
            ("M\n  (1,1) (1,2) (1,3) (2,3)\n", "AC"),
            ("M \r\n  (1,1) (1,2) (2,2) (2,3)\t", "AC"),
            ("M\n(1,1) (1,2) (2,2) (2,3)\n", "PE the words are right, but line 2"),
            ("M\n\n  (1,1) (1,2) (2,2) (2,3)\n", "PE"),
            (
                "M\n  (1,1) (1,2) (2,2) (3,2) (3,3) (2,3)\n",
                "WA the route takes 5 steps, but 3 would do",
            ),
            ("M\n  (1,1) (2,1) (2,2) (2,3)\n", "WA step 1 goes south"),
            ("M\n  (1,1) (1,2) (2,2) (2,1)\n", "WA step 3 goes right at (2,2)"),
            ("M\n  (1,1) (1,2) (2,3)\n", "WA step 2 jumps"),
            ("M\n  (1,1) (1,2)\n", "WA the route ends at (1,2)"),
            ("M\n  (1,1)(1,2)(1,3)(2,3)\n", "WA"),
            ("M\n  No Solution Possible\n", "WA it says there is no solution"),
            ("m\n  (1,1) (1,2) (1,3) (2,3)\n", "WA expected the name `M`"),
        ],
    );
    assert_rulings(
        "abbott",
        "A\n1 1 E 1 2\n0\n(1,3)\n1 1 E 1 1\n0\n",
        &[
            ("A\n  (1,1) (1,2)\n(1,3)\n  No Solution Possible\n", "AC"),
            ("A\n  (1,1) (1,2)\n(1,3)\n  (1,1)\n", "WA case 2: the route takes no step"),
        ],
    );
}

#[test]
fn guard_takes_any_legal_walk() {
    assert_rulings(
        "guard",
        "3 1\nE.C\n..1\nX..\n1 W\n",
        &[
            ("E\nE\n", "AC"),
            ("E\nE\nW\nW\nE\nE\n\n", "AC"),
            ("E E\n", "PE"),
            ("EE\n", "WA"),
            ("e\ne\n", "WA"),
            ("\u{FEFF}E\nE\n", "WA"),
            ("", "WA"),
            ("E\nS\n", "WA step 2 enters (2,2), which guard 1 watches"),
            ("N\n", "WA step 1 leaves the grid"),
            ("E\n", "WA the walk ends at (1,2)"),
            ("-1\n", "WA it prints -1"),
        ],
    );
    assert_rulings(
        "guard",
        "2 1\nEC\n1.\n1 N\n",
        &[("-1", "AC"), ("E\n", "WA guard 1 watches the entrance"), ("-1\n-1\n", "WA")],
    );
}

#[test]
fn robot_takes_one_answer() {
    assert_rulings(
        "robot",
        "2 2\nWX\n..\n0 0\n",
        &[
            ("3 2", "AC"),
            ("3\n2\n", "PE"),
            (" 3 2\n", "PE"),
            ("3 02\n", "WA"),
            ("3 1\n", "WA it counts 1 sequence"),
            ("3 1000002\n", "modulo 1,000,000 is 2"),
            ("0 0\n", "WA it says X cannot be reached"),
            ("3 2\n0 0\n", "WA expected nothing after"),
        ],
    );
}

#[test]
fn a_wrong_answer_of_ours_accuses_nobody() {
    let is_judge_error = |puzzle: &str, input: &str, expected: &str, output: &str| {
        let answers = Answers::new(expected.into(), AnswerSource::Oracle);
        let rejection =
            Jury::plain(&named(puzzle)).judge_output(input.as_bytes(), &answers, output.as_bytes());
        rejection.unwrap_err().is::<JudgeError>()
    };
    assert!(is_judge_error("robot", "2 2\nWX\n..\n", "0 0\n", "3 2\n"));
    assert!(is_judge_error("guard", "2 0\nEC\n..\n", "-1\n", "E\n"));
}

#[test]
fn a_second_opinion_is_another_implementation() {
    let robot = named("robot");
    let asked = |first: &str, side: usize| -> Vec<&str> {
        let solvers = robot.second_opinions(first, Size::square(side));
        solvers.iter().map(|solver| &*solver.label).collect()
    };
    assert_eq!(asked("packed", 100), ["reference"]);
    assert_eq!(asked("reference", 100), ["scalar", "tiles"]);
    // On a cramped grid `packed` is `scalar`, so a kernel must be among those asked.
    assert_eq!(asked("packed", 2000), ["scalar", "tiles"]);
    assert_eq!(asked("scalar", 2000), ["tiles"]);
}
