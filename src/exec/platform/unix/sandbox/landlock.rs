//! Linux: a Landlock allow-list of files, with a domain for each process that the launcher starts.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use landlock::{
    ABI, Access as _, AccessFs, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetStatus, Scope, make_bitflags,
};
use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};

use super::super::system;
use super::Gate;
use super::seccomp::Filters;
use crate::exec::confinement::Access;
use crate::exec::protocol::Order;

/// Asks for no more than this version of Landlock has, so that older kernels can be tested.
const LEVEL_VARIABLE: &str = "MAZEBENCH_LANDLOCK_LEVEL";
/// Later versions add nothing that the seccomp filter does not refuse.
const NEWEST_LEVEL: i32 = 6;
pub(super) const COVERS_TRUNCATION: ABI = ABI::V3;
pub(super) const COVERS_SIGNALS: ABI = ABI::V6;

/// These are granted in `/`, `/usr` and `/usr/local`. Tests often lie in the rest, as in `/usr/src`.
const PREFIX_FOLDERS: [&str; 8] =
    ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"];
const OTHER_SYSTEM_PATHS: [&str; 17] = [
    "/nix/store",
    "/gnu/store",
    "/snap",
    "/etc/ssl/openssl.cnf",
    "/etc/pki/tls/openssl.cnf",
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
    "/proc/cgroups",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/sys/vm",
    "/sys/devices/system/cpu",
    "/sys/devices/system/node",
    "/sys/fs/cgroup",
    "/sys/kernel/mm",
];
/// How the names of the granted settings in `/etc` start. The rest of it may hold passwords.
const SETTINGS: [&str; 13] = [
    "ld.so.",
    "ld-musl",
    "localtime",
    "timezone",
    "os-release",
    "nsswitch.conf",
    "passwd",
    "crypto-policies",
    "clang",
    "fpc",
    "java",
    "perl",
    "python",
];

fn level() -> ABI {
    let most = std::env::var(LEVEL_VARIABLE).ok().and_then(|level| level.parse().ok());
    ABI::from(system::landlock_version().min(NEWEST_LEVEL).min(most.unwrap_or(NEWEST_LEVEL)))
}

pub(in crate::exec) fn confinement_gap() -> Result<Option<&'static str>> {
    let level = level();
    ensure!(level != ABI::Unsupported, "that needs Linux 5.13 or later, with Landlock turned on");
    Filters::check_support()?;
    Ok((level < COVERS_SIGNALS).then_some(
        "before Linux 6.12, a confined program can send signals to your other processes",
    ))
}

pub(in crate::exec) fn system_paths() -> &'static [PathBuf] {
    static PATHS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let prefixes = ["/", "/usr", "/usr/local"].map(Path::new);
        let folders = prefixes.iter().flat_map(|root| PREFIX_FOLDERS.map(|name| root.join(name)));
        let is_setting = |entry: &fs::DirEntry| {
            SETTINGS.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start))
        };
        let settings = fs::read_dir("/etc").into_iter().flatten().flatten().filter(is_setting);
        let mut paths: Vec<PathBuf> = folders
            .chain(settings.map(|entry| entry.path()))
            .chain(OTHER_SYSTEM_PATHS.map(PathBuf::from))
            .filter_map(|path| dunce::canonicalize(path).ok())
            .collect();
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        paths
    });
    &PATHS
}

/// The rights that a confined program has in its own folder. The judge reads files from there, and
/// a link or a pipe in place of one would lead it to an answer file or make it wait.
fn rights_to_write(level: ABI) -> BitFlags<AccessFs> {
    AccessFs::from_all(level)
        & !make_bitflags!(AccessFs::{MakeSym | MakeFifo | MakeSock | MakeChar | MakeBlock})
}

pub(in crate::exec::platform) struct Sandbox {
    level: ABI,
    /// Kept open, since finding the paths again would be most of the cost of a start.
    rules: Vec<(PathFd, BitFlags<AccessFs>)>,
}

impl Sandbox {
    pub fn new(access: &Access) -> Result<Self> {
        let level = level();
        let readable = (system_paths().iter().map(PathBuf::as_path))
            .chain(access.readable.iter().map(Path::new))
            .chain(access.is_for_building.then_some(Path::new("/proc")))
            .map(|path| (path, AccessFs::from_read(level)));
        let writable = (access.writable.iter().map(Path::new))
            .chain([Path::new("/dev/null")])
            .map(|path| (path, rights_to_write(level)));
        // What cannot be opened stays refused.
        let opened = |(path, rights)| Some((PathFd::new(path).ok()?, rights));
        let rules = readable.chain(writable).filter_map(opened).collect();
        // The launcher needs none of the refused calls, and its children inherit the filters.
        // Loading them for each start would cost more than all the rest of confining it.
        Filters::new(level, access)?.apply().context("cannot confine it")?;
        Ok(Self { level, rules })
    }

    pub fn wrapper(&self, _order: &Order) -> Result<Vec<OsString>> {
        Ok(Vec::new())
    }

    pub fn gate(&self, order: &Order) -> Result<Option<Gate>> {
        let ruleset = self.ruleset(order).context("cannot confine it")?;
        let level = self.level;
        Ok(Some(Box::new(move || {
            restrict_self(ruleset, level).map_err(|_| io::Error::from(rustix::io::Errno::PERM))?;
            drop_privileges()?;
            system::close_other_files_on_exec()
        })))
    }

    fn ruleset(&self, order: &Order) -> Result<RulesetCreated> {
        let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(self.level))?;
        if self.level >= COVERS_SIGNALS {
            ruleset = ruleset.scope(Scope::from_all(self.level))?;
        }
        let mut ruleset = ruleset.create()?;
        for (path, rights) in &self.rules {
            ruleset = ruleset.add_rule(PathBeneath::new(path, *rights))?;
        }
        // `/dev/stdin` and `/dev/stdout` lead to these. A server's are in memory, and need no rule.
        if !order.is_warm {
            let (stdin, stdout) = (PathFd::new(&order.stdin)?, PathFd::new(&order.stdout)?);
            ruleset = ruleset
                .add_rule(PathBeneath::new(stdin, AccessFs::ReadFile))?
                .add_rule(PathBeneath::new(stdout, AccessFs::from_file(self.level)))?;
        }
        Ok(ruleset)
    }
}

/// Runtimes find their own stack and memory under `/proc/self`, which only the new process can name.
fn restrict_self(mut ruleset: RulesetCreated, level: ABI) -> Result<()> {
    if let Ok(own) = PathFd::new("/proc/self") {
        ruleset = ruleset.add_rule(PathBeneath::new(own, AccessFs::from_read(level)))?;
    }
    ensure!(ruleset.restrict_self()?.ruleset != RulesetStatus::NotEnforced);
    Ok(())
}

/// Root could otherwise reboot the machine or load a driver. It may need its right to other users'
/// files for a toolchain, and Landlock limits that right like any other.
fn drop_privileges() -> io::Result<()> {
    let kept = capabilities(None)?.permitted & CapabilitySet::DAC_OVERRIDE;
    let inheritable = CapabilitySet::empty();
    Ok(set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable })?)
}
