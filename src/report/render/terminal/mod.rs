//! Reports as text with colour codes, which the output stream strips where they are not wanted.

mod listings;
mod table;

use std::sync::LazyLock;

use regex_lite::Regex;
use textwrap::core::{Word, display_width};
use textwrap::{Options, WordSeparator, WordSplitter};

use super::document::{Block, Detail, Text, Tone};
use super::picture;
use crate::problem::scene::Scene;
use crate::text::printable;

pub(super) const SCREEN_WIDTH: usize = 80;
/// Between texts that stand side by side.
const GAP: usize = 4;
/// A brief report keeps its pictures if it then has no more lines. That leaves a screen of 24 room
/// for the notes before it and the hint after it.
const MAX_LINES_WITH_PICTURES: usize = 20;
/// A picture goes below the listings if less room than this is left beside them for its words.
const LEAST_CAPTION_WIDTH: usize = 36;
/// A larger picture is in the failure's folder.
const MAX_PICTURE_SIDE: usize = 20;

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

pub(crate) fn render(blocks: &[Block], detail: Detail) -> String {
    let text = lay_out(blocks, detail, true);
    let is_too_long = detail == Detail::Brief && text.lines().count() > MAX_LINES_WITH_PICTURES;
    if is_too_long { lay_out(blocks, detail, false) } else { text }
}

/// The same for blocks that follow what has been printed already.
pub(crate) fn render_sequel(blocks: &[Block], detail: Detail) -> String {
    let text = render(blocks, detail);
    if text.lines().count() > 1 { format!("\n{text}") } else { text }
}

fn shown(blocks: &[Block], detail: Detail) -> Vec<&Block> {
    let mut all = Vec::new();
    for block in blocks {
        match (block, detail) {
            (Block::Aside(inner) | Block::Folded(_, inner), Detail::Whole) => {
                all.extend(shown(inner, detail))
            }
            (Block::Result(_), _) | (_, Detail::Brief | Detail::Whole) => all.push(block),
            (_, Detail::Result) => {}
        }
    }
    all
}

fn lay_out(blocks: &[Block], detail: Detail, has_pictures: bool) -> String {
    let (mut out, mut was_line) = (String::new(), false);
    let is_drawn = |scene: &Scene| has_pictures && scene.size.longer_side() <= MAX_PICTURE_SIDE;
    let mut blocks = shown(blocks, detail).into_iter().peekable();
    while let Some(block) = blocks.next() {
        let text = match block {
            Block::Heading(text) => paragraph(&printable(text.as_bytes()), Ink::BOLD),
            Block::Line(Text(text, tone)) | Block::Result(Text(text, tone)) => {
                paragraph(text, Ink::of(*tone))
            }
            Block::Command(label, text) => format!("{label}: {}\n", printable(text.as_bytes())),
            Block::Diff { before, after } => {
                let side = |ink: Ink, text: String| ink.paint(&printable(text.as_bytes())) + "\n";
                let added = (!after.is_empty()).then(|| side(Ink::GREEN, format!("+ {after}")));
                side(Ink::RED, format!("- {before}")) + &added.unwrap_or_default()
            }
            Block::Table(table) => table::render(table, detail),
            Block::Listings(listings) => {
                let text = listings::render(listings, detail);
                let both = match blocks.peek() {
                    Some(Block::Picture(scene)) if is_drawn(scene) => {
                        let room = SCREEN_WIDTH.saturating_sub(width(&text) + GAP);
                        beside(&text, &picture::render_within(scene, room.max(LEAST_CAPTION_WIDTH)))
                    }
                    _ => None,
                };
                both.inspect(|_| _ = blocks.next()).unwrap_or(text)
            }
            Block::Picture(scene) if is_drawn(scene) => picture::render(scene),
            Block::Key(verdicts) if !verdicts.is_empty() => table::key(verdicts),
            Block::Picture(_)
            | Block::Chart(_)
            | Block::Plot(_)
            | Block::Key(_)
            | Block::Aside(_) => continue,
            Block::Folded(..) | Block::Unfolded(..) | Block::Card(..) | Block::Link(..) => continue,
        };
        let is_line = matches!(block, Block::Line(_) | Block::Result(_) | Block::Command(..));
        if !(out.is_empty() || is_line && was_line || matches!(block, Block::Diff { .. })) {
            out.push('\n');
        }
        out += &text;
        was_line = is_line;
    }
    out
}

fn width(text: &str) -> usize {
    text.lines().map(display_width).max().unwrap_or(0)
}

/// Puts two painted texts side by side, if they fit the screen.
fn beside(left: &str, right: &str) -> Option<String> {
    let indent = width(left) + GAP;
    let line = |row: usize| {
        let [left, right] = [left, right].map(|text| text.lines().nth(row).unwrap_or_default());
        let padding = if right.is_empty() { 0 } else { indent - display_width(left) };
        format!("{left}{:padding$}{right}\n", "")
    };
    let rows = left.lines().count().max(right.lines().count());
    (indent + width(right) <= SCREEN_WIDTH).then(|| (0..rows).map(line).collect())
}

/// Breaks text at its spaces alone, so that a name or a path can still be copied.
fn wrapping(width: usize) -> Options<'static> {
    Options::new(width)
        .break_words(false)
        .word_splitter(WordSplitter::NoHyphenation)
        .word_separator(WordSeparator::Custom(words_and_quotations))
}

/// A quotation that fits a line is one word, since a break would hide how many spaces it has.
fn words_and_quotations(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?:`[^`]{1,70}`|[^ ])+ *| +").expect("it is a constant"));
    Box::new(WORD.find_iter(line).map(|word| Word::from(word.as_str())))
}

fn paragraph(text: &str, ink: Ink) -> String {
    wrapped(text, ink, SCREEN_WIDTH)
}

/// Every line after the first is indented, so that no text can pass for a line of the report's own.
pub(super) fn wrapped(text: &str, ink: Ink, width: usize) -> String {
    let mut out = String::new();
    for (place, line) in text.lines().enumerate() {
        let (line, indent) = (printable(line.as_bytes()), if place == 0 { "" } else { "  " });
        // A compiler's quotation of the source has a mark under it, which a break would misplace.
        let width = if line.starts_with(' ') { usize::MAX } else { width };
        for part in
            textwrap::wrap(&line, wrapping(width).initial_indent(indent).subsequent_indent("  "))
        {
            out += &(ink.paint(&part) + "\n");
        }
    }
    out
}
