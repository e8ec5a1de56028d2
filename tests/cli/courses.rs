//! A class as a course's site hands it out: one student is one row.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Folder, Ran};

const RIGHT: &str = "print(2 * int(input()))";
const WRONG: &str = "print(int(input()))";

type Files = Vec<(String, Vec<u8>)>;

fn files(list: &[(&str, &str)]) -> Files {
    list.iter().map(|(name, text)| ((*name).to_owned(), text.as_bytes().to_vec())).collect()
}

fn zipped(files: &Files) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// What students hand in, in the order of their uploads, and the verdict on it.
fn handed_in() -> Vec<(Files, &'static str)> {
    let in_two = [
        ("sol.py", "import twice\nprint(twice.of(input()))"),
        ("twice.py", "of = lambda n: 2 * int(n)"),
    ];
    let in_c = [
        (
            "maze.c",
            "#include <stdio.h>\n#include \"twice.h\"\nint main(void) { printf(\"%d\", twice(21)); }",
        ),
        ("twice.h", "int twice(int);"),
        ("twice.c", "int twice(int n) { return 2 * n; }"),
    ];
    let project = files(&[
        ("lab/src/main.py", RIGHT),
        ("lab/test_main.py", WRONG),
        ("__MACOSX/lab/._a.py", "?"),
    ]);
    vec![
        (files(&[("sol.py", RIGHT), ("report.pdf", "%PDF"), ("README.md", "# Notes")]), "AC"),
        (files(&[("sol.py", WRONG)]), "WA"),
        (files(&in_two), "AC"),
        (files(&in_c), "AC"),
        (vec![("lab.zip".to_owned(), zipped(&project))], "AC"),
        (files(&[("sol.py", WRONG), ("sol-1.py", RIGHT)]), "AC"),
        (files(&[("one.py", RIGHT), ("other.py", RIGHT)]), "JE"),
        (files(&[("sol.hs", "main = print 42")]), "JE"),
        (files(&[("report.pdf", "%PDF")]), "JE"),
        (files(&[("sol.py", "print(")]), "CE"),
    ]
}

fn doubling() -> Folder {
    let home = Folder::new();
    home.write("t/1.in", "21\n").write("t/1.ans", "42\n");
    home
}

fn rows(ran: &Ran) -> Vec<String> {
    let row = |each: &serde_json::Value| {
        format!("{} {}", each["name"].as_str().unwrap(), each["verdict"].as_str().unwrap())
    };
    ran.json()["programs"].as_array().unwrap().iter().map(row).collect()
}

#[track_caller]
fn assert_thirty_rows(name_of: impl Fn(usize, usize, &str) -> String) {
    needs!("sh", "python", "cc");
    let home = doubling();
    let (mut class, mut expected) = (Files::new(), Vec::new());
    for (student, (own, verdict)) in (10..40).zip(handed_in().into_iter().cycle()) {
        for (name, bytes) in own {
            class.push((name_of(student, 5000 + class.len(), &name), bytes));
        }
        expected.push(format!("student{student} {verdict}"));
    }
    home.write("class.zip", zipped(&class));
    let ran = home.run("judge t --submissions class.zip --json --csv scores.csv --pages pages");
    assert_eq!(rows(&ran), expected, "{}", ran.stdout);
    assert_eq!(home.read("scores.csv").lines().count(), 31);
    assert_eq!(home.path("pages").read_dir().unwrap().count(), 30);
    ran.says("unclear which file is the program: one.py or other.py")
        .says("Haskell")
        .says("report.pdf");
}

#[test]
fn moodles_zip_gives_a_row_for_each_student() {
    assert_thirty_rows(|student, _, name| {
        format!("student{student}_7{student}_assignsubmission_file_/{name}")
    });
}

#[test]
fn canvas_zip_gives_a_row_for_each_student() {
    assert_thirty_rows(|student, upload, name| {
        let late = if student % 4 == 0 { "LATE_" } else { "" };
        format!("student{student}_{late}7{student}_{upload}_{name}")
    });
}

#[test]
fn a_zip_of_a_folder_of_single_files_gives_a_row_for_each_file() {
    needs!("sh", "python");
    let home = doubling();
    let class = [
        ("week/hw_1_2024_ann.py", RIGHT),
        ("week/hw_1_2024_bob.py", WRONG),
        ("week/notes.txt", ""),
    ];
    home.write("class.zip", zipped(&files(&class)));
    let ran = home.run("judge t --submissions class.zip --json");
    assert_eq!(rows(&ran), ["hw_1_2024_ann.py AC", "hw_1_2024_bob.py WA"]);
}

#[cfg(unix)]
#[test]
fn a_link_in_a_students_folder_brings_no_answer_along() {
    needs!("python");
    let home = doubling();
    home.write("class/ann/a.py", "print(open(__file__[:-4] + 'key').read())")
        .write("class/bob/b.py", RIGHT);
    std::os::unix::fs::symlink("../../t/1.ans", home.path("class/ann/key")).unwrap();
    assert_eq!(rows(&home.run("judge t --submissions class --json")), ["ann RE", "bob AC"]);
}

#[test]
fn pages_hide_all_but_true_samples() {
    needs!("sh", "python");
    let home = Folder::new();
    for (name, number) in
        [("sample-1", 101), ("sample_hidden", 202), ("examples-private/1", 303), ("spiral", 404)]
    {
        home.write(&format!("t/{name}.in"), format!("{number}{number}\n"))
            .write(&format!("t/{name}.ans"), "0\n");
    }
    home.write("class/a.py", WRONG)
        .run("judge t --submissions class --pages p --hide-secret")
        .exits(1);
    let page = home.read("p/a.py.html");
    assert!(page.contains("101101") && page.contains("secret test 4"));
    for secret in ["202202", "303303", "404404", "spiral", "private"] {
        assert!(!page.contains(secret), "{secret}");
    }
}

#[test]
fn an_interrupted_run_leaves_a_finished_spreadsheet() {
    let home = Folder::new();
    home.write("scores.csv", "\"program\",\"verdict\"\n").write(
        "run.json",
        r#"{"format_version": 1, "command": "judge", "interrupted": true, "programs": []}"#,
    );
    home.run("report run.json --csv scores.csv").says("left as it was");
    assert_eq!(home.read("scores.csv"), "\"program\",\"verdict\"\n");
}

#[test]
fn canvas_anonymous_names_uuids_and_group_work_give_a_row_for_each_student() {
    needs!("sh", "python");
    let uuid = "0b9c6c1e-5d0a-4f57-9a43-7e1d2c3b4a5f";
    let home = doubling();
    let students = [
        ("anon_aB3xQ", 100, ""),
        ("LATE_anon_12345", 200, ""),
        ("ann_1", 300, uuid),
        ("bob_2", 300, "1"),
    ];
    for (student, upload, copy) in students {
        let copy = if copy.is_empty() { String::new() } else { format!("-{copy}") };
        home.write(&format!("class/{student}_{upload}_sol{copy}.py"), "import util; print(util.N)")
            .write(&format!("class/{student}_{}_util{copy}.py", upload + 1), "N = 42");
    }
    let ran = home.run("judge t --submissions class --json");
    assert_eq!(rows(&ran), ["ann AC", "anon_12345 AC", "anon_aB3xQ AC", "bob AC"]);
}
