//! Skips a test that needs what this machine lacks, and says so. This is the only way in which a
//! test may leave out an assertion, and `.ci/run` allows only the skips in `.ci/skipped-tests`.

use std::process::Command;

use super::common::{emulator, say_skipped};

/// Starts a test that runs programs, and names the tools that it needs for that.
macro_rules! needs {
    ($($tool:literal),*) => {
        if !$crate::tools::has(&[$($tool),*]) {
            return;
        }
    };
}

/// Some compilers lack their libraries, and some systems cannot run what those build.
fn has_sanitizers() -> bool {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("empty.c"), folder.path().join("empty"));
    std::fs::write(&source, "int main(void) { return 0; }").unwrap();
    let succeeds = |command: &mut Command| command.output().is_ok_and(|ran| ran.status.success());
    let flags = ["-fsanitize=address,undefined", "-no-pie", "-o"];
    succeeds(Command::new("cc").args(flags).arg(&program).arg(&source))
        && succeeds(Command::new(&program).env("ASAN_OPTIONS", "detect_leaks=0"))
}

fn is_installed(tool: &str) -> bool {
    let names: &[&str] = match tool {
        // Git's shell on Windows cannot make a script a program.
        "sh" => return cfg!(unix),
        "sanitizers" => return has_sanitizers(),
        "cc" => &["cc", "gcc"],
        "c++" => &["c++", "g++"],
        "python" if cfg!(windows) => &["py"],
        "python" => &["python3"],
        _ => &[tool],
    };
    let suffixes: &[&str] = if cfg!(windows) { &["exe", "bat"] } else { &[""] };
    let path = std::env::var_os("PATH").unwrap();
    std::env::split_paths(&path).any(|folder| {
        let is_there = |name: &&str| {
            suffixes.iter().any(|suffix| folder.join(name).with_extension(suffix).is_file())
        };
        names.iter().any(is_there)
    })
}

pub(super) fn has(tools: &[&str]) -> bool {
    if emulator().is_some() {
        say_skipped("an emulated process cannot start another");
        return false;
    }
    let missing = tools.iter().find(|tool| !is_installed(tool));
    missing.inspect(|tool| say_skipped(&format!("{tool} is not installed"))).is_none()
}
