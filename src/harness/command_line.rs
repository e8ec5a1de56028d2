//! Command lines for the user to run again.

use std::fmt::Display;
use std::time::Duration;

/// The environment variables that change a result.
const SETTINGS: [&str; 5] = ["CC", "CFLAGS", "CXX", "CXXFLAGS", "MAZEBENCH_PORTABLE"];

/// Arguments as they would be typed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments(pub Vec<String>);

impl Arguments {
    pub fn word(&mut self, word: impl Display) {
        self.0.push(word.to_string());
    }

    pub fn flag(&mut self, name: &str, is_set: bool) {
        if is_set {
            self.word(name);
        }
    }

    pub fn option(&mut self, name: &str, value: Option<impl Display>) {
        let Some(value) = value.map(|value| value.to_string()) else { return };
        if value.starts_with('-') {
            self.word(format!("{name}={value}"));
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

    /// One line that a shell will split into these arguments again, for this same program.
    pub fn command_line(&self) -> String {
        let mut words = Vec::new();
        for name in SETTINGS {
            if let Ok(value) = std::env::var(name) {
                words.push(format!("{name}={}", quoted(&value)));
            }
        }
        let program = std::env::args_os().next().unwrap_or_else(|| "mazebench".into());
        words.push(quoted(&program.to_string_lossy()));
        words.extend(self.0.iter().map(|word| quoted(word)));
        words.join(" ")
    }
}

fn quoted(word: &str) -> String {
    if !word.contains(char::is_control) {
        return shlex::try_quote(word).unwrap_or_default().into_owned();
    }
    // Reports escape control characters, so they are spelled in the form that a shell undoes.
    let escaped = |character: char| match character {
        '\\' | '\'' => format!("\\{character}"),
        _ if character.is_control() => {
            character.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect()
        }
        _ => character.to_string(),
    };
    format!("$'{}'", word.chars().map(escaped).collect::<String>())
}
