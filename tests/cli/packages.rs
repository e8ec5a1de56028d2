//! Kattis's and Polygon's packages, and the arguments that those judges pass.

use std::io::Write;

use zip::write::SimpleFileOptions;

use super::{Folder, ROBOT_ANS, ROBOT_IN};

/// Zips the `files`, and the `links` with their targets.
fn zip(home: &Folder, name: &str, files: &[(&str, &str)], links: &[(&str, &str)]) {
    let mut zip = zip::ZipWriter::new(std::fs::File::create(home.path(name)).unwrap());
    for (name, text) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    for (name, target) in links {
        zip.add_symlink(name, target, SimpleFileOptions::default()).unwrap();
    }
    zip.finish().unwrap();
}

#[test]
fn a_kattis_package_has_its_tests_under_data_whatever_the_groups_are_called() {
    let home = Folder::new();
    let files = [
        ("p/problem.yaml", "name: P\n"),
        ("p/data/sample/1.in", ROBOT_IN),
        ("p/data/sample/1.ans", ROBOT_ANS),
        ("p/data/sample/1.desc", "about it"),
        ("p/data/invalid_input/1.in", "junk"),
        ("p/attachments/example.in", "junk"),
    ];
    let links = [
        ("p/data/secret/invalid_moves/1.in", "../../sample/1.in"),
        ("p/data/secret/invalid_moves/1.ans", "../../sample/1.ans"),
        ("p/data/secret/again", "invalid_moves"),
        ("p/data/secret/loop", "."),
    ];
    zip(&home, "p.kpp", &files, &links);
    let ran = home.run("judge p.kpp").exits(0).says("3 files: 3 AC").says("secret/again/1.in");
    assert!(!ran.stdout.contains("note"), "{}", ran.stdout);
    zip(&home, "out.zip", &files, &[("p/data/secret/2.in", "../../../../2.in")]);
    home.run("judge out.zip").exits(2).says("2.in: it is a link that leads nowhere");

    home.write("t/invalid_moves/1.in", ROBOT_IN).write("t/invalid_input/1.in", "junk");
    home.run("validate t").exits(0).says("1 valid").says("invalid_input: skipped");
}

#[test]
fn a_kattis_package_says_how_outputs_are_compared() {
    needs!("python");
    let home = Folder::new();
    home.write("p/problem.yaml", "validator_flags: float_tolerance 0.1\nlimits:\n  memory: 64\n");
    for group in ["sample", "secret/strict/deeper"] {
        home.write(&format!("p/data/{group}/1.in"), "x\n");
        home.write(&format!("p/data/{group}/1.ans"), "Yes 1\n");
    }
    let judge = "judge p --exec 'echo YES 1.05'";
    home.run(judge).exits(0).says("a memory limit of 64 MiB");
    home.write("p/data/secret/strict/testdata.yaml", "output_validator_flags: case_sensitive");
    home.run(judge).exits(1).says("2 files: 1 AC, 1 WA");
    home.run("judge p/data --exec 'echo Yes 1'").exits(0).says("part of a package");

    home.write("p/problem.yaml", "validation: custom\nvalidator_flags: maybe\n");
    let validator = "import sys\nsys.exit(42 if input() == sys.argv[4] else 43)\n";
    home.write("p/output_validators/any/validate.py", validator);
    home.run("judge p --exec 'echo maybe'").exits(0).says("the package's own");
    home.write("p/problem.yaml", "validation: custom interactive\n");
    home.run(judge).exits(2).says("`interactive`");
}

#[test]
fn a_polygon_package_is_read_by_its_problem_xml() {
    needs!("python");
    const PROBLEM: &str = r#"<problem><judging input-file="" output-file=""><testset name="tests">
        <time-limit>3000</time-limit><test-count>1</test-count>
        <input-path-pattern>tests/%02d</input-path-pattern>
        <answer-path-pattern>tests/%02d.a</answer-path-pattern></testset></judging>
        <assets><checker><source path="files/check.py"/></checker></assets></problem>"#;
    let home = Folder::new();
    let mut files = [
        ("problem.xml", PROBLEM),
        ("tests/01", "4\r\n"),
        ("tests/01.a", "2\r\n"),
        ("files/tests/validator-tests/01", "junk"),
        ("files/check.py", "import sys\nsys.exit(int(open(sys.argv[2]).read()) ** 2 != 4)\n"),
    ];
    zip(&home, "p.zip", &files, &[]);
    home.run("judge p.zip --exec 'echo -2'").exits(0).says("1 file: 1 AC").says("limit of 3s");
    home.run("judge p.zip --exec 'echo 3'").exits(1).says("1 WA");
    let longer = PROBLEM.replace("count>1", "count>3");
    files[0].1 = &longer;
    zip(&home, "p.zip", &files, &[]);
    home.run("judge p.zip --exec 'echo 2'")
        .exits(2)
        .says("lists 2 tests that the package does not");
}

#[test]
fn check_takes_what_a_testlib_checker_takes() {
    let home = Folder::with_a_test();
    home.write("my", ROBOT_ANS).write("marked", "\u{FEFF}3 2\n").write("odd", "<&>\n");
    for (output, status, outcome) in
        [("my", 0, "accepted"), ("odd", 1, "wrong-answer"), ("never", 2, "presentation-error")]
    {
        home.run(&format!("check t/1.in {output} t/1.ans x.xml -appes")).exits(status);
        let xml = home.read("x.xml");
        let document = roxmltree::Document::parse(&xml).unwrap();
        assert_eq!(document.root_element().attribute("outcome"), Some(outcome));
    }
    home.run("check --testset tests t/1.in marked --group 1 t/1.ans").exits(0);
}

#[test]
fn the_validators_take_the_flags_of_kattis_and_polygon() {
    let home = Folder::new();
    for flags in ["max_n=2.5", "small 10", "--max-n 10 -q"] {
        let validate = format!("validate --kattis --puzzle robot {flags}");
        home.feed(&validate, ROBOT_IN).exits(42).says(&format!("ignoring the flags `{flags}`"));
        home.feed(&validate, "2 2\n").exits(43);
    }
    home.feed("validate --kattis missing.in", ROBOT_IN).exits(2);
    let polygon = "validate --testset tests --group '' --testOverviewLogFileName log --testCase 1";
    home.feed(polygon, ROBOT_IN).exits(0);
    assert!(home.feed(polygon, "2 2\nWX\n.. \n0 0\n").exits(1).stderr.contains(":3:"));

    home.write("in", "x\n").write("ans", "1\n");
    let check = "check --kattis --puzzle none in ans ./";
    home.feed(check, "1.05\n").exits(43);
    home.feed(&format!("{check} --other float_tolerance 0.1"), "1.05\n").exits(42);
}

/// A package of the problem of adding two numbers, with no programs.
fn with_a_sum() -> Folder {
    let home = Folder::new();
    home.write("p/problem.yaml", "name: P\n")
        .write("p/data/sample/1.in", "30 40\n")
        .write("p/data/sample/1.ans", "70\n")
        .write("sum.py", SUM);
    home
}

const SUM: &str = "print(sum(map(int, input().split())))";
const STRESS: &str = "stress --puzzle p --exec sum.py --seed 1 --cases 20";

#[cfg(unix)]
#[test]
fn a_validator_that_this_machine_cannot_run_costs_a_warning() {
    needs!("cc", "python");
    let home = with_a_sum();
    home.write("p/submissions/accepted/a.py", SUM)
        .write("p/input_validators/a.c", "#include <not/installed.h>")
        .write("p/input_validators/b.rb", "#!/usr/bin/env ruby-that-is-not-installed\n");
    home.run("validate p").exits(2).says("cannot run any input validator");
    home.write("p/input_validators/c.py", "import sys; sys.exit(42)");
    for line in ["validate p", STRESS] {
        let ran = home.run(line).exits(0).says("not/installed.h is missing");
        assert_eq!(ran.stderr.matches("passed over the input validator").count(), 2);
    }
    home.write("p/input_validators/c.py", "import sys; sys.exit(43)");
    home.run("validate p").exits(1).says("c.py refuses it");
    home.write("p/input_validators/c.py", "import not_installed");
    home.run("validate p").exits(2).says("c.py failed");
    home.write("p/input_validators/c.py", "print(");
    home.run("validate p").exits(2).says("c.py cannot be run");
}

#[test]
fn the_reference_is_a_program_that_must_pass_and_that_builds() {
    needs!("cc", "python");
    let home = with_a_sum();
    home.write("p/submissions/accepted/a.c", "int main(void) { old_style }")
        .write("p/submissions/accepted/b.py", SUM);
    home.run(STRESS).exits(0).says("a.c cannot be run").says("No failure in 20 cases");
    let rules = "accepted: {permitted: [WA], required: [WA]}\nright: {permitted: [AC]}";
    home.write("p/submissions/submissions.yaml", rules)
        .write("p/submissions/accepted/b.py", "print(0)")
        .write("p/submissions/right/c.py", SUM);
    home.run(STRESS).exits(0).says("c.py").says("No failure in 20 cases");
}

#[test]
fn a_program_in_python_2_is_refused_and_not_accused() {
    needs!("python");
    let home = with_a_sum();
    home.write("old.py", "#!/usr/bin/env python2\nprint sum(map(int, raw_input().split()))");
    home.run("judge p old.py").exits(2).says("old.py is in Python 2");
}

#[test]
fn a_package_with_nothing_to_judge_is_refused_once() {
    let ran = with_a_sum().run("judge p").exits(2).says("--submissions");
    assert_eq!((ran.stdout.as_str(), ran.stderr.lines().count()), ("", 1));
}

#[test]
fn a_search_goes_on_from_the_samples_where_the_validator_refuses_the_smallest_cases() {
    needs!("python");
    let home = with_a_sum();
    home.write("p/data/secret/1.in", "0 1000\n")
        .write("p/data/secret/2.in", "1000 0\n")
        .write("p/submissions/accepted/a.py", SUM)
        .write("p/input_validators/v.py", "a, b = input().split()\nassert a == '30'\nexit(42)")
        .write("sum.py", "print(70)");
    let ran = home.run("stress --puzzle p --exec sum.py --seed 1 --cases 6 --json").exits(1);
    assert_eq!(ran.json()["puzzles"][0]["failure"]["verdict"], "WA");
    home.write("sum.py", SUM).run(STRESS).exits(0).says("AssertionError, at v.py:2");
}

#[test]
fn no_guess_about_answers_is_listed_where_a_checker_judges_them() {
    needs!("python");
    let home = with_a_sum();
    home.write("p/submissions/accepted/a.py", SUM);
    let lists_it = || {
        let report = home.run(&format!("{STRESS} --json")).exits(0).json();
        report["problem"]["guesses"].to_string().contains("just one right answer")
    };
    assert!(lists_it());
    home.write("p/output_validator/v.py", "exit(42)");
    assert!(!lists_it());
}

#[test]
fn a_package_whose_tests_were_never_generated_is_refused_as_that() {
    let home = Folder::new();
    home.write("p/problem.yaml", "name: P\n").write("p/generators/generators.yaml", "");
    let ran = home.run("validate p").exits(2).says("generate them first");
    assert_eq!(ran.stderr.lines().count(), 1);
    home.write("p/tests/1.in", ROBOT_IN).run("validate p").exits(0);
}

#[test]
fn a_search_with_no_valid_case_is_undecided() {
    needs!("python");
    let home = with_a_sum();
    home.write("p/input_validators/v.py", "exit('too small')");
    home.run(STRESS).exits(3).says("every generated case was discarded").says("too small");
}
