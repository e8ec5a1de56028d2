//! Tables that fit the screen, and the grid of verdicts that goes with a table of programs.

use std::ops::Range;

use super::{Ink, SCREEN_WIDTH, paragraph, wrapping};
use crate::report::Verdict;
use crate::report::render::document::{Detail, Table, Text, Tone, VerdictGrid};
use crate::text::printable;

const GAP: usize = 2;
/// A column of words is wrapped to no less.
const LEAST_WIDTH: usize = 20;
/// The letters of so many tests stand together.
const GROUP: usize = 10;

#[derive(Clone)]
struct Column {
    is_numeric: bool,
    /// The title comes first. A cell has a line break where it is wrapped.
    cells: Vec<(String, Ink)>,
}

impl Column {
    fn of(table: &Table, place: usize) -> Self {
        let cell = |row: &Vec<Text>| (printable(row[place].0.as_bytes()), Ink::of(row[place].1));
        let title = (printable(table.title(place).as_bytes()), Ink::BOLD);
        let cells = [title].into_iter().chain(table.rows.iter().map(cell)).collect();
        Self { is_numeric: table.is_numeric(place), cells }
    }

    fn says_nothing(&self) -> bool {
        let is_all = |text: &str| self.cells[1..].iter().all(|(cell, _)| cell == text);
        self.cells.len() > 1 && (is_all("") || self.is_numeric && (is_all("0") || is_all("0%")))
    }

    fn width(&self) -> usize {
        let lines = self.cells.iter().flat_map(|(text, _)| text.lines());
        lines.map(|line| line.chars().count()).max().unwrap_or(0)
    }
}

fn total_width(columns: &[Column]) -> usize {
    columns.iter().map(|column| column.width() + GAP).sum::<usize>().saturating_sub(GAP)
}

pub(super) fn render(table: &Table, detail: Detail) -> String {
    let mut columns: Vec<Column> =
        (0..table.titles.len()).map(|place| Column::of(table, place)).collect();
    if detail < Detail::Whole {
        columns.retain(|column| !column.says_nothing());
        fit(&mut columns, table.minor);
    }
    let Some(grid) = table.verdicts.as_ref().filter(|grid| !grid.tests.is_empty()) else {
        return lay_out(&columns);
    };
    let all = grid.tests.len();
    let with_letters = [&columns[..], &[letters(grid, 0..all)]].concat();
    if total_width(&with_letters) <= SCREEN_WIDTH {
        return lay_out(&with_letters);
    }
    // The letters go below, in bands of as many tests as there is room for beside the names.
    let room = SCREEN_WIDTH.saturating_sub(columns[0].width() + GAP - 1);
    let step = GROUP * (room / (GROUP + 1)).max(1);
    let band =
        |start: usize| lay_out(&[columns[0].clone(), letters(grid, start..all.min(start + step))]);
    let parts: Vec<String> =
        [lay_out(&columns)].into_iter().chain((0..all).step_by(step).map(band)).collect();
    parts.join("\n")
}

/// Drops the `minor` columns as far as is needed, and then wraps the last column of long texts.
fn fit(columns: &mut Vec<Column>, minor: &[&str]) {
    for title in minor {
        if total_width(columns) > SCREEN_WIDTH {
            columns.retain(|column| column.cells[0].0 != *title);
        }
    }
    let excess = total_width(columns).saturating_sub(SCREEN_WIDTH);
    let has_words = |column: &&mut Column| {
        column.cells[1..].iter().any(|(text, _)| text.len() > LEAST_WIDTH && text.contains(' '))
    };
    if let Some(column) = columns.iter_mut().skip(1).rfind(has_words).filter(|_| excess > 0) {
        let width = column.width().saturating_sub(excess).max(LEAST_WIDTH);
        column.cells.iter_mut().for_each(|(text, _)| *text = textwrap::fill(text, wrapping(width)));
    }
}

fn lay_out(columns: &[Column]) -> String {
    let widths: Vec<usize> = columns.iter().map(Column::width).collect();
    let mut out = String::new();
    for row in 0..columns.first().map_or(0, |column| column.cells.len()) {
        let height = columns.iter().map(|column| column.cells[row].0.lines().count()).max();
        for line in 0..height.unwrap_or(0).max(1) {
            for (column, width) in columns.iter().zip(&widths) {
                let (text, ink) = &column.cells[row];
                let text = text.lines().nth(line).unwrap_or_default();
                let padding = width - text.chars().count();
                let before = if column.is_numeric { padding } else { 0 };
                let painted = if *ink == LETTERS { painted_letters(text) } else { ink.paint(text) };
                out.extend([&*" ".repeat(before), &painted, &" ".repeat(padding - before + GAP)]);
            }
            out.truncate(out.trim_end_matches(' ').len());
            out.push('\n');
        }
    }
    out
}

/// Marks a cell in which each letter has the colour of its verdict.
const LETTERS: Ink = Ink("letters");

fn letter(verdict: Verdict) -> String {
    if verdict == Verdict::Accepted { ".".to_owned() } else { verdict.to_string()[..1].to_owned() }
}

fn painted_letters(letters: &str) -> String {
    let paint = |letter: char| match letter {
        ' ' => " ".to_owned(),
        _ => Ink::of(Tone::good_if(letter == '.')).paint(&letter.to_string()),
    };
    letters.chars().map(paint).collect()
}

/// Its title has the number of the first test in each group.
fn letters(grid: &VerdictGrid, tests: Range<usize>) -> Column {
    let numbers = tests
        .clone()
        .step_by(GROUP)
        .map(|test| format!("{:<GROUP$} ", format!("test {}", test + 1)));
    let mut cells = vec![(numbers.collect::<String>().trim_end().to_owned(), Ink::BOLD)];
    for row in &grid.rows {
        let own: Vec<String> =
            row.iter().skip(tests.start).take(tests.len()).map(|cell| letter(cell.0)).collect();
        cells.push((
            own.chunks(GROUP).map(<[String]>::concat).collect::<Vec<_>>().join(" "),
            LETTERS,
        ));
    }
    Column { is_numeric: false, cells }
}

pub(super) fn key(verdicts: &[Verdict]) -> String {
    let entry = |&verdict: &Verdict| format!("{} {}", letter(verdict), verdict.spelled_out());
    let entries: Vec<String> = verdicts.iter().map(entry).collect();
    paragraph(&format!("One letter for each test:  {}", entries.join("   ")), Ink::PLAIN)
}
