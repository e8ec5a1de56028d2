//! Knows when a program fails only because this machine lacks a library, which a judge may have.

use std::sync::LazyLock;

use regex_lite::Regex;

/// What GCC or Clang, javac, Python and Node.js say, each with what is missing and the remedy.
const COMPLAINTS: [(&str, &str, &str); 4] = [
    (
        r"fatal error: (?:(\S+): No such file or directory|'(\S+)' file not found)",
        "header",
        "Name the folder that has it, as in CXXFLAGS=-I/path/to/library (CFLAGS for C).",
    ),
    (
        r"error: package ([\w.]+) does not exist",
        "package",
        "Give a command line that builds and runs the program with it.",
    ),
    (
        r"(?m)^ModuleNotFoundError: No module named '(\w+)'",
        "module",
        "Install it with pip, or name an interpreter that has it in PYTHON.",
    ),
    (
        r"Error: Cannot find module '([\w@][\w@/.-]*)'",
        "module",
        "Install it with npm, and name its folder in NODE_PATH.",
    ),
];

/// Gives what is missing and the remedy, if that is what a compiler or a runtime has `said`.
pub(super) fn library(said: &str) -> Option<String> {
    static PATTERNS: LazyLock<[Regex; COMPLAINTS.len()]> = LazyLock::new(|| {
        COMPLAINTS.map(|(pattern, ..)| Regex::new(pattern).expect("it is tested"))
    });
    PATTERNS.iter().zip(COMPLAINTS).find_map(|(pattern, (_, kind, remedy))| {
        let name = pattern.captures(said)?.iter().skip(1).flatten().next()?.as_str();
        // javac says the same of `system.out`, and of any other name that it does not know.
        let is_library = kind != "package" || name.contains('.') && !name.starts_with("java");
        is_library.then(|| format!("the {kind} {name} is missing on this machine.\n{remedy}"))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_library_is_said_to_be_missing() {
        let rows = [
            (
                "a.cpp:1:10: fatal error: atcoder/all: No such file or directory",
                Some("header atcoder/all"),
            ),
            (
                "a.cpp:1:10: fatal error: 'bits/stdc++.h' file not found",
                Some("header bits/stdc++.h"),
            ),
            (
                "A.java:1: error: package edu.princeton does not exist",
                Some("package edu.princeton"),
            ),
            ("ModuleNotFoundError: No module named 'numpy'", Some("module numpy")),
            ("Error: Cannot find module 'lodash'", Some("module lodash")),
            ("A.java:3: error: package system does not exist", None),
            ("Error: Cannot find module './own.js'", None),
        ];
        for (said, wanted) in rows {
            let found = super::library(said);
            let named =
                found.as_deref().and_then(|text| text.strip_prefix("the ")?.split(" is ").next());
            assert_eq!(named, wanted);
        }
    }
}
