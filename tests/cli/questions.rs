//! Guesses never accuse a program. What rests on one is a question.

use serde_json::Value;

use super::{Folder, ROBOT_ANS, ROBOT_IN};

const SAMPLE: &str = "4 5\n#####\n#A..#\n#..B#\n#####\n";

/// A search that tries moves in `order`, with `inside` as its test of a cell, and then prints `answer`.
fn search(order: &str, inside: &str, answer: &str) -> String {
    format!(
        r##"n, m = map(int, input().split())
g = [input() for _ in range(n)]
s, t = (divmod("".join(g).index(k), m) for k in "AB")
walks, todo = {{s: ""}}, [s]
for y, x in todo:
    for k in "{order}":
        r, c = y + (k == "D") - (k == "U"), x + (k == "R") - (k == "L")
        if {inside} and g[r][c] != "#" and (r, c) not in walks:
            walks[r, c] = walks[y, x] + k
            todo.append((r, c))
w = walks.get(t)
print({answer})"##
    )
}

const INSIDE: &str = "0 <= r < n and 0 <= c < m";
const LENGTH: &str = "-1 if w is None else len(w)";

fn stressed(sample: &str, reference: String, program: String, status: i32) -> Value {
    let home = Folder::new();
    home.write("1.in", sample).write("ref.py", reference).write("sol.py", program);
    let line = "stress --sample 1.in --reference ref.py --exec sol.py --seed 1 --cases 100 --json";
    home.run(line).exits(status).json()["puzzles"][0].clone()
}

#[test]
fn a_bug_at_an_open_edge_is_a_question_that_names_the_border() {
    needs!("sh", "python");
    let misses_top_row = search("UDLR", "0 < r < n and 0 <= c < m", LENGTH);
    let report = stressed(SAMPLE, search("UDLR", INSIDE, LENGTH), misses_top_row, 3);
    let question = &report["questions"][0];
    assert!(question["guess"].as_str().unwrap().contains("edge"), "{report}");
    assert!(question["input"].is_string() && question["expected"] != question["actual"]);
}

#[test]
fn a_failure_that_needs_longer_sides_than_the_sample_is_a_question() {
    needs!("sh", "python");
    let wrong = search("UDLR", INSIDE, "len(w or '') + (m > 5)");
    let report = stressed(SAMPLE, search("UDLR", INSIDE, "len(w or '')"), wrong, 3);
    assert_eq!(report["questions"][0]["breach"], "is larger than the samples");
}

#[test]
fn a_walk_is_found_from_the_reference_where_the_sample_has_none() {
    needs!("sh", "python");
    let with = |order: &str| search(order, INSIDE, "'NO' if w is None else w");
    let report = stressed("4 6\n######\n#A.#.#\n#..#B#\n######\n", with("UDLR"), with("RLDU"), 0);
    assert_eq!(report["questions"], Value::Array(Vec::new()));
}

#[test]
fn the_last_digit_of_a_real_number_is_a_question_and_the_first_is_not() {
    needs!("sh", "python");
    let with = |value: &str| search("UDLR", INSIDE, &format!("'%.2f' % ({value})"));
    let reference = || with("125 * len(w or '')");
    let report = stressed(SAMPLE, reference(), with("125 * len(w or '') + 0.01"), 3);
    assert!(
        report["questions"][0]["breach"].is_null() && report["questions"][0]["actual"].is_string()
    );
    let report = stressed(SAMPLE, reference(), with("126 * len(w or '')"), 1);
    assert_eq!(report["failure"]["sample"]["input"], SAMPLE);
}

#[test]
fn an_input_on_which_the_reference_trips_a_sanitizer_accuses_nobody() {
    needs!("sh", "cc");
    let home = Folder::new();
    let program = |answer: &str| {
        format!(
            "#include <stdio.h>\nint odd[3];\nint main(void) {{ int k; scanf(\"%d\", &k); printf(\"%d\\n\", {answer}); }}"
        )
    };
    home.write("t/1.in", "1\n").write("t/2.in", "9\n");
    home.write("ref.c", program("k == 4 ? odd[k - 1] * 0 + *(volatile int *)&odd[k - 1] * 0 : k"));
    home.write("sol.c", program("k"));
    let ran = home.run("stress --sample t --reference ref.c --exec sol.c --seed 1 --cases 100");
    ran.exits(0).says("trips a sanitizer");
}

#[test]
fn a_statement_alone_gives_the_sample_the_limits_and_the_real_sizes() {
    needs!("sh", "python");
    let home = Folder::new();
    let page = format!(
        "Time limit: 7 s\nInput\nn and m (3 ≤ n, m ≤ 12)\nSample Input\n{SAMPLE}Sample Output\n3\n"
    );
    home.write("page.txt", page).write("ref.py", search("UDLR", INSIDE, LENGTH));
    home.write("sol.py", search("UDLR", "r < n and c < min(m, 10)", LENGTH));
    let ran = home.run("stress --statement page.txt --reference ref.py --exec sol.py --seed 1 --cases 2000 --shrink-time 0 --json");
    let report = ran.exits(1).json();
    assert_eq!(report["time_limit_ms"], 7000.0);
    home.shell(report["puzzles"][0]["failure"]["replay"].as_str().unwrap()).exits(1);
    home.run("init --statement page.txt --out d/problem.toml").exits(0);
    home.run("gen --puzzle d --size 12 --seed 1").exits(0);

    home.write("page.txt", format!("Sample Input 1\tSample Output 1\n{SAMPLE}3\n"));
    home.run("init --statement page.txt").exits(2).says("--sample");
}

#[test]
fn an_array_of_the_samples_size_is_one_question_for_fuzz() {
    needs!("python");
    let home = Folder::new();
    let program =
        "n, m = map(int, input().split())\nfor _ in range(n): [0, 0, 0, 0, 0][len(input()) - 1]";
    home.write("1.in", SAMPLE).write("sol.py", program);
    let line = "fuzz --sample 1.in --exec sol.py --seed 1 --runs 100 --skip damage --json";
    let report = home.run(line).exits(3).json();
    assert_eq!(report["puzzles"][0]["questions"].as_array().unwrap().len(), 1, "{report}");
}

#[test]
fn an_unread_promise_makes_a_question_that_quotes_it_but_a_sample_is_a_verdict() {
    needs!("python");
    let home = Folder::new();
    let page = "Input\nThe first line has n and m (1 ≤ n, m ≤ 6). It is guaranteed that the walls form a ring.\n\
        Sample Input\n3 3\n###\n#.#\n###\nSample Output\n8\n";
    home.write("page.txt", page).write("ref.py", "print(open(0).read().count('#'))");
    home.write("sol.py", "n, m = map(int, input().split())\nprint(2 * n + 2 * m - 4)")
        .write("bad.py", "print(7)");
    let line = "stress --statement page.txt --reference ref.py --seed 1 --cases 30 --exec";
    let report = home.run(&format!("{line} sol.py --json")).exits(3).json();
    assert_eq!(
        report["puzzles"][0]["questions"][0]["unread"][0],
        "It is guaranteed that the walls form a ring."
    );
    home.run(&format!("{line} sol.py")).exits(3).says("- It is guaranteed that the walls");
    home.run("suite --statement page.txt --reference ref.py --out s").exits(2).says("form a ring");
    let report = home.run(&format!("{line} bad.py --json")).exits(1).json();
    assert_eq!(report["puzzles"][0]["failure"]["input"], "3 3\n###\n#.#\n###\n");
}

#[test]
fn a_statement_may_name_files_or_be_of_a_built_in_puzzle() {
    needs!("python");
    let home = Folder::new();
    let page = "Input (file pond.in)\nn and m (1 ≤ n, m ≤ 4)\nOutput (file pond.out)\nSample Input\n1 2\n#.\nSample Output\n1\n";
    home.write("page.txt", page).write("streams.py", "print(open(0).read().count('#'))");
    home.write("files.py", "print(open('pond.in').read().count('#'), file=open('pond.out', 'w'))");
    for programs in
        ["--exec files.py --reference streams.py", "--exec streams.py --reference files.py"]
    {
        home.run(&format!("stress --statement page.txt {programs} --seed 1 --cases 5")).exits(0);
    }
    home.run("stress --statement page.txt --exec streams.py --cases 5")
        .exits(0)
        .says("only the answer to 1 sample");
    home.write("page.txt", format!("Sample Input\n{ROBOT_IN}Sample Output\n{ROBOT_ANS}"));
    home.run("stress --statement page.txt --exec 'mazebench solve' --cases 5")
        .exits(0)
        .says("built-in puzzle robot");
    home.run("init --statement page.txt").exits(2).says("--puzzle robot");
}

#[test]
fn a_pages_tiny_memory_limit_does_not_accuse_the_interpreter() {
    needs!("python");
    let home = Folder::new();
    home.write("page.txt", "Memory Limit: 3000K\nSample Input\n1 2\n#.\nSample Output\n1\n");
    home.write("sol.py", "print(open(0).read().count('#'))");
    home.run("stress --statement page.txt --exec sol.py --reference sol.py --cases 1").exits(0);
}
