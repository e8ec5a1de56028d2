//! macOS: `sandbox-exec`, with a profile that denies whatever it does not name.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Result, ensure};

use super::Gate;
use crate::exec::confinement::Access;
use crate::exec::protocol::Order;

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";
/// `/System` is not granted whole, since the user's files are under `/System/Volumes` too.
const SYSTEM_PATHS: [&str; 29] = [
    "/bin",
    "/sbin",
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/lib",
    "/usr/local/include",
    "/usr/local/Cellar",
    "/usr/local/etc/openssl@3",
    "/opt/homebrew",
    "/opt/local",
    "/System/Library",
    "/System/Cryptexes",
    "/System/Volumes/Preboot/Cryptexes",
    "/Library/Apple",
    "/Library/Developer",
    "/Library/Frameworks",
    "/Library/Java",
    "/Library/Preferences/com.apple.dt.Xcode.plist",
    "/private/etc/ssl/openssl.cnf",
    "/private/var/db/dyld",
    "/private/var/db/timezone",
    "/private/var/select",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
];
const START_OF_PROFILE: &str = r#"(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata)
(allow sysctl-write (sysctl-name "kern.grade_cputype"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"#;
/// The judge reads files from a program's folder, and a link there could lead it to an answer.
const END_OF_PROFILE: &str = "(deny file-write-create (vnode-type SYMLINK))\n";

/// It is tried, since a process that is in a sandbox already cannot enter another.
pub(in crate::exec) fn confinement_gap() -> Result<Option<&'static str>> {
    static WORKS: LazyLock<bool> = LazyLock::new(|| {
        let words = wrapper(&[], &[]);
        let tried = Command::new(&words[0]).args(&words[1..]).arg("/usr/bin/true").output();
        tried.is_ok_and(|output| output.status.success())
    });
    ensure!(*WORKS, "{SANDBOX_EXEC} does not work");
    Ok(None)
}

pub(in crate::exec) fn system_paths() -> &'static [PathBuf] {
    static PATHS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let applications = std::fs::read_dir("/Applications").into_iter().flatten().flatten();
        let xcodes = applications
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"Xcode"))
            .map(|entry| entry.path());
        let paths = SYSTEM_PATHS.iter().map(PathBuf::from).chain(xcodes);
        paths.filter_map(|path| dunce::canonicalize(path).ok()).collect()
    });
    &PATHS
}

/// Paths are passed as parameters, so that none has to be quoted in the profile.
fn wrapper(readable: &[OsString], writable: &[OsString]) -> Vec<OsString> {
    let system = system_paths().iter().map(|path| path.as_os_str());
    let readable = system.chain(readable.iter().map(OsString::as_os_str));
    let rules = (readable.map(|path| (path, "file-read*")))
        .chain(writable.iter().map(|path| (path.as_os_str(), "file-read* file-write*")));
    let mut words = vec![OsString::from(SANDBOX_EXEC)];
    let mut profile = START_OF_PROFILE.to_owned();
    for (number, (path, rights)) in rules.enumerate() {
        let name = format!("PATH{number}");
        profile += &format!("(allow {rights} file-map-executable (subpath (param \"{name}\")))\n");
        words.extend(["-D".into(), [OsStr::new(&name), path].join(OsStr::new("="))]);
    }
    words.extend(["-p".into(), (profile + END_OF_PROFILE).into()]);
    words
}

pub(in crate::exec::platform) struct Sandbox(Access);

impl Sandbox {
    pub fn new(access: &Access) -> Result<Self> {
        Ok(Self(access.clone()))
    }

    pub fn wrapper(&self, order: &Order) -> Result<Vec<OsString>> {
        let mut access = self.0.clone();
        access.allow_reading([&order.stdin]);
        access.allow_writing(Path::new(&order.stdout));
        Ok(wrapper(&access.readable, &access.writable))
    }

    pub fn gate(&self, _order: &Order) -> Result<Option<Gate>> {
        Ok(None)
    }
}
