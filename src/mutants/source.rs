//! A program's source, and the building of its mutants.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::blocks;
use super::edits::{Purpose, SourceEdit, edits};
use super::schema::{self, Culprit, Placed, Schema};
use super::tokens::{Language, tokens};
use crate::exec::{Built, Bundle, Exec, Finish, Limits, Origin, Program, language_of};
use crate::report::ChangedLine;
use crate::system::files::{self, Existing};
use crate::system::interrupt::{StopToken, unless_cancelled};
use crate::system::ordered::{self, break_if};
use crate::system::temporary::Temporary;
use crate::text::{Name, decoded};

/// No contest program is longer, and listing the edits takes more than linear time.
const MAX_SOURCE_BYTES: usize = 256 << 10;
/// The copies in one schema add no more text. A Java method may have only 64 KiB of code.
const MAX_COPIED_BYTES: usize = 40 << 10;
/// A compiler may find one kind of error only when another is gone.
const SCHEMA_TRIES: usize = 4;

pub(crate) struct SourceCode<'a> {
    original: &'a Program,
    language: Language,
    name: String,
    /// This is the name again, after the flags or the interpreter that the original has for its own.
    command: String,
    text: String,
    /// The headers and modules that go with it.
    others: BTreeMap<String, Vec<u8>>,
    blocks: Vec<Range<usize>>,
    list_items: Vec<Range<usize>>,
    limits: Limits,
}

struct Build {
    program: Program,
    /// An interpreter reads the source at each run.
    _folder: Temporary,
}

/// It has no process until it is started, so any number can be kept.
pub(crate) struct Mutant {
    pub edit: SourceEdit,
    build: Arc<Build>,
    /// Among those of its build.
    number: usize,
}

impl Mutant {
    /// The program must not outlive the mutant.
    pub fn start(&self) -> Program {
        self.build.program.with_variable(schema::VARIABLE, &self.number.to_string())
    }
}

impl<'a> SourceCode<'a> {
    /// An error says why `original` can have no mutants. They get the `limits` that it was built for.
    pub fn of(original: &'a Program, limits: &Limits) -> Result<Self> {
        let Bundle { files: mut others, command, source, .. } = Bundle::of(original.exec())?;
        let name = source.unwrap_or_default();
        let language = language_of(Path::new(&name)).and_then(Language::named);
        let Some((language, bytes)) = language.zip(others.remove(&name)) else {
            bail!("{} is no source file in C, C++, Java, Python or Rust", original.name.shown());
        };
        if bytes.len() > MAX_SOURCE_BYTES {
            bail!("{} is longer than {} KiB", original.name.shown(), MAX_SOURCE_BYTES >> 10);
        }
        let text = String::from_utf8_lossy(&decoded(&bytes)).into_owned();
        let tokens = tokens(&text, language);
        Ok(Self {
            original,
            language,
            blocks: blocks::of(&tokens, language),
            list_items: blocks::list_items(&tokens, language),
            name,
            command,
            text,
            others,
            limits: Limits { confinement: limits.confinement.where_possible(), ..limits.clone() },
        })
    }

    /// The likeliest come first.
    pub fn edits(&self, purpose: Purpose) -> Vec<SourceEdit> {
        edits(&self.text, &tokens(&self.text, self.language), self.language, purpose)
    }

    /// Gives the first line that the edit changes, and any others. A deleted line is empty after it.
    pub fn changed_lines(&self, edit: &SourceEdit) -> (ChangedLine, Vec<ChangedLine>) {
        let start = self.text[..edit.span.start].rfind('\n').map_or(0, |end| end + 1);
        let end =
            self.text[edit.span.end..].find('\n').map_or(self.text.len(), |at| edit.span.end + at);
        let edited = edit.applied(&self.text, start..end);
        let pairs = self.text[start..end].split('\n').zip(edited.split('\n'));
        let changed = |(line, (before, after)): (usize, (&str, &str))| ChangedLine {
            line,
            before: before.trim_end_matches('\r').to_owned(),
            after: if after.trim().is_empty() { "" } else { after.trim_end_matches('\r') }
                .to_owned(),
        };
        let mut lines = (edit.line..).zip(pairs).map(changed);
        let first = lines.next().expect("a split gives at least one part");
        (
            first,
            lines
                .filter(|line| line.before != line.after && !line.before.trim().is_empty())
                .collect(),
        )
    }

    /// Builds a copy with no edit, and so shows that a mutant which fails does so by its edit.
    pub fn control(&self) -> Result<Mutant> {
        let built = self.build_text(&self.text, Finish::Rough)?;
        let build = built.map_err(anyhow::Error::msg).with_context(|| {
            format!("a copy of {} does not build in another folder", self.original.name.shown())
        })?;
        Ok(Mutant { edit: SourceEdit::none(), build, number: 0 })
    }

    /// In a build of its own, exactly as its user would have it. None if it does not compile.
    pub fn build_alone(&self, edit: &SourceEdit, finish: Finish) -> Result<Option<Mutant>> {
        let built = self.build_text(&edit.applied(&self.text, 0..self.text.len()), finish)?;
        Ok(built.ok().map(|build| Mutant { edit: edit.clone(), build, number: 0 }))
    }

    /// In few builds. Those that do not compile are left out. Also gives the edits that `stop` forestalls.
    pub fn build_all(
        &self,
        edits: &[SourceEdit],
        finish: Finish,
        stop: StopToken,
    ) -> Result<(Vec<Mutant>, Vec<SourceEdit>)> {
        let mut mutants = Vec::new();
        let (groups, mut alone) = self.grouped(edits);
        let mut groups_done = 0;
        let together =
            |group: Vec<Placed>, stop: StopToken| self.build_together(group, finish, stop);
        unless_cancelled(ordered::for_each(
            groups.clone(),
            stop,
            together,
            |(built, left): (Vec<_>, Vec<SourceEdit>)| {
                mutants.extend(built);
                alone.extend(left);
                groups_done += 1;
                break_if(false)
            },
        ))?;
        let mut alone_done = 0;
        let by_itself = |edit: &SourceEdit, _: StopToken| self.build_alone(edit, finish);
        unless_cancelled(ordered::for_each(&alone, stop, by_itself, |built| {
            mutants.extend(built);
            alone_done += 1;
            break_if(false)
        }))?;
        mutants.sort_by_cached_key(|mutant| edits.iter().position(|edit| *edit == mutant.edit));
        let unbuilt = groups[groups_done..].iter().flatten().map(|each| each.edit);
        Ok((mutants, unbuilt.chain(&alone[alone_done..]).cloned().collect()))
    }

    /// Those that can share a build, and those that are in no block.
    fn grouped<'e>(&self, edits: &'e [SourceEdit]) -> (Vec<Vec<Placed<'e>>>, Vec<SourceEdit>) {
        let (mut groups, mut alone) = (Vec::new(), Vec::new());
        let mut room = 0;
        for edit in edits {
            let around = |block: &&Range<usize>| {
                block.start <= edit.span.start && edit.span.end <= block.end
            };
            // A macro's name may be used outside the block that defines it.
            let is_in_macro = self.changed_lines(edit).0.before.trim_start().starts_with('#');
            let may_share = !is_in_macro && !edit.needs_own_build;
            let statements = self.blocks.iter().find(around);
            let Some(block) =
                statements.or(self.list_items.iter().find(around)).filter(|_| may_share)
            else {
                alone.push(edit.clone());
                continue;
            };
            if room < block.len() {
                groups.push(Vec::new());
                room = MAX_COPIED_BYTES;
            }
            room = room.saturating_sub(block.len());
            groups.last_mut().expect("there is a group").push(Placed {
                edit,
                block: block.clone(),
                is_value: statements.is_none(),
            });
        }
        (groups, alone)
    }

    /// Also gives the edits that must be built alone after all.
    fn build_together(
        &self,
        mut group: Vec<Placed>,
        finish: Finish,
        stop: StopToken,
    ) -> Result<(Vec<Mutant>, Vec<SourceEdit>)> {
        let mut alone = Vec::new();
        for _ in 0..SCHEMA_TRIES {
            stop.check()?;
            let schema = Schema::of(&self.text, self.language, &group);
            let blamed = match self.build_text(&schema.text, finish)? {
                Ok(build) => {
                    let mutant = |(number, each): (usize, &Placed)| Mutant {
                        edit: each.edit.clone(),
                        build: Arc::clone(&build),
                        number,
                    };
                    return Ok(((1..).zip(&group).map(mutant).collect(), alone));
                }
                Err(complaint) => schema.blamed(&complaint, &self.name),
            };
            if blamed.is_empty() {
                break;
            }
            for (place, each) in std::mem::take(&mut group).into_iter().enumerate() {
                if blamed.contains(&Culprit::Block(each.block.clone())) {
                    alone.push(each.edit.clone());
                } else if !blamed.contains(&Culprit::SourceEdit(place)) {
                    group.push(each);
                }
            }
        }
        alone.extend(group.iter().map(|each| each.edit.clone()));
        Ok((Vec::new(), alone))
    }

    /// The inner error is the compiler's complaint.
    fn build_text(&self, text: &str, finish: Finish) -> Result<Result<Arc<Build>, String>> {
        let folder = Temporary::folder()?;
        let others = self.others.iter().map(|(name, bytes)| (name, &bytes[..]));
        for (name, bytes) in others.chain([(&self.name, text.as_bytes())]) {
            files::write(&folder.path().join(name), Existing::Keep, bytes)?;
        }
        let companions = self.others.keys().map(PathBuf::from);
        let has_companions = !self.original.exec().companions.is_empty();
        let exec = Exec {
            folder: Some(folder.path().to_owned()),
            origin: Origin::OwnFolder(folder.path().to_owned()),
            companions: companions
                .filter(|name| has_companions && language_of(name).is_some())
                .collect(),
            variation: Some(self.original.variation(finish)),
            builder: self.original.exec().builder.clone(),
            ..Exec::new(&self.command)
        };
        Ok(match Program::build(&exec, self.limits.clone())? {
            Built::Ready(program) => Ok(Arc::new(Build { program: *program, _folder: folder })),
            Built::CompileError(complaint) => Err(complaint.reason),
        })
    }
}
