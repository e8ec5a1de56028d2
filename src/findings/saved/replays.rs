//! Keeps each replay as a script in its finding's folder, since few of them fit on a line.

use std::path::Path;

use crate::report::Report;
use crate::system::files::{self, Existing};

const SCRIPT: &str = "replay.sh";

/// Gives the report with a short command in place of each replay that could be saved.
pub(crate) fn save_as_scripts(report: &Report) -> Report {
    let mut short = report.clone();
    for (folder, replay) in short.body.replays_mut() {
        if cfg!(unix) && !replay.is_empty() && Path::new(folder).is_dir() {
            *replay = save(Path::new(folder), replay).unwrap_or_else(|| replay.clone());
        }
    }
    short
}

fn save(folder: &Path, replay: &str) -> Option<String> {
    let path = folder.join(SCRIPT);
    let script =
        format!("# Run this from the folder in which the failure was found.\n{replay} \"$@\"\n");
    files::write(&path, Existing::Replace, script.as_bytes()).ok()?;
    let name =
        path.to_str().filter(|name| !name.starts_with('-') && !name.contains(char::is_control))?;
    shlex::try_join(["bash", name]).ok()
}
