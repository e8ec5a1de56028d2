//! `init`: drafts a description from samples.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::described::draft::{Sample, draft, quote};
use crate::exec::{Exec, Limits, Tool};
use crate::jury::answer_text;
use crate::jury::oracle::{Oracle, ProgramOracle, Reply};
use crate::system::files::{self, Existing, folder_of};
use crate::system::interrupt::StopToken;
use crate::system::observer::Observer;
use crate::testset::{Naming, Test, TestSet};
use crate::text::Name;

/// The tests under `paths`. Any that cannot be read is an error.
pub(crate) fn find_samples(paths: &[PathBuf]) -> Result<Vec<Test>> {
    let mut set = TestSet::find(paths, Naming::FullPath);
    if let Some(error) = set.errors.pop() {
        return Err(error);
    }
    ensure!(paths.is_empty() || !set.tests.is_empty(), "found no sample in {}", paths[0].shown());
    Ok(set.tests)
}

/// An answer shows how outputs are to be compared, so the reference gives any that is missing.
pub(crate) fn draft_from(
    paths: &[PathBuf],
    reference: Option<&Exec>,
    observer: &dyn Observer,
) -> Result<String> {
    let oracle = reference.map(|exec| {
        ProgramOracle(Arc::new(Tool::new("reference", exec.clone(), Limits::for_jury())))
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(&answer_text(bytes)).into_owned();
    let mut samples = Vec::new();
    for test in find_samples(paths)? {
        let input = text(&test.input.load()?);
        let answer = match (&test.answer, &oracle) {
            (Some(answer), _) => Some(text(&answer.load()?)),
            (None, Some(oracle)) => {
                match oracle.answer(input.as_bytes(), None, StopToken::INTERRUPT)? {
                    Reply::Answered(answers) => Some(text(&answers.text)),
                    Reply::Failed(why) => {
                        observer
                            .warn(&format!("the reference failed on {}: {why}", test.input.name));
                        None
                    }
                    Reply::TooSlow => None,
                }
            }
            (None, None) => None,
        };
        samples.push(Sample { name: test.input.name, input, answer });
    }
    draft(&samples)
}

/// Gives the draft, and writes it to `out` if that is given.
pub(crate) fn init(
    paths: &[PathBuf],
    reference: Option<&Exec>,
    out: Option<&Path>,
    observer: &dyn Observer,
) -> Result<String> {
    if let Some(out) = out.filter(|out| out.symlink_metadata().is_ok()) {
        bail!("will not overwrite {}; give --out another name", out.shown());
    }
    let mut text = draft_from(paths, reference, observer)?;
    let folder = out.map_or(Path::new("."), folder_of);
    match reference {
        Some(exec) if Path::new(&exec.line).is_file() => {
            text += &format!("reference = {}\n", quote(&seen_from(folder, Path::new(&exec.line))))
        }
        Some(exec) => text += &format!("reference = {}\n", quote(&exec.name())),
        None => {
            text += "# Name a right program, or only crashes and limits can be found:\n# reference = \"brute.cpp\"\n"
        }
    }
    // TOML can name neither a pipe nor a file whose name is not UTF-8.
    let kept =
        paths.iter().filter(|path| (path.is_file() || path.is_dir()) && path.to_str().is_some());
    let samples: Vec<String> = kept.map(|path| quote(&seen_from(folder, path))).collect();
    text += &format!("samples = [{}]\n", samples.join(", "));
    if let Some(out) = out {
        files::write(out, Existing::Keep, text.as_bytes())?;
    }
    Ok(text)
}

/// `path` relative to `folder`, which need not exist yet.
fn seen_from(folder: &Path, path: &Path) -> String {
    let real = |path: &Path| {
        dunce::canonicalize(path)
            .or_else(|_| std::path::absolute(path))
            .unwrap_or_else(|_| path.to_owned())
    };
    let folder = real(folder);
    let path = real(folder_of(path)).join(path.file_name().unwrap_or_default());
    let mut steps_up = PathBuf::new();
    for ancestor in folder.ancestors().take(3) {
        if let Ok(rest) = path.strip_prefix(ancestor) {
            // So written, it leads there on every system.
            return steps_up.join(rest).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        }
        steps_up.push("..");
    }
    path.to_string_lossy().into_owned()
}
