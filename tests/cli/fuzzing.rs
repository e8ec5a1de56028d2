//! `fuzz --exec` on programs with known faults in their parsers.

use serde_json::Value;

use super::Folder;

const FUZZ: &str = "fuzz --puzzle robot --seed 1 --runs 48";
/// Counts a carriage return as a cell, and has no other fault.
const KEEPS_CR: &str = "import sys
rows = sys.stdin.buffer.read().split(b'\\n')
print(sum(len(row.strip(b' ')) for row in rows))";
/// Its answer ignores spelling, and a first word that is no number raises on line 3.
const TRUSTS_A_NUMBER: &str = "import sys
words = sys.stdin.buffer.read().split() + [b'0']
print(int(words[0][:9]))";

fn findings(report: &Value) -> &[Value] {
    report["puzzles"][0]["findings"].as_array().map_or(&[], Vec::as_slice)
}

fn minimal(home: &Folder, finding: &Value) -> String {
    home.read(&format!("{}/minimal.in", finding["folder"].as_str().unwrap()))
}

#[test]
fn our_own_solver_has_no_finding() {
    needs!();
    let home = Folder::new();
    for puzzle in ["abbott", "guard", "robot"] {
        let exec = format!("--exec 'mazebench solve --puzzle {puzzle}'");
        let line = format!("fuzz --puzzle {puzzle} {exec} --seed 1 --runs 96 --json");
        let report = home.run(&line).exits(0).json();
        assert_eq!(report["inputs"], 96);
        assert!(report["rejected"].as_u64().unwrap() > 0);
    }
}

#[test]
fn an_answer_that_changes_with_crlf_is_found_replayed_first_and_can_be_skipped() {
    needs!("sh", "python");
    let home = Folder::new();
    home.write("sol.py", KEEPS_CR);
    let line = format!("{FUZZ} --exec sol.py");
    let report = home.run(&format!("{line} --json --junit fuzz.xml")).exits(1).json();
    let [finding] = findings(&report) else { panic!("{report}") };
    assert_eq!((&finding["kind"], &finding["form"]), (&"answer".into(), &"crlf".into()));
    assert_eq!(minimal(&home, finding).matches("\r\n").count(), 4);
    assert!(home.read("fuzz.xml").contains("<failure message=\"on a valid file with CRLF"));
    let replay = finding["replay"].as_str().unwrap();
    home.shell(replay).exits(1).says("changed answer");

    let again = home.run(&format!("{line} --json")).exits(1).json();
    assert_eq!(findings(&again)[0]["was_saved"], true);
    assert_eq!(findings(&again)[0]["folder"], finding["folder"]);
    let skipping = home.run(&format!("{line} --skip crlf --json")).exits(0).json();
    assert_eq!(skipping["puzzles"][0]["saved_passed"], 0);

    home.write("sol.py", "raise SystemExit(3)").shell(replay).exits(1).says("valid file refused");
    home.write("sol.py", KEEPS_CR.replace("strip(b' ')", "strip()"));
    home.run(&line).exits(0).says("now passes 1 saved finding");
}

#[test]
fn an_exception_is_one_finding_at_its_line_and_a_refusal_is_none() {
    needs!("python");
    let home = Folder::new();
    home.write("sol.py", TRUSTS_A_NUMBER);
    let line = "fuzz --puzzle robot --seed 1 --runs 320 --exec sol.py";
    let report = home.run(&format!("{line} --json")).exits(1).json();
    let [finding] = findings(&report) else { panic!("{report}") };
    assert_eq!((&finding["kind"], &finding["place"]), (&"exception".into(), &"sol.py:3".into()));
    assert_eq!(finding["minimal_bytes"], 1);
    for kind in ["damage", "exception"] {
        let ran = home.run(&format!("{line} --skip {kind}")).exits(0);
        assert!(!ran.stdout.contains("now passes"), "{}", ran.stdout);
    }

    let careful = TRUSTS_A_NUMBER.replace("print(", "try: print(");
    home.write("sol.py", format!("{careful}\nexcept ValueError: sys.exit('fatal error')"));
    home.run(line).exits(0).says("now passes 1 saved finding");
}

#[test]
fn a_buffer_overrun_is_one_minimised_finding_however_far_it_runs() {
    needs!("cc", "sanitizers");
    let home = Folder::new();
    let source = "#include <stdio.h>\nint main(void) { char word[80];\n\
        while (scanf(\"%s\", word) == 1) {}\nputs(\"0\"); }";
    home.write("sol.c", source);
    let line = "fuzz --puzzle robot --seed 1 --runs 320 --exec sol.c --shrink-time 1m --json";
    let report = home.run(line).exits(1).json();
    let finding = &findings(&report)[0];
    assert!(finding["minimal_bytes"].as_u64() < finding["original_bytes"].as_u64(), "{report}");
    assert_eq!(finding["place"], "sol.c:3");
    assert_eq!(finding["minimal_bytes"], 80);
    assert_eq!(findings(&report).len(), 1);
    assert_eq!(std::fs::read_dir(home.path("mazebench-failures")).unwrap().count(), 1);
}

#[test]
fn a_hang_and_a_signal_are_findings() {
    needs!("sh");
    let home = Folder::new();
    home.write("empty.in", "");
    home.script("hangs", "while ! read -r line; do :; done");
    home.script("dies", "read -r line || kill -SEGV $$");
    for (program, kind) in [("hangs", "hang"), ("dies", "signal")] {
        let line = format!(
            "fuzz --puzzle robot --exec ./{program} --time-limit 200ms --replay empty.in --json"
        );
        assert_eq!(findings(&home.run(&line).exits(1).json())[0]["kind"], kind);
        home.run(&format!("{line} --skip {kind}")).exits(3);
    }
}

#[test]
fn a_choice_among_answers_by_chance_is_no_finding() {
    needs!("python");
    let home = Folder::new();
    home.write("sol.py", "import os\nprint(os.urandom(8).hex())").write("1.in", "1 2\n");
    home.run("fuzz --puzzle none --sample 1.in --exec sol.py --seed 1 --runs 32")
        .exits(0)
        .says("two answers to one file");
}
