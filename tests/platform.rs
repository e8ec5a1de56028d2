//! Running programs on any system, with no compiler or shell: this executable is also the program.

mod common;

use std::fs;
use std::hint::black_box;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

/// The first argument that makes this executable a program, and not the tests.
const ACT: &str = "--act";
/// Set for a copy of it that stands in for a built source file, and so gets no arguments.
const ROLE: &str = "MAZEBENCH_TEST_ROLE";

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    match (&arguments[1..], std::env::var(ROLE)) {
        ([act, role, rest @ ..], _) if act == ACT => return play(role, rest),
        ([], Ok(role)) => return play(&role, &[]),
        _ if common::emulator().is_some() => {
            return common::say_skipped("an emulated process cannot start another");
        }
        _ => {}
    }
    let tests: [(&str, fn()); 5] = [
        ("every verdict", every_verdict),
        ("no process is left behind", no_process_is_left_behind),
        ("a built program has a large stack", a_built_program_has_a_large_stack),
        ("stress shrinks and replays", stress_shrinks_and_replays),
        ("a zip stays under --out", a_zip_stays_under_out),
    ];
    // Like the usual harness, it takes a filter.
    let filter = arguments[1..].iter().find(|argument| !argument.starts_with('-'));
    for (name, test) in tests {
        if filter.is_none_or(|filter| name.contains(filter.as_str())) {
            test();
            println!("test {name} ... ok");
        }
    }
}

fn descend(depth: usize) -> usize {
    let frame = black_box([1_u8; 200]);
    if depth == 0 { 0 } else { black_box(descend(depth - 1)) + usize::from(black_box(&frame)[0]) }
}

fn own_path() -> String {
    std::env::current_exe().unwrap().to_str().unwrap().to_owned()
}

/// Misbehaves as `role` says, and then answers the one test.
#[expect(clippy::zombie_processes, reason = "leaving a child behind is the point")]
fn play(role: &str, arguments: &[String]) {
    let start = |role: &str| {
        Command::new(own_path()).args([ACT, role]).stdin(Stdio::null()).spawn().unwrap()
    };
    match role {
        "crlf" => return print!("3 2 \r\n"),
        "wrong" => return println!("3 1"),
        "split" => return println!("3\n2"),
        "status" => std::process::exit(3),
        "deep" => assert_eq!(descend(200_000), 200_000),
        "abort" => std::process::abort(),
        "spin" => while black_box(true) {},
        "sleep" => std::thread::sleep(Duration::from_secs(600)),
        "spin-in-child" => drop(start("spin").wait()),
        "hog" => {
            let memory = black_box(vec![1_u8; 200 << 20]);
            std::thread::sleep(Duration::from_millis(100));
            drop(memory);
        }
        "flood" => while std::io::stdout().write_all(&[b'\n'; 1 << 16]).is_ok() {},
        "files" => {
            assert!(fs::read_to_string("robot.in").unwrap().starts_with("2 2"));
            return fs::write("robot.out", "3 2").unwrap();
        }
        "hold-lock" => {
            let lock = fs::File::create("lock").unwrap();
            lock.lock().unwrap();
            fs::write("locked", "").unwrap();
            std::thread::sleep(Duration::from_secs(600));
        }
        "orphan" => {
            start("hold-lock");
            while !Path::new("locked").exists() {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        "compiler" => {
            if let Some(place) = arguments.iter().position(|word| word == "-o") {
                fs::copy(own_path(), &arguments[place + 1]).unwrap();
            }
            return;
        }
        "no-route" => {
            std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
            return print!("-1\r\n");
        }
        _ => {}
    }
    println!("3 2");
}

/// A folder with one robot test, and a copy of this executable. Both have a space in their path.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::Builder::new().prefix("my files").tempdir().unwrap());
        fs::create_dir(home.0.path().join("t")).unwrap();
        fs::write(home.0.path().join("t/1.in"), "2 2\nWX\n..\n0 0\n").unwrap();
        fs::copy(own_path(), home.0.path().join(format!("my sol{}", std::env::consts::EXE_SUFFIX)))
            .unwrap();
        home
    }

    /// By its full path, and with no `.exe`.
    fn program(&self, role: &str) -> String {
        format!("\"{}\" {ACT} {role}", self.0.path().join("my sol").to_str().unwrap())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = common::mazebench();
        command.args(arguments).current_dir(self.0.path()).env("MAZEBENCH_CACHE", "off");
        command
    }

    fn judge(&self, role: &str, options: &[&str]) -> Value {
        let mut command = self.command(&["judge", "t", "--json", "--exec", &self.program(role)]);
        report(command.args(options))["files"][0].take()
    }
}

fn report(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn every_verdict() {
    let home = Home::new();
    let patient = ["--time-limit", "30s"];
    let hasty = ["--time-limit", "300ms"];
    let runs: [(&str, &[&str], &str, &str); 11] = [
        ("crlf", &patient, "AC", ""),
        ("files", &["--file-io", "robot"], "AC", ""),
        ("wrong", &patient, "WA", "counts 1 sequence"),
        ("split", &patient, "PE", "line 1"),
        ("status", &patient, "RE", "status 3"),
        ("abort", &patient, "RE", if cfg!(windows) { "crashed with" } else { "SIGABRT" }),
        ("spin", &hasty, "TLE", "used more than"),
        ("spin-in-child", &hasty, "TLE", "used more than"),
        ("sleep", &hasty, "TLE", "had not ended"),
        ("hog", &["--time-limit=30s", "--memory-limit=100M"], "MLE", "100 MiB"),
        ("flood", &["--time-limit=30s", "--output-limit=1M"], "OLE", "1 MiB"),
    ];
    for (role, options, verdict, reason) in runs {
        let file = home.judge(role, options);
        assert!(
            file["verdict"] == verdict && file["reason"].as_str().unwrap_or("").contains(reason),
            "{role}: {file}"
        );
    }
}

fn no_process_is_left_behind() {
    let home = Home::new();
    assert_eq!(home.judge("orphan", &["--time-limit", "30s"])["verdict"], "AC");
    let lock = fs::File::create(home.0.path().join("lock")).unwrap();
    let is_free = (0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        lock.try_lock().is_ok()
    });
    assert!(is_free);
}

fn a_built_program_has_a_large_stack() {
    let home = Home::new();
    fs::write(home.0.path().join("sol.c"), "").unwrap();
    let verdict = |stack: &str| {
        let mut command =
            home.command(&["judge", "t", "--json", "--exec", "sol.c", "--time-limit=30s", stack]);
        command.env("CC", home.program("compiler")).env(ROLE, "deep");
        report(&mut command)["files"][0]["verdict"].take()
    };
    assert_eq!(verdict("--stack-limit=256M"), "AC");
    // Under Wine, a program whose stack overflows ends with status 0 and no output.
    assert_ne!(verdict("--stack-limit=8M"), "AC");
}

fn stress_shrinks_and_replays() {
    let home = Home::new();
    let mut stress =
        home.command(&["stress", "--puzzle=guard", "--json", "--exec", &home.program("no-route")]);
    let failure = report(&mut stress)["puzzles"][0]["failure"].take();
    assert!(failure["verdict"] == "WA" && failure["minimal_cells"] == 4, "{failure}");
    let script = home.0.path().join("replay.cmd");
    fs::write(&script, failure["replay"].as_str().unwrap()).unwrap();
    let mut shell = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    shell.args(cfg!(windows).then_some("/c")).arg("replay.cmd");
    let replayed = shell.current_dir(home.0.path()).output().unwrap();
    assert!(String::from_utf8_lossy(&replayed.stdout).contains("WA from"), "{replayed:?}");
}

fn a_zip_stays_under_out() {
    let home = Home::new();
    let mut zip = zip::ZipWriter::new(fs::File::create(home.0.path().join("t.zip")).unwrap());
    for name in ["C:x.in", "..\\..\\y.in", "nul.in"] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"2 2\nWX\n..\n0 0\n").unwrap();
    }
    zip.finish().unwrap();
    assert!(
        home.command(&["solve", "t.zip", "--out", "answers"]).output().unwrap().status.success()
    );
    assert_eq!(fs::read_dir(home.0.path().join("answers")).unwrap().count(), 3);
}
