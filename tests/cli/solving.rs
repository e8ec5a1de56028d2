//! `solve`, `gen` and `validate`.

use std::fs;
use std::io::Read;

use super::{Folder, ROBOT_ANS, ROBOT_IN, ROOT, Ran};

#[test]
fn a_mixed_tree_is_solved_in_natural_order_past_a_bad_file() {
    let home = Folder::new();
    home.write("t/10.in", "2 0\nEC\n..\n")
        .write("t/9.in", ROBOT_IN)
        .write("t/a/1.in", "A\n1 1 E 1 2\n0\n")
        .write("t/2.in", "2 2\nW?\n");
    let ran = home.run("solve t").exits(2).says("t/2.in:2:2: expected");
    assert_eq!(ran.stdout, "3 2\nE\nA\n  (1,1) (1,2)\n");

    home.run("solve t --out o").exits(2);
    assert_eq!([home.read("o/9.out"), home.read("o/a/1.out")], [ROBOT_ANS, "A\n  (1,1) (1,2)\n"]);
    assert_eq!(
        fs::read_dir(home.path("o")).unwrap().count(),
        3,
        "the bad file left something behind"
    );
}

#[test]
fn out_never_overwrites_a_test() {
    let home = Folder::new();
    home.write("t/1.in", ROBOT_IN)
        .write("t/1.out", "theirs")
        .write("t/2.in", ROBOT_IN)
        .write("x.out", ROBOT_IN);
    home.run("solve t --out t").exits(2).says("will not overwrite");
    home.run("solve x.out --out .").exits(2);
    assert_eq!(
        [home.read("t/1.out"), home.read("t/2.out"), home.read("x.out")],
        ["theirs", ROBOT_ANS, ROBOT_IN]
    );
    home.write("w/in/1.in", ROBOT_IN)
        .write("w/out/1.out", ROBOT_ANS)
        .run("solve w/in --out w/out")
        .exits(2);
    home.run("judge w/in").exits(0);
    home.write("u/1.in", ROBOT_IN).run("solve t u --out o").exits(2).says("would both be answered");
}

#[test]
fn every_solver_and_the_portable_path_print_the_corpus_answers() {
    let home = Folder::new();
    let expected = home.run(&format!("solve '{ROOT}/corpus' --solver reference")).exits(0).stdout;
    assert!(expected.contains("37 0\n"));
    for solver in ["scalar", "packed"] {
        let mut command = home.command(&format!("solve '{ROOT}/corpus' --solver {solver}"));
        assert_eq!(
            Ran::from(command.env("MAZEBENCH_PORTABLE", "1").output().unwrap()).stdout,
            expected
        );
    }
    home.run("solve --solver quick").exits(2).says("reference, scalar, packed");
}

#[test]
fn generated_files_are_valid_and_the_same_at_any_jobs() {
    let home = Folder::new();
    let text = home.run("gen --puzzle abbott --count 900 --seed 5 --jobs 1").exits(0).stdout;
    assert_eq!(home.run("gen --puzzle abbott --count 900 --seed 5 --jobs 3").stdout, text);
    home.write("big.in", &text).run("validate big.in").exits(0);
    assert_eq!(home.run("solve big.in --jobs 3").stdout, home.run("solve big.in --jobs 1").stdout);

    home.run("gen --puzzle guard --count 2").exits(2).says("--out");
    home.run("gen --puzzle guard --count 20 --out g").exits(0).says("seed ");
    home.run("judge g").exits(0).says("20 AC");
    home.run("gen --puzzle guard --out g").exits(2).says("will not overwrite");
    home.run("gen --puzzle robot --size 5000").exits(2).says("4096");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let home = Folder::new();
    let mut child = home.command("gen --puzzle robot --count 99999999 --seed 1").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
}

#[test]
fn validate_has_both_kinds_of_exit_status() {
    let home = Folder::new();
    home.feed("validate --kattis", ROBOT_IN).exits(42);
    home.feed("validate --kattis", "").exits(43);
    home.feed("validate --kattis", "2 0\r\nE.\r\n.C\r\n").exits(43);
    home.feed("validate", &format!("\u{FEFF}{ROBOT_IN}"))
        .exits(1)
        .says("<stdin>:1:1: expected plain ASCII");
    home.run("validate nowhere.in").exits(2);
}

#[test]
fn a_file_that_is_large_enough_to_be_mapped_reads_as_a_stream_does() {
    let home = Folder::new();
    let cases = home.run("gen --puzzle robot --family maze --size 99 --count 500 --seed 1").stdout;
    let broken = format!("{}2 2\nW?\n", cases.strip_suffix("0 0\n").unwrap());
    for text in [cases.replace('\n', "\r\n"), broken] {
        // A byte-order mark keeps a file from being mapped.
        let streamed = home.write("1.in", format!("\u{FEFF}{text}")).run("solve 1.in");
        assert_eq!(streamed.stdout.lines().count(), 500);
        for jobs in [1, 3] {
            let mapped = home.write("1.in", &text).run(&format!("solve 1.in --jobs {jobs}"));
            assert_eq!((&mapped.stdout, &mapped.stderr), (&streamed.stdout, &streamed.stderr));
        }
    }
}
