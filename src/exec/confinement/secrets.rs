//! The files that no confined program may read. A right to a folder covers all that is in it, so a
//! folder that holds one of these must not be granted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// With links resolved. The temporary folder has the inputs and builds of other programs.
static SECRETS: LazyLock<Mutex<BTreeSet<PathBuf>>> =
    LazyLock::new(|| Mutex::new(dunce::canonicalize(std::env::temp_dir()).into_iter().collect()));

fn secrets() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    SECRETS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For tests, answers and folders of programs.
pub(crate) fn keep_secret(paths: impl IntoIterator<Item = impl AsRef<Path>>) {
    secrets().extend(paths.into_iter().filter_map(|path| dunce::canonicalize(path).ok()));
}

/// A secret that is `folder` or lies in it.
pub(super) fn under(folder: &Path) -> Option<PathBuf> {
    let folder = dunce::canonicalize(folder).ok()?;
    let secrets = secrets();
    secrets.range(folder.clone()..).next().filter(|next| next.starts_with(&folder)).cloned()
}

/// Whether a path that the user's settings name, such as a folder of headers, may be granted. It
/// may not if it holds a secret, the working directory or the home folder.
pub(in crate::exec) fn may_be_granted(path: &Path) -> bool {
    let Ok(path) = dunce::canonicalize(path) else { return false };
    let users_own = std::env::current_dir().into_iter().chain(dirs::home_dir());
    let mut users_own = users_own.filter_map(|folder| dunce::canonicalize(folder).ok());
    under(&path).is_none() && !users_own.any(|folder| folder.starts_with(&path))
}
