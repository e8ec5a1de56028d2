//! `--watch`: runs a command again each time that a program is saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};

use super::context::Context;
use super::{Status, console};
use crate::config::Setup;
use crate::exec::Exec;
use crate::system::interrupt;
use crate::system::observer::Observer;
use crate::text::Name;

/// Files are looked at by their names, which holds through an editor's save by renaming, and on a
/// shared folder that sends no events.
const POLL: Duration = Duration::from_millis(50);

/// A file's time and length. It is None while the file is away, as it may be during a save.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let facts = path.metadata().ok()?;
    Some((facts.modified().ok()?, facts.len()))
}

#[derive(Default)]
struct Watched(Mutex<BTreeMap<PathBuf, Stamp>>);

impl Watched {
    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Stamp>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, exec: Option<&Exec>) {
        for path in exec.into_iter().flat_map(Exec::files) {
            self.files().entry(path).or_insert_with_key(|path| stamp(path));
        }
    }

    /// Gives a file that has changed since the last call.
    fn changed(&self) -> Option<PathBuf> {
        let mut changed = None;
        for (path, known) in self.files().iter_mut() {
            if let now @ Some(_) = stamp(path)
                && std::mem::replace(known, now) != now
            {
                changed = Some(path.clone());
            }
        }
        changed
    }

    /// Stops the work in hand at a save, and gives the file once it is at rest. Gives None at Ctrl-C.
    fn next_save(&self) -> Option<PathBuf> {
        let mut saved = None;
        while !interrupt::is_by_user() {
            thread::sleep(POLL);
            match self.changed() {
                Some(path) => {
                    interrupt::supersede();
                    saved = Some(path);
                }
                None if saved.is_some() => return saved,
                None => {}
            }
        }
        None
    }
}

/// An error ends only its own run, since the next save may cure it.
pub(super) fn repeat_on_each_save(
    context: &Context,
    exec: &Exec,
    run: &dyn Fn(&Setup) -> Result<Status>,
) -> Result<Status> {
    let watched = Watched::default();
    watched.add(Some(exec));
    ensure!(
        !watched.files().is_empty(),
        "--watch needs a file, and {} names none",
        exec.name().shown()
    );
    watched.add(context.choices.flags.reference.as_ref());
    loop {
        let saved = thread::scope(|scope| {
            let waiting = scope.spawn(|| watched.next_save());
            let outcome = context.setup().and_then(|setup| {
                watched.add(setup.settings.reference.as_ref());
                run(&setup)
            });
            if !interrupt::requested() {
                outcome.err().iter().for_each(console::error);
                context.console.note("waiting for a save; Ctrl-C ends the watch");
            }
            waiting.join().unwrap_or_default()
        });
        let Some(saved) = saved else { return Ok(Status::INTERRUPTED) };
        interrupt::resume();
        context.console.remark(&format!("\n--- {} was saved ---", saved.shown()));
    }
}
