//! The stored form of the settings with which a program was run when it failed. Without them, it
//! might pass unmended.

use serde::{Deserialize, Serialize};
use std::time::Duration;

use crate::exec::FileIo;
use crate::settings::{FileNames, Settings};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunOptions {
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

impl RunOptions {
    pub(super) fn of(flags: &Settings) -> Self {
        Self {
            time_limit_us: flags.time_limit.map(|time| time.as_micros() as u64),
            memory_limit: flags.memory_limit,
            stack_limit: flags.stack_limit,
            output_limit: flags.output_limit,
            file_io: flags.files.stem.clone(),
            input_file: flags.files.input.clone(),
            output_file: flags.files.output.clone(),
            raw: flags.raw,
            sanitize: flags.sanitize,
            lenient: flags.lenient,
        }
    }

    pub(super) fn settings(&self) -> Settings {
        // Another name could lead out of the program's private folder.
        let plain = |name: &Option<String>| name.clone().filter(|name| FileIo::is_allowed(name));
        Settings {
            time_limit: self.time_limit_us.map(Duration::from_micros),
            memory_limit: self.memory_limit,
            stack_limit: self.stack_limit,
            output_limit: self.output_limit,
            files: FileNames {
                is_optional: false,
                stem: plain(&self.file_io),
                input: plain(&self.input_file),
                output: plain(&self.output_file),
            },
            raw: self.raw,
            sanitize: self.sanitize,
            lenient: self.lenient,
            ..Settings::default()
        }
    }
}
