//! The loop of edit, stress and fix: what is said of a failure, and what becomes of saved ones.

use serde_json::Value;

use super::Folder;

const STRESS: &str = "stress --puzzle robot --exec ./sol --seed 1 --cases 20";

fn failure(home: &Folder, line: &str) -> Value {
    home.run(&format!("{line} --json")).exits(1).json()["puzzles"][0]["failure"].clone()
}

#[test]
fn saved_inputs_run_first_and_are_said_to_pass() {
    needs!("sh");
    let home = Folder::new();
    home.script("sol", "mazebench solve -j1 | sed 's/^0 0$/1 1/'");
    assert_eq!(failure(&home, STRESS)["origin"], "the sample");
    let again = failure(&home, &format!("{STRESS} --family open"));
    assert_eq!(again["origin"], "the saved input mazebench-failures/robot-1-0/minimal.in");
    home.run("judge mazebench-failures --exec ./sol").exits(1).says("2 files: 2 WA");

    home.script("sol", "exec mazebench solve -j1");
    let fixed =
        home.run(STRESS).exits(0).says("2 saved inputs from earlier failures on robot now pass");
    fixed.says("of the time limit").says("No failure in 20 cases");
    let judged = home.run("judge mazebench-failures --exec ./sol").exits(0);
    assert!(!judged.stdout.contains("note"), "{}", judged.stdout);
}

#[test]
fn only_valid_inputs_of_this_problem_are_run() {
    needs!("sh");
    let home = Folder::new();
    home.script("sol", "exec mazebench solve -j1");
    // These have the names that the first release gave them, and no record.
    let one_row = "1 2\nEX\n0 0\n";
    for (folder, text) in [
        ("robot-5-7", super::ROBOT_IN),
        ("robot-shrunk", one_row),
        ("guard-1-1", "2 2\nEX\n..\n0 0\n"),
        ("fuzz-robot-1-9", "2 2\nSX\n..\n0 0\n"),
    ] {
        home.write(&format!("mazebench-failures/{folder}/original.in"), text);
    }
    assert_eq!(
        home.run(&format!("{STRESS} --json")).exits(0).json()["puzzles"][0]["saved_passed"],
        1
    );
    home.run("judge mazebench-failures --puzzle robot --exec ./sol").exits(0).says("1 file: 1 AC");
}

#[test]
fn problems_without_a_description_do_not_take_each_others_inputs() {
    needs!("sh");
    let home = Folder::new();
    let stress = |problem: &str, exec: &str| {
        home.run(&format!("stress --generator {problem}/gen --reference {problem}/right --exec {exec} --cases 3 --shrink-time 0s --json"))
    };
    home.script("words/gen", "echo maze")
        .script("words/right", "cat")
        .script("words/sol", "echo wrong");
    home.script("sums/gen", "echo 1 2")
        .script("sums/right", "read a b; echo $((a + b))")
        .script("sums/sol", "echo 3");
    stress("words", "words/sol").exits(1);
    assert_eq!(stress("sums", "sums/sol").exits(0).json()["puzzles"][0]["saved_passed"], 0);
    stress("sums", "words/right").exits(1);
    home.script("words/sol", "cat");
    assert_eq!(stress("words", "words/sol").exits(0).json()["puzzles"][0]["saved_passed"], 1);
    home.run("judge mazebench-failures --exec words/sol").exits(0).says("2 files: 2 AC");
    home.run("judge mazebench-failures --exec cat").exits(2).says("several problems");
}

#[test]
fn the_folder_of_failures_remembers_how_the_program_was_run() {
    needs!("sh");
    let home = Folder::new();
    home.script("sol", "echo 9 9 > maze.out");
    home.run(&format!("{STRESS} --file-io maze --shrink-time 0s")).exits(1);
    home.script("sol", "mazebench solve maze.in > maze.out");
    home.run("judge mazebench-failures --exec ./sol").exits(0).says("--file-io maze");
}

#[test]
fn the_opening_changes_nothing_in_the_campaign() {
    needs!("sh");
    let home = Folder::new();
    home.script("sol", "exec mazebench solve -j1");
    let totals = |more: &str| {
        home.run(&format!("stress --puzzle guard --seed 4 --cases 30 --json {more}"))
            .exits(0)
            .json()["puzzles"][0]
            .clone()
    };
    let (opened, plain) = (totals("--exec ./sol"), totals(""));
    assert!(opened["opening_cases"].as_u64() > Some(30) && plain["opening_cases"] == 0);
    assert_eq!((&opened["cases"], &opened["digest"]), (&plain["cases"], &plain["digest"]));
    home.run("stress --puzzle guard --exec ./sol --cases 5 --max-size 4")
        .exits(0)
        .says("warning: fewer than 1,000 cases were checked");
}

#[test]
fn a_failure_that_does_not_recur_is_called_flaky() {
    needs!("sh");
    let home = Folder::new();
    home.script("sol", "mkdir once 2> /dev/null && exit 9\nexec mazebench solve -j1");
    assert_eq!(failure(&home, &format!("{STRESS} -j1"))["flaky"], true);
    home.script("sol", "exit 9");
    let steady = failure(&home, STRESS);
    assert!(steady["flaky"] == false && steady["leaks_state"] == false);
}

#[test]
fn a_leak_between_cases_is_named() {
    needs!("sh");
    let home = Folder::new();
    home.script("sol", "mazebench solve -j1 | sed '2s/.*/9 9/'");
    let found = failure(&home, STRESS);
    assert_eq!(found["leaks_state"], true, "{found}");
    home.run("judge mazebench-failures --exec ./sol").exits(1).says("state leaks between cases");
    home.script(
        "sol",
        "mazebench solve -j1 > answers$$; [ $(wc -l < answers$$) -lt 3 ] && cat answers$$",
    );
    assert_eq!(failure(&home, &format!("{STRESS} --failures other"))["leaks_state"], true);
}

#[test]
fn all_of_stderr_is_saved_and_its_end_is_shown() {
    needs!("sh");
    let home = Folder::new();
    home.script("sol", "seq 100000 >&2; echo 9 9");
    let found = failure(&home, &format!("{STRESS} --shrink-time 0s"));
    assert!(found["stderr"].as_str().unwrap().ends_with("99999\n100000"), "{found}");
    let all: String = (1..=100_000).map(|number| format!("{number}\n")).collect();
    assert!(home.read("mazebench-failures/robot-1-0/stderr.txt") == all);
}

#[test]
fn a_finding_is_printed_even_if_it_cannot_be_saved() {
    needs!();
    let home = Folder::with_a_test();
    for command in ["stress --puzzle robot", "shrink t/1.in"] {
        let ran =
            home.run(&format!("{command} --exec 'echo 9 9' --failures t/1.in/f --shrink-time 0s"));
        ran.exits(1).says("WA from").says("could not be saved").says("replay: ");
    }
}
