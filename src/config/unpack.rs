//! Lays a program's files out in a folder of its own, and says how to run it there.

use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use anyhow::{Context, Result, bail, ensure};

use super::Setup;
use crate::exec::{Exec, Origin, Tool};
use crate::system::files;
use crate::system::interrupt::StopToken;
use crate::system::temporary::Temporary;
use crate::testset::{Entry, Layout, ProgramFiles};
use crate::text::Name;

impl Setup<'_> {
    /// The folder lasts as long as this setup does.
    pub(super) fn unpack<'f>(&self, files: impl IntoIterator<Item = &'f Entry>) -> Result<PathBuf> {
        let folder = Temporary::folder()?;
        let root = folder.path().to_owned();
        self.unpacked.lock().unwrap_or_else(PoisonError::into_inner).push(folder);
        for file in files {
            let path = root.join(&file.relative);
            std::fs::create_dir_all(files::folder_of(&path))?;
            std::fs::write(&path, file.load()?)?;
        }
        Ok(root)
    }

    /// An error says why it cannot be run, which is no verdict on it.
    pub(super) fn exec_of(&self, program: &ProgramFiles, title: &str) -> Result<Exec> {
        let layout = program.layout();
        let (line, companions) = match &layout {
            Layout::Source { main, companions } => (main.clone(), companions.clone()),
            Layout::Executable(path) => (path.clone(), Vec::new()),
            Layout::Scripts => return self.scripted(program, title),
            Layout::Unknown(why) => bail!("{why}"),
            Layout::Unclear(paths) => {
                let names: Vec<String> = paths.iter().map(Name::shown).collect();
                bail!("it is unclear which file is the program: {}", names.join(" or "))
            }
        };
        let folder = self.unpack(&program.files)?;
        if let Layout::Executable(path) = layout {
            files::make_executable(&folder.join(path))?;
        }
        Ok(Exec {
            line: line.into(),
            origin: Origin::OwnFolder(folder.clone()),
            folder: Some(folder),
            companions,
            title: Some(title.to_owned()),
            ..Exec::default()
        })
    }

    fn scripted(&self, program: &ProgramFiles, title: &str) -> Result<Exec> {
        let folder = self.unpack(&program.files)?;
        // A confined script cannot mark what it builds.
        let mark_all = || {
            let found = walkdir::WalkDir::new(&folder).into_iter().flatten();
            found
                .filter(|found| found.file_type().is_file())
                .try_for_each(|file| files::make_executable(file.path()))
        };
        mark_all()?;
        if folder.join("build").is_file() {
            let tool = Tool::new(
                "build script of",
                script("./build", &folder, title)?,
                self.limits.for_tools(),
            );
            let run = tool.run(&[], &[], StopToken::INTERRUPT).with_context(|| tool.title())?;
            if let Some(rejection) = run.rejection {
                bail!("{} failed: {}", tool.title(), rejection.reason);
            }
            mark_all()?;
        }
        script("./run", &folder, title)
    }
}

/// The scripts that `suite --kattis` writes call mazebench, which need not be on the `PATH` here.
fn script(name: &str, folder: &Path, title: &str) -> Result<Exec> {
    ensure!(cfg!(unix), "{title} is a Unix script; give --puzzle, --checker or --kattis-checker");
    let path = std::env::var_os("PATH").unwrap_or_default();
    let own_folder = files::folder_of(&std::env::current_exe()?).to_owned();
    let path = std::env::join_paths(std::env::split_paths(&path).chain([own_folder]))?;
    Ok(Exec {
        line: shlex::try_join(["env", &format!("PATH={}", path.spelled()), name])?.into(),
        folder: Some(folder.to_owned()),
        origin: Origin::Package(folder.to_owned()),
        companions: Vec::new(),
        title: Some(title.to_owned()),
        ..Exec::default()
    })
}
