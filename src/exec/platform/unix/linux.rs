//! Linux: the processes under the launcher and what they use, as `/proc` shows them.
//!
//! On a Unix that is neither Linux nor macOS they read as none. Limits are then judged when a
//! program ends, and only its process group is killed.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use super::system;
use crate::exec::meter::Sample;

/// The launcher becomes the parent of a process whose own parent ends.
pub(super) const ADOPTS_ORPHANS: bool = cfg!(target_os = "linux");

/// None are needed, since the launcher sets the limit on the stack.
pub(in crate::exec) fn linker_flags(_stack: u64) -> Vec<OsString> {
    Vec::new()
}

pub(super) fn descendants(_leader: i32) -> Vec<i32> {
    // A kernel has these files only if it was built with CONFIG_PROC_CHILDREN.
    static LISTS_CHILDREN: LazyLock<bool> = LazyLock::new(|| {
        fs::File::open(format!("/proc/{0}/task/{0}/children", std::process::id())).is_ok()
    });
    let launcher = std::process::id() as i32;
    if *LISTS_CHILDREN { walk(launcher, listed_children) } else { descendants_by_parents(launcher) }
}

fn walk(root: i32, mut children_of: impl FnMut(i32) -> Vec<i32>) -> Vec<i32> {
    let mut found = vec![root];
    let mut next = 0;
    while let Some(&pid) = found.get(next) {
        found.extend(children_of(pid));
        next += 1;
    }
    found.split_off(1)
}

fn listed_children(pid: i32) -> Vec<i32> {
    let mut found = Vec::new();
    for thread in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
        let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        found.extend(children.split_whitespace().filter_map(|child| child.parse::<i32>().ok()));
    }
    found
}

/// Slower, since it asks every process on the machine for its parent.
fn descendants_by_parents(root: i32) -> Vec<i32> {
    let mut children: HashMap<i32, Vec<i32>> = HashMap::new();
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        if let Ok(pid) = process.file_name().to_string_lossy().parse()
            && let Ok(parent) = Status::read(&process.path()).field(4).parse()
        {
            children.entry(parent).or_default().push(pid);
        }
    }
    walk(root, |pid| children.remove(&pid).unwrap_or_default())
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
pub(super) fn sample(leader: i32, memory_limit: u64) -> Sample {
    let (pids, (tick, page)) = (descendants(leader), system::tick_and_page());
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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_process_is_found_among_its_parents_children_without_their_list() {
        let parent = std::os::unix::process::parent_id() as i32;
        assert!(descendants_by_parents(parent).contains(&(std::process::id() as i32)));
        assert!(!descendants_by_parents(std::process::id() as i32).contains(&parent));
    }
}
