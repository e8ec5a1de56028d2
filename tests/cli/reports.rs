//! Shards, saved reports, pictures and `bench`.

use serde_json::Value;

use super::{Folder, ROOT};

const CAMPAIGN: &str = "stress --cases 1500 --seed 8 --max-size 12 --json";

fn totals(report: &Value) -> Vec<[Value; 4]> {
    let puzzles = report["puzzles"].as_array().unwrap().iter();
    puzzles
        .map(|each| ["puzzle", "cases", "solvable", "digest"].map(|field| each[field].clone()))
        .collect()
}

#[test]
fn three_shards_merge_to_the_unsharded_run() {
    let home = Folder::new();
    for shard in 1..=3 {
        home.write(
            &shard.to_string(),
            home.run(&format!("{CAMPAIGN} --shard {shard}/3 --jobs {shard}")).exits(0).stdout,
        );
    }
    let whole = totals(&home.run(CAMPAIGN).exits(0).json());
    assert!(whole.len() == 3 && whole[0][1] == 1500);
    assert_eq!(totals(&home.run("report 3 1 2 --json").exits(0).json()), whole);

    home.run("report 1 3").exits(2).says("shard 2/3 is missing");
    home.run("report 1 2 2 3").exits(2).says("shard 2/3 is repeated");
    home.write("other", home.read("3").replace("\"seed\": 8", "\"seed\": 9"))
        .run("report 1 2 other")
        .exits(2)
        .says("--seed");
    home.run("stress --shard 1/3 --cases 5").exits(2);
}

#[test]
fn reports_of_format_version_1_load() {
    let home = Folder::new();
    let saved = |name: &str| format!("'{ROOT}/tests/data/format-1/{name}.json'");
    home.run(&format!("report {}", saved("stress"))).exits(1).says("which guard 1 watches");
    home.run(&format!("report {}", saved("judge"))).exits(1).says("1 WA");
    home.run(&format!("report {}", saved("bench"))).exits(0).says("packed");
    home.run(&format!("report {}", saved("fuzz"))).exits(0).says("0 findings in 20 inputs");
    home.run(&format!("report {}", saved("audit"))).exits(1).says("route-100");
    home.write("new", r#"{"format_version": 2}"#)
        .run("report new")
        .exits(2)
        .says("format version is 2");
}

#[test]
fn a_command_writes_its_own_page_and_junit_whatever_the_verdict() {
    needs!();
    let home = Folder::with_a_test();
    home.run("judge t --exec 'echo 1 1' --html r.html --junit r.xml").exits(1);
    assert!(home.read("r.html").contains("WA") && home.read("r.xml").contains("<failure"));
    assert!(home.read("r.xml").contains(r#"<testsuites name="mazebench" tests="1" failures="1""#));
    home.run("judge t --html t/1.ans").exits(2).says("will not overwrite");
    home.run("judge t --junit t/1.in/r.xml").exits(2).says("1 AC");
}

#[test]
fn a_hostile_name_is_text_in_every_format() {
    needs!("sh");
    const NAME: &str = "<script>&]]>\x1B[2J";
    let home = Folder::new();
    home.write("t/<script>&.in", format!("{NAME}\n1 1 E 1 2\n0\nEND\n"));
    home.write("r.json", home.run("judge t --json --exec 'head -n 2'").exits(1).stdout);
    let terminal = home.run("report r.json --html r.html --junit r.xml").exits(1).stdout
        + &home.run("show t/<script>&.in --svg r.svg").exits(0).stdout;
    assert!(terminal.contains("<script>&]]>\\u{1b}[2J") && !terminal.contains('\x1B'));
    for file in ["r.html", "r.xml", "r.svg"] {
        let text = home.read(file);
        assert!(
            !text.contains("<script")
                && !text.contains('\x1B')
                && text.contains("&lt;script&gt;&amp;"),
            "{file}"
        );
    }
    for file in ["r.xml", "r.svg"] {
        let text = home.read(file);
        let document = roxmltree::Document::parse(&text).unwrap();
        assert!(
            document
                .descendants()
                .any(|node| node.text().is_some_and(|text| text.contains("<script>&]]>"))),
            "{file}"
        );
    }
    assert!(home.read("r.html").contains("<svg"));
}

#[test]
fn a_long_walk_is_shown_in_rows_beside_its_input() {
    let home = Folder::new();
    let report =
        std::fs::read_to_string(format!("{ROOT}/tests/data/format-1/stress.json")).unwrap();
    let mut report: Value = serde_json::from_str(&report).unwrap();
    report["puzzles"][0]["failure"]["actual"] = "N\nS\n".repeat(12).into();
    let printed = home.write("r.json", report.to_string()).run("report r.json").exits(1).stdout;
    let mut listing = printed.lines().skip_while(|line| !line.starts_with("input:"));
    assert!(listing.next().unwrap().ends_with("actual (lines joined):"), "{printed}");
    assert!(listing.next().unwrap().ends_with(&" N S".repeat(10)));
    assert!(listing.next().unwrap().ends_with("  N S N S"));
}

#[test]
fn show_marks_the_first_wrong_step_and_refuses_a_huge_grid() {
    let home = Folder::new();
    home.write("in", "3 1\nE.C\n..1\nX..\n1 W\n").write("out", "E\nS\nE\n");
    home.run("show in").exits(0).says("1  E  →  C");
    home.run("show in --output out")
        .exits(1)
        .says("2  - !-  1\n")
        .says("Guard 1 faces west.")
        .says("step 2 enters (2,2)");
    home.run("show in --case 2").exits(2).says("no case 2");
    home.run("show in --svg in").exits(2).says("will not overwrite");
    home.write("huge", home.run("gen --puzzle robot --size 2x300").stdout)
        .run("show huge")
        .exits(2)
        .says("too large to draw");
}

/// The baselines are a thousand times off, so no timing decides this test.
#[test]
fn bench_compares_with_a_baseline_and_rejects_a_wrong_program() {
    needs!();
    let home = Folder::new();
    let report = home.run("bench --puzzle guard --family random --size 4 --json").exits(0).json();
    assert_eq!(report["rows"].as_array().unwrap().len(), 3);
    for (factor, status) in [(1000.0, 0), (0.001, 1)] {
        let mut baseline = report.clone();
        for row in baseline["rows"].as_array_mut().unwrap() {
            row["median_ns"] = (row["median_ns"].as_f64().unwrap() * factor).into();
        }
        home.write("old.json", baseline.to_string()).run("bench --baseline old.json").exits(status);
    }
    home.run("bench --puzzle guard --family random --size 4 --solver packed --exec 'echo -1'")
        .exits(1)
        .says("WA: it prints -1");
}
