//! Starts the built binary, on this machine or in an emulator.

use std::io::Write;
use std::process::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_mazebench");

/// The words of cargo's runner, if the tests are run in one that must start every process. Wine
/// starts Windows programs by itself.
pub fn emulator() -> Option<Vec<String>> {
    let prefix = format!("CARGO_TARGET_{}_", std::env::consts::ARCH.to_uppercase());
    let is_runner = |name: &str| name.starts_with(&prefix) && name.ends_with("_RUNNER");
    let (_, runner) = std::env::vars_os().find(|(name, _)| name.to_str().is_some_and(is_runner))?;
    let words = runner.to_str()?.split_whitespace().map(str::to_owned).collect();
    cfg!(unix).then_some(words)
}

pub fn mazebench() -> Command {
    let Some(emulator) = emulator() else { return Command::new(BINARY) };
    let mut command = Command::new(&emulator[0]);
    command.args(&emulator[1..]).arg(BINARY);
    command
}

/// Goes past the test runner's capture.
pub fn say_skipped(why: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::stderr().write_all(format!("skipped {test}: {why}\n").as_bytes()).unwrap();
}
