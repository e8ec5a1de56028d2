//! Command lines for the user to run again.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::time::Duration;

use crate::system::shell;
use crate::text::Name;

/// The environment variables that change a result.
const SETTINGS: [&str; 6] = ["CC", "CFLAGS", "CXX", "CXXFLAGS", "PYTHON", "MAZEBENCH_PORTABLE"];

/// Arguments as they would be typed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments(Vec<OsString>);

impl Arguments {
    pub fn word(&mut self, word: impl Into<OsString>) {
        self.0.push(word.into());
    }

    pub fn flag(&mut self, name: &str, is_set: bool) {
        if is_set {
            self.word(name);
        }
    }

    pub fn option(&mut self, name: &str, value: Option<impl Display>) {
        self.named(name, value.map(|value| value.to_string()));
    }

    /// An option whose value is a path or a command, and need not be UTF-8.
    pub fn named(&mut self, name: &str, value: Option<impl AsRef<OsStr>>) {
        let Some(value) = value else { return };
        let value = value.as_ref();
        if value.as_encoded_bytes().starts_with(b"-") {
            self.word([OsStr::new(name), value].join(OsStr::new("=")));
        } else {
            self.word(name);
            self.word(value);
        }
    }

    pub fn duration(&mut self, name: &str, value: Option<Duration>) {
        self.option(name, value.map(humantime::format_duration));
    }

    pub fn bytes(&mut self, name: &str, value: Option<u64>) {
        let in_units = |bytes: u64| match bytes % (1 << 20) {
            0 => format!("{}M", bytes >> 20),
            _ => format!("{bytes}B"),
        };
        self.option(name, value.map(in_units));
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn spelled(&self) -> Vec<String> {
        self.0.iter().map(Name::spelled).collect()
    }

    /// One line that a shell will split into these arguments again, for this same program.
    pub fn command_line(&self) -> String {
        let set = |&name: &&'static str| Some((name, std::env::var_os(name)?));
        let variables: Vec<_> = SETTINGS.iter().filter_map(set).collect();
        let program = std::env::args_os().next().unwrap_or_else(|| "mazebench".into());
        shell::join(&variables, &[&[program], &self.0[..]].concat())
    }
}
