//! What a confined script, executable or command line may reach.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::installation::{installation_of, usual_installations};
use super::{Access, Origin, may_be_granted};
use crate::exec::command::{Command, Home, find_on_path};
use crate::exec::{Exec, Shebang};

pub(in crate::exec) fn confine_command_line(command: &mut Command, exec: &Exec) -> Result<()> {
    let mut access = Access::default();
    access.allow_reading(usual_installations());
    access.allow_reading(exec.origin.own_folder());
    if exec.origin == Origin::Named {
        let first = &command.words[0];
        let tool = find_on_path(exec.locate(first).as_os_str()).or_else(|| find_on_path(first));
        access.allow_reading(tool.iter().flat_map(|tool| installation_of(tool)));
    }
    let interpreters = interpreters_of(&exec.locate(&command.words[0]));
    let needed = interpreters.iter().flat_map(|interpreter| installation_of(interpreter));
    access.allow_reading(needed.filter(|path| may_be_granted(path)));
    if let Origin::Package(folder) = &exec.origin {
        // Its scripts build in their own folder, and may have mazebench build a checker.
        access.allow_writing(folder);
        access.is_for_building = true;
        for (variable, name) in [("MAZEBENCH_CACHE", ".builds"), ("GOCACHE", ".go-builds")] {
            command.environment.push((variable.into(), Some(folder.join(name).into())));
        }
        command.environment.push(("CCACHE_DISABLE".into(), Some("1".into())));
    } else {
        command.words = access.allow_named(&command.words, exec);
        command.home = Home::Private;
    }
    access.check()?;
    command.access = Some(access);
    Ok(())
}

/// The programs that a script's `#!` line names. Its author chose them, so only those that the user
/// has on the `PATH` count.
fn interpreters_of(script: &Path) -> Vec<PathBuf> {
    let line = Shebang::of_file(script);
    let names = line.words().iter().filter_map(|word| Path::new(word).file_name());
    names.filter_map(find_on_path).collect()
}

impl Access {
    /// Grants the files that `words` name, and gives the words with those as full paths, since a
    /// confined program runs in a folder of its own.
    pub(in crate::exec) fn allow_named(
        &mut self,
        words: &[OsString],
        exec: &Exec,
    ) -> Vec<OsString> {
        let mut granted = |word: &OsStr| {
            let path = std::path::absolute(exec.locate(word)).ok()?;
            (path.is_file() || may_be_granted(&path)).then(|| {
                self.allow_reading([&path]);
                path.into_os_string()
            })
        };
        words.iter().map(|word| granted(word).unwrap_or_else(|| word.clone())).collect()
    }
}
