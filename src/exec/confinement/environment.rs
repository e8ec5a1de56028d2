//! The user's environment variables that a confined program gets. The rest may hold passwords.

/// These variables say where libraries and headers are.
pub(super) const SEARCH_PATHS: [&str; 8] = [
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "PYTHONPATH",
    "NODE_PATH",
];
/// These say where toolchains are, and which to use. `docs/confinement.md` lists them too.
#[cfg(unix)]
const TOOLCHAINS: &str = "PATH HOME LANG LC_ALL LC_CTYPE TZ \
    CC CFLAGS CXX CXXFLAGS SDKROOT DEVELOPER_DIR CONDA_BUILD_SYSROOT NIX_CFLAGS_COMPILE NIX_LDFLAGS \
    PYTHON PYTHONHOME PYTHONUSERBASE PYENV_ROOT PYENV_VERSION ASDF_DIR ASDF_DATA_DIR \
    JAVA_HOME CLASSPATH GOROOT RUSTUP_HOME RUSTUP_TOOLCHAIN";

/// Whether a confined program gets the user's variable of this name.
#[cfg(unix)]
pub(in crate::exec) fn is_inherited(name: &std::ffi::OsStr) -> bool {
    TOOLCHAINS.split_whitespace().chain(SEARCH_PATHS).any(|listed| name == listed)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_manual_names_every_inherited_variable() {
        let manual = include_str!("../../../docs/confinement.md");
        for name in TOOLCHAINS.split_whitespace().chain(SEARCH_PATHS) {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
