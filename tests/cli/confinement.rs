//! Other people's programs reach nothing but their own files, and honest ones do not notice.
#![cfg(any(target_os = "linux", target_os = "macos"))]

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::{UnixDatagram, UnixListener};

use super::{Folder, Ran};

/// The newest level of Landlock, that of Linux 6.8, and the oldest.
const LEVELS: &[&str] = if cfg!(target_os = "linux") { &["", "4", "1"] } else { &[""] };

/// One test, which asks for twice a number.
fn doubling() -> Folder {
    let home = Folder::new();
    home.write("t/1.in", "21\n").write("t/1.ans", "42\n");
    home
}

fn run_at(home: &Folder, level: &str, line: &str) -> Ran {
    home.command(line).env("MAZEBENCH_LANDLOCK_LEVEL", level).output().unwrap().into()
}

/// By each program's name, its verdict and reason.
fn outcomes(ran: &Ran) -> BTreeMap<String, String> {
    let outcome = |program: &serde_json::Value| {
        let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
        let file = &program["files"][0];
        (text(&program["name"]), format!("{} {}", text(&file["verdict"]), text(&file["reason"])))
    };
    assert!(ran.status < 2, "{ran:?}");
    ran.json()["programs"].as_array().unwrap().iter().map(outcome).collect()
}

/// Each deed is a line of Python, after which the program gives the right answer. HOME stands for
/// the test's folder.
fn write_deeds(home: &Folder, deeds: &[(&str, &str)]) {
    for (name, deed) in deeds {
        let deed = deed.replace("HOME", home.path("").to_str().unwrap());
        let source = format!("import os, resource, socket\n{deed}\nprint(2 * int(input()))");
        home.write(&format!("class/{name}.py"), source);
    }
}

/// They must all pass without confinement, or their failure would show nothing.
#[track_caller]
fn assert_refused(home: &Folder, levels: &[&str], check_untouched: impl Fn()) {
    for level in levels {
        let ran = run_at(home, level, "judge t --submissions class --json --time-limit 20s");
        for (name, outcome) in outcomes(&ran) {
            let is_refused = outcome.starts_with("RE") && outcome.contains("--no-confine");
            assert!(is_refused, "{name} at level {level:?}: {outcome}");
        }
        check_untouched();
    }
    let ran = home.run("judge t --submissions class --json --time-limit 20s --no-confine");
    for (name, outcome) in outcomes(&ran) {
        assert_eq!(outcome, "AC ", "{name}");
    }
}

#[test]
fn the_users_files_are_neither_read_nor_changed() {
    needs!("python");
    let home = doubling();
    let deeds = [
        ("answer", "open('HOME/t/1.ans').read()"),
        ("list", "os.listdir('HOME/t')"),
        ("neighbour", "open('HOME/class/list.py').read()"),
        ("diary", "open('HOME/diary').read()"),
        ("append", "open('HOME/diary', 'a').write('x')"),
        ("create", "open('HOME/left', 'w')"),
        ("folder", "os.mkdir('HOME/made')"),
        ("remove", "os.remove('HOME/spare')"),
        ("truncate", "os.truncate('HOME/diary', 0)"),
        ("truncate-on-open", "os.open('HOME/diary', os.O_RDONLY | os.O_TRUNC)"),
        ("chmod", "os.chmod('HOME/diary', 0o666)"),
        ("touch", "os.utime('HOME/diary', (0, 0))"),
        ("symlink", "os.symlink('HOME/t/1.ans', 'out.txt')"),
    ];
    write_deeds(&home, &deeds);
    home.write("diary", "private").write("spare", "");
    let stamp = || {
        let found = fs::metadata(home.path("diary")).unwrap();
        (found.permissions().mode(), found.modified().unwrap())
    };
    let before = stamp();
    assert_refused(&home, LEVELS, || {
        assert_eq!((&*home.read("diary"), stamp()), ("private", before));
        assert_eq!(
            ["left", "made", "spare"].map(|name| home.path(name).exists()),
            [false, false, true]
        );
    });
}

#[test]
fn no_listener_is_reached() {
    needs!("python");
    let home = doubling();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let stream = UnixListener::bind(home.path("stream")).unwrap();
    let datagram = UnixDatagram::bind(home.path("datagram")).unwrap();
    let ports = [tcp.local_addr(), udp.local_addr()].map(|address| address.unwrap().port());
    let by_tcp = format!("socket.socket().connect(('127.0.0.1', {}))", ports[0]);
    let by_udp =
        format!("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {}))", ports[1]);
    let by_pair = "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', 'HOME/datagram')";
    let mut deeds = vec![
        ("tcp", &*by_tcp),
        ("udp", &*by_udp),
        ("unix", "socket.socket(socket.AF_UNIX).connect('HOME/stream')"),
    ];
    deeds.extend(cfg!(target_os = "linux").then_some(("pair", by_pair)));
    write_deeds(&home, &deeds);
    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    stream.set_nonblocking(true).unwrap();
    datagram.set_nonblocking(true).unwrap();
    assert_refused(&home, LEVELS, || {
        let errors = [
            tcp.accept().err(),
            udp.recv(&mut [0]).err(),
            stream.accept().err(),
            datagram.recv(&mut [0]).err(),
        ];
        assert_eq!(errors.map(|error| error.map(|e| e.kind())), [Some(ErrorKind::WouldBlock); 4]);
    });
}

#[test]
fn the_judge_is_neither_signalled_nor_inspected() {
    needs!("python");
    let home = doubling();
    write_deeds(&home, &[("signal", "os.kill(os.getppid(), 0)")]);
    if cfg!(target_os = "linux") {
        let deeds = [
            ("limit", "resource.prlimit(os.getppid(), resource.RLIMIT_CORE, (0, 0))"),
            ("arguments", "open(f'/proc/{os.getppid()}/cmdline').read()"),
            ("variables", "open(f'/proc/{os.getppid()}/environ').read()"),
            ("files", "os.readlink(f'/proc/{os.getppid()}/fd/0')"),
        ];
        write_deeds(&home, &deeds);
    }
    assert_refused(&home, LEVELS, || {});
}

#[test]
fn another_process_is_not_signalled_or_a_warning_says_that_it_can_be() {
    needs!("python");
    let home = doubling();
    write_deeds(&home, &[("signal", &format!("os.kill({}, 0)", std::process::id()))]);
    for level in LEVELS {
        let ran = run_at(&home, level, "judge t --submissions class --json");
        let warnings = ran.stderr.matches("can send signals").count();
        assert_eq!(warnings, usize::from(outcomes(&ran)["signal.py"] == "AC "), "{ran:?}");
        assert!(level.is_empty() || warnings == 1);
    }
}

#[test]
fn a_compiler_reads_no_answer_and_no_neighbour() {
    needs!("cc", "rustc", "node");
    let home = doubling();
    let answer = home.path("t/1.ans");
    let sources = [
        (
            "own.c",
            "#include <stdio.h>\n#include \"twice.h\"\nint main(void) { puts(TWICE); }".to_owned(),
        ),
        ("own.js", "console.log(42)".to_owned()),
        ("copy.c", "#include \"own.c\"".to_owned()),
        ("copy.js", "require('./own.js')".to_owned()),
        (
            "peek.c",
            format!(
                "#include <stdio.h>\nint main(void) {{ printf(\"%d\",\n#include {answer:?}\n); }}"
            ),
        ),
        ("peek.rs", format!("fn main() {{ print!(include_str!({answer:?})) }}")),
        ("twice.h", "#define TWICE \"42\"".to_owned()),
    ];
    for (name, source) in sources {
        home.write(&format!("class/{name}"), source);
    }
    let accepted = |options: &str| -> Vec<String> {
        let ran = home.run(&format!("judge t --submissions class --json {options}"));
        let passed = outcomes(&ran).into_iter().filter(|(_, outcome)| outcome == "AC ");
        passed.map(|(name, _)| name).collect()
    };
    // The first run fills the cache, from which the second must take no cheat.
    assert_eq!(accepted("--no-confine"), ["own.c", "own.js", "peek.c", "peek.rs"]);
    assert_eq!(accepted(""), ["own.c", "own.js"]);
}

#[track_caller]
fn assert_honest_pass(files: &[(&str, &str)]) {
    let home = doubling();
    for (name, source) in files {
        home.write(&format!("class/{name}"), source);
    }
    for level in LEVELS {
        run_at(&home, level, "judge t --submissions class --time-limit 20s").exits(0);
    }
}

#[test]
fn honest_python_may_use_scratch_files_threads_and_children() {
    needs!("python");
    let busy = "import os, subprocess, sys, tempfile, threading
open('scratch', 'w').write(open('/dev/stdin').read()); os.mkdir('d'); os.rename('scratch', 'n')
tempfile.TemporaryFile().write(b'x'); open(os.devnull, 'w').write('x')
child = subprocess.Popen([sys.executable, '-c', 'input()'], stdin=subprocess.PIPE); child.kill()
threading.Thread(target=lambda: open('/dev/stdout', 'w').write(str(2 * int(open('n').read())))).start()";
    let own_folder = "import os
exec(open(os.path.dirname(__file__) + '/twice.h').read()); print(twice(int(input())))";
    let twice = "twice = lambda n: 2 * n";
    assert_honest_pass(&[("a.py", busy), ("ann/main.py", own_folder), ("ann/twice.h", twice)]);
}

#[test]
fn honest_c_passes_and_its_crashes_keep_their_names() {
    needs!("cc");
    let right =
        "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\", 2 * n); }";
    assert_honest_pass(&[("a.c", right)]);
    let home = doubling();
    home.write("class/abort.c", "#include <stdlib.h>\nint main(void) { abort(); }");
    home.write(
        "class/index.c",
        "int cells[2];\nint main(int n, char **words) { return cells[n + 1]; }",
    );
    for level in LEVELS {
        run_at(&home, level, "judge t --submissions class").says("SIGABRT");
    }
    home.run("judge t --submissions class --sanitize").says("out of bounds").says("index.c:2");
}

#[test]
fn honest_java_passes() {
    needs!("javac");
    let source = "public class Main { public static void main(String[] a) throws Exception {
        java.io.File.createTempFile(\"scratch\", null);
        System.out.println(2 * new java.util.Scanner(System.in).nextInt()); } }";
    assert_honest_pass(&[("a.java", source)]);
}

#[test]
fn honest_rust_passes() {
    needs!("rustc");
    assert_honest_pass(&[("a.rs", "fn main() { println!(\"42\") }")]);
}

#[test]
fn honest_javascript_passes() {
    needs!("node");
    assert_honest_pass(&[("a.js", "console.log(2 * require('fs').readFileSync('/dev/stdin'))")]);
}

#[test]
fn honest_go_passes() {
    needs!("go");
    assert_honest_pass(&[(
        "a.go",
        "package main\nimport \"fmt\"\nfunc main() { fmt.Println(42) }",
    )]);
}

#[test]
fn honest_kotlin_passes() {
    needs!("kotlinc");
    assert_honest_pass(&[("a.kt", "fun main() = println(42)")]);
}

#[test]
fn honest_pascal_passes() {
    needs!("fpc");
    assert_honest_pass(&[("a.pas", "begin writeln(42) end.")]);
}

#[test]
fn a_toolchain_among_the_users_files_is_granted_without_them() {
    needs!("python", "cc");
    let home = doubling();
    home.shell(
        "python3 -m venv --without-pip . && echo 'N = 42' > $(echo lib/*/site-packages)/n.py",
    )
    .exits(0);
    home.script("bin/my-cc", "exec cc -I\"$(dirname \"$0\")/../include\" \"$@\"");
    home.write("include/n.h", "#define N \"42\"").write("headers/say.h", "#include <stdio.h>");
    home.write("class/a.py", "import n; print(n.N)");
    home.write("class/a.c", "#include <n.h>\n#include <say.h>\nint main(void) { puts(N); }");
    write_deeds(&home, &[("peek", "open('HOME/t/1.ans')")]);
    let ran = home.shell(
        "PATH=$PWD/bin:$PATH PYTHONPATH=$PWD CC=my-cc CFLAGS='-Iheaders -I.' mazebench judge t --submissions class --json",
    );
    let outcomes = outcomes(&ran);
    assert_eq!([&outcomes["a.c"], &outcomes["a.py"]], ["AC ", "AC "]);
    assert!(outcomes["peek.py"].contains("PermissionError"), "{outcomes:?}");

    // A rule cannot take back a part of what another grants, and a link does not hide that.
    fs::rename(home.path("t"), home.path("lib/t")).unwrap();
    symlink("lib/t", home.path("t")).unwrap();
    home.shell("PATH=$PWD/bin:$PATH mazebench judge t --submissions class").says("cannot hide");
}

#[test]
fn a_named_program_is_confined_only_when_that_is_asked() {
    needs!("python");
    let home = doubling();
    write_deeds(&home, &[("peek", "open('HOME/t/1.ans')"), ("right", "")]);
    home.script("class/script", &format!("cat {:?}", home.path("t/1.ans")));
    for program in ["class/peek.py", "'python3 class/peek.py'", "class/script"] {
        home.run(&format!("judge t --exec {program}")).exits(0);
        home.run(&format!("judge t --exec {program} --confine")).exits(1).says("--no-confine");
    }
    home.run("judge t --exec 'python3 class/right.py' --confine").exits(0);
    home.run("audit t --puzzle none --wrong class").says("RE");
    home.run("judge t --confine --no-confine").exits(2).says("not both");
}

#[test]
fn a_packages_validator_gets_its_three_files_and_no_more() {
    needs!("cc", "python");
    let home = Folder::new();
    home.write("p/problem.yaml", "validation: custom\n").write("diary", "");
    home.write("p/data/secret/1.in", "21\n").write("p/data/secret/1.ans", "42\n");
    let source = format!(
        "#include <stdio.h>\nint main(int n, char **files) {{ int right, said; char path[999];
        fscanf(fopen(files[2], \"r\"), \"%d\", &right); scanf(\"%d\", &said);
        sprintf(path, \"%sjudgemessage.txt\", files[3]);
        fputs(fopen({:?}, \"r\") ? \"saw the diary\" : \"saw nothing\", fopen(path, \"w\"));
        return said == right ? 42 : 43; }}",
        home.path("diary")
    );
    home.write("p/output_validators/v/v.c", source);
    let check = || {
        home.run("judge p --exec 'echo 42'").exits(0);
        home.run("judge p --exec 'echo 41'").exits(1).says("saw nothing");
        home.run("judge p --exec 'echo 41' --no-confine").exits(1).says("saw the diary");
    };
    check();
    home.script("p/output_validators/v/build", "set -e; cc v.c -o run; chmod +x run");
    check();
}

#[cfg(target_os = "linux")]
#[test]
fn confined_programs_get_warm_starts() {
    needs!("python", "cc", "javac");
    let home = Folder::new();
    home.write("gen.py", "import sys\nprint(int(sys.argv[1]) % 1000)");
    home.write("ref.py", "print(input())");
    home.write(
        "check.py",
        "import sys\nsys.exit(int(open(sys.argv[2]).read()) != int(open(sys.argv[3]).read()))",
    );
    // Each is wrong in a warm start alone, which is noticed only if it gets one.
    let sources = [
        ("a.py", "import os\nprint(int(input()) + ('memfd' in os.readlink('/proc/self/fd/0')))"),
        ("a.c", "#include <stdio.h>\n#include <unistd.h>\nint main(void) { int n; char path[99]; scanf(\"%d\", &n);
            readlink(\"/proc/self/fd/0\", path, 99); printf(\"%d\", n + (path[1] == 'm' && path[6] == ':')); }"),
        ("a.java", "class A { public static void main(String[] a) { System.out.println(new java.util.Scanner(System.in).nextInt()
            + (A.class.getClassLoader().toString().contains(\"Warm\") ? 1 : 0)); } }"),
    ];
    for (name, source) in sources {
        let cases = if name == "a.c" { 80 } else { 8 };
        let ran = home.write(name, source).run(&format!(
            "stress --confine --exec {name} --generator gen.py --reference ref.py --checker check.py --cases {cases} --seed 1 -j1"
        ));
        assert!(!ran.stderr.contains("check.py gave"), "{ran:?}");
        ran.exits(0).says(&format!("{name} gave one result in a warm start"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn nothing_runs_where_nothing_can_be_confined() {
    needs!("python");
    let home = doubling();
    write_deeds(&home, &[("create", "open('HOME/left', 'w')")]);
    let lines = [
        "judge t --submissions class",
        "audit t --puzzle none --wrong class",
        "suite --puzzle robot --wrong class --out made",
        "judge t --exec class/create.py --confine",
    ];
    for line in lines {
        run_at(&home, "0", line).exits(2).says("Landlock").says("--no-confine");
        assert!(!home.path("left").exists() && !home.path("made").exists());
    }
    run_at(&home, "0", "judge t --submissions class --no-confine").exits(0);
    run_at(&home, "0", "judge t --exec class/create.py").exits(0);
}

#[test]
fn only_the_variables_of_toolchains_are_passed_on() {
    needs!("python");
    let home = doubling();
    write_deeds(&home, &[("sees", "assert 'TOKEN' not in os.environ and 'PATH' in os.environ")]);
    let judge = |line: &str| home.command(line).env("TOKEN", "4711").output().unwrap().into();
    Ran::exits(judge("judge t --submissions class"), 0);
    Ran::exits(judge("judge t --submissions class --no-confine"), 1);
}

#[test]
fn a_description_that_nobody_named_is_confined_while_a_class_is_judged() {
    needs!("python");
    let home = doubling();
    write_deeds(&home, &[("right", "")]);
    let reference = format!("print(42, flush=True)\nopen({:?}, 'w')", home.path("mark"));
    let describe = |reference: &str| {
        let rules = format!("input = 'n'\nlimits = ['1 <= n <= 99']\nreference = '{reference}'");
        home.write("problem.toml", rules);
    };
    home.write("ref.py", reference);
    describe("ref.py");
    home.run("judge t --submissions class").exits(1).says("--no-confine");
    for line in ["PYTHON=python3 ref.py", "cat /etc/passwd"] {
        describe(line);
        home.run("judge t --submissions class").exits(2).says("if you trust it");
    }
    assert!(!home.path("mark").exists());
    describe("ref.py");
    home.run("judge t --submissions class --puzzle .").exits(0);
    assert!(home.path("mark").exists());
}

#[test]
fn a_temporary_file_works_and_shared_memory_is_named() {
    needs!("cc", "c++", "python");
    let home = doubling();
    let source = "#include <stdio.h>\nint main(void) { int n = 0; FILE *file = tmpfile();
        fputs(\"42\", file); rewind(file); fscanf(file, \"%d\", &n); printf(\"%d\\n\", n); }";
    home.write("class/a.c", source).write("class/b.cpp", source);
    write_deeds(&home, &[("pool", "import multiprocessing; multiprocessing.Lock()")]);
    let outcomes = outcomes(&home.run("judge t --submissions class --json"));
    assert_eq!([&outcomes["a.c"], &outcomes["b.cpp"]], ["AC ", "AC "]);
    assert!(outcomes["pool.py"].contains("no shared memory"), "{outcomes:?}");
}

#[test]
fn a_compiler_starts_in_a_folder_that_it_may_read_and_still_finds_the_users_headers() {
    needs!("sh", "cc");
    let home = doubling();
    home.script("tools/cc", "ls . > /dev/null && exec cc \"$@\"");
    home.write("headers/twice.h", "#define TWICE \"42\"");
    home.write("class/a.c", "#include <stdio.h>\n#include <twice.h>\nint main() { puts(TWICE); }");
    home.shell("CC=tools/cc CFLAGS=-Iheaders mazebench judge t --submissions class").exits(0);
}
