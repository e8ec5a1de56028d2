//! Snapshots of every help page and of one report of each kind. `cargo insta review` shows a change.

use super::Folder;
use super::manual::COMMANDS;

#[test]
fn help_pages() {
    let home = Folder::new();
    let page = |line: &str| home.run(line).exits(0).stdout.replace("mazebench.exe", "mazebench");
    insta::assert_snapshot!("help", page("--help"));
    for command in COMMANDS.split(' ') {
        insta::assert_snapshot!(format!("help-{command}"), page(&format!("{command} --help")));
    }
}

/// The reports are stored ones, so that no time in them changes.
#[test]
fn reports() {
    let home = Folder::new();
    home.copy("tests/data/format-1").copy("tests/data/reports");
    let released = ["audit", "bench", "fuzz", "judge", "stress"].map(|kind| ("format-1", kind));
    let others = ["class", "question", "shrink", "slowest"].map(|kind| ("reports", kind));
    for (folder, kind) in released.into_iter().chain(others) {
        let ran = home.run(&format!("report tests/data/{folder}/{kind}.json"));
        let text = format!("{}exit status {}", ran.stdout, ran.status);
        insta::assert_snapshot!(format!("report-{kind}"), text);
    }
}
