//! The built binary, used as people use it.

#[macro_use]
mod tools;

#[path = "../common/mod.rs"]
mod common;

mod benchmarks;
mod classes;
mod confinement;
mod courses;
mod described;
mod failures;
mod files;
mod fuzzing;
mod judging;
mod jury;
mod languages;
mod layers;
mod manual;
mod mutants;
mod other_problems;
mod packages;
mod power;
mod programs;
mod questions;
mod reports;
mod scoring;
mod self_checks;
mod snapshots;
mod solving;
mod stressing;
mod suites;
mod surroundings;
mod usage;
mod warm;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use self::common::BINARY;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const ROBOT_IN: &str = "2 2\nWX\n..\n0 0\n";
const ROBOT_ANS: &str = "3 2\n";

/// An empty folder to work in.
struct Folder(TempDir);

#[derive(Debug)]
struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split as a shell would split it, and `mazebench` is on the path.
    fn command(&self, line: &str) -> Command {
        let mut path = vec![Path::new(BINARY).parent().unwrap().to_owned()];
        if cfg!(windows) {
            self.write(".bin/echo.cmd", "@echo %*").write(".bin/false.cmd", "@exit /b 1");
            path.push(self.path(".bin"));
        }
        path.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
        let path = std::env::join_paths(path).unwrap();
        let mut command = common::mazebench();
        command
            .args(cfg!(windows).then_some("--no-confine").filter(|_| !line.is_empty()))
            .args(shlex::split(line).unwrap())
            .current_dir(self.0.path())
            .env("PATH", path)
            .env("MAZEBENCH_CACHE", self.path(".cache"))
            .env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// One robot test, in `t`.
    fn with_a_test() -> Self {
        let home = Self::new();
        home.write("t/1.in", ROBOT_IN).write("t/1.ans", ROBOT_ANS);
        home
    }

    /// Copies a folder of the repository here.
    fn copy(&self, folder: &str) -> &Self {
        for found in walkdir::WalkDir::new(Path::new(ROOT).join(folder)) {
            let path = found.unwrap().into_path();
            if path.is_file() {
                self.write(
                    path.strip_prefix(ROOT).unwrap().to_str().unwrap(),
                    fs::read(&path).unwrap(),
                );
            }
        }
        self
    }

    fn script(&self, name: &str, text: &str) -> &Self {
        self.write(name, format!("#!/bin/sh\n{text}\n"));
        #[cfg(unix)]
        fs::set_permissions(self.path(name), std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
        self
    }

    /// Runs a line of bash, for what needs pipes, limits or names that are not UTF-8.
    fn shell(&self, line: &str) -> Ran {
        let model = self.command("");
        let environment = model.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let mut shell = Command::new("bash");
        shell
            .args(["-c", line])
            .envs(environment)
            .current_dir(self.0.path())
            .output()
            .unwrap()
            .into()
    }

    fn run(&self, line: &str) -> Ran {
        self.feed(line, "")
    }

    fn feed(&self, line: &str, stdin: &str) -> Ran {
        let mut child = self.command(line).spawn().unwrap();
        // A command that fails early has closed its stdin, which the test then notices otherwise.
        let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
        child.wait_with_output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        let unwrapped = self.unwrapped();
        assert!(
            [&self.stdout, &unwrapped, &self.stderr].iter().any(|text| text.contains(words)),
            "no {words:?} in {}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Gives stdout with the long lines that a report breaks whole again.
    fn unwrapped(&self) -> String {
        self.stdout.replace("\n  ", " ")
    }

    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
