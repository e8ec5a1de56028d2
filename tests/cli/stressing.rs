//! `stress` and `shrink` on programs, and `fuzz`.

use super::{Folder, ROBOT_IN};

/// A robot solution in Python that asks `mazebench` for the answers, with `twist` run for each.
fn twisted(twist: &str) -> Folder {
    let home = Folder::new();
    let script = format!(
        "import subprocess, sys, time\n\
         text = sys.stdin.read()\n\
         sizes = [tuple(map(int, line.split())) for line in text.splitlines() if ' ' in line]\n\
         answers = subprocess.run(['mazebench', 'solve', '-j1'], input=text, text=True, capture_output=True).stdout\n\
         for index, answer in enumerate(answers.splitlines()):\n    {twist}\n    print(answer)\n"
    );
    home.write("sol.py", script);
    home
}

fn failure(home: &Folder, options: &str) -> serde_json::Value {
    let command = format!(
        "stress --puzzle robot --exec sol.py --seed 1 --cases 500 --max-size 6 --json {options}"
    );
    home.run(&command).exits(1).json()["puzzles"][0]["failure"].clone()
}

#[test]
fn a_failure_gets_a_new_folder_and_a_replay_that_works() {
    needs!("python");
    let home = twisted("if sizes[index][0] == 3: answer = '0 7'");
    let first = failure(&home, "--shrink-time 10m");
    let folder = first["folder"].as_str().unwrap();
    assert!(home.read(&format!("{folder}/minimal.in")).starts_with("3 2\n"));
    assert_eq!(home.read(&format!("{folder}/actual.out")), "0 7\n");
    assert_eq!(
        home.run(&format!("solve {folder}/minimal.in")).stdout,
        home.read(&format!("{folder}/expected.out"))
    );
    assert!(
        home.path(&format!("{folder}/original.in")).exists()
            && home.read(&format!("{folder}/minimal.svg")).contains("<svg")
    );

    let replay = first["replay"].as_str().unwrap();
    let replay = &replay[replay.find(" stress ").unwrap()..];
    let again = &home.run(&format!("{replay} --json --jobs 1 --shrink-time 0s")).exits(1).json()["puzzles"]
        [0]["failure"];
    assert!(again["index"] == first["index"] && again["folder"] == first["folder"]);
}

#[test]
fn a_leak_between_cases_is_caught_and_keeps_two() {
    needs!("python");
    let found = failure(
        &twisted("if index > 0 and sizes[index - 1] > sizes[index]: answer = '0 7'"),
        "--shrink-time 10m",
    );
    assert_eq!(found["expected"].as_str().unwrap().lines().count(), 2, "{found}");
}

#[test]
fn a_slow_batch_is_no_tle_but_a_hang_is() {
    needs!("python");
    twisted("time.sleep(0.03)").run("stress --puzzle robot --exec sol.py --seed 1 --cases 150 --max-size 4 --time-limit 500ms").exits(0);
    let found = failure(
        &twisted("while sizes[index][0] == 4: pass"),
        "--time-limit 500ms --shrink-time 0s",
    );
    assert!(
        found["verdict"] == "TLE" && found["input"].as_str().unwrap().starts_with("4 "),
        "{found}"
    );
}

#[test]
fn shrink_works_on_a_users_file() {
    needs!("python");
    let home = twisted("if sizes[index][1] > 4: sys.exit(7)");
    home.write("big.in", home.run("gen --puzzle robot --size 12 --count 4 --seed 1").stdout)
        .write("small.in", ROBOT_IN);
    home.run("shrink big.in --exec sol.py --shrink-time 10m").exits(1).says("status 7");
    assert!(home.read("mazebench-failures/robot-shrunk/minimal.in").starts_with("2 5\n"));
    assert_eq!(home.read("mazebench-failures/robot-shrunk/original.in"), home.read("big.in"));
    home.run("shrink small.in --exec sol.py").exits(0).says("nothing to shrink");
}

#[test]
fn fuzz_needs_no_files_and_follows_its_seed() {
    let home = Folder::new();
    let run = |jobs: usize| {
        home.run(&format!("fuzz --runs 300 --seed 2 --json --jobs {jobs}")).exits(0).json()
    };
    let report = run(1);
    assert!(
        report["inputs"] == 900
            && report["findings"] == 0
            && report["rejected"].as_u64() > Some(100)
    );
    assert_eq!(run(3), report);
    home.write("saved", "2 2\nW").run("fuzz --replay saved").exits(0);
}
