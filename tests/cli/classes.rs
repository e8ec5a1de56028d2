//! `judge` on many programs, and what it writes for a coach.

use serde_json::Value;

use super::{Folder, ROBOT_ANS, ROBOT_IN};

/// Two tests that ask for twice a number.
fn doubling() -> Folder {
    let home = Folder::new();
    home.write("t/sample/1.in", "1\n").write("t/sample/1.ans", "2\n");
    home.write("t/secret/2.in", "31415\n").write("t/secret/2.ans", "62830\n");
    home
}

const RIGHT: &str = "read n; echo $((2 * n))";
const WRONG: &str = "read n; echo $n >&2; echo 2";

fn rows(report: &Value) -> Vec<String> {
    let row = |program: &Value| {
        let [exec, verdict] = ["exec", "verdict"].map(|field| program[field].as_str().unwrap());
        let tests = program["files"].as_array().unwrap().len();
        format!("{exec} {verdict} {}/{tests}", program["passed"])
    };
    report["programs"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn every_file_of_a_class_is_a_row_and_none_can_harm_another() {
    needs!("sh", "cc", "c++", "python");
    let home = doubling();
    home.write("c/a b.py", "import heapq\nprint(2 * heapq.nlargest(1, [int(input())])[0])\n");
    home.write("c/heapq.py", "print(2)\n").write("c/broken.c", "int main( {");
    home.script("c/ann/sol", RIGHT).write("c/essay.docx", "PK").write("c/.DS_Store", "");
    let report = home.run("judge t --submissions c --json").exits(1);
    let wanted = ["c/a b.py AC 2/2", "c/ann/sol AC 2/2", "c/broken.c CE 0/2", "c/heapq.py WA 1/2"];
    assert_eq!(rows(&report.json()), wanted);
    home.write("r.json", report.stdout);
    home.run("report r.json")
        .exits(1)
        .says(" .W\n")
        .says("c/essay.docx")
        .says("2 of 4 programs passed every test");

    let two = home.run("judge t --exec c/ann/sol --exec 'echo 2' --json").exits(1).json();
    assert_eq!(rows(&two), ["c/ann/sol AC 2/2", "echo 2 WA 1/2"]);
    assert!(home.run("judge t --exec c/ann/sol --json").exits(0).json()["programs"].is_null());
    home.run("judge t --exec c/ann/sol --exec missing.cpp").exits(2).says("1 AC, 1 JE");
}

#[test]
fn folders_are_expectations_and_give_a_time_limit() {
    needs!("sh");
    let home = doubling();
    home.script("s/accepted/a", RIGHT).script("s/wrong_answer/w", WRONG);
    home.script("s/run_time_error/r", "exit 3");
    home.script("s/time_limit_exceeded/t", "read n; [ $n = 1 ] || sleep 60; echo 2");
    let judge = "judge t --submissions s --time-limit 0.3";
    home.run(&format!("{judge} --junit r.xml"))
        .exits(0)
        .says("takes more than 1.50 s")
        .says("Suggested time limit: 1 s.");
    assert!(!home.read("r.xml").contains("<failure"));

    home.script("s/time_limit_exceeded/t", RIGHT);
    home.run(judge)
        .exits(1)
        .says("time_limit_exceeded/t does not belong in time_limit_exceeded: it passed every test");
    let loops = "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done";
    home.script("s/accepted/a", &format!("{loops}; {RIGHT}"));
    home.run("judge t --submissions s").exits(1).says("There is no gap");
}

#[test]
fn a_spreadsheet_gets_names_as_text_and_a_page_keeps_others_and_secrets_out() {
    needs!("sh");
    let home = doubling();
    home.script("c/=1+1", WRONG).script("c/zoë, z", RIGHT);
    home.run("judge t --submissions c --csv s.csv --pages p --html c.html").exits(1);
    let wanted = "\u{FEFF}\"program\",\"verdict\",\"passed\",\"tests\",\"sample/1.in\",\"secret/2.in\"\r\n\
        \"'=1+1\",\"WA\",1,2,\"AC\",\"WA\"\r\n\"zoë, z\",\"AC\",2,2,\"AC\",\"AC\"\r\n";
    assert_eq!(home.read("s.csv"), wanted);
    assert_eq!(std::fs::read_dir(home.path("p")).unwrap().count(), 2);
    let own = home.read("p/_1+1.html");
    assert!(own.contains("Wrong answer: 1 of 2 tests passed."));
    let class = home.read("c.html");
    for private in ["31415", "62830", "zoë"] {
        assert!(class.contains(private) && !own.contains(private), "{private}");
    }
    for (options, is_shown) in
        [("--hide-secret --show-secret", true), ("--show-secret --hide-secret", false)]
    {
        home.run(&format!("judge t --submissions c --pages p {options}")).exits(1);
        assert_eq!(home.read("p/_1+1.html").contains("62830"), is_shown, "{options}");
    }
    home.run("judge t --submissions c --csv t/sample/1.ans").exits(2).says("will not overwrite");
}

#[test]
fn a_page_opens_its_first_failure_and_every_link_leads_somewhere() {
    needs!();
    let home = Folder::with_a_test();
    for number in 2..=6 {
        home.write(&format!("t/{number}.in"), ROBOT_IN)
            .write(&format!("t/{number}.ans"), ROBOT_ANS);
    }
    for programs in ["--exec 'echo 1 1'", "--exec 'echo 1 1' --exec false"] {
        home.run(&format!("judge t {programs} --html r.html")).exits(1);
        let page = home.read("r.html");
        assert!(page.contains("<title>Results of ") && page.contains("time limit exceeded"));
        assert_eq!(page.matches("<details open>").count(), 1);
        let open = page.split("<details open>").nth(1).unwrap().split("</details>").next();
        assert!(open.unwrap().contains("<svg"));
        let links: Vec<&str> = page.split("href=\"#").skip(1).collect();
        assert!(links.len() >= 6);
        for link in links {
            let target = link.split('"').next().unwrap();
            assert_eq!(page.matches(&format!("id=\"{target}\"")).count(), 1, "{target}");
        }
    }
    let report = home.run("judge t --exec 'echo 1 1' --exec false --json").json();
    let files = report["programs"][0]["files"].as_array().unwrap();
    let has_evidence: Vec<bool> = files.iter().map(|file| !file["evidence"].is_null()).collect();
    assert_eq!(has_evidence, [true, true, true, false, false, false], "{report}");
}

#[test]
fn no_two_junit_tests_share_a_name() {
    needs!();
    let home = Folder::with_a_test();
    home.write("good.json", home.run("judge t --exec 'echo 3 2' --json").stdout);
    home.write("bad.json", home.run("judge t --exec 'echo 2 1' --json").stdout);
    home.run("report good.json good.json bad.json --junit r.xml").exits(1);
    let xml = home.read("r.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let names: Vec<[&str; 2]> = document
        .descendants()
        .filter_map(|node| Some([node.attribute("classname")?, node.attribute("name")?]))
        .collect();
    let wanted =
        [["judge.echo 3 2", "1.in"], ["judge.echo 3 2", "1.in (2)"], ["judge.echo 2 1", "1.in"]];
    assert_eq!(names, wanted);
}
