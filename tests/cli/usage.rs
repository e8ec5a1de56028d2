//! The way in with no options, `--watch`, and how short the output is.

use std::io::{BufRead, BufReader};

use super::manual::COMMANDS;
use super::{Folder, Ran};

const INPUT: &str = "3 4\n.#..\n.#.#\n..##\n";
const RIGHT: &str = "import sys; print(sys.stdin.read().count('#'))";
const WRONG: &str = "import sys; s = sys.stdin.read(); print(s.count('#') + ('###' in s))";
const COMPANION: &str = r#"{"name":"Walls","timeLimit":1500,"memoryLimit":null,"input":{"type":"file","fileName":"in.txt"},
    "output":{"type":"stdout"},"tests":[{"input":"3 4\n.#..\n.#.#\n..##\n","output":"5\n"},{"input":"","output":""}]}"#;

fn two_programs() -> Folder {
    let home = Folder::new();
    home.write("p/sol.py", WRONG).write("p/brute.py", RIGHT);
    home
}

#[track_caller]
fn assert_fits(ran: &Ran, most_lines: usize) {
    let text = format!("{}{}", ran.stderr, ran.stdout);
    assert!(text.lines().count() <= most_lines, "{text}");
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
}

#[test]
fn two_file_names_find_the_bug_in_each_tools_layout() {
    needs!("python");
    let packed = [b"\x81\x00\x82\xa5input\xb3", INPUT.as_bytes(), b"\xa6output\xa25\n"].concat();
    let pairs = [
        ["test/sample-1.in", "test/sample-1.out"],
        ["in1.txt", "ans1.txt"],
        ["sol_1.in", "sol_1.ans"],
        ["sol_input0.txt", "sol_output0.txt"],
    ];
    let pairs = pairs.map(|[input, answer]| vec![(input, INPUT.as_bytes()), (answer, b"5\n")]);
    let singles = [
        (".cph/.sol.py_00ff.prob", COMPANION.as_bytes()),
        ("problem.json", COMPANION.as_bytes()),
        ("sol.testcases", &packed),
    ];
    for files in pairs.into_iter().chain(singles.map(|file| vec![file])) {
        let home = two_programs();
        // Another problem's files lie in the same folder.
        home.write("p/solve.py", "").write("p/solve_1.in", "a b\n").write("p/solve_1.ans", "c\n");
        files.iter().for_each(|(name, bytes)| _ = home.write(&format!("p/{name}"), bytes));
        let ran = home.run("p/sol.py p/brute.py --seed 1").exits(1).says("note: using ");
        assert!(ran.stdout.starts_with("WA from p/sol.py: expected `"), "{}", ran.stdout);
        assert_fits(&ran, 24);
    }
}

#[test]
fn companions_json_gives_limits_and_file_names() {
    needs!("python");
    let home = two_programs();
    home.write("a.json", COMPANION).write("file.py", RIGHT.replace("sys.stdin", "open('in.txt')"));
    let report =
        home.run("file.py p/brute.py --sample a.json --runs 3 --threads 1 --json").exits(0).json();
    assert_eq!(report["time_limit_ms"], 1500.0);
    home.write("a.json", COMPANION.replacen('{', r#"{"interactive":true,"#, 1));
    home.run("init --statement a.json").exits(2).says("interactive");
}

#[test]
fn an_error_names_what_is_missing_or_lists_the_choices() {
    let home = two_programs();
    home.run("p/sol.py p/bruet.py").exits(2).says("cannot find the source file p/bruet.py");
    home.run("p/sol.py p/brute.py").exits(2).says("no sample or statement is beside it");
    home.run("p/sol.py --statement https://example.invalid/1").exits(2).says("Save that page as");
    home.run("judge p/sol.py").exits(2).says("give the tests too");
    home.run("strss p/sol.py").exits(2).says("a similar subcommand exists");
    // With no reference, nothing could tell that this answer is the program's own.
    home.write("p/input.txt", INPUT).write("p/output.txt", "1\n");
    home.run("p/sol.py").exits(2).says("unclear which samples");
    home.write("p/a1.in", INPUT).write("p/b1.in", INPUT);
    home.run("p/sol.py p/brute.py").exits(2).says("a1.in").says("b1.in");
    home.write("p/page.html", "").write("p/statement.md", "");
    home.run("p/sol.py p/brute.py").exits(2).says("unclear which is the statement");
}

#[test]
fn a_missing_library_accuses_nobody_and_a_syntax_error_shows_the_users_line() {
    needs!("c++", "python");
    let home = Folder::with_a_test();
    home.write("class/a.cpp", "#include <atcoder/absent>\nint main() {}");
    home.write("class/b.py", "import absent_module").write("c.py", "x = 1\nprint(x");
    home.run("class/a.cpp --puzzle robot")
        .exits(2)
        .says("atcoder/absent is missing on this machine")
        .says("CXXFLAGS=-I");
    home.run("class/b.py --puzzle robot").exits(2).says("absent_module is missing on this machine");
    home.run("judge t --submissions class").exits(1).says("(2 JE)");
    let ran = home.run("c.py --puzzle robot").exits(1).says("\"c.py\", line 2");
    assert!(!ran.stdout.contains("<string>") && !ran.stdout.contains("legal"), "{}", ran.stdout);
}

#[test]
fn quiet_verbose_and_color_choose_what_is_printed() {
    let home = Folder::new();
    let run =
        |more: &str| home.run(&format!("stress --puzzle robot --exec 'echo 9 9' {more}")).exits(1);
    let quiet = run("-q");
    assert_eq!((quiet.stdout.lines().count(), &*quiet.stderr), (1, ""), "{}", quiet.stdout);
    assert!(!run("").stdout.contains("--exec") && run("-v").stdout.contains("--exec"));
    assert!(run("--color always").stdout.starts_with("\x1b[31mWA from"));
    assert_eq!(std::fs::read_dir(home.path("mazebench-failures")).unwrap().count(), 1);
}

#[test]
fn short_help_and_plain_bench_fit_a_screen_and_writers_say_what_they_wrote() {
    let home = Folder::new();
    for command in COMMANDS.split(' ').chain([""]) {
        assert_fits(&home.run(&format!("{command} -h")).exits(0), 24);
    }
    assert_fits(&home.run("bench --time 2s").exits(0).says("is the fastest"), 50);
    home.run("gen --puzzle robot --count 2 --out t")
        .exits(0)
        .says("wrote 2 inputs and 2 answer files to t");
    home.run("solve t --out answers").exits(0).says("wrote 2 answer files to answers");
}

#[cfg(unix)]
#[test]
fn watch_drops_its_search_at_a_save_and_tries_the_last_failure_first() {
    needs!("python");
    let home = two_programs();
    home.write("p/sample.in", INPUT);
    let mut child =
        home.command("p/sol.py p/brute.py --watch --time 2m --seed 1 -v").spawn().unwrap();
    let [mut out, mut log] = [
        Box::new(BufReader::new(child.stdout.take().unwrap())) as Box<dyn BufRead>,
        Box::new(BufReader::new(child.stderr.take().unwrap())),
    ]
    .map(BufRead::lines);
    let wait_for = |lines: &mut dyn Iterator<Item = std::io::Result<String>>, words: &str| {
        assert!(lines.map(Result::unwrap).any(|line| line.contains(words)), "no {words}");
    };
    let save = |text: &str| {
        home.write("p/new", text);
        std::fs::rename(home.path("p/new"), home.path("p/sol.py")).unwrap();
    };
    wait_for(&mut log, "waiting for a save");
    save("print(");
    wait_for(&mut out, "CE from");
    save(RIGHT);
    wait_for(&mut log, "was saved");
    wait_for(&mut log, "was saved");
    wait_for(&mut log, "campaign");
    save(WRONG);
    wait_for(&mut out, "It failed on the saved input");
    home.shell(&format!("kill -INT {}", child.id())).exits(0);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_promise_about_both_corners_is_kept_and_validate_uses_the_description_here() {
    let home = Folder::new();
    let statement = "Input\nThe first line has n and m (1 <= n, m <= 9). Then n lines of m characters follow, each '.', '#' or '$'.\n\
        The top-left and bottom-right cells are not rocks.\n\nSample Input 1\n2 3\n.$.\n.#$\n\nSample Output 1\n2\n\n\
        Sample Input 2\n2 4\n..#.\n#$..\n\nSample Output 2\n1\n";
    home.write("statement.txt", statement).run("init --out problem.toml").exits(0);
    assert!(!home.read("problem.toml").contains("unread"), "{}", home.read("problem.toml"));
    home.write("t/1.in", "2 2\n.$\n#.\n").write("t/2.in", "2 2\n.$\n.#\n");
    home.run("validate t").exits(1).says("1 valid, 1 invalid").says("2.in");
}
