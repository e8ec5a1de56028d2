//! Linux: refuses the system calls that reach outside a Landlock domain.

use std::collections::BTreeMap;
use std::io;

use anyhow::{Context, Result};
use landlock::ABI;
use libc::{c_int, c_long};
use rustix::process::{Pid, getpid, getppid};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, TargetArch, sock_filter,
};

use super::super::system;
use super::landlock::{COVERS_SIGNALS, COVERS_TRUNCATION};
use crate::exec::confinement::Access;

/// Calls that are newer than the `libc` crate's tables. They have one number on every processor.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

/// The network, and what processes share without a file.
const ALWAYS_REFUSED: &[c_long] = &[
    libc::SYS_socket,
    // Its requests do not pass through the filter.
    libc::SYS_io_uring_setup,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
];
/// These change a file's mode, owner, times or attributes, for which Landlock has no right.
const CHANGE_METADATA: &[c_long] = &[
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    SETXATTRAT,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    REMOVEXATTRAT,
    FILE_SETATTR,
];
/// The first argument is the process to change, or 0 for the caller.
const CHANGE_A_PROCESS: &[c_long] = &[
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
];
/// The first argument is the process to signal.
const SIGNAL_A_PROCESS: &[c_long] = &[
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
    libc::SYS_pidfd_open,
];
/// With the place of the flags among their arguments.
const OPEN_A_FILE: &[(c_long, u8)] = &[
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
    (libc::SYS_openat, 2),
];

/// By call, the cases that are caught. With none, the call always is.
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

pub(super) struct Filters(Vec<BpfProgram>);

fn processor() -> Result<TargetArch> {
    std::env::consts::ARCH.try_into().ok().context("that is not supported on this processor")
}

impl Filters {
    pub fn check_support() -> Result<()> {
        rustix::thread::secure_computing_mode().context("that needs a kernel with seccomp")?;
        processor().map(drop)
    }

    /// For the children of the launcher that calls it.
    pub fn new(level: ABI, access: &Access) -> Result<Self> {
        let mut refused = always(ALWAYS_REFUSED);
        // One end of a pair of datagram sockets can still send to any socket that has a path.
        let has_type = |kind| when(1, SeccompCmpOp::MaskedEq(0xF), kind);
        let datagrams = vec![has_type(libc::SOCK_DGRAM)?, has_type(libc::SOCK_RAW)?];
        refused.insert(libc::SYS_socketpair, datagrams);
        for &call in CHANGE_A_PROCESS {
            refused.insert(call, vec![when(0, SeccompCmpOp::Ne, 0)?]);
        }
        if level < COVERS_TRUNCATION {
            refused.extend(truncation()?);
        }
        if level < COVERS_SIGNALS {
            refused.extend(signals_to_mazebench()?);
        }
        let mut filters = Vec::new();
        if access.is_for_building {
            // A failed `chmod` or `touch` would end a build script, so they do nothing and succeed.
            filters.push(filter(always(CHANGE_METADATA), 0)?);
        } else {
            refused.extend(always(CHANGE_METADATA));
        }
        filters.push([refusal_of_x32(), filter(refused, libc::EPERM)?].concat());
        Ok(Self(filters))
    }

    pub fn apply(&self) -> io::Result<()> {
        let apply = |filter: &BpfProgram| seccompiler::apply_filter(filter);
        self.0.iter().try_for_each(apply).map_err(|_| io::Error::last_os_error())
    }
}

fn always(calls: &[c_long]) -> Rules {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn when(argument: u8, comparison: SeccompCmpOp, value: c_int) -> Result<SeccompRule> {
    let value = u64::from(value as u32);
    let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?;
    Ok(SeccompRule::new(vec![condition])?)
}

/// The ways to empty a file without opening it for writing.
fn truncation() -> Result<Rules> {
    const ACCESS_MODE: c_int = libc::O_WRONLY | libc::O_RDWR;
    let mask = SeccompCmpOp::MaskedEq((ACCESS_MODE | libc::O_TRUNC) as u64);
    let mut rules = always(&[libc::SYS_truncate, libc::SYS_openat2]);
    for &(call, flags) in OPEN_A_FILE {
        let in_mode = |mode| when(flags, mask.clone(), mode | libc::O_TRUNC);
        rules.insert(call, vec![in_mode(libc::O_RDONLY)?, in_mode(ACCESS_MODE)?]);
    }
    Ok(rules)
}

/// A filter cannot tell a program's own children from strangers, but it can know these.
fn signals_to_mazebench() -> Result<Rules> {
    let judge = getppid().context("the launcher has no parent")?;
    let targets = signal_targets(getpid(), judge, system::process_group(judge)?);
    let cases = targets.into_iter().map(|target| when(0, SeccompCmpOp::Eq, target));
    let cases: Vec<SeccompRule> = cases.collect::<Result<_>>()?;
    Ok(SIGNAL_A_PROCESS.iter().map(|&call| (call, cases.clone())).collect())
}

/// The first arguments of `kill` that reach mazebench. A negative one names a process group.
fn signal_targets(launcher: Pid, judge: Pid, judges_group: Option<Pid>) -> Vec<c_int> {
    const EVERY_PROCESS: c_int = -1;
    let processes = [launcher, judge].map(Pid::as_raw_pid);
    let groups = [Some(launcher), judges_group].into_iter().flatten();
    let groups = groups.map(|group| -group.as_raw_pid());
    processes.into_iter().chain(groups).chain([EVERY_PROCESS]).collect()
}

/// It ends a process that calls the kernel as another processor would.
fn filter(rules: Rules, error: c_int) -> Result<BpfProgram> {
    #[allow(clippy::useless_conversion, reason = "a `c_long` has 32 bits on some processors")]
    let rules = rules.into_iter().map(|(call, cases)| (i64::from(call), cases)).collect();
    let caught = SeccompAction::Errno(error as u32);
    Ok(SeccompFilter::new(rules, SeccompAction::Allow, caught, processor()?)?.try_into()?)
}

/// x86-64 has a second set of numbers for the same calls, and seccompiler's rules take no range.
fn refusal_of_x32() -> BpfProgram {
    const FIRST_X32_CALL: u32 = 0x4000_0000;
    let step = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    vec![
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, FIRST_X32_CALL, 1),
        step(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_outside_the_pid_namespace_is_no_target() {
        let pid = |number| Pid::from_raw(number).unwrap();
        assert_eq!(signal_targets(pid(9), pid(7), Some(pid(5))), [9, 7, -9, -5, -1]);
        assert_eq!(signal_targets(pid(9), pid(7), None), [9, 7, -9, -1]);
    }
}
