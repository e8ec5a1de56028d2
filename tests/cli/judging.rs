//! `judge`, `check`, `suite` and `audit`.

use std::io::Write;

use super::{Folder, ROBOT_ANS, ROBOT_IN};

const FILES: [(&str, &str); 11] = [
    ("data/sample/1.in", ROBOT_IN),
    ("data/sample/1.ans", ROBOT_ANS),
    ("data/sample/1.out", "a contestant's"),
    ("data/secret/10.IN", ROBOT_IN),
    ("data/secret/10.Ans", "3 1\n"),
    ("data/secret/2.in", ROBOT_IN),
    ("data/secret/3.ans", ROBOT_ANS),
    ("data/secret/._2.in", "junk"),
    ("data/invalid_input/1.in", "junk"),
    ("data/valid_output/1.in", "junk"),
    ("__MACOSX/data/1.in", "junk"),
];

fn verdicts(report: &serde_json::Value) -> Vec<String> {
    let files = report["files"].as_array().unwrap().iter();
    files
        .map(|file| {
            format!("{} {}", file["name"].as_str().unwrap(), file["verdict"].as_str().unwrap())
        })
        .collect()
}

#[test]
fn a_directory_and_a_zip_get_the_same_verdicts() {
    needs!();
    let home = Folder::new();
    let mut zip = zip::ZipWriter::new(std::fs::File::create(home.path("p.zip")).unwrap());
    for (name, text) in FILES {
        home.write(&format!("p/{name}"), text);
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    for path in ["p", "p.zip"] {
        let ran = home
            .run(&format!("judge {path} --json --exec 'mazebench solve'"))
            .exits(1)
            .says("3.ans: unpaired");
        assert_eq!(
            verdicts(&ran.json()),
            ["data/sample/1.in AC", "data/secret/2.in AC", "data/secret/10.IN JE"]
        );
        home.run(&format!("judge {path}")).exits(1).says("2.in: JE: its answer file is missing");
        home.run(&format!("judge {path} --exec 'echo 0 0'"))
            .says("2.in: WA")
            .says("no answer file");
    }
    home.write("empty/readme.md", "").run("judge empty").exits(2).says("found no tests");
}

#[test]
fn a_program_gets_the_clean_form_of_a_messy_input() {
    needs!("sh");
    let home = Folder::new();
    home.write("t/1.in", "\u{FEFF}Sample Input\r\n2 2\r\nw x\r\n. .").write("clean", ROBOT_IN);
    home.run("judge t --exec 'sh -c \"cmp - clean && echo 3 2\"'").exits(0);
}

#[test]
fn check_speaks_testlib_and_kattis() {
    let home = Folder::new();
    home.write("in", ROBOT_IN)
        .write("right", ROBOT_ANS)
        .write("wrong", "3 1\n")
        .write("split", "3\n2\n")
        .write("feedback/.keep", "");
    for (files, status) in [
        ("in right", 0),
        ("in right split", 0),
        ("in wrong right", 1),
        ("in split", 2),
        ("in right wrong", 3),
        ("wrong right", 3),
        ("in", 3),
    ] {
        home.run(&format!("check {files}")).exits(status);
    }
    home.feed("check --kattis in right feedback/", ROBOT_ANS).exits(42);
    home.feed("check --kattis in right feedback/", "3 1\n").exits(43);
    assert!(home.read("feedback/judgemessage.txt").contains("counts 1 sequence"));
    home.feed("check --kattis in wrong feedback/", ROBOT_ANS).exits(3);
}

#[test]
fn each_suite_is_valid_and_gets_full_marks() {
    let home = Folder::new();
    for puzzle in ["abbott", "guard", "robot"] {
        let audit = home
            .run(&format!("suite --puzzle {puzzle} --out {puzzle} --seed 1 --json"))
            .exits(0)
            .json();
        home.run(&format!("validate {puzzle}")).exits(0);
        let files = verdicts(&home.run(&format!("judge {puzzle} --json")).exits(0).json());
        assert!(
            (20..=40).contains(&files.len()) && files[0] == "data/sample/01-sample.in AC",
            "{files:?}"
        );
        assert_eq!(
            home.read(&format!("{puzzle}/manifest.json")).matches("\"purpose\"").count(),
            files.len()
        );
        let faults = audit["caught"].as_array().unwrap();
        let limits = audit["puzzles"][0]["limits"].as_array().unwrap();
        let is_reached =
            |limit: &serde_json::Value| limit["reached"].as_u64() >= limit["limit"].as_u64();
        assert!(faults.len() >= 12 && limits.iter().all(is_reached), "{audit}");
        // A name must not tell a student what is wrong, since the cause may be another.
        for fault in faults {
            assert!(files.iter().all(|file| !file.contains(fault.as_str().unwrap())), "{fault}");
        }
        let paths = files.iter().map(|file| format!("{puzzle}/{}", file.trim_end_matches(" AC")));
        let inputs: std::collections::HashSet<String> =
            paths.map(|path| home.read(&path)).collect();
        assert_eq!(inputs.len(), files.len());
    }
    // A program that trips over odd maze names must fail at most two tests.
    let is_odd = |name: &str| {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
        !name.is_empty()
            && is_plain
            && (name.len() == 20 || is_number || name.to_uppercase().starts_with("END"))
    };
    let paths = std::fs::read_dir(home.path("abbott/data/secret"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let answers = paths.filter(|path| path.extension().unwrap() == "ans");
    let odd = answers.filter(|path| std::fs::read_to_string(path).unwrap().lines().any(is_odd));
    assert_eq!(odd.count(), 2);
    home.run("suite --puzzle guard --out guard").exits(2).says("will not overwrite");
}

#[test]
fn a_suite_rejects_the_faulty_example() {
    needs!("c++");
    let home = Folder::new();
    home.copy("examples").run("suite --puzzle guard --seed 1 --out guard").exits(0);
    home.run("judge guard --exec examples/faulty_guard.cpp").exits(1).says("WA");
}

#[test]
fn audit_flags_a_set_whose_answers_are_all_minus_one() {
    let home = Folder::new();
    home.write("t/1.in", "2 0\nEX\nXC\n").write("t/2.in", "2 1\nEC\n1.\n1 N\n");
    home.run("audit t")
        .exits(1)
        .says("0 solvable, 2 unsolvable")
        .says("route-reversed")
        .says("mazebench suite --puzzle guard");
}
