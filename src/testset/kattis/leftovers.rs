//! The files of a package that nothing has used.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use crate::exec::language_of;
use crate::testset::unused::Unused;
use crate::testset::{Entry, Package, TestFiles};
use crate::text::{Name, is_among};

/// These are for readers, or for making and checking the package, and cannot change a result.
const DESCRIPTIVE_FOLDERS: &str = "statement problem_statement attachments solution problem_slide \
    generators input_visualizer output_visualizer visualizers data/invalid_input data/invalid_inputs \
    data/invalid_answer data/invalid_answers data/invalid_output data/invalid_outputs data/valid_output";
/// An `.ans` with no input has a note of its own.
const DESCRIPTIVE_EXTENSIONS: &str =
    "md tex pdf png jpg jpeg svg desc hint interaction statement download ans out";
/// `suite` writes the manifest.
const DESCRIPTIVE_STEMS: &str = "readme license manifest";

fn is_descriptive(path: &Path) -> bool {
    let lowered =
        |name: Option<&OsStr>| name.unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let (stem, extension) = (lowered(path.file_stem()), lowered(path.extension()));
    // A legacy package keeps the scripts that made its tests among them.
    let is_script = language_of(path).is_some() || extension == "sh";
    path.starts_with("data") && is_script
        || DESCRIPTIVE_FOLDERS.split_whitespace().any(|folder| path.starts_with(folder))
        || is_among(DESCRIPTIVE_EXTENSIONS, &extension)
        || is_among(DESCRIPTIVE_STEMS, &stem)
}

/// Names each of `files` that is no part of the `package`, its `tests` or its `settings`. A folder
/// of which nothing is used is named once.
pub(super) fn report(
    files: &[Entry],
    package: &Package,
    tests: &[TestFiles],
    settings: &[&Entry],
    unused: &mut Unused,
) {
    let of_tests = tests.iter().flat_map(|test| test.terms.files.iter().chain([&test.input]));
    let held = package.files().chain(of_tests).chain(settings.iter().copied());
    let labels: HashSet<&str> = held.map(|file| file.label.as_str()).collect();
    let (used, left): (Vec<&Entry>, Vec<&Entry>) =
        files.iter().partition(|file| labels.contains(file.label.as_str()));
    let in_use: HashSet<&Path> = used.iter().flat_map(|file| file.relative.ancestors()).collect();
    let left = left.iter().filter(|file| !is_descriptive(&file.relative));
    let outermost: BTreeSet<&Path> = left
        .filter_map(|file| file.relative.ancestors().filter(|path| !in_use.contains(path)).last())
        .collect();
    outermost.into_iter().for_each(|path| unused.add(path.shown()));
}
