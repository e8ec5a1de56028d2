//! Finds what matters in a program's stderr: the error, and the user's own line.

use std::path::Path;
use std::sync::Arc;

use super::is_source;
use crate::text::{decoded, printable};

/// So much of the end is searched.
const MAX_SEARCHED_BYTES: usize = 1 << 20;
/// Up to this many lines are shown as they are.
const MAX_SHOWN_LINES: usize = 8;
const MAX_FRAMES: usize = 4;
const MAX_LINE_BYTES: usize = 2000;
const MAX_SHOWN_CHARACTERS: usize = 200;

/// Parts of the paths of runtimes and standard libraries.
const LIBRARIES: [&str; 14] = [
    "/usr/include/",
    "/usr/lib",
    "/usr/local/",
    "/include/c++/",
    "/rustc/",
    "library/",
    "/lib/python",
    "/lib/pypy",
    "java.base/",
    "at kotlin.",
    "/src/runtime/",
    "sanitizer",
    "sysdeps/",
    "/csu/",
];
const PYTHON_TRACEBACK: &str = "Traceback (most recent call last):";

/// The file that a program was built from.
#[derive(Debug)]
pub(super) struct SourceFile {
    /// As the user gave it.
    pub name: String,
    /// Without its folder. It is another if a copy was compiled.
    pub name_in_traces: String,
    pub text: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Stderr {
    pub text: Vec<u8>,
    pub(super) source: Option<Arc<SourceFile>>,
}

/// A line of source code that a line of stderr names.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Location<'a> {
    /// Without its folder.
    file: &'a str,
    line: usize,
}

/// The report of an uncaught exception, a panic, a failed assertion or a sanitizer.
struct CrashReport<'a> {
    error: String,
    /// In the user's own code, the innermost first.
    frames: Vec<Location<'a>>,
}

impl Stderr {
    pub fn has(&self, words: &str) -> bool {
        memchr::memmem::find(&self.text, words.as_bytes()).is_some()
    }

    fn lines(&self) -> Vec<String> {
        let end = &self.text[self.text.len().saturating_sub(MAX_SEARCHED_BYTES)..];
        let lines = end.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
        let lines = lines.filter(|line| !line.is_empty());
        lines
            .map(|line| printable(&line[..line.len().min(MAX_LINE_BYTES)]).replace("\\t", "  "))
            .collect()
    }

    fn crash<'a>(&self, lines: &'a [String]) -> Option<CrashReport<'a>> {
        let (error, mut trace): (String, Vec<&String>) =
            match lines.iter().rposition(|line| line.ends_with(PYTHON_TRACEBACK)) {
                Some(start) => {
                    let trace = &lines[start + 1..];
                    let end = trace.iter().position(|line| !line.starts_with(' '))?;
                    (trace[end].clone(), trace[..end].iter().rev().collect())
                }
                None => {
                    let found = |start: usize| Some((start, error_at(&lines[start..])?));
                    let (start, error) = (0..lines.len()).find_map(found)?;
                    (error, lines[start..].iter().collect())
                }
            };
        let is_source_file = |line: &str| {
            let file = location_in(line).map(|location| location.file);
            self.source.as_ref().is_some_and(|source| file == Some(&source.name_in_traces))
        };
        trace.retain(|line| {
            is_source_file(line) || !LIBRARIES.iter().any(|part| line.contains(part))
        });
        // An abort goes through the C library, whose files have no telling folder.
        if let Some(own) = trace.iter().position(|line| is_source_file(line)) {
            let is_c = |line: &&String| {
                location_in(line)
                    .is_some_and(|at| at.file.ends_with(".c") || at.file.ends_with(".cc"))
            };
            let inner: Vec<&String> = trace.drain(..own).filter(|line| !is_c(line)).collect();
            trace.splice(..0, inner);
        }
        let mut frames = Vec::new();
        // After its own stack, a sanitizer gives that of the allocation.
        let is_own_stack =
            |line: &&&String| !line.contains(" is located ") && !line.starts_with("SUMMARY: ");
        for line in trace.iter().take_while(is_own_stack) {
            // The abort that ends one report is traced in another.
            if line.contains("DEADLYSIGNAL") && !frames.is_empty() {
                break;
            }
            let location = location_in(line).filter(|location| !frames.contains(location));
            frames.extend(location.filter(|_| frames.len() < MAX_FRAMES));
        }
        Some(CrashReport { error, frames })
    }

    fn source_of(&self, location: Location) -> Option<&SourceFile> {
        self.source.as_deref().filter(|source| source.name_in_traces == location.file)
    }

    /// Such as `sol.py:3`.
    fn place(&self, location: Location) -> String {
        let file = self.source_of(location).map_or(location.file, |source| &source.name);
        format!("{file}:{}", location.line)
    }

    fn frame(&self, location: Location) -> String {
        let code = self.source_of(location).and_then(|source| {
            let text = decoded(&source.text);
            let line = text.split(|&byte| byte == b'\n').nth(location.line.checked_sub(1)?)?;
            Some(format!(": {}", printable(line.trim_ascii())))
        });
        format!("  at {}{}", self.place(location), code.unwrap_or_default())
    }

    /// The error and its place, or else the last line.
    pub fn summary(&self) -> Option<String> {
        let lines = self.lines();
        let Some(CrashReport { error, frames }) = self.crash(&lines) else {
            return lines
                .iter()
                .rfind(|line| !line.starts_with("Node.js v"))
                .map(|line| shortened(line));
        };
        let place = frames.first().map(|&frame| format!(", at {}", self.place(frame)));
        Some(shortened(&error) + &place.unwrap_or_default())
    }

    /// The error of a crash, and the user's line where it happened if the report names one.
    pub fn crash_site(&self) -> Option<(String, Option<String>)> {
        let lines = self.lines();
        let CrashReport { error, frames } = self.crash(&lines)?;
        Some((error, frames.first().map(|&frame| self.place(frame))))
    }

    /// The innermost places in a sanitizer's trace that are in no shared library, such as
    /// `0x40425c`. They tell crashes apart where no line is given.
    pub fn crash_addresses(&self) -> Vec<String> {
        let lines = self.lines();
        let frames =
            lines.iter().map(|line| line.trim_start()).filter(|line| line.starts_with('#'));
        let address = |frame: &str| {
            let (module, offset) = frame.rsplit_once('+')?;
            let is_library = module.contains(".so") || module.contains(".dylib");
            (!is_library).then(|| offset.split([')', ' ']).next().unwrap_or(offset).to_owned())
        };
        frames.filter_map(address).take(MAX_FRAMES).collect()
    }

    /// The error with the user's lines that led to it, if there is one.
    pub fn crash_report(&self) -> Option<String> {
        let lines = self.lines();
        let CrashReport { error, frames } = self.crash(&lines)?;
        let frames = frames.into_iter().map(|frame| self.frame(frame));
        let report: Vec<String> =
            [error].into_iter().chain(frames).map(|line| shortened(&line)).collect();
        Some(report.join("\n"))
    }

    /// The report of a crash, or else the last few lines.
    pub fn telling_lines(&self) -> String {
        self.crash_report().unwrap_or_else(|| {
            let lines = self.lines();
            let (earlier, last) = lines.split_at(lines.len().saturating_sub(MAX_SHOWN_LINES));
            let gap = (!earlier.is_empty()).then(|| "…".to_owned());
            let last = last.iter().map(|line| shortened(line));
            gap.into_iter().chain(last).collect::<Vec<_>>().join("\n")
        })
    }
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(MAX_SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

/// The error, if the report of one starts at the first of `lines`.
fn error_at(lines: &[String]) -> Option<String> {
    let line = lines[0].as_str();
    let next = lines.get(1).map_or("", |line| line.trim());
    let from = |marker: &str| line.find(marker).map(|start| &line[start..]);
    if let Some(report) = from("ERROR: AddressSanitizer: ") {
        let kind = report["ERROR: ".len()..].split(" on ").next()?;
        return Some(kind.split(" (pc ").next()?.to_owned());
    }
    if let Some(report) = from("Exception in thread \"") {
        return Some(report.split_once("\" ")?.1.to_owned());
    }
    if let Some(report) = from("terminate called after throwing an instance of '") {
        let exception = report.split('\'').nth(1)?;
        let what = next.strip_prefix("what():").map(|what| format!(": {}", what.trim()));
        return Some(format!("uncaught {exception}{}", what.unwrap_or_default()));
    }
    let is_rust_panic = line.contains("thread '") && line.contains(" panicked at ");
    if is_rust_panic || line.starts_with("An unhandled exception occurred") {
        return Some(if line.ends_with(':') { next } else { line }.to_owned());
    }
    if let Some(assertion) = from("Assertion ").filter(|rest| rest.contains("failed")) {
        let is_index = line.contains("operator[]") && line.contains("/c++/");
        let meaning = if is_index { "index out of range: " } else { "" };
        return Some(format!("{meaning}{}", assertion.trim_end_matches('.')));
    }
    // The debug mode of libstdc++ wraps its message, and then describes the objects.
    if let Some(end) = lines
        .iter()
        .take(MAX_SHOWN_LINES)
        .position(|line| line.starts_with("Objects involved in the operation"))
        && let Some(first) = line.strip_prefix("Error: ")
    {
        let rest = lines[1..end].iter().map(|line| line.trim());
        let message = [first].into_iter().chain(rest).collect::<Vec<_>>().join(" ");
        return Some(message.trim_end_matches('.').to_owned());
    }
    let starts = ["panic: ", "fatal error: ", "FATAL ERROR: ", "Runtime error "];
    // Node's message may take several lines, and it ends its report with its version.
    let is_named_error = line.split([':', ' ']).next().is_some_and(|name| name.ends_with("Error"));
    let is_from_node = || lines.last().is_some_and(|last| last.starts_with("Node.js v"));
    let is_javascript_error =
        line.contains("Error") && next.starts_with("at ") || is_named_error && is_from_node();
    // What was thrown is no `Error`, and follows the mark under its line.
    if line.trim() == "^" && lines.get(2).is_some_and(|after| after.contains("--trace-uncaught")) {
        return Some(format!("uncaught {next}"));
    }
    if line.starts_with("Error: Main method ") || line.starts_with("Error: Could not find or load")
    {
        return Some(line.split(", please define").next()?.to_owned());
    }
    if is_javascript_error || starts.iter().any(|start| line.starts_with(start)) {
        return Some(line.to_owned());
    }
    from("runtime error: ").map(str::to_owned)
}

fn location_in(line: &str) -> Option<Location<'_>> {
    let located = |path, number: &str| {
        let digits = number.split(|character: char| !character.is_ascii_digit()).next()?;
        let file = str::rsplit(path, ['/', '\\']).next()?;
        Some(Location { file, line: digits.parse().ok()? })
    };
    if let Some(python) = line.trim_start().strip_prefix("File \"") {
        let (path, number) = python.split_once("\", line ")?;
        return located(path, number).filter(|_| !path.starts_with('<'));
    }
    if let Some((_, pascal)) = line.split_once("  line ") {
        let (number, path) = pascal.split_once(" of ")?;
        return located(path, number);
    }
    line.match_indices(':').find_map(|(colon, _)| {
        // A path may hold spaces, so only one without a folder ends at a space.
        let before = line[..colon].rsplit('(').next()?;
        let path = if before.contains(['/', '\\']) { before } else { before.rsplit(' ').next()? };
        let is_code = is_source(Path::new(path)) || path.ends_with(".h") || path.ends_with(".hpp");
        located(path, &line[colon + 1..]).filter(|_| is_code)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(text: &str) -> String {
        Stderr { text: text.into(), source: None }.summary().unwrap()
    }

    #[test]
    fn the_error_and_the_users_line_are_found_in_each_runtime() {
        let reports = [
            (
                "debug\nTraceback (most recent call last):\n  File \"/a/sol.py\", line 9, in <module>\n    go()\n  File \"/a/sol.py\", line 4, in go\n    pick([])\n  File \"/usr/lib/python3.11/random.py\", line 373, in choice\n    raise\nIndexError: empty\n",
                "IndexError: empty, at sol.py:4",
            ),
            (
                "Exception in thread \"main\" java.util.NoSuchElementException\n\tat java.base/java.util.Scanner.next(Scanner.java:1478)\n\tat Main.main(Main.java:7)\n",
                "java.util.NoSuchElementException, at Main.java:7",
            ),
            (
                "\nthread 'main' (77) panicked at /a b/my sol.rs:3:19:\nindex out of bounds\nnote: run with\n",
                "index out of bounds, at my sol.rs:3",
            ),
            (
                "====\n==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6\nREAD of size 4\n    #0 0x4 in f(int) /a/sol.cpp:5\n==1==ABORTING\n",
                "AddressSanitizer: heap-buffer-overflow, at sol.cpp:5",
            ),
            (
                "/a/sol.c:8:3: runtime error: index 9 out of bounds\n",
                "runtime error: index 9 out of bounds, at sol.c:8",
            ),
            (
                "terminate called after throwing an instance of 'std::out_of_range'\n  what():  stoi\n",
                "uncaught std::out_of_range: stoi",
            ),
            (
                "panic: runtime error: index out of range\n\ngoroutine 1 [running]:\nmain.main()\n\t/a/main.go:6 +0x1d\n",
                "panic: runtime error: index out of range, at main.go:6",
            ),
            (
                "/a/sol.js:2\nx.y\n^\n\nTypeError: no y\n    at Object.<anonymous> (/a/sol.js:2:3)\n\nNode.js v20\n",
                "TypeError: no y, at sol.js:2",
            ),
            (
                "In function:\n  f()\n\nError: attempt to subscript container with out-of-bounds index 5, but \ncontainer only holds 2 elements.\n\nObjects involved in the operation:\n  sequence {\n  }\n",
                "attempt to subscript container with out-of-bounds index 5, but container only holds 2 elements",
            ),
            ("one\ntwo \x1b[2J\n\n", "two \\u{1b}[2J"),
        ];
        for (text, expected) in reports {
            assert_eq!(summary(text), expected);
        }
    }

    #[test]
    fn the_abort_after_a_report_adds_no_frames() {
        let text = "/a/sol.c:8:3: runtime error: bad\nAddressSanitizer:DEADLYSIGNAL\n  #0 0x1 in kill nptl/pthread_kill.c:44\n";
        let report = Stderr { text: text.into(), source: None }.crash_report();
        assert_eq!(report.unwrap(), "runtime error: bad\n  at sol.c:8");
    }
}
