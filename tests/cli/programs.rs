//! Each verdict from a real child process.

use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Desk, ROBOT_ANS, ROBOT_IN, ROOT, Ran};

/// One test, and the program `./bad`.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("t/1.in", ROBOT_IN).write("t/1.ans", ROBOT_ANS);
    let built = Command::new("cc")
        .arg(format!("{ROOT}/tests/data/misbehave.c"))
        .arg("-o")
        .arg(desk.path("bad"))
        .status();
    assert!(built.unwrap().success());
    desk
}

#[track_caller]
fn assert_verdict(desk: &Desk, options: &str, verdict: &str, reason: &str) {
    let report =
        desk.run(&format!("judge t --json {options}")).exits(i32::from(verdict != "AC")).json();
    let file = &report["files"][0];
    assert!(
        file["verdict"] == verdict && file["reason"].as_str().unwrap_or("").contains(reason),
        "{options}: {file}"
    );
}

fn signal(name: &str, pid: &str) -> bool {
    Command::new("sh")
        .args(["-c", &format!("kill -{name} {pid}")])
        .stderr(Stdio::null())
        .status()
        .unwrap()
        .success()
}

#[test]
fn right_programs_pass_however_oddly_they_run() {
    let desk = desk();
    for how in ["", "recurse", "chatter", "crlf"] {
        assert_verdict(&desk, &format!("--exec './bad {how}'"), "AC", "");
    }
    assert_verdict(&desk, "--exec './bad files' --file-io robot", "AC", "");
    assert_verdict(&desk, "--exec 'sh -c \"./bad files\"' --file-io robot", "AC", "");
    assert!(!desk.path("robot.out").exists());
    assert_verdict(&desk, "--exec './bad split' --lenient", "AC", "");
    assert_verdict(&desk, "--exec './bad slow-once' --time-limit 300ms", "AC", "");
}

#[test]
fn wrong_programs_get_their_verdict() {
    let desk = desk();
    assert_verdict(&desk, "--exec './bad split'", "PE", "line 1");
    assert_verdict(&desk, "--exec './bad binary'", "WA", "\\xff\\xfe\\u{1b}");
    assert_verdict(&desk, "--exec ./bad --file-io robot", "WA", "no file robot.out");
    assert_verdict(&desk, "--exec './bad crash'", "RE", "SIGSEGV");
    assert_verdict(&desk, "--exec './bad status'", "RE", "status 3");
    assert_verdict(&desk, "--exec './bad flood' --output-limit 1M", "OLE", "1 MiB");
    assert_verdict(
        &desk,
        "--exec './bad hog' --memory-limit 256M --time-limit 20s",
        "MLE",
        "256 MiB",
    );
    for how in ["sleep", "ignore-term", "spin-in-child"] {
        assert_verdict(&desk, &format!("--exec './bad {how}' --time-limit 100ms"), "TLE", "");
    }
    assert!(!signal("0", &desk.read("pid")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_stray_child_is_ended_and_memory_is_the_programs_own() {
    let desk = desk();
    let report = desk.run("judge t --json --exec './bad daemon'").exits(0).json();
    assert!(!signal("0", &desk.read("pid")));
    assert!(report["files"][0]["memory_kib"].as_u64().unwrap() < 16 << 10);
}

#[test]
fn source_files_are_built_and_missing_things_are_named() {
    let desk = desk();
    desk.write("my sol.c", "#include <stdio.h>\nint main(void) { puts(\"3 2\"); }")
        .write("sol.py", "print(3, 2)");
    desk.write("sol.rs", "fn main() { println!(\"3 2\") }")
        .write("flag.cpp", "#include <cstdio>\nint main() { std::printf(\"3 %d\", COUNT); }");
    for source in ["'my sol.c'", "sol.py", "sol.rs"] {
        assert_verdict(&desk, &format!("--exec {source}"), "AC", "");
    }
    assert_verdict(&desk, "--exec flag.cpp", "CE", "COUNT");
    let with = |name: &str, value: &str| {
        Ran::from(desk.command("judge t --exec flag.cpp").env(name, value).output().unwrap())
    };
    with("CXXFLAGS", "-DCOUNT=2").exits(0);
    with("CXX", "no-such-compiler").exits(2).says("cannot find no-such-compiler");
    desk.run("judge t --exec ./nothing").exits(2).says("cannot find the program ./nothing");
}

#[test]
fn ctrl_c_kills_what_runs_and_sums_up() {
    for command in ["judge t", "stress --puzzle robot"] {
        let desk = desk();
        let child = desk
            .command(&format!("{command} --exec './bad sleep' --time-limit 100s --jobs 1"))
            .spawn()
            .unwrap();
        while !desk.path("pid").exists() {
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(signal("INT", &child.id().to_string()));
        Ran::from(child.wait_with_output().unwrap()).exits(130).says("Interrupted");
        assert!(!signal("0", &desk.read("pid")));
    }
}
