//! Source files are built and run as a judge would, and a crash is reported with its line.

use super::Folder;

/// `right` must be AC, and `crashing` an RE that names the `error` and line 2.
#[track_caller]
fn assert_works(name: &str, right: &str, crashing: &str, error: &str) {
    let home = Folder::with_a_test();
    home.write(name, right).run(&format!("judge t --exec {name}")).exits(0);
    home.write(name, crashing);
    let ran = home.run(&format!("stress --puzzle robot --exec {name} --shrink-time 0s")).exits(1);
    ran.says("RE from").says(error).says(&format!("at {name}:2"));
}

#[test]
fn python() {
    needs!("sh", "python");
    assert_works("sol.py", "print(3, 2)", "cells = []\nprint(cells[3])", "IndexError");
    let home = Folder::with_a_test();
    home.write("sol.py", "import sys\nprint(3, 2 * sys.flags.optimize)");
    home.shell("PYTHON='python3 -O' mazebench judge t --exec sol.py").exits(0);
    home.write("args.py", "import sys\nprint(*sys.argv[1:])")
        .run("judge t --exec 'args.py 3 2'")
        .exits(0);
}

#[test]
fn rust() {
    needs!("rustc");
    let old_edition = "fn main() { let async = 3; println!(\"{} 2\", async) }";
    let crashing =
        "fn main() { let v = vec![1; std::env::args().count()];\nprintln!(\"{}\", v[3]) }";
    assert_works("sol.rs", old_edition, crashing, "index out of bounds");
}

#[test]
fn java() {
    needs!("javac", "sh");
    let right = r#"class Point {} class Solution { public static void main(String[] a) {
        int[] big = new int[37000000];
        if (System.getProperty("ONLINE_JUDGE") != null) System.out.println("3 " + (big[5] + 2)); } }"#;
    let crashing =
        "public class Main { public static void main(String[] a) {\nSystem.out.println(a[3]); } }";
    assert_works("sol.java", right, crashing, "ArrayIndexOutOfBounds");

    let home = Folder::with_a_test();
    let keeps = |arrays: usize| {
        format!(
        "public class Main {{ public static void main(String[] a) {{ int[][] live = new int[{arrays}][];
         for (int i = 0; i < 400; i++) live[i % live.length] = new int[250000];
         System.out.println(Answer.text); }} }}")
    };
    home.write("code/Answer.java", "class Answer { static String text = \"3 2\"; }");
    let judge = "judge t --exec code/Main.java --memory-limit 64M --time-limit 20s";
    home.write("code/Main.java", keeps(8));
    home.shell(&format!("JAVA_TOOL_OPTIONS=-XX:+UseG1GC mazebench {judge}")).exits(0);
    home.write("code/Main.java", keeps(100)).run(judge).exits(1).says("MLE");
}

#[test]
fn go() {
    needs!("go");
    let right = "package main\nimport \"fmt\"\nfunc main() { fmt.Println(3, 2) }";
    let crashing = "package main; import \"os\"\nfunc main() { println(os.Args[3]) }";
    assert_works("a_test.go", right, crashing, "index out of range");
}

#[test]
fn javascript() {
    needs!("node");
    let right = "const deep = n => n ? 1 + deep(n - 1) : 0;\nconsole.log(3, deep(200000) / 100000)";
    assert_works("sol.js", right, "const rows = [];\nconsole.log(rows[3][0])", "TypeError");
    Folder::with_a_test()
        .write("sol.js", right)
        .run("judge t --exec sol.js --memory-limit 4G")
        .exits(0);
}

#[test]
fn kotlin() {
    needs!("kotlinc");
    let crashing = "fun main(a: Array<String>) {\nprintln(a[3]) }";
    assert_works("sol.kt", "fun main() = println(\"3 2\")", crashing, "ArrayIndexOutOfBounds");
}

#[test]
fn pascal() {
    needs!("fpc");
    let crashing =
        "{$R+} var a: array[1..2] of integer;\nbegin a[paramcount + 3] := 1; writeln(a[1]) end.";
    assert_works("sol.pas", "begin writeln('3 2') end.", crashing, "Runtime error 201");
}

#[test]
fn cpp_gets_the_newest_standard_that_builds_it() {
    needs!("sh", "c++");
    let home = Folder::with_a_test();
    let declare = "extern \"C\" int puts(const char *);";
    home.write("new.c++", format!("{declare} consteval int zero() {{ return 0; }} int main() {{ puts(\"3 2\"); return zero(); }}"));
    home.write(
        "old.C",
        format!("{declare} int main() {{ int concept = 0; puts(\"3 2\"); return concept; }}"),
    );
    assert_eq!(home.run("judge t --exec new.c++").exits(0).stderr, "");
    home.run("judge t --exec old.C").exits(0).says("old.C builds only as C++17");
    home.shell("CXXFLAGS=-std=c++2a mazebench judge t --exec old.C").exits(1).says("CE");
}

/// The flag takes GCC's own header out of the way, as if the compiler were Apple's.
#[test]
fn a_compiler_that_lacks_the_header_of_all_headers_gets_ours() {
    needs!("c++");
    let home = Folder::with_a_test();
    home.write("own/vector", "#define COUNT 2");
    home.write("sol.cpp", "#include <bits/stdc++.h>\nextern \"C\" int printf(const char *, ...);\nint main() { printf(\"3 %d\", COUNT); }");
    let mut judge = home.command("judge t --exec sol.cpp");
    super::Ran::from(judge.env("CXXFLAGS", "-nostdinc -Iown").output().unwrap()).exits(0);
}

#[test]
fn sanitizers_name_the_line_of_a_bad_index() {
    needs!("c++", "sanitizers");
    let home = Folder::with_a_test();
    let text = "#include <vector>\n#include <cstdio>\nint main(int n, char **) { std::vector<int> v(1); v.reserve(9); std::freopen(\"log\", \"w\", stderr);\nv[n + 2] = 2;\nstd::printf(\"3 %d\", v.data()[3]); }";
    home.write("sol.cpp", text).run("judge t --exec sol.cpp").exits(0);
    home.run("judge t --exec sol.cpp --sanitize")
        .exits(1)
        .says("RE")
        .says("at sol.cpp:4: v[n + 2] = 2;");
    let report = home
        .run("stress --puzzle robot --exec sol.cpp --seed 1 --shrink-time 0s --json")
        .exits(1)
        .json();
    let failure = &report["puzzles"][0]["failure"];
    assert!(
        failure["verdict"] == "WA" && failure["sanitizer"].as_str().unwrap().contains("sol.cpp:4"),
        "{failure}"
    );
    assert!(home.read("mazebench-failures/robot-1-0/sanitizer.txt").contains("AddressSanitizer"));
}

#[test]
fn a_build_is_cached_until_a_header_or_a_flag_changes() {
    needs!("sh", "cc", "truncate");
    let home = Folder::with_a_test();
    home.script("counting-cc", "case \"$*\" in *' -o '*) echo >> builds;; esac; exec cc \"$@\"");
    home.write(
        "sol.c",
        "#include <stdio.h>\n#include \"count.h\"\nint main(void) { printf(\"3 %d\", COUNT); }",
    );
    let judge = |flags: &str, status: i32| {
        home.shell(&format!(
            "CC=./counting-cc CFLAGS='-Ifirst -Isecond {flags}' mazebench judge t --exec sol.c"
        ))
        .exits(status);
        home.read("builds").len()
    };
    home.write("second/count.h", "#define COUNT 2");
    assert_eq!([judge("", 0), judge("", 0), judge("-O1", 0)], [1, 1, 2]);
    home.write("second/count.h", "#define COUNT 5");
    assert_eq!(judge("", 1), 3);
    home.write("first/count.h", "#define COUNT 2");
    assert_eq!(judge("", 0), 4);
    home.shell("for entry in .cache/*; do truncate -s -9 $entry; done").exits(0);
    assert_eq!([judge("", 0), judge("", 0)], [5, 5]);
}

#[test]
fn a_cached_build_of_installed_headers_needs_no_preprocessor_until_one_changes() {
    needs!("sh", "cc");
    let home = Folder::with_a_test();
    home.script(
        "counting-cc",
        "test \"$1\" = --version || echo >> runs; exec cc -isystem usr \"$@\"",
    );
    let source = "#include <stdio.h>\n#include <count.h>\n#if 0\n#include \"own.h\"\n#endif\n";
    home.write("sol.c", format!("{source}int main(void) {{ printf(\"3 %d\", COUNT); }}"));
    let judge = |status: i32| {
        home.shell("CC=./counting-cc mazebench judge t --exec sol.c").exits(status);
        home.read("runs").len()
    };
    home.write("usr/count.h", "#define COUNT 2");
    assert_eq!([judge(0), judge(0)], [1, 1]);
    home.write("usr/count.h", "#define COUNT 55");
    assert_eq!(judge(1), 2);
    // A header of the user's own may hide another, which only the preprocessor can tell.
    home.write("own.h", "");
    assert_eq!([judge(1), judge(1)], [4, 5]);
}

#[test]
fn what_cannot_be_run_gets_advice() {
    needs!("sh", "cc");
    let home = Folder::with_a_test();
    home.write("sol.rb", "puts 1")
        .run("judge t --exec sol.rb")
        .exits(2)
        .says("give the whole command");
    home.script("test", "echo 3 2").run("judge t --exec test").exits(0);
    home.run("judge t --exec './test <t/1.in'").exits(2).says("runs no shell");
    home.write("sol.c", "").script("broken-cc", "echo no toolchain is chosen >&2; exit 1");
    home.shell("CC=./broken-cc mazebench judge t --exec sol.c").exits(2).says("does not work");
}

#[cfg(target_os = "linux")]
#[test]
fn a_precompiled_header_is_kept_and_changes_no_verdict() {
    needs!("g++");
    let home = Folder::with_a_test();
    let program = |before: &str, answer: &str| {
        format!(
            "{before}#include <bits/stdc++.h>\nint main() {{ std::cout << \"3 \" << {answer} << '\\n'; }}"
        )
    };
    let judge = |source: String| home.write("a.cpp", source).run("judge t --exec 'CXX=g++ a.cpp'");
    let headers = || {
        let entries = std::fs::read_dir(home.path(".cache")).unwrap().map(|it| it.unwrap().path());
        Vec::from_iter(entries.filter(|path| path.extension().unwrap() == "gch"))
    };
    // Neither the first command nor one that builds nothing waits for it.
    for (answer, count) in [("2", 0), ("2", 0), ("4 / 2", 1)] {
        judge(program("", answer)).exits(0);
        assert_eq!(headers().len(), count);
    }
    judge(program("#define NDEBUG\n", "(assert(false), 2)")).exits(0);
    std::fs::write(&headers()[0], "damaged").unwrap();
    judge(program("", "1 + 1")).exits(0);
}
