//! One failure's folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::ProblemIdentity;
use crate::exec::Exec;
use crate::findings::{Destination, illustration};
use crate::jury::{Finding, Form};
use crate::problem::Problem;
use crate::report::render::svg;
use crate::report::{Digest, Evidence, FORMAT_VERSION, migrations};
use crate::system::files::{self, Existing};
use crate::system::observer::Observer;
use crate::text::Name;

const RECORD_FILE: &str = "failure.json";
pub(crate) const MINIMAL_FILE: &str = "minimal.in";
/// Beside a finding of `fuzz`, this holds the valid file of which its input is a variant.
pub(crate) const CLEAN_FILE: &str = "clean.in";

/// What a folder's `failure.json` holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    pub format_version: u32,
    #[serde(flatten)]
    pub origin: ProblemIdentity,
    /// With `index`, the failure's place in a campaign.
    pub seed: Option<u64>,
    pub index: u64,
    /// For a finding of `fuzz --exec`, its problem. The input may be damaged, so `origin` is then
    /// of no problem, and no other command takes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fuzzed: Option<ProblemIdentity>,
    /// Those of the program that gave the saved answers. They are only ever read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reference_files: Vec<SourceFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SourceFile {
    /// As it is seen from the failure's folder, once it is saved there.
    path: String,
    contents: Digest,
}

fn digest_of(path: &Path) -> Option<Digest> {
    Some(Digest(xxh3_64(&path.is_file().then(|| fs::read(path))?.ok()?)))
}

impl Record {
    pub fn new(origin: ProblemIdentity, seed: Option<u64>, index: u64) -> Self {
        Self { format_version: FORMAT_VERSION, origin, seed, index, ..Self::default() }
    }

    pub fn answered_by(self, reference: Option<&Exec>) -> Self {
        let noted = |path: PathBuf| {
            Some(SourceFile { contents: digest_of(&path)?, path: path.to_str()?.to_owned() })
        };
        let files =
            reference.filter(|exec| exec.title.is_none()).map(Exec::files).unwrap_or_default();
        Self { reference_files: files.into_iter().filter_map(noted).collect(), ..self }
    }

    pub fn of_fuzzing(origin: ProblemIdentity, seed: u64, index: u64) -> Self {
        let of_no_problem = ProblemIdentity::of_puzzle(super::identity::FUZZ);
        Self { fuzzed: Some(origin), ..Self::new(of_no_problem, Some(seed), index) }
    }
}

/// A jury that has been shown wrong gives no answer to keep, and `fuzz` has none.
fn answer_to_keep(finding: &Finding) -> Option<&[u8]> {
    finding
        .expected
        .as_deref()
        .filter(|_| finding.judge_error().is_none() && finding.bucket.is_none())
}

/// A folder that is being filled. It is new, so nothing in it is ever overwritten. An error does
/// not stop the work, since the finding can still be printed.
pub(crate) struct FailureFolder(Result<PathBuf>);

impl FailureFolder {
    pub fn create(parent: &Path, name: &str) -> Self {
        Self(files::new_folder(parent, name))
    }

    /// Makes a finding's folder, with the input on which it was found.
    pub fn with_original(destination: &Destination, original: &Finding) -> Self {
        let mut folder = Self::create(destination.parent, &destination.name);
        folder.save("original.in", destination.original.unwrap_or(original.bytes()));
        if let Some(record) = &destination.record {
            folder.save_record(record);
        }
        if let Some(answer) = answer_to_keep(original) {
            folder.save("original.ans", answer);
        }
        folder
    }

    /// Adds all that is known of the shrunk finding.
    pub fn with_minimal(mut self, problem: &Arc<dyn Problem>, minimal: &Finding) -> Self {
        let evidence = Evidence { case: minimal.rejection.case, ..minimal.evidence() };
        let scene = minimal.bucket.is_none().then(|| illustration::of_evidence(problem, &evidence));
        let picture = scene.flatten().map(|scene| svg::document(&scene));
        let is_valid_variant = minimal.bucket.is_some() && minimal.form != Form::Damaged;
        let files = [
            (MINIMAL_FILE, Some(minimal.bytes())),
            ("minimal.ans", answer_to_keep(minimal)),
            (CLEAN_FILE, is_valid_variant.then_some(&minimal.input[..])),
            ("expected.out", minimal.expected.as_deref()),
            ("twin.txt", minimal.follow_up.as_ref().map(|other| &other.input[..])),
            ("actual.out", Some(&minimal.output[..])),
            ("stderr.txt", Some(&minimal.stderr.text[..])),
            ("minimal.svg", picture.as_ref().map(String::as_bytes)),
        ];
        for (name, bytes) in files {
            bytes.inspect(|bytes| self.save(name, bytes));
        }
        self
    }

    pub fn save(&mut self, name: &str, bytes: &[u8]) {
        if let Ok(folder) = &self.0
            && let Err(error) = files::write(&folder.join(name), Existing::Keep, bytes)
        {
            // This removes only an empty folder.
            let _ = fs::remove_dir(folder);
            self.0 = Err(error);
        }
    }

    fn save_record(&mut self, record: &Record) {
        let Ok(folder) = &self.0 else { return };
        let mut record = record.clone();
        for file in &mut record.reference_files {
            file.path = files::seen_from(folder, Path::new(&file.path));
        }
        let json =
            serde_json::to_string_pretty(&record).expect("a record has only strings as keys");
        self.save(RECORD_FILE, (json + "\n").as_bytes());
    }

    /// A folder that cannot be removed is only a spare copy.
    pub fn discard(self) {
        if let Ok(folder) = self.0 {
            let _ = fs::remove_dir_all(folder);
        }
    }

    /// Gives its path, if everything was saved. If not, the user is told.
    pub fn finish(self, observer: &dyn Observer) -> Option<PathBuf> {
        self.0
            .inspect_err(|error| {
                observer.warn(&format!("the failure could not be saved: {error:#}"))
            })
            .ok()
    }
}

/// The folder of a failure that an earlier run found.
#[derive(Clone)]
pub(crate) struct SavedFailure {
    pub folder: PathBuf,
    pub record: Record,
}

impl SavedFailure {
    pub fn at(folder: &Path) -> Option<Self> {
        if !folder.join("original.in").is_file() {
            return None;
        }
        let record = match fs::read(folder.join(RECORD_FILE)) {
            Ok(json) => serde_json::from_slice(&json).ok()?,
            Err(_) => serde_json::from_value(migrations::failure_record(&files::resolved(folder))?)
                .ok()?,
        };
        Some(Self { folder: folder.to_owned(), record })
    }

    /// Lists them with the newest first.
    pub fn all_under(parent: &Path) -> impl Iterator<Item = Self> {
        let entries = fs::read_dir(parent).into_iter().flatten().flatten();
        let folders = files::newest_first(entries.map(|entry| entry.path()).collect());
        folders.into_iter().filter_map(|folder| Self::at(&folder))
    }

    /// Names a file of the reference that has been edited since it gave the saved answers.
    pub fn edited_reference(&self) -> Option<String> {
        let is_edited = |file: &&SourceFile| {
            digest_of(&self.folder.join(&file.path)).is_some_and(|now| now != file.contents)
        };
        let edited = self.record.reference_files.iter().find(is_edited)?;
        Some(Path::new(&edited.path).file_name()?.shown())
    }

    /// Whether a new `folder` shows the very same failure of the same `program`, and so adds nothing.
    pub fn is_repeated_in(&self, folder: &Path, program: &Exec) -> bool {
        let is_same =
            |name: &&str| fs::read(self.folder.join(name)).ok() == fs::read(folder.join(name)).ok();
        self.record.origin.is_of_program(program)
            && [MINIMAL_FILE, "expected.out", "actual.out", "stderr.txt"].iter().all(is_same)
    }

    /// Gives its two inputs, the smaller first.
    pub fn inputs(&self) -> [PathBuf; 2] {
        [MINIMAL_FILE, "original.in"].map(|name| self.folder.join(name))
    }
}
