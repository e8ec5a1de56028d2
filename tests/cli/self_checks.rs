//! What is found where no reference answers: without one, and beyond its reach.

use super::Folder;

const GRIDS: &str = "input = \"H W\\ngrid H W\"\nfloor = '.'\nwall = '#'\n";
const READ: &str = "h, w = map(int, input().split())\ng = [input() for _ in range(h)]\nwalls = ''.join(g).count('#')\n";

fn with_rules(rules: &str) -> Folder {
    let home = Folder::new();
    home.write("problem.toml", format!("{GRIDS}{rules}"));
    home
}

#[test]
fn a_stated_symmetry_shows_a_wrong_answer_with_no_reference() {
    needs!("sh", "python");
    let home = with_rules("limits = ['1 <= H, W <= 9']\nsymmetry = 'transpose'");
    home.write("right.py", format!("{READ}print(walls)"));
    home.write("wrong.py", format!("{READ}print(walls - (h > 2 and g[2][0] == '#'))"));
    home.run("stress --exec right.py --seed 1 --cases 60").exits(3).says("Undecided");
    let failure = &home.run("stress --exec wrong.py --seed 1 --cases 200 --json").exits(1).json()["puzzles"]
        [0]["failure"];
    assert_eq!((&failure["verdict"], &failure["minimal_cells"]), (&"WA".into(), &3.into()));
    assert_ne!(failure["twin"]["actual"], failure["actual"]);
    home.shell(failure["replay"].as_str().unwrap()).exits(1).says("transposed");

    home.write("problem.toml", format!("{GRIDS}limits = ['1 <= H, W <= 9']"));
    home.run("stress --exec wrong.py --seed 1 --cases 60").exits(3).says("symmetry");
}

#[test]
fn a_long_search_with_no_reference_is_not_called_short() {
    needs!("sh");
    let home = with_rules("limits = ['1 <= H, W <= 9']");
    let warns = |cases: u32| {
        let ran = home.run(&format!("stress --exec 'echo 0' --seed 1 --cases {cases}")).exits(3);
        format!("{}{}", ran.stdout, ran.stderr).contains("fewer than 1,000")
    };
    assert_eq!([warns(20), warns(1000)], [true, false]);
}

#[test]
fn a_case_must_get_its_own_answer_after_others_and_a_sample_the_given_one() {
    needs!("sh", "python");
    let home = with_rules("limits = ['1 <= H, W <= 5']\ncases = 'counted'\nmax_cases = 4");
    let each = |reset: &str| {
        let body = format!("{READ}{reset}total += walls\nprint(f'Case {{case + 1}}: {{total}}')")
            .replace('\n', "\n    ");
        format!("print('Results')\ntotal = 0\nfor case in range(int(input())):\n    {body}")
    };
    home.write("right.py", each("total = 0\n")).write("wrong.py", each(""));
    home.run("stress --exec right.py --seed 1 --cases 100").exits(3);
    home.run("stress --exec wrong.py --seed 1 --cases 100").exits(1).says("alone");
    home.write("1.in", "1\n1 1\n#\n").write("1.ans", "Results\nCase 1: 2\n");
    home.run("stress --exec right.py --puzzle . --sample 1.in --failures f --cases 9")
        .exits(1)
        .says("the sample 1.in");
}

#[test]
fn cases_beyond_the_pace_are_checked_after_the_search() {
    needs!("sh", "python");
    let home = with_rules("limits = ['1 <= H, W <= 60']\nreference = 'ref.py'");
    home.write("ref.py", format!("{READ}print(walls)"))
        .write("sol.py", format!("{READ}print(walls + (h * w > 3000))"));
    let line =
        "stress --exec sol.py --seed 1 --cases 400 --shrink-time 0 --pace 400,400,all,all,quick";
    home.run(line).exits(1).says("WA from sol.py");
}

#[test]
fn a_contradiction_that_the_reference_cannot_settle_is_a_question() {
    needs!("sh", "python");
    let home = with_rules(
        "limits = ['1 <= H, W <= 60']\nreference = 'ref.py'\nreference_time_limit = '1s'",
    );
    home.write("ref.py", format!("{READ}while h * w > 400: pass\nprint(walls)"));
    home.write("sol.py", format!("{READ}print(walls + (h * w > 1000 and g[0] > g[-1]))"));
    let line = "stress --exec sol.py --seed 1 --cases 400 --shrink-time 0 --pace 400,400,all,all,quick --json";
    let report = home.run(line).exits(3).json();
    assert!(report["puzzles"][0]["questions"][0]["twin"]["actual"].is_string(), "{report}");
}

#[test]
fn a_time_limit_does_not_hide_a_wrong_answer() {
    needs!("sh", "python");
    let home =
        with_rules("limits = ['1 <= H, W <= 300']\nreference = 'ref.py'\ntime_limit = '300ms'");
    home.write("ref.py", format!("{READ}print(walls)"));
    home.write(
        "sol.py",
        format!("{READ}while h * w > 50000: pass\nprint(walls + ((h, w) == (5, 7)))"),
    );
    let line = "stress --exec sol.py --seed 1 --cases 3000 --shrink-time 0 --pace all,all,all,all,quick --json";
    let report = &home.run(line).exits(1).json()["puzzles"][0];
    assert_eq!(
        [&report["failure"]["verdict"], &report["other_failures"][0]["verdict"]],
        ["TLE", "WA"]
    );
}

#[test]
fn small_cases_come_first_and_the_largest_is_still_tried() {
    needs!("python");
    let home = with_rules("limits = ['1 <= H, W <= 300']\nreference = 'ref.py'");
    home.write("ref.py", format!("{READ}print(walls)"));
    home.write("sol.py", format!("{READ}print(walls + (h * w > 20000))"));
    let line = "stress --exec sol.py --seed 1 --time 5m --shrink-time 0 --pace all,all,all,all,quick --json";
    let failure = &home.run(line).exits(1).json()["puzzles"][0]["failure"];
    assert_eq!(failure["index"], 256, "{failure}");
    assert_eq!(failure["original_cells"], 300 * 300, "{failure}");
}

#[test]
fn a_case_that_is_too_large_for_a_discard_rule_is_tried_and_gives_a_question() {
    needs!("python");
    let home = with_rules(
        "limits = ['1 <= H, W <= 60']\nreference = 'ref.py'\ndiscard = '-1'\nreference_time_limit = '300ms'",
    );
    home.write("ref.py", format!("{READ}while h * w > 400: pass\nprint(walls or -1)"));
    home.write("sol.py", format!("{READ}assert h * w < 3000\nprint(walls)"));
    let line =
        "stress --exec sol.py --seed 1 --cases 400 --shrink-time 0 --pace 400,400,all,all,quick";
    home.run(line).exits(3).says("too large for the reference to say");
}

#[test]
fn check_runs_the_reference_only_before_it_rejects() {
    needs!("python");
    let home = with_rules("limits = ['1 <= H, W <= 9']\nreference = 'ref.py'");
    let log = home.path("log");
    home.write("ref.py", format!("{READ}open({log:?}, 'a').write('ran')\nprint(walls)"));
    home.write("log", "").write("1.in", "1 2\n.#\n").write("one", "1\n").write("two", "2\n");
    home.run("check 1.in one one --puzzle problem.toml").exits(0);
    assert_eq!(home.read("log"), "");
    home.run("check 1.in two one --puzzle problem.toml").exits(1);
    home.run("check 1.in one two --puzzle problem.toml").exits(3).says("disagree");
}
