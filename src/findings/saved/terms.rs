//! The options with which a program was run when it failed. Without them, it might pass unmended.

use serde::{Deserialize, Serialize};
use std::time::Duration;

use crate::config::Choices;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Terms {
    time_limit_us: Option<u64>,
    memory_limit: Option<u64>,
    stack_limit: Option<u64>,
    output_limit: Option<u64>,
    file_io: Option<String>,
    input_file: Option<String>,
    output_file: Option<String>,
    raw: bool,
    sanitize: bool,
    lenient: bool,
}

impl Terms {
    pub(super) fn of(choices: &Choices) -> Self {
        Self {
            time_limit_us: choices.settings.time_limit.map(|time| time.as_micros() as u64),
            memory_limit: choices.settings.memory_limit,
            stack_limit: choices.settings.stack_limit,
            output_limit: choices.output_limit,
            file_io: choices.file_io.clone(),
            input_file: choices.input_file.clone(),
            output_file: choices.output_file.clone(),
            raw: choices.raw,
            sanitize: choices.sanitize,
            lenient: choices.lenient,
        }
    }

    /// Fills in what the user has not chosen this time.
    pub(super) fn complete(&self, choices: &mut Choices) {
        let settings = &mut choices.settings;
        settings.time_limit = settings.time_limit.or(self.time_limit_us.map(Duration::from_micros));
        settings.memory_limit = settings.memory_limit.or(self.memory_limit);
        settings.stack_limit = settings.stack_limit.or(self.stack_limit);
        choices.output_limit = choices.output_limit.or(self.output_limit);
        if choices.file_io.is_none()
            && choices.input_file.is_none()
            && choices.output_file.is_none()
        {
            // A name with a folder in it would lead out of the program's private one.
            let plain =
                |name: &Option<String>| name.clone().filter(|name| !name.contains(['/', '\\']));
            choices.file_io = plain(&self.file_io);
            choices.input_file = plain(&self.input_file);
            choices.output_file = plain(&self.output_file);
        }
        choices.raw |= self.raw;
        choices.sanitize |= self.sanitize;
        choices.lenient |= self.lenient;
    }
}
