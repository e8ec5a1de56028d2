//! Packages by their own specifications: groups, points, requirements and validators.

use serde_json::{Value, json};

use super::Folder;

const CURRENT: &str = "problem_format_version: 2025-09\nname: P\nlimits:\n  time_limit: 20\n";

/// A program that doubles numbers up to `most`.
fn doubles_to(most: u32) -> String {
    format!("n = int(input())\nprint(2 * n * (n <= {most}))")
}

fn with_tests(config: &str, tests: &[(&str, u32)]) -> Folder {
    let home = Folder::new();
    home.write("p/problem.yaml", config);
    for (name, number) in tests {
        home.write(&format!("p/data/{name}.in"), format!("{number}\n"));
        home.write(&format!("p/data/{name}.ans"), format!("{}\n", 2 * number));
    }
    home
}

fn scores(report: &Value) -> Value {
    let programs = report["programs"].as_array().unwrap().iter();
    programs.map(|each| json!([each["name"], each["verdict"], each["score"]])).collect()
}

const TWO_GROUPS: [(&str, u32); 5] =
    [("sample/1", 1), ("secret/a/1", 2), ("secret/a/2", 3), ("secret/b/1", 50), ("secret/b/2", 4)];

/// problemtools 1.20260907 gives these verdicts and scores.
#[test]
fn a_legacy_package_is_scored_as_its_default_grader_does() {
    needs!("sh", "python", "cc");
    let home = with_tests("name: P\ntype: scoring\n", &TWO_GROUPS);
    home.write("p/.timelimit", "20")
        .write("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample")
        .write("p/data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted")
        .write("p/data/secret/a/testdata.yaml", "on_reject: break\ngrader_flags: min\naccept_score: 30")
        .write("p/data/secret/b/testdata.yaml", "grader_flags: sum\naccept_score: 35")
        .write("p/submissions/accepted/two/main.c", "#include <stdio.h>\nint twice(int);\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\", twice(n)); }")
        .write("p/submissions/accepted/two/twice.c", "int twice(int n) { return 2 * n; }")
        .write("p/submissions/partially_accepted/small.py", doubles_to(9))
        .write("p/submissions/wrong_answer/tiny.py", doubles_to(2));
    let report = home.run("judge p --submissions p --json --csv scores.csv").exits(0).json();
    let expected = json!([
        ["accepted/two", "AC", 100.0],
        ["partially_accepted/small.py", "AC", 65.0],
        ["wrong_answer/tiny.py", "WA", 0.0]
    ]);
    assert_eq!(scores(&report), expected);
    assert_eq!(
        report["programs"][1]["groups"][2],
        json!({"name": "secret/b", "verdict": "WA", "score": 35.0})
    );
    assert!(home.read("scores.csv").contains("\"AC\",4,5,65,1,30,35,"));
}

#[test]
fn a_current_package_has_dependencies_shares_and_requirements() {
    needs!("sh", "python");
    let home =
        with_tests(&format!("{CURRENT}type: scoring\nconstants:\n  share: 0.5\n"), &TWO_GROUPS);
    let validator = "import sys\nright = open(sys.argv[2]).read().split() == sys.stdin.read().split()
if right and sys.argv[4:] == ['half marks']: open(sys.argv[3] + 'score_multiplier.txt', 'w').write('{{share}}')
sys.exit(42 if right else 43)";
    home.write("p/output_validator/v.py", validator)
        .write("p/data/secret/a/test_group.yaml", "max_score: 40")
        .write(
            "p/data/secret/b/test_group.yaml",
            "max_score: 60\nscore_aggregation: sum\nrequire_pass: secret/a",
        )
        .write("p/data/secret/b/2.yaml", "output_validator_args: [half marks]")
        .write("p/submissions/accepted/all.py", doubles_to(99))
        .write("p/submissions/rejected/small.py", doubles_to(9))
        .write("p/submissions/rejected/odd.py", "n = int(input())\nprint(2 * n * (n != 3))")
        .write(
            "p/submissions/submissions.yaml",
            "rejected/{small,odd}.py:\n  secret/a:\n    permitted: [AC]",
        );
    let ran = home.run("judge p --submissions p --json").exits(1);
    let expected = json!([
        ["accepted/all.py", "AC", 85.0],
        ["rejected/odd.py", "WA", 0.0],
        ["rejected/small.py", "WA", 55.0]
    ]);
    assert_eq!(scores(&ran.json()), expected);
    assert_eq!(ran.json()["programs"][2]["breaches"], json!([]));
    home.run("judge p --submissions p")
        .says("odd.py is not as its package requires: data/secret/a/2.in: WA");
}

#[test]
fn a_program_gets_included_files_and_a_tests_own_arguments_and_files() {
    needs!("sh", "python");
    let home = with_tests(CURRENT, &[("secret/in-1", 21), ("secret/out-1", 21)]);
    home.write("p/include/python3/given.py", "A = 10")
        .write("p/data/secret/test_group.yaml", "args: ['12']")
        .write("p/data/secret/in-1.files/c.txt", "20")
        .write("p/data/secret/out-1.files/c.txt", "20")
        .write(
            "sol.py",
            "import sys, given\nprint(given.A + int(sys.argv[1]) + int(open('c.txt').read()))",
        );
    home.run("judge p --exec sol.py").exits(0).says("2 AC");
}

#[test]
fn the_formats_limits_and_margins_apply() {
    needs!("sh", "python");
    let home = with_tests("name: P\nlimits:\n  output: 1\n  code: 1\n", &[("secret/1", 21)]);
    home.write("wordy.py", "print(42, ' ' * (2 << 20))")
        .write("long.py", format!("print(42) #{}", "x".repeat(2000)));
    home.run("judge p --exec wordy.py").exits(1).says("1 OLE").says("2048 MiB");
    home.run("judge p --exec long.py").exits(1).says("limit of 1 KiB");
    home.write(
        "p/problem.yaml",
        "problem_format_version: 2025-09\nlimits:\n  time_resolution: 7\n",
    );
    home.write("p/submissions/accepted/a.py", doubles_to(99));
    home.run("judge p --exec 'echo 42'").exits(0).says("give a time limit of 7s");
    home.write("p/submissions/accepted/a.py", "import nothing_of_the_kind");
    assert!(home.run("judge p --submissions p --json").json()["time_limit"].is_null());
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (file, text, name) in [
        ("problem.yaml", "problem_format_version: 2031-01", "2031-01"),
        ("problem.yaml", "type: [scoring, multi-pass]", "multi-pass"),
        ("data/testdata.yaml", "grading: custom", "custom grader"),
        ("static_validator/v.py", "", "static validator"),
    ] {
        let home = with_tests("name: P\n", &[("secret/1", 21)]);
        home.write(&format!("p/{file}"), text).run("judge p --exec 'echo 42'").exits(2).says(name);
    }
    let home = with_tests("name: P\n", &[("secret/1", 21)]);
    home.write("p/input_validators/v.ctd", "").run("validate p").exits(2).says("Checktestdata");
}

#[cfg(unix)]
#[test]
fn tests_that_are_links_to_one_file_run_once() {
    needs!("sh");
    let home = with_tests(CURRENT, &[("secret/a/1", 21), ("secret/b/2", 21)]);
    home.shell("ln -s ../a/1.in ../a/1.ans p/data/secret/b").exits(0);
    home.script("sol", "echo >> runs; echo 42");
    home.run("judge p --exec ./sol").exits(0).says("3 AC");
    assert_eq!(home.read("runs").len(), 2);
    home.run("judge p --exec ./sol --exec 'echo 42'").exits(0).says("3/3");
    assert_eq!(home.read("runs").len(), 4);
}

#[test]
fn polygons_solutions_are_judged_against_their_tags_with_points() {
    needs!("sh", "python");
    let home = Folder::new();
    for (name, number) in [("01", 1), ("02", 5), ("03", 50)] {
        home.write(&format!("p/tests/{name}"), format!("{number}\n"))
            .write(&format!("p/tests/{name}.a"), format!("{}\n", 2 * number));
    }
    let xml = "<problem><judging><testset name='tests'><time-limit>20000</time-limit><test-count>3</test-count>
        <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests><test group='a' points='10'/><test group='b' points='45'/><test group='b' points='45'/></tests>
        <groups><group name='b' points='90' points-policy='complete-group'/></groups></testset></judging>
        <assets><checker><source path='files/check.py'/></checker><solutions>
        <solution tag='main'><source path='solutions/all.py'/></solution>
        <solution tag='TAG'><source path='solutions/small.py'/></solution></solutions></assets></problem>";
    let checker = "import sys\nassert '--group' in sys.argv\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())";
    home.write("p/files/check.py", checker)
        .write("p/solutions/all.py", doubles_to(99))
        .write("p/solutions/small.py", doubles_to(9));
    let judge = |xml: &str| home.write("p/problem.xml", xml).run("judge p --submissions p --json");
    let report = judge(&xml.replace("TAG", "wrong-answer")).exits(0).json();
    assert_eq!(scores(&report), json!([["all.py", "AC", 100.0], ["small.py", "WA", 10.0]]));
    judge(&xml.replace("TAG", "time-limit-exceeded")).exits(1);
    judge(&xml.replace("<judging>", "<judging run-count='2'>")).exits(2).says("run-count");
    judge(&xml.replace("<judging>", "<judging note='a & b'>")).exits(2).says("not valid XML");
    judge(&xml.replace("TAG", "&")).exits(2).says("not valid XML");
}

#[test]
fn validate_and_stress_need_nothing_but_the_package() {
    needs!("sh", "python");
    let home = Folder::new();
    let count = "import sys\nprint(sys.stdin.read().count('H'))";
    // No guess could know that the first row has no wall.
    let validator = "import sys\nrows = sys.stdin.read().split()[2:]
sys.exit(42 if '#' not in rows[0] and len(rows) <= int(sys.argv[1]) else 43)";
    home.write("p/problem.yaml", "name: P\n")
        .write("p/.timelimit", "20")
        .write("p/data/testdata.yaml", "input_validator_flags: 9")
        .write("p/data/sample/1.in", "3 4\nH..H\n.#H.\n#..H\n")
        .write("p/data/sample/1.ans", "4\n")
        .write("p/input_validators/v.py", validator)
        .write("p/submissions/accepted/a.py", count)
        .write("right.py", "import sys\nrows = sys.stdin.read().split()[2:]\nassert '#' not in rows[0]\nprint(''.join(rows).count('H'))")
        .write("wrong.py", "import sys\nprint(sys.stdin.read().replace('HH', 'H').count('H'))");
    home.run("validate p").exits(0).says("1 valid");
    home.run("stress --puzzle p --exec right.py --seed 1 --cases 60").exits(0);
    home.run("stress --puzzle p --exec wrong.py --seed 1 --cases 500 --shrink-time 1s -v")
        .exits(1)
        .says("--puzzle p ");
    home.write("p/data/secret/1.in", "1 1\n#\n")
        .run("validate p")
        .exits(1)
        .says("1 valid, 1 invalid");
}

#[test]
fn every_key_and_file_that_is_not_used_is_named() {
    let config = format!("{CURRENT}  compilation_time: 9\nauthor: A\ntype: scoring\nnovelty: 1\n");
    let home = with_tests(&config, &TWO_GROUPS);
    home.write("p/data/secret/a/test_group.yaml", "accept_score: 5\nhint: H")
        .write("p/domjudge-problem.ini", "color = '#fff'\nspecial_run = 'other'")
        .write("p/submissions/accepted/a.py", "")
        .write(
            "p/submissions/submissions.yaml",
            "accepted:\n  permited: [AC]\nacepted:\n  message: x",
        )
        .write("p/output_validators/v/v.py", "")
        .write("p/data/secret/a/1.desc", "")
        .write("p/statement/problem.en.tex", "");
    let said = home.run("judge p --exec 'echo 42'").stderr;
    let named = "warning: passed over in the package: `limits.compilation_time` in problem.yaml, \
        `novelty` in problem.yaml, `accept_score` in data/secret/a/test_group.yaml, \
        `special_run` in domjudge-problem.ini, the points of data/secret/a, which has no `max_score`, \
        `permited` in submissions/submissions.yaml, `acepted` in submissions/submissions.yaml, output_validators ";
    let said = said.split_whitespace().collect::<Vec<_>>().join(" ").replace('\\', "/") + " ";
    assert!(said.contains(named), "{said}");
    let typos =
        "require_pass: secret/c\noutput_validator_args: [float_tolerance, 0.1, case_sensitve]";
    let said = home.write("p/data/secret/test_group.yaml", typos).run("judge p --exec cat").stderr;
    assert!(
        said.contains("`secret/c`") && said.contains("`case_sensitve`") && !said.contains("`0.1`"),
        "{said}"
    );
    home.write("p/problem.yaml", "limits:\n  memory: lots")
        .run("judge p --exec cat")
        .exits(2)
        .says("\"lots\"");
}

#[test]
fn a_plain_folder_is_no_group_and_a_draft_may_have_legacy_scores() {
    needs!("sh", "python");
    let home = with_tests(&format!("{CURRENT}type: scoring\n"), &TWO_GROUPS);
    home.write("class/all.py", doubles_to(99)).write("class/small.py", doubles_to(9));
    let judged = || scores(&home.run("judge p --submissions class --json").json());
    assert_eq!(judged(), json!([["all.py", "AC", 100.0], ["small.py", "WA", 75.0]]));
    home.write("p/problem.yaml", CURRENT.replace("2025-09", "2023-07-draft") + "type: scoring")
        .write("p/data/sample/testdata.yaml", "accept_score: 0")
        .write("p/data/secret/a/testdata.yaml", "accept_score: 30\ngrader_flags: min");
    assert_eq!(judged()[0], json!(["all.py", "AC", 32.0]));
}

#[test]
fn constants_flag_maps_and_empty_choices_apply() {
    needs!("sh", "python");
    let constants = "constants:\n  two: 2\n  k:\n    value: 1.0\n    word: small\n";
    let home = with_tests(&format!("{CURRENT}{constants}"), &[("secret/2", 21), ("secret/12", 1)]);
    let validator =
        "import sys; sys.exit(42 if sys.argv[-1] == 'small' and '{{k}}' == '1.0' else 43)";
    home.write("p/input_validators/v.py", validator)
        .write("p/input_validators/shape.ctd", "")
        .write(
            "p/data/secret/test_group.yaml",
            "input_validator_flags: {name: v, flags: {{k.word}}}",
        )
        .write("p/include/python3/unrelated.py", "def read(): return input()")
        .write("p/submissions/accepted/a.py", "print({{two.value}} * int(input()))")
        .write("p/submissions/wrong_answer/b.py", doubles_to(9))
        .write(
            "p/submissions/submissions.yaml",
            "wrong_answer:\n  secret/{,1}2:\n    required: [WA]",
        );
    home.run("validate p").exits(0).says("2 valid").says("Checktestdata");
    home.run("judge p --submissions p").exits(0);
}

#[test]
fn an_odd_program_costs_at_most_its_own_row() {
    needs!("sh", "python");
    let home = with_tests("name: P\n", &[("secret/1", 21)]);
    home.write("p/submissions/accepted/a.py", doubles_to(99))
        .write("p/submissions/other/try.py", "print(");
    home.run("judge p --submissions p").exits(0);
    home.write("p/submissions/accepted/b.rb", "#!/usr/bin/ruby-that-is-not-installed\n");
    home.run("judge p --exec 'echo 42'").exits(0);
    let verdicts = scores(&home.run("judge p --submissions p --json").json());
    assert_eq!([&verdicts[0][1], &verdicts[1][1]], ["AC", "JE"]);
    home.write("p/domjudge-problem.ini", "timelimit = '17'");
    home.run("judge p --exec 'echo 42'").says("a time limit of 17s");
}

#[test]
fn every_program_that_must_end_in_time_bounds_the_time_limit() {
    needs!("sh", "python");
    let limits = "limits:\n  time_multipliers:\n    ac_to_time_limit: 100\n  time_resolution: 60\n";
    let home =
        with_tests(&format!("problem_format_version: 2025-09\n{limits}"), &[("secret/1", 21)]);
    home.write("p/submissions/accepted/a.sh", "#!/bin/sh\necho 42").write(
        "p/submissions/wrong_answer/slow.py",
        "import time\nwhile time.process_time() < 0.7: pass",
    );
    home.run("judge p --exec 'echo 42'").says("a time limit of 120s");
    home.write("p/submissions/submissions.yaml", "wrong_answer:\n  use_for_time_limit: false");
    home.run("judge p --exec 'echo 42'").says("a time limit of 60s");
}

#[test]
fn an_old_testlib_is_told_no_group_and_polygons_crlf_is_valid() {
    needs!("sh", "python");
    let home = Folder::new();
    let xml = "<problem><judging><testset name='tests'><input-path-pattern>tests/%02d</input-path-pattern>
        <answer-path-pattern>tests/%02d.a</answer-path-pattern><tests><test group='1'/></tests></testset></judging>
        <assets><checker><source path='files/check.py'/></checker><scorer/>
        <validators><validator><source path='files/val.py'/></validator></validators></assets></problem>";
    home.write("p/problem.xml", xml)
        .write("p/tests/01", "7\r\n")
        .write("p/tests/01.a", "7\r\n")
        .write(
            "p/files/testlib.h",
            "void registerTestlibCmd() {\n}\nvoid registerValidation() { \"--group\"; }",
        )
        .write("p/files/check.py", "import sys; sys.exit(3 * (len(sys.argv) > 4))")
        .write("p/files/val.py", "import sys; sys.exit(sys.stdin.buffer.read() != b'7\\n')");
    home.run("judge p --exec 'echo 7'").exits(0).says("`assets.scorer` in problem.xml");
    home.run("validate p").exits(0).says("1 valid");
}

#[test]
fn stress_keeps_to_a_packages_statement_and_to_its_own_samples() {
    needs!("sh", "python");
    let home = Folder::new();
    let statement =
        "\\section*{Input}\nThe first line has $n$ and $m$ ($1 \\le n, m \\le \\constant{most}$).
        It is guaranteed that the\nwalls form a ring.\n";
    // It fails on all but a few of the inputs that break the promise.
    let reference = "rows = open(0).read().split()[2:]\nassert '.' not in rows[0]\nprint(''.join(rows).count('#'))";
    home.write("p/problem.yaml", format!("{CURRENT}constants:\n  most: 7\n"))
        .write("p/statement/problem.de.tex", "")
        .write("p/statement/problem.en.tex", [b"Caf\xE9\n", statement.as_bytes()].concat())
        .write("p/input_validators/v.py", "import sys; sys.exit(42 + (input() == sys.argv[1]))")
        .write("p/data/secret/test_group.yaml", "input_validator_args: ['3 4']")
        .write("p/data/sample/1.in", "3 4\n####\n#..#\n####\n")
        .write("p/data/sample/1.ans", "10\n")
        .write("p/data/secret/huge.in", "this is not read\n".repeat(1000))
        .write("p/submissions/accepted/a.py", reference)
        .write("ring.py", "n, m = map(int, input().split())\nprint(2 * n + 2 * m - 4)");
    home.run("init --puzzle p").exits(0).says("1 <= n <= 7");
    home.run("stress --puzzle p --exec ring.py --seed 1 --cases 250").exits(3).says("form a ring");
}

#[test]
fn a_package_with_no_time_limit_gives_a_question_and_no_tle() {
    needs!("sh", "cc");
    let home = Folder::new();
    let program = |wait: &str| {
        format!(
            "#include <stdio.h>\n#include <string.h>\n#include <time.h>\nint main(void) {{ int n; char row[99]; scanf(\"%d %*d %98s\", &n, row); {wait} printf(\"%d\", n); }}"
        )
    };
    home.write("p/problem.yaml", "name: P\n")
        .write("p/data/sample/1.in", "2 12\n.#..###.#.#.\n............\n")
        .write("p/data/sample/1.ans", "2\n")
        .write("p/submissions/accepted/a.c", program(""))
        .write(
            "slow.c",
            program("while (!strcmp(row, \".#..###.#.#.\") && clock() < 2.3 * CLOCKS_PER_SEC) {}"),
        );
    home.run("stress --puzzle p --exec slow.c --seed 1 --cases 1").exits(3).says("states none");
}
