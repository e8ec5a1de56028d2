//! Everything descended from the launcher: what it uses, and ending it.
//!
//! The tree is read from Linux's `/proc`. Elsewhere it reads as empty, so limits are judged when a
//! program ends, and only its process group is killed.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use super::system::{self, Reaped};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    pub cpu: Duration,
    pub memory: u64,
    /// Whether any thread is running, or waiting for a core or the disk.
    pub is_awake: bool,
}

impl Sample {
    pub fn max(self, other: Self) -> Self {
        Self { cpu: self.cpu.max(other.cpu), memory: self.memory.max(other.memory), ..other }
    }
}

fn descendants() -> Vec<i32> {
    let mut found = vec![std::process::id() as i32];
    let mut next = 0;
    while let Some(pid) = found.get(next) {
        for thread in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            found.extend(children.split_whitespace().filter_map(|child| child.parse::<i32>().ok()));
        }
        next += 1;
    }
    found.split_off(1)
}

/// The launcher's list of its own children, kept open to be read after every warm run.
pub(super) struct ChildList(File);

impl ChildList {
    pub fn open() -> io::Result<Self> {
        File::open("/proc/thread-self/children").map(Self)
    }

    /// It counts at least the first few.
    pub fn count(&self) -> io::Result<usize> {
        let mut list = [0; 64];
        let length = self.0.read_at(&mut list, 0)?;
        Ok(list[..length].iter().filter(|&&byte| byte == b' ').count())
    }
}

/// The `stat` file of a process or a thread, from the field after its name.
struct Status(String);

impl Status {
    fn read(folder: &Path) -> Self {
        let stat = fs::read(folder.join("stat")).unwrap_or_default();
        // The name, in parentheses, may hold spaces.
        let fields = stat.rsplit(|&byte| byte == b')').next().unwrap_or_default();
        Self(String::from_utf8_lossy(fields).into_owned())
    }

    /// As proc(5) numbers them.
    fn field(&self, number: usize) -> &str {
        self.0.split_whitespace().nth(number - 3).unwrap_or_default()
    }

    fn is_awake(&self) -> bool {
        matches!(self.field(3), "R" | "D")
    }
}

fn has_awake_thread(pid: i32) -> bool {
    let mut threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    threads.any(|thread| Status::read(&thread.path()).is_awake())
}

/// What all descendants use together now.
pub(super) fn sample(memory_limit: u64) -> Sample {
    let (pids, (tick, page)) = (descendants(), system::tick_and_page());
    let (mut total, mut largest) = (Sample::default(), 0);
    for pid in &pids {
        let status = Status::read(Path::new(&format!("/proc/{pid}")));
        let field = |number: usize| status.field(number).parse::<u32>().unwrap_or(0);
        total.is_awake = total.is_awake || status.is_awake() || has_awake_thread(*pid);
        total.cpu += tick * (14..=17).map(field).sum::<u32>();
        total.memory += page * u64::from(field(24));
        largest = largest.max(page * u64::from(field(24)));
    }
    if pids.len() > 1 {
        // Forked processes share pages, and counting them once is slow: do it only if it matters.
        let shared_fairly = if total.memory > memory_limit {
            pids.iter().filter_map(|&pid| proportional_memory(pid)).sum()
        } else {
            0
        };
        total.memory = largest.max(shared_fairly);
    }
    total
}

fn proportional_memory(pid: i32) -> Option<u64> {
    let summary = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    let kib: u64 = summary
        .lines()
        .find_map(|line| line.strip_prefix("Pss:"))?
        .split_whitespace()
        .next()?
        .parse()
        .ok()?;
    Some(kib << 10)
}

/// Kills the program `leader` and all that it started, and gives its status and their usage.
pub(super) fn end_all(leader: i32) -> (ExitStatus, Sample) {
    // The leader is not reaped yet, so its number cannot have passed to another group.
    system::kill(-leader);
    system::kill(leader);
    let (mut status, mut used) = (None, Sample::default());
    loop {
        match system::reap(status.is_none()) {
            Reaped::Child { pid, status: ended, cpu, memory } => {
                status = status.or((pid == leader).then_some(ended));
                used = Sample { cpu: used.cpu + cpu, memory: used.memory.max(memory), ..used };
            }
            Reaped::StillRunning => {
                descendants().into_iter().for_each(system::kill);
                std::thread::sleep(Duration::from_micros(200));
            }
            Reaped::NoneLeft => return (status.unwrap_or_default(), used),
        }
    }
}
