//! A report of `judge` as a page, on which each failure has a place that its row leads to.

use super::failure::LEAKS_STATE;
use super::{evidence, judge, line, programs, row};
use crate::report::render::document::{Anchor, Block, Illustrate, Table, Text, Tone};
use crate::report::{Judge, JudgedFile, JudgedProgram, Verdict};
use crate::text::{Name, counted};

/// On one program's page, so many failures show their input and a picture.
const MAX_PICTURES: usize = 20;
/// On the page of many programs, so many failures of each are listed.
const MAX_LISTED: usize = 5;

pub(super) fn blocks(judge: &Judge, illustrate: Illustrate) -> Vec<Block> {
    let mut cards = Cards { illustrate, pictures_left: MAX_PICTURES, is_one_open: false };
    match &judge.programs {
        Some(all) => of_many(judge, all, &mut cards),
        None => of_one(judge, &mut cards),
    }
}

/// The tests that have something to say. A compile error is told once.
fn failures(files: &[JudgedFile]) -> impl Iterator<Item = (usize, &JudgedFile)> {
    files.iter().enumerate().filter(|(_, file)| !file.is_passed() && file.reason.is_some())
}

fn of_one(judge: &Judge, cards: &mut Cards) -> Vec<Block> {
    let anchor = |test: usize| Anchor::Failure { program: 0, test };
    let first = failures(&judge.files).next().map(|(test, _)| anchor(test));
    let link = |(test, file): (usize, &JudgedFile)| match file.reason {
        _ if file.is_passed() => None,
        Some(_) => Some(anchor(test)),
        None => first,
    };
    let links = judge.files.iter().enumerate().map(link).collect();
    let mut blocks = Vec::new();
    let mut later = Vec::new();
    for (test, file) in failures(&judge.files) {
        let card = cards.card(anchor(test), test, file);
        if blocks.is_empty() {
            blocks.extend([Block::Link("Go to the table of all tests", Anchor::Program(0)), card]);
        } else {
            later.push(card);
        }
    }
    let table = Block::Table(Table { links, ..judge::table(judge) });
    blocks.push(Block::Card(Anchor::Program(0), vec![table, Block::Key(Vec::new())]));
    blocks.splice(..0, judge::score(judge));
    blocks.extend(judge::notes(judge));
    blocks.extend(judge::cleaning_note(&judge.files));
    blocks.extend((!later.is_empty()).then(|| Block::Heading("The other failures".to_owned())));
    blocks.extend(later);
    blocks
}

fn of_many(judge: &Judge, all: &[JudgedProgram], cards: &mut Cards) -> Vec<Block> {
    let mut table = programs::table(all);
    let mut details = Vec::new();
    for (index, program) in all.iter().enumerate() {
        let own = (program.passed < program.files.len()).then_some(Anchor::Program(index));
        table.links.push(own);
        let (Some(own), Some(grid)) = (own, &mut table.verdicts) else { continue };
        let cells = &mut grid.rows[index];
        for (_, link) in cells.iter_mut().filter(|(verdict, _)| *verdict != Verdict::Accepted) {
            *link = Some(own);
        }
        let tests = counted(program.files.len(), "test");
        let heading = format!("{} passed {} of {tests}", program.name.shown(), program.passed);
        let mut blocks = vec![Block::Heading(heading)];
        cards.pictures_left = 1;
        for (test, file) in failures(&program.files).take(MAX_LISTED) {
            let anchor = Anchor::Failure { program: index, test };
            cells[test].1 = Some(anchor);
            blocks.push(cards.card(anchor, test, file));
        }
        let unlisted = failures(&program.files).count().saturating_sub(MAX_LISTED);
        if unlisted > 0 {
            blocks.push(line(
                format!("It also fails {}.", counted(unlisted, "later test")),
                Tone::Plain,
            ));
        }
        details.push(Block::Card(own, blocks));
    }
    let names = table.verdicts.iter().flat_map(|grid| &grid.tests).zip(1..);
    let names =
        Table::new(&["test", ">number"], names.map(|(name, number)| row![name, number]).collect());
    let mut blocks: Vec<Block> = judge.time_limit.iter().map(programs::time_limit).collect();
    blocks.extend([Block::Table(table), Block::Key(Vec::new())]);
    blocks.push(Block::Folded("The names of the tests".to_owned(), vec![Block::Table(names)]));
    blocks.extend(programs::remarks(judge));
    blocks.extend(details);
    blocks
}

struct Cards<'a> {
    illustrate: Illustrate<'a>,
    pictures_left: usize,
    /// Only the first picture on a page is open.
    is_one_open: bool,
}

impl Cards<'_> {
    fn card(&mut self, anchor: Anchor, test: usize, file: &JudgedFile) -> Block {
        let verdict = file.verdict.spelled_out();
        let reason = file.reason.clone().unwrap_or_default();
        if file.verdict == Verdict::CompileError {
            return Block::Card(anchor, vec![Block::Listings(vec![(verdict, reason)])]);
        }
        let title = format!("Test {}, {}: {verdict}", test + 1, file.name.shown());
        let mut blocks = vec![line(title, Tone::Bad), line(reason, Tone::Plain)];
        if file.leaks_state {
            blocks.push(line(LEAKS_STATE, Tone::Plain));
        }
        if !file.stderr.is_empty() {
            blocks.push(Block::Listings(vec![("stderr", file.stderr.clone())]));
        }
        if let (Some(puzzle), Some(found), 1..) = (&file.puzzle, &file.evidence, self.pictures_left)
        {
            self.pictures_left -= 1;
            let summary = "The input and the outputs".to_owned();
            let inside = evidence(puzzle, file.verdict, found, self.illustrate);
            blocks.push(match std::mem::replace(&mut self.is_one_open, true) {
                true => Block::Folded(summary, inside),
                false => Block::Unfolded(summary, inside),
            });
        }
        Block::Card(anchor, blocks)
    }
}
