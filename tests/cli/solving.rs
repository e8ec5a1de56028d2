//! `solve`, `gen` and `validate`.

use std::fs;
use std::io::Read;

use super::{Desk, ROBOT_ANS, ROBOT_IN, ROOT, Ran};

#[test]
fn a_mixed_tree_is_solved_in_natural_order_past_a_bad_file() {
    let desk = Desk::new();
    desk.write("t/10.in", "2 0\nEC\n..\n")
        .write("t/9.in", ROBOT_IN)
        .write("t/a/1.in", "A\n1 1 E 1 2\n0\n")
        .write("t/2.in", "2 2\nW?\n");
    let ran = desk.run("solve t").exits(2).says("t/2.in:2:2: expected");
    assert_eq!(ran.stdout, "3 2\nE\nA\n  (1,1) (1,2)\n");

    desk.run("solve t --out o").exits(2);
    assert_eq!([desk.read("o/9.out"), desk.read("o/a/1.out")], [ROBOT_ANS, "A\n  (1,1) (1,2)\n"]);
    assert_eq!(
        fs::read_dir(desk.path("o")).unwrap().count(),
        3,
        "the bad file left something behind"
    );
}

#[test]
fn out_never_overwrites_a_test() {
    let desk = Desk::new();
    desk.write("t/1.in", ROBOT_IN)
        .write("t/1.out", "theirs")
        .write("t/2.in", ROBOT_IN)
        .write("x.out", ROBOT_IN);
    desk.run("solve t --out t").exits(2).says("will not overwrite");
    desk.run("solve x.out --out .").exits(2);
    assert_eq!(
        [desk.read("t/1.out"), desk.read("t/2.out"), desk.read("x.out")],
        ["theirs", ROBOT_ANS, ROBOT_IN]
    );
    desk.write("w/in/1.in", ROBOT_IN)
        .write("w/out/1.out", ROBOT_ANS)
        .run("solve w/in --out w/out")
        .exits(2);
    desk.run("judge w/in").exits(0);
    desk.write("u/1.in", ROBOT_IN).run("solve t u --out o").exits(2).says("would both be answered");
}

#[test]
fn every_solver_and_the_portable_path_print_the_corpus_answers() {
    let desk = Desk::new();
    let expected = desk.run(&format!("solve '{ROOT}/corpus' --solver reference")).exits(0).stdout;
    assert!(expected.contains("37 0\n"));
    for solver in ["scalar", "packed"] {
        let mut command = desk.command(&format!("solve '{ROOT}/corpus' --solver {solver}"));
        assert_eq!(
            Ran::from(command.env("MAZEBENCH_PORTABLE", "1").output().unwrap()).stdout,
            expected
        );
    }
    desk.run("solve --solver quick").exits(2).says("reference, scalar, packed");
}

#[test]
fn generated_files_are_valid_and_the_same_at_any_jobs() {
    let desk = Desk::new();
    let text = desk.run("gen --puzzle abbott --count 900 --seed 5 --jobs 1").exits(0).stdout;
    assert_eq!(desk.run("gen --puzzle abbott --count 900 --seed 5 --jobs 3").stdout, text);
    desk.write("big.in", &text).run("validate big.in").exits(0);
    assert_eq!(desk.run("solve big.in --jobs 3").stdout, desk.run("solve big.in --jobs 1").stdout);

    desk.run("gen --puzzle guard --count 2").exits(2).says("--out");
    desk.run("gen --puzzle guard --count 20 --out g").exits(0).says("seed ");
    desk.run("judge g").exits(0).says("20 AC");
    desk.run("gen --puzzle guard --out g").exits(2).says("will not overwrite");
    desk.run("gen --puzzle robot --size 5000").exits(2).says("4096");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    let mut child = desk.command("gen --puzzle robot --count 99999999 --seed 1").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
}

#[test]
fn validate_has_both_kinds_of_exit_status() {
    let desk = Desk::new();
    desk.feed("validate --kattis", ROBOT_IN).exits(42);
    desk.feed("validate --kattis", "").exits(43);
    desk.feed("validate --kattis", "2 0\r\nE.\r\n.C\r\n").exits(43);
    desk.feed("validate", &format!("\u{FEFF}{ROBOT_IN}"))
        .exits(1)
        .says("<stdin>:1:1: expected plain ASCII");
    desk.run("validate nowhere.in").exits(2);
}
