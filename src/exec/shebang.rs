//! The `#!` line of a script, which names its interpreter.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::command::find_on_path;
use crate::text::Name;

const MAX_LINE_BYTES: u64 = 256;

/// It has no words if the script has no such line.
pub(crate) struct Shebang(Vec<String>);

impl Shebang {
    /// As for the system, a carriage return is part of the last word.
    pub fn of_text(text: &str) -> Self {
        let line = text.strip_prefix("#!").and_then(|rest| rest.split('\n').next());
        let words = line.unwrap_or_default().split([' ', '\t']).filter(|word| !word.is_empty());
        Self(words.map(str::to_owned).collect())
    }

    pub(super) fn of_file(script: &Path) -> Self {
        let mut start = Vec::new();
        let read = |file: File| file.take(MAX_LINE_BYTES).read_to_end(&mut start);
        let _ = File::open(script).and_then(read);
        Self::of_text(&String::from_utf8_lossy(&start))
    }

    pub(super) fn words(&self) -> &[String] {
        &self.0
    }

    /// None if there is none, or if `env` has options or variables that may change which it is.
    fn interpreter(&self) -> Option<&str> {
        let (first, rest) = self.0.split_first()?;
        if !Path::new(first).ends_with("env") {
            return Some(first);
        }
        rest.first()
            .map(String::as_str)
            .filter(|word| !word.starts_with('-') && !word.contains('='))
    }

    /// Says why the system cannot start the script, which `env` would report as the script's own crash.
    pub(super) fn fault(&self) -> Option<String> {
        let name = self.interpreter().filter(|name| find_on_path(name.as_ref()).is_none())?;
        Some(match name.ends_with('\r') {
            true => "its #! line ends in CRLF; save it with LF".to_owned(),
            false => format!("cannot find {}, which its #! line names", name.shown()),
        })
    }

    pub fn names_python_2(&self) -> bool {
        self.0.iter().any(|word| word.contains("python2"))
    }
}
