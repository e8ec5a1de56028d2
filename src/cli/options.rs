//! Options that several commands share, and the forms that their values take.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;

use super::console;
use crate::exec::{CompileError, Limits, Program};
use crate::grid::geometry::Size;
use crate::report::Shard;

/// The limits on an outside program.
#[derive(Args)]
#[command(next_help_heading = "Outside programs")]
pub(super) struct LimitOptions {
    /// CPU time for one file
    #[arg(long, value_name = "D", default_value = "2s", value_parser = positive_duration)]
    time_limit: Duration,
    /// Memory, and the size of the stack
    #[arg(long, value_name = "BYTES", default_value = "256M", value_parser = memory)]
    memory_limit: u64,
    /// Output for one file
    #[arg(long, value_name = "BYTES", default_value = "64M", value_parser = bytes)]
    output_limit: u64,
    /// For a program that opens STEM.in and STEM.out
    #[arg(long, value_name = "STEM", value_parser = stem)]
    file_io: Option<String>,
}

impl LimitOptions {
    pub fn limits(&self) -> Limits {
        Limits {
            time: self.time_limit,
            memory: self.memory_limit,
            output: self.output_limit,
            file_io: self.file_io.clone(),
        }
    }

    pub fn prepare(&self, exec: &str) -> Result<Result<Program, CompileError>> {
        Program::prepare(exec, self.limits())
    }

    /// The options that differ from their defaults, as they would be typed.
    pub fn words(&self) -> Vec<String> {
        let in_units = |bytes: u64| {
            if bytes.is_multiple_of(1 << 20) {
                format!("{}M", bytes >> 20)
            } else {
                format!("{bytes}B")
            }
        };
        let all = [
            ("--time-limit", humantime::format_duration(self.time_limit).to_string(), "2s"),
            ("--memory-limit", in_units(self.memory_limit), "256M"),
            ("--output-limit", in_units(self.output_limit), "64M"),
            ("--file-io", self.file_io.clone().unwrap_or_default(), ""),
        ];
        all.into_iter()
            .filter(|(_, value, default)| value != default)
            .flat_map(|(flag, value, _)| [flag.to_owned(), value])
            .collect()
    }
}

#[derive(Args)]
pub(super) struct ShrinkOptions {
    /// Where each failure gets a new folder
    #[arg(long, value_name = "DIR", default_value = "mazebench-failures")]
    pub failures: PathBuf,
    /// The most time to spend shrinking a failure
    #[arg(long, value_name = "D", default_value = "10s", value_parser = duration)]
    pub shrink_time: Duration,
}

/// Picks a seed if the user gave none, and says which.
pub(super) fn seed(given: Option<u64>) -> u64 {
    given.unwrap_or_else(|| {
        // Small enough to type, and for JavaScript to read from a report.
        let seed = u64::from(fastrand::u32(..));
        console::tell(&format!("seed {seed}"));
        seed
    })
}

/// The time for a whole search, shared out among its puzzles.
pub(super) struct TimeBudget(Option<Instant>);

impl TimeBudget {
    pub fn start(time: Option<Duration>, count: Option<u64>) -> Self {
        const DEFAULT: Duration = Duration::from_secs(10);
        Self(time.or(count.is_none().then_some(DEFAULT)).map(|time| Instant::now() + time))
    }

    /// The next puzzle's share of what is left.
    pub fn share(&self, puzzles_left: usize) -> Option<Duration> {
        self.0.map(|end| end.saturating_duration_since(Instant::now()) / puzzles_left as u32)
    }

    /// For time that does not count as searching.
    pub fn extend(&mut self, by: Duration) {
        self.0 = self.0.map(|end| end + by);
    }
}

/// A command line that a shell will split into `words` again, for this same program.
pub(super) fn command_line(words: impl IntoIterator<Item = String>) -> String {
    let program = std::env::args_os()
        .next()
        .map_or("mazebench".into(), |path| path.to_string_lossy().into_owned());
    let quoted = |word: &str| {
        shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
    };
    let settings = ["CC", "CFLAGS", "CXX", "CXXFLAGS", "MAZEBENCH_PORTABLE"].into_iter();
    let settings =
        settings.filter_map(|name| Some(format!("{name}={}", quoted(&std::env::var(name).ok()?))));
    settings
        .chain([program].into_iter().chain(words).map(|word| quoted(&word)))
        .collect::<Vec<_>>()
        .join(" ")
}

/// `90s`, `1m 30s`, `500ms`, or a plain number of seconds.
pub(super) fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    let duration = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    duration
        .filter(|&duration| duration <= YEAR)
        .ok_or_else(|| "expected a time such as 2s, 500ms or 1m, of at most a year".to_owned())
}

pub(super) fn positive_duration(text: &str) -> Result<Duration, String> {
    duration(text).and_then(|duration| {
        if duration.is_zero() { Err("expected more than no time".to_owned()) } else { Ok(duration) }
    })
}

/// `256M`, `256MB`, `256MiB` and `0.25G` are all the same, as on a judge. No unit means bytes.
fn bytes(text: &str) -> Result<u64, String> {
    let (number, unit) =
        text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let unit = unit.to_ascii_uppercase();
    let power = ["", "K", "M", "G"]
        .iter()
        .position(|&prefix| prefix == unit.trim_end_matches('B').trim_end_matches('I'));
    let bytes = power
        .zip(number.trim().parse::<f64>().ok())
        .map(|(power, number)| number * 1024_f64.powi(power as i32));
    bytes
        .filter(|bytes| (1.0..1e15).contains(bytes))
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "expected a size such as 256M, 1G or 64K".to_owned())
}

fn memory(text: &str) -> Result<u64, String> {
    bytes(text).and_then(|bytes| {
        if bytes < 1 << 20 {
            Err("no program fits in less than 1M; give a unit, as in 256M".to_owned())
        } else {
            Ok(bytes)
        }
    })
}

fn stem(text: &str) -> Result<String, String> {
    let stem = text.strip_suffix(".in").unwrap_or(text);
    if stem.is_empty() || stem.contains('/') {
        Err("expected a file name without its extension, such as guard".to_owned())
    } else {
        Ok(stem.to_owned())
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
