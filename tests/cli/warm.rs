//! Warm starts give what new processes would, and never a verdict of their own.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use super::{Folder, Ran};

const CASES: usize = 150;
/// Defines `is_warm` for a Python program: in a warm start, stdin is a file in memory.
const IS_WARM: &str = "import os, sys\nis_warm = 'memfd' in os.readlink('/proc/self/fd/0')\n";

/// A problem whose answer is one more than its input.
fn problem() -> Folder {
    let home = Folder::new();
    home.write("gen.py", "import sys\nprint(int(sys.argv[1]) % 100000)");
    home.write("ref.py", "print(int(input()) + 1)");
    home
}

/// In `source`, LOG stands for a file outside the program's own folder.
fn stress(home: &Folder, name: &str, source: &str, options: &str) -> Ran {
    home.write("log", "").write(name, source.replace("LOG", home.path("log").to_str().unwrap()));
    let cases =
        if options.contains("--cases") { String::new() } else { format!("--cases {CASES}") };
    home.run(&format!(
        "stress --exec {name} --generator gen.py --reference ref.py {cases} --seed 1 --jobs 1 --shrink-time 0s {options}"
    ))
}

/// `source` logs where its stdin leads.
#[track_caller]
fn assert_passes_warm(name: &str, source: &str, options: &str) {
    let home = problem();
    let ran = stress(&home, name, source, options).exits(0);
    assert!(!ran.stderr.contains("warm start"), "{ran:?}");
    let warm_runs = home.read("log").matches("memfd").count();
    assert!(warm_runs > CASES / 2, "{name} had {warm_runs} warm runs");
}

const LOG_IN_C: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int wait, open;
static void log_stdin(void) {
    char path[99] = {0};
    FILE *log = fopen("LOG", "a");
    fwrite(path, 1, readlink("/proc/self/fd/0", path, 98), log);
}
"#;

#[test]
fn compiled_programs_start_from_untouched_globals_and_run_their_initialisers() {
    needs!("cc", "c++", "python", "rustc");
    let cpp =
        "#include <iostream>\nint next() { int n; std::cin >> n; return n; }\nint n = next(), runs;
        struct Last { ~Last() { std::cout << n + ++runs << '\\n'; } } last;
        int main() { log_stdin(); std::exit(0); }";
    assert_passes_warm("sol.cpp", &format!("{LOG_IN_C}{cpp}"), "");
    let c = "int runs; int main(void) { int n; log_stdin(); scanf(\"%d\", &n); rewind(stdin);
        scanf(\"%d\", &n); printf(\"%d\\n\", n + ++runs); return 0; }";
    assert_passes_warm("sol.c", &format!("{LOG_IN_C}{c}"), "");
    let rust = r#"use std::io::Write; static mut RUNS: u32 = 0;
        fn main() { let mut log = std::fs::File::options().append(true).open("LOG").unwrap();
        write!(log, "{:?}", std::fs::read_link("/proc/self/fd/0")).unwrap();
        let n: u32 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
        println!("{}", n + unsafe { RUNS += 1; RUNS }); }"#;
    assert_passes_warm("sol.rs", rust, "");
}

#[test]
fn python_ends_as_its_interpreter_would() {
    needs!("python");
    let start = "import os, sys, atexit, threading, math\nopen('LOG', 'a').write(os.readlink('/proc/self/fd/0'))
assert __name__ == '__main__' and len(sys.argv) == 1 and not hasattr(math, 'seen')\nmath.seen = 1\n";
    let endings = [
        ("atexit.register(print, int(open(0).read()) + 1)\nsys.exit()", ""),
        ("threading.Thread(target=lambda: print(int(input()) + 1)).start()", ""),
        (
            "class Last:\n  def __del__(self): sys.stdout.write(f'{n + 1}\\n')\nn, last = int(input()), Last()",
            "",
        ),
        ("out = open('a.out', 'w')\nprint(int(open('a.in').read()) + 1, file=out)", "--file-io a"),
    ];
    for (ending, options) in endings {
        assert_passes_warm("sol.py", &format!("{start}{ending}"), options);
    }
}

#[test]
fn python_keeps_its_process_until_a_run_leaves_something_in_it() {
    needs!("python");
    let tidy =
        "assert sys.getrecursionlimit() == 1000 and gc.isenabled() and random.random() != first
assert decimal.getcontext().prec == 28\nsys.setrecursionlimit(9999); gc.disable(); random.seed(1)
decimal.getcontext().prec = 5\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())";
    let leaving = |place: &str| format!("assert 'x' not in {place}\n{place}['x'] = 'x'");
    let programs = [
        (tidy.to_owned(), true),
        (leaving("os.environ"), false),
        (leaving("vars(random)"), false),
        (leaving("vars(__builtins__)"), false),
        (format!("import helper\n{}", leaving("helper.seen")), false),
        ("assert not hasattr(random.Random, 'x')\nrandom.Random.x = 1".to_owned(), false),
        ("assert 'x' not in sys.path\nsys.path.append('x')".to_owned(), false),
    ];
    for (program, is_kept) in programs {
        let home = problem();
        home.write("helper.py", "seen = {}");
        let source = format!(
            "import decimal, gc, io, os, random, sys\nfirst = random.Random(1).random()\n{program}
open('LOG', 'a').write(f'{{os.getpid()}}\\n')\nprint(int(open(0).read()) + 1)"
        );
        let ran = stress(&home, "sol.py", &source, "--cases 30").exits(0);
        assert!(!ran.stderr.contains("warm start"), "{program}: {ran:?}");
        let log = home.read("log");
        let processes = std::collections::BTreeSet::from_iter(log.lines()).len();
        assert_eq!(processes < log.lines().count() / 2, is_kept, "{program}: {log}");
    }
}

#[test]
fn a_sanitized_build_starts_warm_and_is_still_caught() {
    needs!("cc", "python");
    let c = |bound: &str| {
        format!(
            "{LOG_IN_C}int main(void) {{ static int runs; int n, *cells = calloc(4, sizeof n); log_stdin();
            scanf(\"%d\", &n); printf(\"%d\\n\", n + ++runs + cells[n % {bound} == 4 ? 4 : 0]); }}"
        )
    };
    assert_passes_warm("sol.c", &c("4"), "--sanitize");
    let ran = stress(&problem(), "sol.c", &c("97"), "--sanitize --cases 2000");
    ran.exits(1).says("RE from sol.c").says("at sol.c:");
}

#[test]
fn solve_gives_each_file_an_untouched_copy_of_a_started_reference() {
    needs!("python");
    let home = Folder::new();
    // No check for leftovers sees a private name, so only a process of its own keeps this right.
    let source = "import re\nre._cache['runs'] = re._cache.get('runs', 0) + 1\n";
    home.write("ref.py", format!("{IS_WARM}{source}print(re._cache['runs'], input())\nopen({:?}, 'a').write(f'{{is_warm}} ')", home.path("log")));
    for number in 0..12 {
        home.write(&format!("t/{number}.in"), format!("{number}\n"));
    }
    home.run("solve t --reference ref.py --out t --jobs 1").exits(0);
    for number in 0..12 {
        assert_eq!(home.read(&format!("t/{number}.out")), format!("1 {number}\n"));
    }
    assert!(home.read("log").matches("True").count() >= 9, "{}", home.read("log"));
}

#[test]
fn java_gets_new_statics_and_may_exit_or_close_its_streams() {
    needs!("javac", "python");
    // It cannot log to a file, since a program that exits and writes files gets no warm start.
    let source = r#"import java.io.*; import java.util.*; public class Main { static int runs;
        public static void main(String[] a) { new Thread(null, () -> {
            Scanner in = new Scanner(new FileInputStream(FileDescriptor.in));
            PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out));
            long n = in.nextLong(); in.close();
            if (Main.class.getClassLoader().getClass().getName().contains("Warm"))
                new File("LOG" + n).mkdir();
            out.println(n + ++runs); out.flush();
            try { System.exit(0); } finally { out.println("late"); out.close(); }
        }, "solve", 1 << 26).start(); } }"#;
    let home = problem();
    let ran = stress(&home, "Main.java", source, "").exits(0);
    assert!(!ran.stderr.contains("warm start"), "{ran:?}");
    assert!(std::fs::read_dir(home.path("")).unwrap().count() > CASES / 2);
}

#[test]
fn fresh_and_judge_start_new_processes() {
    needs!("python");
    let home = problem();
    home.write(
        "sol.py",
        format!(
            "{IS_WARM}open('{}', 'a').write(str(is_warm))\nprint(2)",
            home.path("log").to_str().unwrap()
        ),
    );
    home.write("gen.py", "print(1)").write("t/1.in", "1\n").write("t/1.ans", "2\n");
    home.run("stress --exec sol.py --generator gen.py --reference ref.py --cases 3 --fresh")
        .exits(0);
    home.run("judge t --exec sol.py").exits(0);
    assert_eq!(home.read("log").replace("False", ""), "");
}

#[test]
fn a_failure_that_shows_only_in_a_warm_start_accuses_nobody() {
    needs!("python");
    let home = problem();
    for slip in ["print(-1); sys.exit()", "sys.exit(3)", "os.kill(os.getppid(), 9)"] {
        let source =
            format!("{IS_WARM}n = int(input())\nif is_warm and n % 8 == 3: {slip}\nprint(n + 1)");
        stress(&home, "sol.py", &source, "--cases 40").exits(0);
    }
    home.write(
        "ref.py",
        format!("{IS_WARM}n = int(input())\nprint(n + 1 + (is_warm and n % 8 == 3))"),
    );
    stress(&home, "sol.py", "print(int(input()) + 1)", "--cases 40")
        .exits(0)
        .says("ref.py gave one result in a warm start");
}

#[test]
fn a_failure_that_shows_only_in_a_new_process_is_found() {
    needs!("python");
    let source = format!("{IS_WARM}print(int(input()) + is_warm)");
    stress(&problem(), "sol.py", &source, "").exits(1).says("WA from");
}

#[test]
fn limits_hold_in_a_warm_start() {
    needs!("python");
    let home = problem();
    let slips = [
        ("while True: pass", "TLE from"),
        ("big = b'x' * (100 << 20)", "MLE from"),
        ("print('x' * (3 << 20))", "OLE from"),
        ("print(n + 1); exit('')", "status 1"),
        ("print(n + 1); __import__('os')._exit(0)", "printed nothing"),
        ("[][0]", "IndexError"),
    ];
    for (slip, verdict) in slips {
        let source = format!("n = int(input())\nif n % 16 == 3:\n  {slip}\nprint(n + 1)");
        let limits = "--time-limit 500ms --memory-limit 64M --output-limit 1M";
        stress(&home, "sol.py", &source, limits).exits(1).says(verdict);
    }
}

#[test]
fn a_stray_child_is_ended_and_its_program_gets_new_processes() {
    needs!("python");
    let home = problem();
    let source = format!(
        "{IS_WARM}import time\nchild = os.fork()\nif not child: os.setsid(); time.sleep(60)
open('LOG', 'a').write(f'{{child}} {{is_warm}}\\n')\nprint(int(input()) + 1)"
    );
    stress(&home, "sol.py", &source, "--cases 6").exits(0);
    let log = home.read("log");
    assert_eq!(log.matches("True").count(), 1, "{log}");
    for (child, _) in log.lines().filter_map(|line| line.split_once(' ')) {
        assert!(!std::path::Path::new("/proc").join(child).exists(), "{child} is alive");
    }
}

#[test]
fn a_checker_gets_each_runs_own_arguments() {
    needs!("cc", "python");
    let home = problem();
    let checker = "#include <stdio.h>\nint main(int count, char **names) { long given, said;
        fscanf(fopen(names[1], \"r\"), \"%ld\", &given); fscanf(fopen(names[2], \"r\"), \"%ld\", &said);
        return count != 4 || said <= given; }";
    home.write("check.c", checker);
    let ran = stress(&home, "sol.py", "print(int(input()) + 7)", "--checker check.c").exits(0);
    assert!(!ran.stderr.contains("warm start"), "{ran:?}");
}

#[test]
fn an_index_past_a_global_array_crashes_in_a_warm_start_too() {
    needs!("c++", "python");
    let source = "#include <cstdio>\nint cells[1000]; volatile int far = 3000;
        int main() { int n; scanf(\"%d\", &n); if (n == 0) cells[far]++; printf(\"%d\\n\", n + 1); }";
    let home = problem();
    // The only inputs of 0 come after the runs in new processes.
    let counter = home.path("count");
    home.write(
        "gen.py",
        format!("f = open({counter:?}, 'a'); f.write('x'); print(abs(f.tell() - 130) // 2)"),
    );
    stress(&home, "sol.cpp", source, "").exits(1).says("SIGSEGV");
}

#[test]
fn a_run_in_a_used_process_finds_all_memory_as_new() {
    needs!("c++", "python");
    let source = "#include <cstdlib>\n#include <iostream>\nint runs, far[1 << 20];
        int deep(int left) { volatile char frame[999]; return left ? deep(left - 1) + (frame[0] = 0) : 0; }
        int main() { static int first = rand(); int n, *fresh = (int *)malloc(99999); std::cin >> n;
        bool is_new = !runs++ && !far[999999]++ && !fresh[20000]++ && first == (srand(1), rand());
        std::cout << n + is_new + deep(999) << std::hex << '\\n'; std::exit(0); }";
    let ran = stress(&problem(), "sol.cpp", source, "").exits(0);
    assert!(!ran.stderr.contains("warm start"), "{ran:?}");
}

#[test]
fn what_outlasts_a_run_in_a_used_process_accuses_nobody() {
    needs!("cc", "python");
    let source = "#include <stdio.h>\n#include <sys/mman.h>\nint main(void) { int n; scanf(\"%d\", &n);
        void *wanted = (void *)0x10000000;
        printf(\"%d\\n\", n + (mmap(wanted, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == wanted)); }";
    stress(&problem(), "sol.c", source, "").exits(0).says("gave one result in a warm start");
}

/// A right program for `guard`, whose `main` runs `before` first. There, `is_in_batch` says whether
/// stdout has the output of an earlier run.
fn guard_after(before: &str) -> Folder {
    let headers = "#include <cstdlib>\n#include <sys/stat.h>\n#include <unistd.h>\n";
    let opening =
        "int main() { struct stat out; bool is_in_batch = !fstat(1, &out) && out.st_size;";
    let right = include_str!("../../benches/peers/guard.cpp");
    let source = right.replace("int main() {", &format!("{opening} {{ {before}; }}"));
    let home = Folder::new();
    home.write("sol.cpp", format!("{headers}{source}"));
    home
}

const STRESS_GUARD: &str =
    "stress --puzzle guard --exec sol.cpp --family random --cases 600 --seed 1 --jobs 1";

#[test]
fn a_failure_that_shows_only_in_a_batch_accuses_nobody() {
    needs!("c++");
    guard_after("if (is_in_batch) puts(\"N\")").run(STRESS_GUARD).exits(0).says("warm start");
    for slip in ["abort()", "return 3", "for (;;) getpid()"] {
        guard_after(&format!("if (is_in_batch) {slip}")).run(STRESS_GUARD).exits(0);
    }
}

#[test]
fn a_run_in_a_batch_has_its_streams_and_its_memory_to_itself() {
    needs!("c++");
    let reads_to_the_end = "static int runs; struct stat in; fstat(0, &in); long length = 0;
        while (getchar() != EOF) length++; rewind(stdin); if (runs++ || length != in.st_size) return 0";
    for before in [reads_to_the_end, "lseek(1, 0, SEEK_SET)"] {
        let ran = guard_after(before).run(STRESS_GUARD).exits(0);
        assert!(!ran.stderr.contains("warm start"), "{ran:?}");
    }
}

#[test]
fn batches_find_the_same_first_failure_as_new_processes() {
    needs!("c++");
    let is_rare = "unsigned hash = 0; for (int c; (c = getchar()) != EOF;) hash = hash * 31 + c;
        rewind(stdin); if (hash % 251 == 60)";
    for slip in ["puts(\"N\")", "abort()", "return 3"] {
        let home = guard_after(&format!("{is_rare} {slip}"));
        let first_failure = |options: &str| {
            let options = format!("--shrink-time 0s --json --failures in{options} {options}");
            let ran = home.run(&format!("{STRESS_GUARD} {options}")).exits(1);
            let report: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
            report["puzzles"][0]["failure"]["index"].as_u64().unwrap()
        };
        let index = first_failure("");
        assert!(index > 100, "case {index} comes before the batches");
        assert_eq!(index, first_failure("--fresh"));
    }
}

#[test]
fn a_local_that_is_never_set_costs_a_program_its_warm_starts() {
    needs!("cc", "python");
    // In a new process, such a run of digits is never on the stack.
    let source = "#include <stdio.h>\nint main(void) { volatile char unset[2000]; int n, digits = 0;
        scanf(\"%d\", &n); for (int at = 0; at < 2000; at++) digits += unset[at] >= '0' && unset[at] <= '9';
        printf(\"%d\\n\", n + 1 + (digits > 1000)); }";
    stress(&problem(), "sol.c", source, "").exits(0).says("gave one result in a warm start");
}

#[test]
fn a_kattis_validator_never_finds_the_feedback_of_a_repeated_run() {
    needs!("python");
    let home = problem();
    let validator = "import os, sys\nassert not os.listdir(sys.argv[3])
open(sys.argv[3] + 'judgemessage.txt', 'a').write('fine')\nsys.exit(42)";
    home.write("check.py", validator);
    stress(&home, "sol.py", "print(1)", "--kattis-checker check.py --cases 20").exits(0);
}
