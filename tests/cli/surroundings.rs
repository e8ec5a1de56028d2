//! A program gets the same verdict wherever it is judged, and the reason is the useful line.

use super::Folder;

fn one_test(answer: &str) -> Folder {
    let home = Folder::new();
    home.write("t/1.in", "5\n").write("t/1.ans", answer);
    home
}

#[test]
fn each_run_starts_in_an_empty_folder() {
    needs!("python");
    let home = one_test("0");
    home.write("t/2.in", "6\n").write("t/2.ans", "0");
    home.write(
        "sol.py",
        "import os\nprint(len(os.listdir()))\nos.mkdir('d')\nopen('d/f', 'w')\nopen('f', 'w')",
    );
    home.run("judge t --exec sol.py -j1").exits(0);
}

#[test]
fn java_prints_as_on_a_judge_in_any_locale() {
    needs!("sh", "javac");
    let home = one_test("é 0.50");
    home.write("A.java", r#"class A { public static void main(String[] a) { System.out.printf("\u00e9 %.2f", 0.5); } }"#);
    home.shell("LC_ALL=C JAVA_TOOL_OPTIONS=-Duser.language=de mazebench judge t --exec A.java")
        .exits(0);
}

#[test]
fn a_package_json_nearby_changes_nothing_and_nodes_error_is_the_reason() {
    needs!("node");
    let home = one_test("5");
    home.write("package.json", r#"{"type": "module"}"#);
    home.write("a.js", "console.log(+require('fs').readFileSync(0))")
        .run("judge t --exec a.js")
        .exits(0);
    home.write("b.js", "require('/nothing')")
        .run("judge t --exec b.js")
        .exits(1)
        .says("status 1: Error: Cannot find module");
    home.write("c.js", "throw 'lost'")
        .run("judge t --exec c.js")
        .exits(1)
        .says("status 1: uncaught lost");
}

#[test]
fn a_lowered_stack_limit_accuses_nobody() {
    needs!("sh", "cc");
    let home = one_test("1");
    home.write("deep.c", "#include <stdio.h>\nint down(int n) { volatile char pad[200] = {1}; return n ? down(n - 1) * pad[0] : 1; }\nint main(void) { printf(\"%d\", down(200000)); }");
    let ran = home.shell("ulimit -s 8192; mazebench judge t --exec deep.c");
    assert!(ran.status == 0 || ran.status == 2 && ran.stderr.contains("ulimit"), "{ran:?}");
}

#[test]
fn a_compiler_out_of_memory_is_no_ce_and_the_cache_misses_no_file() {
    needs!("sh", "cc");
    let home = one_test("5");
    home.script(
        "starved",
        "case \" $* \" in *' -E '*|*--version*) exec cc \"$@\";; esac; echo 'cc1: out of memory' >&2; exit 1",
    );
    let source = format!(
        "#include <stdio.h>\n__asm__(\".data\\nT: _T: .incbin \\\"{}\\\"\\n.byte 0\\n.text\");\nextern char T[];\nint main(void) {{ puts(T); }}",
        home.path("table").to_str().unwrap()
    );
    home.write("a.c", source).write("table", "5");
    home.shell("CC=./starved mazebench judge t --exec a.c").exits(2).says("no room to build");
    home.run("judge t --exec a.c").exits(0);
    home.write("table", "6").run("judge t --exec a.c").exits(1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_program_shows_little_memory() {
    needs!("cc");
    let home = one_test("5");
    home.write("a.c", "#include <stdio.h>\nint main(void) { puts(\"5\"); }");
    home.run("judge t --exec a.c --memory-limit 4M").exits(0);
}

#[test]
fn files_may_be_in_folders_and_only_a_program_that_opens_one_gets_the_hint() {
    needs!("python");
    let home = one_test("5");
    for name in ["data/maze.in", "../week3/maze.in"] {
        home.write("a.py", format!("print(open('{name}').read())"));
        home.run("judge t --exec a.py").exits(1).says("--input-file");
        home.run(&format!("judge t --exec a.py --input-file {name}")).exits(0);
    }
    for source in ["pass", "# open('in.txt')\nint(input()) / 0"] {
        let ran = home.write("b.py", source).run("judge t --exec b.py").exits(1);
        assert!(!ran.stdout.contains("-file"), "{ran:?}");
    }
    home.run("judge t --exec a.py --input-file data/../../maze.in").exits(2);
}

#[test]
fn a_class_table_names_the_missing_symbol() {
    needs!("sh", "cc");
    let home = one_test("5");
    home.write("class/a.c", "void walk(void);\nint main(void) { walk(); }")
        .write("class/b.c", "int x;");
    let ran = home.run("judge t --submissions class").exits(1);
    let line = |start: &str| ran.stdout.lines().find(|line| line.starts_with(start)).unwrap();
    assert!(line("a.c: ").contains("walk") && line("b.c: ").contains("main"), "{ran:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn warm_starts_see_many_hash_seeds() {
    needs!("python");
    let home = Folder::new();
    home.script("gen", "echo $1");
    home.write(
        "a.py",
        "import os, sys\nopen(sys.argv[1], 'a').write(f\"{hash('a')}\\n\")\nprint(input())",
    );
    home.run(
        "stress --generator ./gen --reference cat --exec 'a.py seeds' --seed 1 --cases 200 -j1",
    )
    .exits(0);
    let seeds = home.read("seeds");
    let most = seeds.lines().map(|line| seeds.lines().filter(|&other| other == line).count()).max();
    assert!((2..=50).contains(&most.unwrap()), "{most:?}");
}

#[test]
fn a_run_that_finds_no_process_left_is_repeated_alone() {
    needs!("sh");
    let home = one_test("5");
    let refused = "echo 'fork: Resource temporarily unavailable' >&2; exit 1";
    home.script("sol", &format!("test -e tried || {{ touch tried; {refused}; }}; cat"));
    home.run("judge t --exec ./sol").exits(0);
    home.script("sol", refused).run("judge t --exec ./sol").exits(1).says("fork: Resource");
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_or_an_output_file_of_any_mode_is_no_judge_error() {
    needs!("sh", "python");
    let home = one_test("5");
    home.write("t/2.in", "6\n").write("t/2.ans", "5");
    let source = "import os\nos.mkdir('logs', 0)\nos.write(os.open('out', os.O_CREAT | os.O_WRONLY, 0), b'5')";
    home.write("sol.py", source).write("tmp/kept", "");
    // Root would be let in whatever the mode.
    let as_user =
        "test $(id -u) != 0 || as='setpriv --bounding-set -dac_override,-dac_read_search'";
    home.shell(&format!(
        "{as_user}; TMPDIR=tmp $as mazebench judge t --exec sol.py --output-file out -j1"
    ))
    .exits(0);
    assert_eq!(std::fs::read_dir(home.path("tmp")).unwrap().count(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_damaged_precompiled_header_is_replaced() {
    needs!("g++");
    let home = one_test("5");
    let judge = |comment: &str| {
        let source = "#include <bits/stdc++.h>\nint main() { std::cout << 5; } // ";
        home.write("sol.cpp", format!("{source}{comment}"));
        home.shell("CXX=g++ mazebench judge t --exec sol.cpp").exits(0);
        let cached = std::fs::read_dir(home.path(".cache")).unwrap().map(|it| it.unwrap().path());
        Vec::from_iter(cached.filter(|path| path.extension().unwrap() == "gch"))
    };
    judge("first");
    std::fs::write(&judge("second")[0], "damaged").unwrap();
    assert!(judge("third").is_empty());
    assert!(judge("fourth")[0].metadata().unwrap().len() > 1 << 20);
}

#[test]
fn the_standard_is_one_that_judges_use_and_lax_c_builds_with_a_strict_compiler() {
    needs!("sh", "cc", "c++");
    let home = one_test("1");
    home.script(
        "newest",
        "case $* in *++2c*) exec c++ \"$@\" -std=gnu++17 -DFILLS;; esac; exec c++ \"$@\"",
    );
    let source = "#include <cstdio>\nint main() {\n#ifndef FILLS\nputs(\"1\");\n#endif\n}";
    home.write("sol.cpp", source).shell("CXX=./newest mazebench judge t --exec sol.cpp").exits(0);
    home.script("strict", "exec cc -Werror=implicit-function-declaration \"$@\"");
    home.write("sol.c", "int main() { for (int i = 0; i < 1; i++) puts(\"1\"); }");
    home.shell("CC=./strict mazebench judge t --exec sol.c").exits(0).says("builds only as C11");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_cut_short_while_it_is_read_is_an_error() {
    use std::io::Read;
    needs!();
    let home = Folder::new();
    home.write("big.in", "2 2\nWX\n..\n".repeat(1 << 20) + "0 0\n");
    let mut solving = home.command("solve big.in -j1").spawn().unwrap();
    // It cannot get far, since nobody reads its answers.
    solving.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    home.write("big.in", "");
    super::Ran::from(solving.wait_with_output().unwrap()).exits(2).says("was cut short");
}
