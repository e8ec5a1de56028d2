//! `--fix`, and the holes that mutants of a reference show in a test set.

use serde_json::Value;

use super::Folder;

/// Says whether a grid has more walls than `k`.
const PROBLEM: &str = r##"input = """
n m k
grid n m
"""
limits = ["1 <= n, m <= 4", "0 <= k <= 9"]
floor = "."
wall = "#"
reference = "right.c"
"##;

/// A block with a label cannot be written twice, so its mutants are built one by one.
const RIGHT: &str = r#"#include <stdio.h>
int read_cell(void) {
    int cell;
again:
    if ((cell = getchar()) == '\n') goto again;
    return cell;
}
int main(void) {
    int n, m, k, walls = 0;
    scanf("%d %d %d", &n, &m, &k);
    for (int i = 0; i < n * m; i++) {
        if (read_cell() == '#') walls++; /* walls >= k */
    }
    puts(walls > k ? "YES" : "NO");
}
"#;

fn problem() -> Folder {
    let home = Folder::new();
    home.write("problem.toml", PROBLEM).write("right.c", RIGHT);
    home.write("t/1.in", "2 2 1\n##\n##\n").write("t/1.ans", "YES\n");
    home
}

/// `wrong` has `>=` on its `line`, where `>` was meant.
#[track_caller]
fn assert_is_fixed(name: &str, wrong: &str, line: usize) {
    let home = problem();
    home.write(name, wrong).write("bad.in", "1 2 1\n#.\n");
    let report = home
        .run(&format!("shrink bad.in --exec {name} --fix --fix-time 10m --json"))
        .exits(1)
        .json();
    let best = &report["failure"]["fixes"][0];
    let before = wrong.lines().nth(line - 1).unwrap();
    assert_eq!((&best["line"], &best["before"]), (&line.into(), &before.into()), "{report}");
    assert_eq!(best["after"], before.replace(">=", ">"));
    assert!(best["cases"].as_u64().unwrap() > 0);
    assert_eq!(home.read(name), wrong);
}

#[test]
fn a_slip_in_c_is_fixed_and_a_report_without_the_option_names_it() {
    needs!("cc");
    let wrong = RIGHT.replace("walls > k", "walls >= k").replace('\n', "\r\n");
    assert_is_fixed("sol.c", &wrong, 14);
    problem().write("sol.c", wrong).run("stress --exec sol.c").exits(1).says("Add --fix");
}

#[test]
fn a_slip_in_python_is_fixed() {
    needs!("cc", "python");
    let wrong = "import sys\nk = int(input().split()[-1])\nprint('YES' if sys.stdin.read().count('#') >= k else 'NO')";
    assert_is_fixed("sol.py", wrong, 3);
}

#[test]
fn a_slip_in_java_is_fixed() {
    needs!("cc", "javac");
    let wrong = r#"public class Sol { public static void main(String[] words) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        in.next(); in.next(); long k = in.nextInt();
        long walls = in.useDelimiter("\\z").next().chars().filter(cell -> cell == '#').count();
        System.out.println(walls >= k ? "YES" : "NO"); } }"#;
    assert_is_fixed("Sol.java", wrong, 5);
}

#[test]
fn a_slip_in_rust_is_fixed() {
    needs!("cc", "rustc");
    let wrong = r#"fn main() {
        let text = std::io::read_to_string(std::io::stdin()).unwrap();
        let k: usize = text.split_whitespace().nth(2).unwrap().parse().unwrap();
        println!("{}", if text.matches('#').count() >= k { "YES" } else { "NO" }); }"#;
    assert_is_fixed("sol.rs", wrong, 4);
}

#[test]
fn an_edit_that_cures_only_the_failing_case_is_no_fix() {
    needs!("cc", "python");
    let home = problem();
    let wrong = "import sys\n_, _, k = map(int, input().split())\nprint('YES' if k == 7 or sys.stdin.read().count('#') >= k else 'NO')";
    home.write("sol.py", wrong).write("bad.in", "1 2 1\n#.\n");
    home.run("shrink bad.in --exec sol.py --fix --fix-time 10m")
        .exits(1)
        .says("No fix was found among");
    let ran =
        home.run("shrink bad.in --exec 'echo YES' --fix --json").exits(1).says("is no source file");
    assert_eq!(ran.json()["failure"]["fixes"], Value::Array(Vec::new()));
}

#[test]
fn each_hole_passes_the_tests_and_fails_on_its_valid_input() {
    needs!("cc");
    let home = problem();
    let report =
        home.run("audit t --puzzle . --mutants --seed 1 --json --html r.html").exits(1).json();
    let holes = report["mutants"]["holes"].as_array().unwrap();
    assert!(
        holes.iter().any(|hole| hole["after"].as_str().unwrap().contains("puts(walls >= k")),
        "{report}"
    );
    assert!(home.read("r.html").contains("puts(walls &gt;= k"));
    for hole in holes {
        let mut lines: Vec<&str> = RIGHT.lines().collect();
        let line = &mut lines[hole["line"].as_u64().unwrap() as usize - 1];
        assert_eq!(hole["before"], *line);
        *line = hole["after"].as_str().unwrap();
        home.write("mutant.c", lines.join("\n")).write("hole.in", hole["input"].as_str().unwrap());
        home.run("validate hole.in --puzzle .").exits(0);
        home.run("judge t --exec mutant.c").exits(0);
        home.run("judge hole.in --exec mutant.c --time-limit 300ms").exits(1);
    }
    home.run("audit t --puzzle . --mutants --reference 'echo YES'")
        .exits(2)
        .says("is no source file");
}

#[test]
fn a_suite_gains_a_test_against_a_mutant_that_it_would_have_passed() {
    needs!("cc");
    let home = Folder::new();
    // The suite of a generator has no aim that would lead it to the one input on which `<=` matters.
    let right = "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); puts(n < 321 ? \"A\" : \"B\"); }";
    let generator = "#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **words) { printf(\"%d\\n\", atoi(words[1]) % 700); }";
    home.write("right.c", right)
        .write("gen.c", generator)
        .write("wrong.c", right.replace("n <", "n <="));
    let suite = "suite --reference right.c --generator gen.c --seed 1 --json";
    let plain = home.run(&format!("{suite} --out plain --no-mutants")).exits(0).json();
    assert!(plain.get("mutants").is_none());
    home.run("judge plain --exec wrong.c").exits(0);
    let report = home.run(&format!("{suite} --out strong")).exits(0).json();
    assert!(report["mutants"]["killed"].as_u64().unwrap() > 0, "{report}");
    home.run("judge strong --exec wrong.c").exits(1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_mutant_cannot_write_outside_its_folder() {
    needs!("cc", "python");
    let home = problem();
    let wrong = format!("if 1 < 1: open({:?}, 'w')\nprint('NO')", home.path("litter"));
    home.write("sol.py", wrong).run("shrink t/1.in --exec sol.py --fix").exits(1).says("No fix");
    assert!(!home.path("litter").exists());
}

#[test]
fn a_search_for_holes_that_had_no_time_is_undecided() {
    needs!("cc");
    let home = problem();
    let ran = home.run("audit t --puzzle . --mutants --mutant-time 1ms --junit j.xml").exits(3);
    assert!(!ran.says("Undecided: there was no time").stdout.contains("No hole"));
    assert!(home.read("j.xml").contains("<skipped"));
}

#[test]
fn a_stray_line_is_deleted_and_a_copied_slip_is_fixed_in_each_place() {
    needs!("python");
    let right = "n, m, k = map(int, input().split())\ng = [input() for _ in range(n)]\na = g[0].count('#')\nb = ''.join(g[1:]).count('#')\nprint('YES' if a + b > k else 'NO')\n";
    let fix_of = |wrong: &str| {
        let home = problem();
        home.write("sol.py", wrong);
        let report = home.run("sol.py --seed 1 --fix --fix-time 10m --json").exits(1).json();
        report["puzzles"][0]["failure"]["fixes"][0].clone()
    };
    let fix = fix_of(&right.replace("a = g", "print(g)\na = g"));
    assert_eq!((&fix["line"], &fix["after"]), (&3.into(), &"".into()), "{fix}");
    let fix = fix_of(&right.replace('#', "*"));
    assert_eq!(fix["after"], "a = g[0].count('#')", "{fix}");
    assert_eq!(fix["other_lines"][0]["after"], "b = ''.join(g[1:]).count('#')");
}

#[test]
fn a_wrong_answer_is_fixed_although_the_program_is_also_too_slow() {
    needs!("c++");
    let home = problem();
    home.write("problem.toml", PROBLEM.replace("<= 4", "<= 12"));
    let slow = "    while (*(volatile int *) &n * m == 144) {}\n    puts(walls >= k";
    home.write("sol.c", RIGHT.replace("    puts(walls > k", slow)).write("bad.in", "1 2 1\n#.\n");
    let line = "shrink bad.in sol.c --time-limit 200ms --fix --fix-time 10m --json";
    let report = home.run(line).exits(1).json();
    let fix = &report["failure"]["fixes"][0];
    assert!(
        fix["after"].as_str().unwrap().contains("walls > k") && fix["still_exceeds_limit"] == true,
        "{fix}"
    );
}
