//! `bench` and `stress --slowest` on users' programs. The times that these compare differ many
//! times over, so that a busy machine does not change the result.

use super::Folder;

const SOLVE: &str = "exec mazebench solve --puzzle robot";
const COUNT_WALLS: &str = r##"input = """
n m
grid n m
"""
limits = ["1 <= n, m <= 20"]
floor = "."
wall = "#"
reference = "./count"
"##;
const COUNT: &str = "tr -cd '#' | wc -c";

fn with_two_programs() -> Folder {
    let home = Folder::with_a_test();
    home.script("quick", SOLVE).script("slow", &format!("sleep 0.4\n{SOLVE}"));
    home
}

#[test]
fn programs_are_ranked_on_the_users_own_files() {
    needs!("sh");
    let home = with_two_programs();
    let line =
        "bench t --exec ./slow --exec ./quick --solver none --time 6s --json --html bench.html";
    let report = home.run(line).exits(0).json();
    let ranking = report["ranking"].as_array().unwrap();
    let names: Vec<_> = ranking.iter().map(|row| row["solver"].as_str().unwrap()).collect();
    assert_eq!(names, ["./quick", "./slow"]);
    let [low, ratio, high] = ["low", "ratio", "high"].map(|key| ranking[1][key].as_f64().unwrap());
    assert!(1.0 < low && low < ratio && ratio < high, "{report}");
    assert!(report["rows"][0]["memory_kib"].as_u64().unwrap() > 0);
    assert!(home.read("bench.html").contains("./quick is the fastest"));
}

#[test]
fn a_wrong_program_gets_no_time() {
    needs!("sh");
    let home = with_two_programs();
    let line = "bench t --exec ./quick --exec 'echo 1 1' --solver none --time 3s --json";
    let report = home.run(line).exits(1).json();
    assert!(report["rows"].as_array().unwrap().iter().all(|row| row["solver"] == "./quick"));
    assert_eq!(report["failures"].as_array().unwrap().len(), 1);
}

#[test]
fn a_baseline_runs_its_program_again_and_never_passes_without_it() {
    needs!("sh");
    let home = with_two_programs();
    let line = "bench t --exec ./quick --solver none --json";
    home.write("old.json", home.run(&format!("{line} --time 3s")).exits(0).stdout);
    home.script("quick", &format!("sleep 0.5\n{SOLVE}"));
    let gate = "bench --baseline old.json --time 20s";
    let report = home.run(&format!("{gate} --json")).exits(1).json();
    assert_eq!(report["rows"][0]["regressed"], true);
    home.run(&format!("{gate} --threshold 1000000")).exits(0);
    std::fs::remove_file(home.path("quick")).unwrap();
    home.run(gate).exits(2);
}

#[test]
fn the_slowest_input_is_valid_and_saved_and_passing_the_limit_is_a_tle() {
    needs!("sh");
    let home = Folder::new();
    home.write("problem.toml", COUNT_WALLS).script("count", COUNT);
    let line = "stress --puzzle problem.toml --slowest --seed 1 --time 2s --shrink-time 0s";
    let report = home.run(&format!("{line} --exec ./count --json")).exits(0).json();
    let folder = report["puzzles"][0]["slowest_input"]["folder"].as_str().unwrap();
    home.run(&format!("validate --puzzle problem.toml {folder}/slowest.in")).exits(0);

    home.script("endless", "while :; do :; done");
    home.run(&format!("{line} --exec ./endless --time-limit 100ms")).exits(1).says("TLE");
}

#[test]
fn a_missing_exponent_is_explained() {
    let row = |size: u32| {
        serde_json::json!({
            "puzzle": "robot", "family": "open", "size": size, "rows": size, "columns": size,
            "solver": "./quick", "is_program": true, "median_ns": 1e6,
        })
    };
    let rows = [2, 3, 4].map(row);
    let report = serde_json::json!({ "format_version": 1, "command": "bench", "rows": rows });
    let home = Folder::new();
    home.write("bench.json", report.to_string());
    home.run("report bench.json").exits(0).says("Most of the time of ./quick goes on starting");
}

#[test]
fn programs_have_flags_of_their_own_and_tables_keep_their_names_as_text() {
    needs!("cc");
    let home = Folder::with_a_test();
    home.write("a|b.c", "#include <stdio.h>\nint main(void) { printf(\"3 %d\\n\", WAYS); }");
    let line = r#"bench t --exec "CFLAGS=-DWAYS=2 'a|b.c'" --exec "CFLAGS=-DWAYS=1 'a|b.c'" --solver none --time 20s"#;
    let report = home.run(&format!("{line} --json --csv t.csv --markdown t.md")).exits(1).json();
    assert_eq!(report["rows"].as_array().unwrap().len(), 1);
    assert!(report["rows"][0]["cpu_ns"].as_f64().unwrap() > 0.0);
    assert!(report["failures"][0].as_str().unwrap().contains("WAYS=1"));
    assert!(home.read("t.csv").contains(r#","CFLAGS=-DWAYS=2 'a|b.c'","#));
    assert!(home.read("t.md").contains(r"| CFLAGS\=\-DWAYS\=2 \'a\|b\.c\' |"));
    home.write("t.md", home.read("t.md") + "\nMy notes.\n");
    home.run(&format!("{line} --markdown t.md")).exits(2).says("will not overwrite");
}
