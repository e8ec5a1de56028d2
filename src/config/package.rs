//! Takes from a Kattis or Polygon package what the user has left open.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::Setup;
use crate::exec::{Exec, Job, Origin, Timing, Tool, is_source, keep_secret};
use crate::jury::{CheckerProgram, Protocol};
use crate::problem::words::Spacing;
use crate::settings::{FileNames, Settings};
use crate::system::files::{self, Existing};
use crate::system::interrupt::StopToken;
use crate::system::temporary::Temporary;
use crate::testset::{Entry, Judging, Package, TestSet, package_around};
use crate::text::{Name, units};

impl Setup<'_> {
    /// For a command that runs programs on the tests of `set`, which are under `paths`.
    pub fn adopt_package(&mut self, set: &TestSet, paths: &[PathBuf]) -> Result<()> {
        let files = set.tests.iter().flat_map(|test| test.answer.iter().chain([&test.input]));
        keep_secret(files.filter_map(|file| file.source.path()));
        keep_secret(paths);
        let is_only_files = self.description.is_none()
            && self.checker.is_none()
            && self.chosen.as_ref().is_some_and(|problem| problem.solvers().is_empty());
        match &set.packages[..] {
            [package] => {
                self.adopt_limits(package);
                if is_only_files {
                    self.adopt_judging(package)?;
                }
            }
            _ if !is_only_files => {}
            [] => {
                if let Some(root) = paths.iter().find_map(|path| package_around(path)) {
                    self.observer.warn(&format!(
                        "these tests are part of a package; name {} to judge by its limits and its checker",
                        root.shown()
                    ));
                }
            }
            _ => bail!("the tests are in several packages, each with its own rules; name one"),
        }
        Ok(())
    }

    fn adopt_limits(&mut self, package: &Package) {
        // A value that the flag of the same name would refuse is passed over.
        let time = package
            .time_limit
            .and_then(|time| units::positive_duration(&format!("{}ms", time.as_millis())).ok());
        let memory = package.memory_limit.and_then(|bytes| units::memory(&bytes.to_string()).ok());
        let time_limit = time.filter(|_| self.settings.time_limit.is_none());
        let memory_limit = memory.filter(|_| self.settings.memory_limit.is_none());
        let mut adopted = Vec::new();
        adopted.extend(time_limit.map(|time| format!("a time limit of {time:?}")));
        adopted.extend(memory_limit.map(|bytes| format!("a memory limit of {} MiB", bytes >> 20)));
        if !self.limits.files.is_used() {
            let names = package.input_file.iter().chain(&package.output_file);
            adopted.extend(names.map(|name| format!("the file {}", name.shown())));
        }
        let (input, output) = (package.input_file.clone(), package.output_file.clone());
        let files = FileNames { stem: None, input, output };
        self.add(Settings { time_limit, memory_limit, files, ..Settings::default() });
        if !adopted.is_empty() {
            self.observer.note(&format!("the package sets {}", adopted.join(", and ")));
        }
    }

    fn adopt_judging(&mut self, package: &Package) -> Result<()> {
        let (files, protocol) = match &package.judging {
            Judging::Unstated => return Ok(()),
            Judging::KattisDefault => {
                let spacing = Some(Spacing::Nowhere);
                self.add(Settings { ignore_case: true, spacing, ..Settings::default() });
                return Ok(());
            }
            Judging::Unsupported(why) => bail!("cannot judge programs on this package: {why}"),
            Judging::KattisValidator(files) => (files, Protocol::Kattis),
            Judging::TestlibChecker(files) => (files, Protocol::Testlib),
        };
        let folder = Temporary::folder()?;
        let origin = Origin::Package(folder.path().to_owned());
        self.limits.confinement.check(&origin, self.observer)?;
        for file in files {
            let path = folder.path().join(&file.relative);
            files::write(&path, Existing::Keep, &file.load()?)?;
            files::make_executable(&path)?;
        }
        let exec = |file: &Entry| Exec {
            line: file.relative.clone().into(),
            folder: Some(folder.path().to_owned()),
            origin: origin.clone(),
        };
        let named = |name: &str| files.iter().find(|file| file.relative.as_os_str() == name);
        let sources: Vec<&Entry> = files.iter().filter(|file| is_source(&file.relative)).collect();
        let (shown, checker) = match (protocol, named("build"), named("run"), &sources[..]) {
            (Protocol::Testlib, ..) => (&files[0], exec(&files[0])),
            (_, Some(build), ..) => {
                self.run_build_script(script("./build", folder.path())?)?;
                // A confined script cannot mark what it has built.
                for built in walkdir::WalkDir::new(folder.path()).into_iter().flatten() {
                    if built.file_type().is_file() {
                        files::make_executable(built.path())?;
                    }
                }
                (named("run").unwrap_or(build), script("./run", folder.path())?)
            }
            (_, None, Some(file), _) | (_, None, None, &[file]) => (file, exec(file)),
            _ => bail!(
                "cannot tell how to build the output validator of {}; give it as --kattis-checker",
                package.config
            ),
        };
        self.observer.note(&format!("outputs are judged by the package's own {}", shown.name));
        let tool = Tool::new("checker", checker, self.limits.for_tools()).called(&shown.name);
        self.checker = Some(CheckerProgram { tool: Arc::new(tool), protocol, flags: Vec::new() });
        self.unpacked = Some(folder);
        Ok(())
    }

    fn run_build_script(&self, script: Exec) -> Result<()> {
        let tool =
            Tool::new("output validator's", script, self.limits.for_tools()).called("build script");
        let program = tool.program()?;
        let job = Job::new(&[], Timing::Trial(program.limits.time), StopToken::INTERRUPT);
        match program.run(job).with_context(|| tool.title())?.rejection {
            Some(rejection) => bail!("JE: {} failed: {}", tool.title(), rejection.reason),
            None => Ok(()),
        }
    }
}

/// The scripts that `suite --kattis` writes call mazebench, which need not be on the `PATH` here.
fn script(name: &str, folder: &Path) -> Result<Exec> {
    ensure!(
        cfg!(unix),
        "the package's output validator is a Unix script; give --puzzle, --checker or --kattis-checker"
    );
    let path = std::env::var_os("PATH").unwrap_or_default();
    let own_folder = files::folder_of(&std::env::current_exe()?).to_owned();
    let path = std::env::join_paths(std::env::split_paths(&path).chain([own_folder]))?;
    let line = shlex::try_join(["env", &format!("PATH={}", path.spelled()), name])?;
    let origin = Origin::Package(folder.to_owned());
    Ok(Exec { line: line.into(), folder: Some(folder.to_owned()), origin })
}
