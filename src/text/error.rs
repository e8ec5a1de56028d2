//! Errors that point into a file, and users' bytes made safe to print.

use std::fmt::{self, Write};

/// Bytes of the offending line shown on each side of the position.
const EXCERPT_REACH: usize = 40;

/// What is wrong with a text, and where. It displays as `line:column: message`, then the line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    line: usize,
    column: usize,
    message: String,
    /// The printable text before the position, and from it on.
    excerpt: (String, String),
}

impl ParseError {
    /// An error at byte `offset` of `text`, which is line number `line`.
    #[cold]
    pub(crate) fn new(line: usize, text: &[u8], offset: usize, message: String) -> Self {
        let (before, after) = text.split_at(offset.min(text.len()));
        let column = String::from_utf8_lossy(before).chars().count() + 1;
        let shown = &before[char_start(before, before.len().saturating_sub(EXCERPT_REACH))..];
        let dots = if shown.len() < before.len() { "…" } else { "" };
        let excerpt = (format!("{dots}{}", printable(shown)), clipped(after));
        Self(Box::new(Details { line, column, message, excerpt }))
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The character within the line, counted from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }

    /// What was expected or found, without the position.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The same error in a text that had `lines` more lines above it.
    pub(crate) fn moved_down(mut self, lines: usize) -> Self {
        self.0.line += lines;
        self
    }

    pub(crate) fn with_hint(mut self, hint: &str) -> Self {
        self.0.message = format!("{} ({hint})", self.0.message);
        self
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { line, column, message, excerpt: (before, after) } = &*self.0;
        write!(f, "{line}:{column}: {message}")?;
        if before.is_empty() && after.is_empty() {
            return Ok(());
        }
        let (margin, indent) = (line.to_string().len(), before.chars().count());
        write!(f, "\n  {line} | {before}{after}\n  {:margin$} | {:indent$}^", "", "")
    }
}

impl std::error::Error for ParseError {}

/// Moves `offset` back to the first byte of its character, so that a cut splits none.
fn char_start(bytes: &[u8], offset: usize) -> usize {
    let continues = |index: &usize| bytes.get(*index).is_some_and(|byte| byte & 0xC0 == 0x80);
    (offset.saturating_sub(3)..=offset).rev().find(|index| !continues(index)).unwrap_or(offset)
}

fn clipped(bytes: &[u8]) -> String {
    if bytes.len() <= EXCERPT_REACH {
        return printable(bytes);
    }
    printable(&bytes[..char_start(bytes, EXCERPT_REACH)]) + "…"
}

/// `bytes` with control characters, invisible characters and invalid UTF-8 written as escapes.
pub(crate) fn printable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let invisible = matches!(
                character,
                '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{2069}'
                    | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}'
            );
            if character.is_control() || invisible {
                text.extend(character.escape_default());
            } else {
                text.push(character);
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// Keeps line breaks, and escapes every other control character.
pub(crate) fn printable_lines(text: &str) -> String {
    text.lines().map(|line| printable(line.as_bytes())).collect::<Vec<_>>().join("\n")
}

/// A short, printable quotation for a message.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    // A pasted space looks like a plain one, and is often the very thing that is wrong.
    format!("`{}`", clipped(bytes).replace('\u{A0}', "\\u{a0}").replace('\u{3000}', "\\u{3000}"))
}

/// "1 row", "2 rows".
pub(crate) fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Gives a message without what it quotes from the file, and without its numbers.
pub(crate) fn kind_of_message(message: &str) -> String {
    let (wanted, found) = message.split_once(", found ").unwrap_or((message, ""));
    let wanted = wanted.split(" maze `").next().unwrap_or(wanted);
    let found = if found.starts_with(|c: char| c.is_ascii_alphabetic()) {
        found.split([';', '`']).next().unwrap_or(found)
    } else {
        ""
    };
    let words = wanted
        .split(' ')
        .chain((!found.is_empty()).then_some("/"))
        .chain(found.split(' '))
        .filter(|word| !word.is_empty());
    let general = |word: &'_ str| {
        if word.starts_with(|c: char| c.is_ascii_digit() || c == '(')
            && word.contains(|c: char| c.is_ascii_digit())
        {
            "#".to_owned()
        } else {
            word.replace("cells", "cell")
        }
    };
    words.map(general).collect::<Vec<_>>().join(" ")
}
