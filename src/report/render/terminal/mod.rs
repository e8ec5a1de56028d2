//! Reports as text with colour codes, which the output stream strips where they are not wanted.

use super::document::{Anchor, Block, Table, Text, Tone};
use super::picture;
use crate::report::Verdict;
use crate::text::{printable, printable_lines};

/// Longer listings and larger pictures are in the failure's folder.
const MAX_LISTING_LINES: usize = 24;
const MAX_LINE_CHARS: usize = 120;
const SCREEN_WIDTH: usize = 100;
const MAX_PICTURE_SIDE: usize = 20;
/// The letters of so many tests stand together.
const GROUP: usize = 10;

/// The parameters of a "select graphic rendition" code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Ink(&'static str);

impl Ink {
    pub const PLAIN: Self = Self("");
    pub const BOLD: Self = Self("1");
    pub const FAINT: Self = Self("2");
    pub const RED: Self = Self("31");
    pub const GREEN: Self = Self("32");
    pub const YELLOW: Self = Self("33");
    pub const CYAN: Self = Self("36");
    pub const ALARM: Self = Self("1;37;41");

    pub fn paint(self, text: &str) -> String {
        if self == Self::PLAIN || text.is_empty() {
            text.to_owned()
        } else {
            format!("\x1b[{}m{text}\x1b[0m", self.0)
        }
    }

    fn of(tone: Tone) -> Self {
        match tone {
            Tone::Plain => Self::PLAIN,
            Tone::Good => Self::GREEN,
            Tone::Bad => Self::RED,
        }
    }
}

pub(crate) fn render(blocks: &[Block]) -> String {
    let (mut out, mut was_line) = (String::new(), false);
    for block in blocks {
        let text = match block {
            Block::Heading(text) => Ink::BOLD.paint(&printable(text.as_bytes())) + "\n",
            Block::Line(Text(text, tone)) => {
                Ink::of(*tone).paint(&printable_lines(text).replace('\n', "\n  ")) + "\n"
            }
            Block::Command(label, text) => format!("{label}: {}\n", printable(text.as_bytes())),
            Block::Diff { before, after } => {
                let side = |ink: Ink, text: String| ink.paint(&printable(text.as_bytes())) + "\n";
                side(Ink::RED, format!("- {before}")) + &side(Ink::GREEN, format!("+ {after}"))
            }
            Block::Table(table) => render_table(table),
            Block::Listings(listings) => render_listings(listings),
            Block::Picture(scene) if scene.size.longer_side() <= MAX_PICTURE_SIDE => {
                picture::render(scene)
            }
            Block::Key(verdicts) if !verdicts.is_empty() => render_key(verdicts),
            Block::Picture(_) | Block::Chart(_) | Block::Plot(_) | Block::Key(_) => continue,
            Block::Folded(..) | Block::Unfolded(..) | Block::Card(..) | Block::Link(..) => continue,
        };
        let is_line = matches!(block, Block::Line(_) | Block::Command(..));
        if !(out.is_empty() || is_line && was_line || matches!(block, Block::Diff { .. })) {
            out.push('\n');
        }
        out += &text;
        was_line = is_line;
    }
    out
}

fn render_table(table: &Table) -> String {
    let titles =
        (0..table.titles.len()).map(|column| (table.title(column).to_owned(), Ink::BOLD)).collect();
    let cells = |row: &Vec<Text>| {
        row.iter().map(|Text(text, tone)| (printable(text.as_bytes()), Ink::of(*tone))).collect()
    };
    let rows: Vec<Vec<(String, Ink)>> =
        [titles].into_iter().chain(table.rows.iter().map(cells)).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].0.chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..table.titles.len()).map(width).collect();
    let mut out = String::new();
    for (index, row) in rows.iter().enumerate() {
        for (column, (text, ink)) in row.iter().enumerate() {
            let padding = widths[column] - text.chars().count();
            let before = if table.is_numeric(column) { padding } else { 0 };
            out.extend([&*" ".repeat(before), &ink.paint(text), &" ".repeat(padding - before + 2)]);
        }
        match (&table.verdicts, index.checked_sub(1)) {
            (Some(grid), None) => out += &Ink::BOLD.paint(&ruler(grid.tests.len())),
            (Some(grid), Some(program)) => out += &strip(&grid.rows[program]),
            (None, _) => {}
        }
        out.truncate(out.trim_end_matches(' ').len());
        out.push('\n');
    }
    out
}

/// The number of the first test in each group of letters.
fn ruler(tests: usize) -> String {
    (1..=tests)
        .step_by(GROUP)
        .map(|number| format!("{:<GROUP$} ", format!("test {number}")))
        .collect::<String>()
        .trim_end()
        .to_owned()
}

fn letter(verdict: Verdict) -> String {
    let letter = if verdict == Verdict::Accepted { "." } else { &verdict.to_string()[..1] };
    Ink::of(Tone::of(verdict)).paint(letter)
}

fn strip(cells: &[(Verdict, Option<Anchor>)]) -> String {
    let group = |cells: &[(Verdict, _)]| cells.iter().map(|cell| letter(cell.0)).collect();
    cells.chunks(GROUP).map(group).collect::<Vec<String>>().join(" ")
}

fn render_key(verdicts: &[Verdict]) -> String {
    let entry = |&verdict: &Verdict| format!("{} {}", letter(verdict), verdict.spelled_out());
    format!(
        "One letter for each test:  {}\n",
        verdicts.iter().map(entry).collect::<Vec<_>>().join("   ")
    )
}

/// Side by side if they fit, so that a failure takes few lines.
fn render_listings(listings: &[(&str, String)]) -> String {
    const GAP: usize = 4;
    let columns: Vec<Vec<String>> =
        listings.iter().map(|(title, text)| listing_lines(title, text)).collect();
    let width = |column: &Vec<String>| {
        column.iter().map(|line| line.chars().count()).max().unwrap_or(0) + GAP
    };
    let fits = columns.iter().map(width).sum::<usize>() <= SCREEN_WIDTH;
    let mut out = String::new();
    for beside in columns.chunks(if fits { columns.len().max(1) } else { 1 }) {
        for row in 0..beside.iter().map(Vec::len).max().unwrap_or(0) {
            let mut padding = 0;
            for column in beside {
                let text = column.get(row).map_or("", String::as_str);
                if !text.is_empty() {
                    let ink = if row == 0 { Ink::BOLD } else { Ink::PLAIN };
                    out += &" ".repeat(std::mem::take(&mut padding));
                    out += &ink.paint(text);
                }
                padding += width(column) - text.chars().count();
            }
            out.push('\n');
        }
    }
    out
}

/// The title comes first.
fn listing_lines(title: &str, text: &str) -> Vec<String> {
    let mut lines = vec![format!("{title}:{}", if text.is_empty() { " (nothing)" } else { "" })];
    for line in text.lines().take(MAX_LISTING_LINES) {
        let shown: String = line.chars().take(MAX_LINE_CHARS).collect();
        let more = if shown.len() < line.len() { "…" } else { "" };
        lines.push(format!("  {}{more}", printable(shown.as_bytes())));
    }
    lines.extend(text.lines().nth(MAX_LISTING_LINES).map(|_| "  …".to_owned()));
    lines
}
