//! Options that several commands share, and the forms that their values take.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::exec::{Exec, FileIo};
use crate::findings::ShrinkPlan;
use crate::grid::geometry::Size;
use crate::report::Shard;
use crate::settings::{FileNames, Settings};
use crate::text::units;

/// The limits on the program under test.
#[derive(Args)]
#[command(next_help_heading = "Running programs")]
pub(super) struct LimitOptions {
    /// The CPU time that a program may use on one input file [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = units::positive_duration)]
    time_limit: Option<Duration>,
    /// The memory that it may use [default: 256M]
    #[arg(long, value_name = "BYTES", value_parser = units::memory)]
    memory_limit: Option<u64>,
    /// The size of its stack [default: the memory limit]
    #[arg(long, value_name = "BYTES", value_parser = units::memory)]
    stack_limit: Option<u64>,
    /// The most that it may print for one input file [default: 64M]
    #[arg(long, value_name = "BYTES", value_parser = units::bytes)]
    output_limit: Option<u64>,
    /// For a program that opens STEM.in and STEM.out
    #[arg(long, value_name = "STEM", value_parser = stem)]
    file_io: Option<String>,
    /// For a program that reads this file, and not stdin
    #[arg(long, value_name = "NAME", value_parser = file_name)]
    input_file: Option<String>,
    /// For a program that writes this file, and not stdout
    #[arg(long, value_name = "NAME", value_parser = file_name)]
    output_file: Option<String>,
    /// Give the program each test exactly as it was saved, without cleaning its line ends and spaces
    #[arg(long)]
    raw: bool,
    /// Build C and C++ with the address and undefined-behaviour sanitizers, and count their reports as crashes
    #[arg(long)]
    sanitize: bool,
    /// Start a new process for every input, which is slower
    #[arg(long)]
    fresh: bool,
}

impl LimitOptions {
    pub fn settings(&self, lenient: bool) -> Settings {
        Settings {
            time_limit: self.time_limit,
            memory_limit: self.memory_limit,
            stack_limit: self.stack_limit,
            output_limit: self.output_limit,
            files: FileNames {
                is_optional: false,
                stem: self.file_io.clone(),
                input: self.input_file.clone(),
                output: self.output_file.clone(),
            },
            raw: self.raw,
            sanitize: self.sanitize,
            fresh: self.fresh,
            lenient,
            ..Settings::default()
        }
    }
}

#[derive(Args)]
pub(super) struct WrongOptions {
    /// A program that the tests must reject, or a folder of them. May be repeated
    #[arg(long, value_name = "PATH")]
    wrong: Vec<OsString>,
    /// Accept right words with wrong spacing or line breaks, which matter in a drawing, a built-in puzzle or a package
    #[arg(long)]
    pub lenient: bool,
}

impl WrongOptions {
    pub fn programs(&self) -> Vec<Exec> {
        self.wrong.iter().map(Exec::new).collect()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Failures")]
pub(super) struct ShrinkOptions {
    /// The folder in which failures are saved. Later runs try those inputs first
    #[arg(long, value_name = "DIR", default_value = "mazebench-failures")]
    failures: PathBuf,
    /// The most time to spend shrinking a failure
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = units::duration)]
    shrink_time: Duration,
}

#[derive(Args)]
#[command(next_help_heading = "Failures")]
pub(super) struct FixOptions {
    /// After a failure, look for a small edit of the source that cures it, and print it. No file is changed
    #[arg(long)]
    fix: bool,
    /// The most time to spend looking for a fix
    #[arg(long, value_name = "TIME", default_value = "50s", requires = "fix", value_parser = units::positive_duration)]
    fix_time: Duration,
}

impl FixOptions {
    /// None unless a fix is wanted.
    pub fn time(&self) -> Option<Duration> {
        self.fix.then_some(self.fix_time)
    }
}

impl ShrinkOptions {
    pub fn plan(&self) -> ShrinkPlan {
        ShrinkPlan { failures: self.failures.clone(), time: self.shrink_time }
    }
}

fn stem(text: &str) -> Result<String, String> {
    let stem = text.strip_suffix(".in").unwrap_or(text);
    if stem.is_empty() || stem.contains(std::path::is_separator) {
        Err("expected a file name without its extension, such as guard".to_owned())
    } else {
        Ok(stem.to_owned())
    }
}

fn file_name(text: &str) -> Result<String, String> {
    if FileIo::is_allowed(text) {
        Ok(text.to_owned())
    } else {
        Err("expected a relative path, such as input.txt or data/maze.in".to_owned())
    }
}

/// `N` or `RxC`.
pub(super) fn size(text: &str) -> Result<Size, String> {
    let (rows, cols) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text: &str| {
        text.trim()
            .parse::<u32>()
            .map(|side| side as usize)
            .map_err(|_| "expected a side such as 13, or rows and columns such as 20x100")
    };
    Ok(Size::new(side(rows)?, side(cols)?))
}

pub(super) fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| Some((index.parse::<u32>().ok()?, count.parse::<u32>().ok()?)));
    let (index, count) = numbers
        .filter(|(index, count)| (1..=*count).contains(index))
        .ok_or("expected I/N with I from 1 to N, such as 2/8")?;
    Ok(Shard { index: index.into(), count: count.into() })
}
