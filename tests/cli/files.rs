//! Users' files: none is lost, and pipes, links and odd names work.

use super::{Folder, ROBOT_ANS, ROBOT_IN};

#[test]
fn no_output_replaces_a_test_a_report_or_a_program() {
    let home = Folder::with_a_test();
    let report = home.run("judge t --json").stdout;
    let precious = [
        ("t/2.in", ROBOT_IN),
        ("t/2.out", "NO\n"),
        ("maze.txt", ROBOT_IN),
        ("old.json", &report),
        ("sol.py", "print()"),
        ("sol.rb", "n = gets\nputs n"),
        ("route.txt", "YES\nDDRR"),
    ];
    home.write("new.json", &report);
    for (name, text) in precious {
        home.write(name, text);
        home.run(&format!("check t/1.in t/1.ans t/1.ans {name}"))
            .exits(3)
            .says("will not overwrite");
        for command in ["report new.json --html", "report new.json --junit", "show t/1.in --svg"] {
            home.run(&format!("{command} {name}")).exits(2).says("will not overwrite");
        }
        assert_eq!(home.read(name), text);
    }
    home.run("report new.json --html x --junit ./x").exits(2);
    for _ in 0..2 {
        home.run("check t/1.in t/1.ans t/1.ans result.out").exits(0);
        assert_eq!(home.read("result.out"), "ok: 1 answer\n");
    }
}

#[test]
fn solve_replaces_no_answer_file_by_any_road() {
    needs!("sh");
    let home = Folder::new();
    home.write("t/1.in", ROBOT_IN).write("t/1.out", "precious").write("other/1.in", ROBOT_IN);
    home.shell("mkdir linked; ln -s ../t/1.out linked/1.out").exits(0);
    for arguments in ["t --out t/new/..", "t --out linked", "other --out t"] {
        home.run(&format!("solve {arguments}")).exits(2).says("will not overwrite");
    }
    assert_eq!(home.read("t/1.out"), "precious");
}

#[test]
fn outputs_go_through_links() {
    needs!("sh");
    let home = Folder::with_a_test();
    home.write("r.json", home.run("judge t --json").stdout).write("real.html", "old");
    home.shell("ln -s real.html link.html; ln -s /dev/fd/1 out; mazebench report r.json --html link.html --junit out > got").exits(0);
    assert!(home.path("link.html").is_symlink() && home.read("real.html").contains("<html"));
    assert!(home.read("got").starts_with("<?xml") && home.read("got").contains("1 file: 1 AC"));
}

#[test]
fn pipes_serve_as_files() {
    needs!("sh", "python");
    let home = Folder::with_a_test();
    home.script("sol", "exec mazebench solve -j1");
    home.shell("python3 -m zipfile -c t.zip t; mkfifo t/1.out").exits(0);
    let lines = [
        "judge - --exec ./sol --raw < t/1.in",
        "judge <(cat t/1.in) --exec ./sol",
        "judge <(cat t.zip)",
        "judge t",
        "check <(cat t/1.in) - <(cat t/1.ans) < t/1.ans",
        "stress --exec ./sol --reference ./sol --sample <(cat t/1.in) --cases 5",
        "validate t/1.in --puzzle <(mazebench init - < t/1.in)",
        "report <(mazebench judge t --json)",
    ];
    for line in lines {
        home.shell(&format!("mazebench {line}")).exits(0);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn names_may_hold_any_bytes() {
    needs!("sh", "python");
    let home = Folder::with_a_test();
    home.shell(r"mkdir g; for n in $'\xbc\xd7' $'\xb6\xa1'; do cp t/1.in g/$n.in; cp t/1.ans g/$n.ans; done").exits(0);
    home.shell(r"echo 'print(3, 2)' > $'\xbc.py'; mazebench judge g --exec $'\xbc.py'")
        .exits(0)
        .says("2 AC");
    home.shell(
        r#"echo 'fn main() { println!("3 2") }' > $'\xbc.rs'; mazebench judge g --exec $'\xbc.rs'"#,
    )
    .exits(0);
    let replay = r"mazebench stress --puzzle robot --exec $'\xbc.py' --shrink-time 0s | sed -n 's/^replay: //p' | bash";
    home.shell(replay).exits(1).says(r"WA from \xbc.py");
    home.write("t/x\nforged\n.junk", "").write("t/y\nforged\n.in", "junk");
    home.shell("ln -s gone t/notes.md").exits(0);
    for command in ["validate t", "judge t", "solve t"] {
        let ran = home.run(command).says("leads nowhere");
        assert!(
            (ran.stdout + &ran.stderr).lines().all(|line| line.trim() != "forged"),
            "{command}"
        );
    }
}

#[test]
fn a_program_may_open_files_of_any_name_in_a_private_folder() {
    needs!("sh");
    let home = Folder::with_a_test();
    home.write("log.txt", "precious").write("data/answer.txt", ROBOT_ANS);
    let programs = [
        (
            "mazebench solve input.txt > output.txt",
            "--input-file input.txt --output-file output.txt",
        ),
        ("mazebench solve input.txt", "--input-file input.txt"),
        ("mazebench solve > output.txt", "--output-file output.txt"),
        ("mazebench solve maze.in", "--file-io maze"),
        ("echo > log.txt; mv data/answer.txt maze.out", "--file-io maze"),
    ];
    for (text, options) in programs {
        home.script("sol", text).run(&format!("judge t --exec ./sol {options}")).exits(0);
    }
    assert!(home.read("log.txt") == "precious" && home.path("data/answer.txt").exists());
    home.script("sol", "mazebench solve")
        .run("judge t --exec ./sol --output-file out.txt")
        .exits(1)
        .says("no file out.txt");
}

#[test]
fn a_cleaned_test_is_mentioned_and_raw_keeps_its_bytes() {
    needs!("sh");
    let home = Folder::with_a_test();
    home.script("sol", "grep -q \"$(printf '\\r')\" && exit 5; echo 3 2");
    assert!(!home.run("judge t --exec ./sol").exits(0).stdout.contains("--raw"));
    home.write("t/1.in", ROBOT_IN.replace('\n', "\r\n"));
    for command in ["judge t", "shrink t/1.in"] {
        home.run(&format!("{command} --exec ./sol")).exits(0).says("--raw");
        home.run(&format!("{command} --exec ./sol --raw")).exits(1).says("status 5");
    }
}

#[test]
fn a_full_disk_accuses_no_program_and_leaves_no_partial_file() {
    needs!("sh");
    let home = Folder::with_a_test();
    home.script("sol", "trap '' XFSZ; printf '%9000s' ''; echo 3 2; true");
    home.shell("ulimit -f 4; mazebench judge t --exec ./sol --lenient")
        .exits(2)
        .says("no room for its output");
    home.write("big.in", home.run("gen --puzzle abbott --count 2000").stdout);
    home.shell("ulimit -f 4; mazebench solve big.in --out o").exits(2);
    assert_eq!(home.shell("ls -A o").stdout, "");
}
