//! Holds the source to what `docs/architecture.md` says of it.

use std::fs;
use std::path::{Path, PathBuf};

use super::ROOT;

/// Lists the folders in the order of the page's first table.
fn folders() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| `"));
    let first_cells = rows.map_while(|row| row.split('|').nth(1));
    first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
}

/// Gives each source file of a folder, without its unit tests.
fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let source = |found: walkdir::Result<walkdir::DirEntry>| {
        let path = found.unwrap().into_path();
        let text = fs::read_to_string(&path).ok()?;
        Some((path, text.split("#[cfg(test)]\nmod tests {").next()?.to_owned()))
    };
    let folder = Path::new(ROOT).join("src").join(folder);
    let sources: Vec<_> = walkdir::WalkDir::new(folder).into_iter().filter_map(source).collect();
    assert!(!sources.is_empty());
    sources
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let folders = folders();
    assert_eq!(folders.last().unwrap(), "cli");
    for (place, folder) in folders.iter().enumerate() {
        for (path, code) in sources(folder) {
            for later in &folders[place + 1..] {
                assert!(!code.contains(&format!("crate::{later}::")), "{path:?} uses {later}");
            }
        }
    }
}

/// A program can be run only with a `Job`. Findings are private to the jury already.
#[test]
fn nothing_above_the_jury_runs_a_program_under_test_or_makes_a_verdict() {
    let above = folders().into_iter().skip_while(|folder| folder != "jury").skip(1);
    for folder in above {
        // A submission that breaks a package's rules gets its CE there, and is never run.
        let may_refuse = |path: &Path| path.ends_with("config/submissions.rs");
        for (path, code) in sources(&folder) {
            let words: Vec<&str> = code.split(|each: char| !each.is_alphanumeric()).collect();
            assert!(!words.contains(&"Job"), "{path:?} runs a program");
            assert!(
                !code.contains("Rejection::new") || may_refuse(&path),
                "{path:?} makes a verdict"
            );
        }
    }
}

#[test]
fn a_judge_error_is_never_spelt_out_by_hand() {
    for (path, code) in folders().iter().flat_map(|folder| sources(folder)) {
        assert!(!code.contains("\"JE:"), "{path:?} should use JudgeError");
    }
}
