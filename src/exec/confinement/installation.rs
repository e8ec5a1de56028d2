//! The files that a compiler or an interpreter needs, wherever it is installed.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::environment::SEARCH_PATHS;
use super::may_be_granted;
use crate::exec::command::find_on_path;
use crate::exec::platform::{HABITS, system_paths};
use crate::system::files::folder_of;

/// The folders of a prefix that hold tools. The prefix itself may be the user's home or project.
const CODE_FOLDERS: [&str; 5] = ["bin", "lib", "lib32", "lib64", "libexec"];
/// What else in a prefix they read.
const SUPPORT: [&str; 8] =
    ["include", "conf", "jre", "release", "build.txt", "pyvenv.cfg", "ssl/openssl.cnf", "Cellar"];

/// What the tool or library at `path` may need beyond the system's files.
pub(in crate::exec) fn installation_of(path: &Path) -> Vec<PathBuf> {
    // A link may be part of one installation and lead into another, as in a virtual environment.
    let places = [std::path::absolute(path), dunce::canonicalize(path)];
    let mut needed: Vec<PathBuf> = places.iter().flatten().flat_map(|path| around(path)).collect();
    let lists = SEARCH_PATHS.iter().filter_map(std::env::var_os);
    for list in lists {
        needed.extend(std::env::split_paths(&list).filter(|folder| may_be_granted(folder)));
    }
    needed
}

fn around(path: &Path) -> Vec<PathBuf> {
    let Ok(folder) = dunce::canonicalize(folder_of(path)) else { return Vec::new() };
    if system_paths().iter().any(|system| folder.starts_with(system)) {
        return Vec::new();
    }
    let mut needed = vec![path.to_owned()];
    // A version manager's scripts choose among the versions that it keeps beside them.
    if folder.ends_with("shims") {
        needed.extend(folder.parent().filter(|root| may_be_granted(root)).map(Path::to_owned));
    }
    if folder.join("rustup").is_file() {
        let usual = || Some(dirs::home_dir()?.join(".rustup"));
        needed.extend(std::env::var_os("RUSTUP_HOME").map(PathBuf::from).or_else(usual));
    }
    let holds_code = |folder: &&Path| CODE_FOLDERS.iter().any(|name| folder.ends_with(name));
    if let Some(prefix) = folder.ancestors().find(holds_code).and_then(Path::parent) {
        needed.extend(CODE_FOLDERS.iter().chain(&SUPPORT).map(|name| prefix.join(name)));
        // A compiler keeps its C library in a folder that is named after its target.
        let entries = fs::read_dir(prefix).into_iter().flatten().flatten();
        let is_target = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with(std::env::consts::ARCH) && path.is_dir()
        };
        needed.extend(entries.map(|entry| entry.path()).filter(is_target));
    }
    needed
}

/// For a script, which may call any of the usual tools.
pub(super) fn usual_installations() -> &'static [PathBuf] {
    static USUAL: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let others = ["pypy3", "java", "kotlinc", "rustc", "node", "fpc", "ruby", "perl"];
        let names = [HABITS.c_compilers, HABITS.cpp_compilers, HABITS.pythons, &others].concat();
        let tools = names.iter().filter_map(|name| find_on_path(OsStr::new(name)));
        let mut needed: Vec<PathBuf> = tools.flat_map(|tool| installation_of(&tool)).collect();
        let go = find_on_path(OsStr::new("go")).and_then(|go| dunce::canonicalize(go).ok());
        let go_root = go.as_deref().and_then(|go| go.ancestors().nth(2));
        needed.extend(go_root.filter(|root| root.join("pkg/tool").is_dir()).map(Path::to_owned));
        needed.retain(|path| may_be_granted(path));
        // The scripts of the packages that mazebench writes call it.
        needed.extend(find_on_path(OsStr::new("mazebench")));
        needed.extend(std::env::current_exe());
        needed
    });
    &USUAL
}
