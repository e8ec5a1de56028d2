//! Each verdict from a real child process.

use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Folder, ROOT, Ran};

/// One test, and the program `./bad`.
fn home() -> Folder {
    let home = Folder::with_a_test();
    let built = Command::new("cc")
        .arg(format!("{ROOT}/tests/data/misbehave.c"))
        .arg("-o")
        .arg(home.path("bad"))
        .status();
    assert!(built.unwrap().success());
    home
}

#[track_caller]
fn assert_verdict(home: &Folder, options: &str, verdict: &str, reason: &str) {
    let report =
        home.run(&format!("judge t --json {options}")).exits(i32::from(verdict != "AC")).json();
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
    needs!("sh", "cc");
    let home = home();
    for how in ["", "recurse", "chatter", "crlf"] {
        assert_verdict(&home, &format!("--exec './bad {how}'"), "AC", "");
    }
    assert_verdict(&home, "--exec './bad files' --file-io robot", "AC", "");
    assert_verdict(&home, "--exec 'sh -c \"./bad files\"' --file-io robot", "AC", "");
    assert!(!home.path("robot.out").exists());
    assert_verdict(&home, "--exec './bad split' --lenient", "AC", "");
    assert_verdict(&home, "--exec './bad slow-once' --time-limit 300ms", "AC", "");
}

#[test]
fn wrong_programs_get_their_verdict() {
    needs!("sh", "cc");
    let home = home();
    assert_verdict(&home, "--exec './bad split'", "PE", "line 1");
    assert_verdict(&home, "--exec './bad binary'", "WA", "\\xff\\xfe\\u{1b}");
    assert_verdict(&home, "--exec ./bad --output-file robot.out", "WA", "no file robot.out");
    assert_verdict(&home, "--exec './bad crash'", "RE", "SIGSEGV");
    assert_verdict(&home, "--exec './bad recurse' --stack-limit 8M", "RE", "SIGSEGV");
    assert_verdict(&home, "--exec './bad status'", "RE", "status 3");
    assert_verdict(&home, "--exec './bad flood' --output-limit 1M", "OLE", "1 MiB");
    assert_verdict(
        &home,
        "--exec './bad hog' --memory-limit 256M --time-limit 20s",
        "MLE",
        "256 MiB",
    );
    for how in ["sleep", "ignore-term", "spin-in-child"] {
        assert_verdict(&home, &format!("--exec './bad {how}' --time-limit 100ms"), "TLE", "");
    }
    assert!(!signal("0", &home.read("pid")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_stray_child_is_ended_and_memory_is_the_programs_own() {
    needs!("sh", "cc");
    let home = home();
    let report = home.run("judge t --json --exec './bad daemon'").exits(0).json();
    assert!(!signal("0", &home.read("pid")));
    assert!(report["files"][0]["memory_kib"].as_u64().unwrap() < 16 << 10);
}

#[test]
#[cfg(target_os = "linux")]
fn a_parent_that_ignores_or_blocks_sigchld_changes_nothing() {
    needs!("sh", "cc", "python");
    let home = home();
    for setting in ["signal(SIGCHLD, SIG_IGN)", "pthread_sigmask(SIG_BLOCK, [SIGCHLD])"] {
        let parent = format!(
            "import os, sys; from signal import *; {setting}; os.execvp('mazebench', sys.argv)"
        );
        let judge = |how: &str| {
            home.shell(&format!("python3 -c \"{parent}\" judge t --exec './bad {how}'"))
        };
        judge("daemon").exits(0);
        assert!(!signal("0", &home.read("pid")));
        std::fs::remove_file(home.path("pid")).unwrap();
        judge("status").exits(1).says("status 3");
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn limits_and_clean_up_hold_where_the_kernel_lists_no_children() {
    needs!("sh", "cc");
    let home = home();
    home.shell(&format!("cc -shared -fPIC '{ROOT}/tests/data/no_child_lists.c' -o hide.so -ldl"))
        .exits(0);
    let judge =
        |options: &str| home.shell(&format!("LD_PRELOAD=$PWD/hide.so mazebench judge t {options}"));
    judge("--exec './bad daemon'").exits(0);
    assert!(!signal("0", &home.read("pid")) && home.path("hidden").exists());
    judge("--exec './bad spin-in-child' --time-limit 100ms").exits(1).says("used more than 100ms");
}

#[test]
fn source_files_are_built_and_missing_things_are_named() {
    needs!("sh", "cc", "c++", "python", "rustc");
    let home = home();
    home.write("my sol.c", "#include <stdio.h>\nint main(void) { puts(\"3 2\"); }")
        .write("sol.py", "print(3, 2)");
    home.write("sol.rs", "fn main() { println!(\"3 2\") }")
        .write("flag.cpp", "#include <cstdio>\nint main() { std::printf(\"3 %d\", COUNT); }");
    for source in ["'my sol.c'", "sol.py", "sol.rs"] {
        assert_verdict(&home, &format!("--exec {source}"), "AC", "");
    }
    assert_verdict(&home, "--exec flag.cpp", "CE", "COUNT");
    let with = |name: &str, value: &str| {
        Ran::from(home.command("judge t --exec flag.cpp").env(name, value).output().unwrap())
    };
    with("CXXFLAGS", "-DCOUNT=2").exits(0);
    with("CXX", "no-such-compiler").exits(2).says("cannot find no-such-compiler");
    home.run("judge t --exec ./nothing").exits(2).says("cannot find the program ./nothing");
}

#[test]
fn ctrl_c_kills_what_runs_and_sums_up() {
    needs!("sh", "cc");
    for command in ["judge t", "stress --puzzle robot"] {
        let home = home();
        let child = home
            .command(&format!("{command} --exec './bad sleep' --time-limit 100s --jobs 1"))
            .spawn()
            .unwrap();
        while !home.path("pid").exists() {
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(signal("INT", &child.id().to_string()));
        Ran::from(child.wait_with_output().unwrap()).exits(130).says("Interrupted");
        assert!(!signal("0", &home.read("pid")));
    }
}

#[test]
fn no_signal_leaves_a_process_or_a_folder() {
    needs!("sh", "cc");
    let running = "--exec './bad sleep' --time-limit 100s";
    for (name, options) in
        [("HUP", running), ("USR1", running), ("KILL", running), ("TERM", "--exec s.c")]
    {
        let home = home();
        home.write("s.c", "").write("tmp/kept", "").script("slow-cc", "exec ./bad sleep");
        let mut command = home.command(&format!("judge t {options}"));
        let mut child =
            command.env("TMPDIR", home.path("tmp")).env("CC", "./slow-cc").spawn().unwrap();
        wait_until(|| home.path("pid").exists());
        assert!(signal(name, &child.id().to_string()));
        child.wait().unwrap();
        wait_until(|| !signal("0", &home.read("pid")));
        wait_until(|| home.path("tmp").read_dir().unwrap().count() == 1);
    }
}

#[track_caller]
fn wait_until(is_so: impl Fn() -> bool) {
    let happened = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        is_so()
    });
    assert!(happened);
}

#[test]
#[cfg(target_os = "linux")]
fn waiting_for_a_core_is_not_the_programs_time() {
    needs!("sh", "cc", "timeout", "taskset");
    let home = home();
    // With a twentieth of a core, 100 ms of work outlasts the 1.1 s that a sleeper would get.
    let crowd = "core=$(taskset -cp $$ | sed 's/.*[ ,-]//'); taskset -cp $core $$
        for _ in $(seq 20); do timeout 60 sh -c 'while :; do :; done' & done
        mazebench judge t --exec './bad work' --time-limit 400ms; status=$?
        kill $(jobs -p); exit $status";
    home.shell(crowd).exits(0);
}

#[cfg(unix)]
#[test]
fn a_script_that_env_cannot_start_is_not_accused() {
    let home = Folder::with_a_test();
    for (line, why) in [("sh\r", "ends in CRLF"), ("not-installed", "cannot find not-installed")] {
        home.script("sol", "").write("sol", format!("#!/usr/bin/env {line}\n"));
        home.run("judge t --exec ./sol").exits(2).says(why);
    }
}
