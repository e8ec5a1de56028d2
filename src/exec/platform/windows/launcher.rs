//! Starts a program in a job, and watches it.

use std::fs::File;
use std::io::Read;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStderr, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use windows_sys::Win32::Foundation::{ERROR_BAD_EXE_FORMAT, ERROR_EXE_MACHINE_TYPE_MISMATCH};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

use super::job::{self, Job};
use crate::exec::build;
use crate::exec::capture::Capture;
use crate::exec::command::find_on_path;
use crate::exec::meter::{Ended, Meter, POLL, Sample, Stop};
use crate::exec::protocol::{Captured, Ending, Order, Reply, Usage};
use crate::system::interrupt::{self, Cancelled, StopToken};

/// Windows does not say whether a thread waits for a core. One that does gets some within this time.
const LONGEST_WAIT_FOR_CORE: Duration = Duration::from_millis(100);

pub(in crate::exec) struct Launcher(());

impl Launcher {
    pub fn start() -> Result<Self> {
        job::show_no_error_dialogs();
        Ok(Self(()))
    }

    pub fn run(&mut self, order: &Order, stop: StopToken) -> Result<Reply> {
        match run(order, stop) {
            Err(error) if error.is::<Cancelled>() => Err(error),
            usage => Ok(usage.map_err(|error| format!("{error:#}"))),
        }
    }
}

/// Windows would look for a relative path from our own folder, and on the PATH for `.exe` alone.
fn program_of(order: &Order) -> Result<PathBuf> {
    let word = Path::new(order.program());
    let path = if word.components().count() > 1 {
        Path::new(&order.folder).join(word)
    } else {
        word.to_owned()
    };
    Ok(std::path::absolute(find_on_path(path.as_os_str()).context("it is missing")?)?)
}

fn run(order: &Order, stop: StopToken) -> Result<Usage> {
    let stdout = File::create(&order.stdout).context("cannot create a file for its output")?;
    let stdin = File::open(&order.stdin)?;
    let mut command = Command::new(program_of(order)?);
    command.args(order.words.iter().chain(&order.arguments).skip(1)).current_dir(&order.folder);
    for (name, value) in &order.environment {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.stdin(stdin.try_clone()?).stdout(stdout.try_clone()?).stderr(Stdio::piped());
    // It must be in the job before it can start anything. In a group of its own, it gets no Ctrl-C.
    command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP);
    let mut job = Job::new().context("cannot create a job object")?;
    let mut child = command.spawn().map_err(explain_failure_to_start)?;
    let mut meter = Meter::new(order);
    if let Err(error) = job.adopt_and_resume(&child) {
        let _ = child.kill();
        return Err(error).context("cannot put it in a job object");
    }
    let pipe = child.stderr.take().context("it has no stderr")?;
    let (wall, used, stderr) = std::thread::scope(|scope| {
        let listener = std::thread::Builder::new().spawn_scoped(scope, || capture(pipe, order))?;
        let mut progressed = Instant::now();
        while meter.stop.is_none() && !job::ends_within(&child, POLL) {
            if !meter.is_sample_due() {
                continue;
            }
            let sample = job.sample();
            if sample.cpu > meter.seen.cpu {
                progressed = Instant::now();
            }
            meter.record(Sample {
                is_awake: progressed.elapsed() < LONGEST_WAIT_FOR_CORE,
                ..sample
            });
            if stop.is_due() {
                meter.stop = Some(Stop::Unwanted);
            }
        }
        let wall = meter.started.elapsed();
        let used = job.end_all();
        anyhow::Ok((wall, used, listener.join().unwrap_or_default()))
    })?;
    let code = child.wait()?.code().unwrap_or(-1) as u32;
    // Ctrl-Break reaches the program too, and may do so first.
    if code == job::ENDED_BY_CONTROL_KEY {
        std::thread::sleep(LONGEST_WAIT_FOR_CORE);
    }
    if meter.stop == Some(Stop::Unwanted) || interrupt::requested() {
        return Err(Cancelled.into());
    }
    let ending = match exception_name(code) {
        _ if code == job::ENDED_BY_US && meter.stop.is_some() => Ending::Stopped,
        Some(name) => Ending::Exception(code, name.to_owned()),
        None => Ending::Status(code as i32),
    };
    meter.conclude(Ended { ending, used, wall, stderr }, &stdin, &stdout)
}

fn capture(mut pipe: ChildStderr, order: &Order) -> Captured {
    let mut capture = Capture::new(Path::new(&order.stderr));
    let mut buffer = [0; 1 << 14];
    while let Ok(count @ 1..) = pipe.read(&mut buffer) {
        capture.add(&buffer[..count]);
    }
    capture.finish()
}

/// None for a status that a program returns by itself, such as -1.
fn exception_name(code: u32) -> Option<&'static str> {
    Some(match code {
        0xC000_0005 => "an access violation",
        0xC000_001D => "an illegal instruction",
        0xC000_0094 => "a division by zero",
        0xC000_0095 => "an integer overflow",
        0xC000_00FD => "a stack overflow",
        0xC000_0135 | 0xC000_0139 => "a missing or mismatched DLL",
        0xC000_0374 => "a corrupted heap",
        0xC000_0409 => "an abort or an overrun of the stack",
        0x8000_0003 | 0xC000_0000..=0xC0FF_FFFF => "an exception",
        _ => return None,
    })
}

fn explain_failure_to_start(error: std::io::Error) -> anyhow::Error {
    match error.raw_os_error().map(|code| code as u32) {
        Some(ERROR_BAD_EXE_FORMAT | ERROR_EXE_MACHINE_TYPE_MISMATCH) => {
            anyhow!("it is no program for this machine. {}", build::advice())
        }
        _ => error.into(),
    }
}
