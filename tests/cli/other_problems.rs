//! `judge` and `stress` on problems that are known only by their answer files or programs.

use serde_json::Value;

use super::Folder;

const SUM: &str = "input()\nprint(sum(map(int, input().split())))\n";
const GENERATOR: &str = "import random, sys\n\
    random.seed(int(sys.argv[1]))\n\
    n = random.randint(3, 30)\n\
    print(n)\n\
    print(*(random.randint(0, 999) for _ in range(n)))\n";
const VALIDATOR: &str = "n = int(input())\n\
    values = list(map(int, input().split()))\n\
    assert n == len(values) >= 1 and min(values) >= 0\n";

fn sums() -> Folder {
    let home = Folder::new();
    home.write("sum.py", SUM).write("gen.py", GENERATOR).write("valid.py", VALIDATOR);
    home.write(
        "wrong.py",
        "input()\nprint(sum(v for v in map(int, input().split()) if v < 900))\n",
    );
    home
}

fn stress(home: &Folder, options: &str, status: i32) -> Value {
    let command = format!("stress --generator gen.py --seed 1 --json {options}");
    home.run(&command).exits(status).json()["puzzles"][0].clone()
}

#[test]
fn judge_goes_by_the_answer_files_of_any_problem() {
    needs!("python");
    let home = Folder::new();
    home.write("t/1.in", "\u{FEFF}1 2\r\n").write("t/1.ans", "3\r\n");
    home.write("t/2.in", "0 0").write("t/2.out", " 0\n\n");
    home.write("add.py", "print(sum(map(int, input().split())))");
    home.run("judge t --exec add.py").exits(0).says("judged by the answer files").says("2 AC");
    home.run("judge t --exec 'echo 3'").exits(1).says("2.in: WA: expected `0`, found `3`");
    home.run("judge t").exits(2).says("--puzzle none");
    home.write("t/3.in", "4 4").run("judge t --exec add.py").exits(1).says("3.in: JE");
    home.write("t/4.in", super::ROBOT_IN).run("judge t --exec add.py").exits(2);
}

#[test]
fn words_may_be_compared_loosely() {
    needs!();
    let home = Folder::new();
    home.write("t/1.in", "?").write("t/1.ans", "YES 0.3333333");
    let judge = |options: &str| home.run(&format!("judge t --exec 'echo Yes 0.33333' {options}"));
    judge("").exits(1).says("--ignore-case");
    judge("--ignore-case").exits(1).says("--tolerance");
    judge("--ignore-case --tolerance 1e-7").exits(1);
    judge("--ignore-case --tolerance 1e-5").exits(0);
}

#[test]
fn a_checker_decides_and_a_checker_that_fails_is_a_je() {
    needs!("sh", "python");
    let home = Folder::new();
    home.write("t/1.in", "10").write("t/1.ans", "2");
    home.write(
        "testlib.py",
        "import sys\nn, d = (int(open(name).read()) for name in sys.argv[1:3])\n\
         sys.exit(f'{d} does not divide {n}' if n % d else 0)",
    );
    home.write(
        "kattis.py",
        "import sys\nn, d = int(open(sys.argv[1]).read()), int(input())\n\
         open(sys.argv[3] + 'judgemessage.txt', 'w').write(f'{d} does not divide {n}')\n\
         sys.exit(43 if n % d else 42)",
    );
    home.write("throws.py", "raise ValueError('oops')");
    for checker in ["--checker testlib.py", "--kattis-checker kattis.py"] {
        home.run(&format!("judge t --exec 'echo 5' {checker}")).exits(0);
        home.run(&format!("judge t --exec 'echo 3' {checker}"))
            .exits(1)
            .says("WA: 3 does not divide 10");
    }
    for checker in ["--checker throws.py", "--kattis-checker true", "--checker 'sh -c \"exit 3\"'"]
    {
        home.run(&format!("judge t --exec 'echo 2' {checker}")).exits(1).says("1 JE");
    }
}

#[test]
fn a_generator_and_a_reference_stress_any_problem() {
    needs!("python");
    let home = sums();
    let passed = stress(&home, "--exec sum.py --reference sum.py --cases 12 -j 1", 0);
    assert_eq!(passed["cases"], 12);
    for shard in ["1", "2"] {
        let options = "--generator gen.py --exec sum.py --reference sum.py --cases 12 --seed 1";
        home.write(shard, home.run(&format!("stress {options} --shard {shard}/2 --json")).stdout);
    }
    assert_eq!(
        home.run("report 1 2 --json").exits(0).json()["puzzles"][0]["digest"],
        passed["digest"]
    );

    let options = "--exec wrong.py --reference sum.py --validator valid.py --shrink-time 10m";
    let failure = &stress(&home, options, 1)["failure"];
    assert_eq!(
        [&failure["input"], &failure["expected"], &failure["actual"]],
        ["1\n900\n", "900\n", "0\n"]
    );
    let replay = failure["replay"].as_str().unwrap();
    let again = home.run(&format!(
        "{} --json --shrink-time 0 --failures new",
        &replay[replay.find(" stress ").unwrap()..]
    ));
    assert_eq!(again.exits(1).json()["puzzles"][0]["failure"]["index"], failure["index"]);
}

#[test]
fn the_jurys_own_failures_accuse_no_program() {
    needs!("sh", "python");
    let home = sums();
    home.write("shaky.py", "n = int(input())\nassert n % 5\nprint(sum(map(int, input().split())))");
    let shaky = stress(&home, "--exec shaky.py --reference shaky.py --cases 30", 0);
    assert!(shaky["discarded"].as_u64() > Some(0) && shaky["cases"].as_u64() > Some(15), "{shaky}");
    for reference in ["false", "true"] {
        let found = stress(&home, &format!("--exec sum.py --reference {reference} --cases 4"), 1);
        assert_eq!(found["failure"]["verdict"], "JE", "{reference}");
    }
    let too_slow = "--exec sum.py --reference 'sleep 9' --reference-time-limit 50ms --cases 4";
    assert_eq!(stress(&home, too_slow, 3)["unchecked"], 4);
    home.run("stress --exec sum.py --reference sum.py --generator false --cases 4")
        .exits(1)
        .says("JE");
    home.write("bad.py", "(")
        .run("stress --exec sum.py --reference bad.py --generator gen.py")
        .exits(2)
        .says("JE");
}

#[test]
fn the_chosen_solver_gives_the_answers() {
    needs!();
    let home = Folder::new();
    let stress =
        "stress --puzzle guard --exec 'mazebench solve' --cases 40 --loose --max-size 40 --seed 1";
    home.run(&format!("{stress} --solver detours")).exits(0);
    home.run(&format!("{stress} --solver board")).exits(1).says("JE").says("sides of at most 16");
}
