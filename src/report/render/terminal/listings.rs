//! Inputs and outputs, side by side where they fit, so that a failure takes few lines.

use super::{Ink, SCREEN_WIDTH, beside};
use crate::report::render::document::Detail;
use crate::text::printable;

/// Longer listings are in the failure's folder.
const MAX_LINES: usize = 24;
/// In a brief report an output gets so many lines, unless the input beside it has more.
const OUTPUT_LINES: usize = 10;
const MAX_WHOLE_LINE: usize = 120;

pub(super) fn render(listings: &[(&str, String)], detail: Detail) -> String {
    let first_lines = listings.first().map_or(0, |(_, text)| text.lines().count());
    let (most_lines, most_characters) = match detail {
        Detail::Whole => (MAX_LINES, MAX_WHOLE_LINE),
        _ => (first_lines.clamp(OUTPUT_LINES, MAX_LINES), SCREEN_WIDTH - 2),
    };
    let mut bands: Vec<String> = Vec::new();
    for (title, text) in listings {
        let column = column(title, text, most_lines, most_characters);
        match bands.last_mut().and_then(|band| Some((beside(band, &column)?, band))) {
            Some((wider, band)) => *band = wider,
            None => bands.push(column),
        }
    }
    bands.concat()
}

fn column(title: &str, text: &str, most_lines: usize, most_characters: usize) -> String {
    let title = format!("{title}:{}", if text.is_empty() { " (nothing)" } else { "" });
    let mut column = Ink::BOLD.paint(&title) + "\n";
    for line in text.lines().take(most_lines) {
        let mut line = printable(line.as_bytes());
        if let Some((end, _)) = line.char_indices().nth(most_characters - 1)
            && line.chars().count() > most_characters
        {
            line.replace_range(end.., "…");
        }
        column += &format!("  {line}\n");
    }
    column.extend(text.lines().nth(most_lines).map(|_| "  …\n"));
    column
}
