//! The files in a folder or a zip, with links followed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow, ensure};
use walkdir::WalkDir;

use super::pairing::is_passed_over;
use super::{Entry, Source, is_named_as_test};
use crate::text::Name;

/// What a zip may unpack to in all.
const MAX_UNPACKED: u64 = 4 << 30;
/// It can be read and not written, so the crate does not list it.
const LZMA: zip::CompressionMethod = zip::CompressionMethod::LZMA;
const MAX_LINK_BYTES: u64 = 4096;
/// Links to folders multiply the files of a zip.
const MAX_LINKED_FILES: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Listing {
    pub entries: Vec<Entry>,
    pub notes: Vec<String>,
    pub errors: Vec<anyhow::Error>,
}

impl Listing {
    /// `prefix` comes before the name of each file.
    pub fn of_folder(root: &Path, prefix: &Path) -> Self {
        let wanted = |found: &walkdir::DirEntry| {
            found.depth() == 0 || !is_passed_over(&found.file_name().to_string_lossy())
        };
        let mut listing = Self::default();
        for found in WalkDir::new(root).follow_links(true).into_iter().filter_entry(wanted) {
            match found {
                Ok(found) if found.file_type().is_file() => {
                    let relative =
                        found.path().strip_prefix(root).unwrap_or(found.path()).to_owned();
                    listing.add(prefix, relative, Source::File(found.into_path()));
                }
                Ok(_) => {}
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => listing.add_unreadable(&error),
            }
        }
        listing
    }

    /// A folder, or else a zip.
    pub fn at(path: &Path) -> Result<Self> {
        if path.is_dir() {
            Ok(Self::of_folder(path, path))
        } else {
            Self::of_zip(File::open(path)?, path)
        }
    }

    pub fn of_inner_zip(zip: &Entry) -> Result<Self> {
        let mut file = tempfile::tempfile()?;
        file.write_all(&zip.source.load()?)?;
        Self::of_zip(file, Path::new(&zip.label))
    }

    pub fn of_zip(file: File, prefix: &Path) -> Result<Self> {
        let mut archive = zip::ZipArchive::new(file)?;
        let mut files = BTreeMap::new();
        let mut links = BTreeMap::new();
        let mut unpacked = 0_u64;
        for index in 0..archive.len() {
            let (name, is_link) = {
                let entry = archive.by_index_raw(index)?;
                let is_readable = zip::SUPPORTED_COMPRESSION_METHODS.contains(&entry.compression());
                ensure!(
                    !entry.encrypted() && (is_readable || entry.compression() == LZMA),
                    "it has a password, or an unusual kind of compression; unpack it first"
                );
                unpacked = unpacked.saturating_add(entry.size());
                (entry.name()?.replace('\\', "/"), entry.is_symlink())
            };
            let Some(path) = path_in_zip(&name) else { continue };
            if is_link {
                let mut target = Vec::new();
                archive.by_index(index)?.take(MAX_LINK_BYTES).read_to_end(&mut target)?;
                let target = destination(&path, &String::from_utf8_lossy(&target));
                links.insert(path, target);
            } else {
                files.insert(path, index);
            }
        }
        ensure!(
            unpacked <= MAX_UNPACKED,
            "it unpacks to more than the limit of {} GiB",
            MAX_UNPACKED >> 30
        );
        let mut listing = Self::default();
        for broken in follow_links(&mut files, links)? {
            listing.add_broken_link(&prefix.join(broken));
        }
        let archive = Arc::new(Mutex::new(archive));
        for (relative, index) in files {
            listing.add(prefix, relative, Source::Zipped(Arc::clone(&archive), index));
        }
        Ok(listing)
    }

    fn add(&mut self, prefix: &Path, relative: PathBuf, source: Source) {
        self.entries.push(Entry::new(&prefix.join(&relative), relative, source));
    }

    fn add_unreadable(&mut self, error: &walkdir::Error) {
        let path = error.path().unwrap_or(Path::new(""));
        if path.is_symlink() && !path.exists() {
            self.add_broken_link(path);
        } else {
            let why = error.io_error().map(ToString::to_string).unwrap_or_default();
            self.errors.push(anyhow!("cannot read {}: {why}", path.shown()));
        }
    }

    /// It is an error only if it has the name of a test.
    fn add_broken_link(&mut self, path: &Path) {
        let message = format!("{}: it is a link that leads nowhere", path.shown());
        if is_named_as_test(path) {
            self.errors.push(anyhow!("cannot read {message}"));
        } else {
            self.notes.push(message);
        }
    }
}

/// None for a folder or a hidden file. Whatever a name says, the path stays under the folder that
/// `--out` names.
fn path_in_zip(name: &str) -> Option<PathBuf> {
    let is_plain = |part: &&str| !["", ".", ".."].contains(part) && !part.ends_with(':');
    let parts: Vec<&str> = name.split('/').filter(is_plain).collect();
    let is_wanted =
        !name.ends_with('/') && !parts.is_empty() && !parts.iter().any(|part| is_passed_over(part));
    let safe = |part: &&str| if cfg!(windows) { windows_name(part) } else { (*part).to_owned() };
    is_wanted.then(|| parts.iter().map(safe).collect())
}

/// On Windows `C:x.in` is on another drive, `x.in:y` is a stream of `x.in`, and `nul.in` is a device.
fn windows_name(name: &str) -> String {
    let is_forbidden = |character: char| character.is_control() || r#"<>:"|?*"#.contains(character);
    let mut safe = name.replace(is_forbidden, "_");
    let stem = safe.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port = stem.chars().count() == 4
        && (stem.starts_with("com") || stem.starts_with("lpt"))
        && stem.ends_with(char::is_numeric);
    if is_port || ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&stem.as_str()) {
        safe.insert(0, '_');
    }
    if safe.ends_with(['.', ' ']) {
        safe.push('_');
    }
    safe
}

/// Where in its zip a link leads. None if that is outside it.
fn destination(link: &Path, target: &str) -> Option<PathBuf> {
    let mut path = link.parent()?.to_owned();
    for part in Path::new(target).components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => return None,
        }
    }
    Some(path)
}

/// Adds to `files` those that the `links` lead to, and gives the links that lead nowhere.
fn follow_links(
    files: &mut BTreeMap<PathBuf, usize>,
    mut links: BTreeMap<PathBuf, Option<PathBuf>>,
) -> Result<Vec<PathBuf>> {
    const MAX_HOPS: usize = 40;
    // A link to a folder that holds it would only repeat that folder's files.
    links.retain(|link, target| target.as_ref().is_none_or(|target| !link.starts_with(target)));
    let most = files.len() + MAX_LINKED_FILES;
    for _ in 0..MAX_HOPS {
        let before = files.len();
        for (link, target) in &links {
            let Some(target) = target else { continue };
            let under = files.range(target.clone()..).map_while(|(path, &index)| {
                let rest = path.strip_prefix(target).ok()?;
                Some((link.iter().chain(rest).collect(), index))
            });
            let linked: Vec<(PathBuf, usize)> = under.collect();
            files.extend(linked);
            ensure!(files.len() <= most, "its links lead to more than {MAX_LINKED_FILES} files");
        }
        if files.len() == before {
            break;
        }
    }
    let leads_somewhere = |link: &PathBuf| {
        files.range(link.clone()..).next().is_some_and(|(path, _)| path.starts_with(link))
    };
    Ok(links.into_keys().filter(|link| !leads_somewhere(link)).collect())
}
