//! Command lines on Windows, where a backslash is part of a path and escapes nothing.

use std::ffi::{OsStr, OsString};

use super::Unsplittable;
use crate::text::Name;

/// What the Command Prompt obeys outside quotes.
const SPECIAL: [char; 8] = ['&', '|', '<', '>', '^', '%', '(', ')'];

/// Double quotes keep a word together, and within them `""` is one. Single quotes do too at the
/// start of a word, so that a description works on every system.
pub(super) fn split(line: &OsStr) -> Result<Vec<OsString>, Unsplittable> {
    let line = line.to_string_lossy();
    let mut characters = line.chars().peekable();
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some('"'), '"') if characters.next_if_eq(&'"').is_some() => {
                word.get_or_insert_default().push('"')
            }
            (Some(open), _) if open == character => quote = None,
            (None, '"' | '\'') if character == '"' || word.is_none() => {
                word.get_or_insert_default();
                quote = Some(character);
            }
            (None, ' ' | '\t' | '\r' | '\n') => words.extend(word.take()),
            (None, '<' | '>' | '|' | '&') => return Err(Unsplittable::NeedsShell),
            _ => word.get_or_insert_default().push(character),
        }
    }
    match quote {
        Some(_) => Err(Unsplittable::UnclosedQuote),
        None => Ok(words.into_iter().chain(word).map(OsString::from).collect()),
    }
}

/// For the Command Prompt. A line whose words need no quotes suits PowerShell too.
pub(super) fn join(variables: &[(&str, OsString)], words: &[OsString]) -> String {
    let setting =
        |(name, value): &(&str, OsString)| format!("set \"{name}={}\" && ", value.shown());
    let words: Vec<String> = words.iter().map(|word| quoted(&word.shown())).collect();
    variables.iter().map(setting).chain([words.join(" ")]).collect()
}

fn quoted(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || r"\/:.-_+".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    let quoted = in_quotes(word);
    // Even in quotes `%` starts a variable, and to the Command Prompt an escaped quote ends them.
    let is_exposed = word.contains('%') || word.contains('"') && word.contains(SPECIAL);
    if !is_exposed {
        return quoted;
    }
    let escaped = |character: char| {
        let needs_caret = character == '"' || SPECIAL.contains(&character);
        needs_caret.then_some('^').into_iter().chain([character])
    };
    quoted.chars().flat_map(escaped).collect()
}

fn in_quotes(text: &str) -> String {
    // Backslashes count double before a quote, and only there.
    let before_quote = |piece: &str| {
        let backslashes = piece.len() - piece.trim_end_matches('\\').len();
        piece.to_owned() + &"\\".repeat(backslashes)
    };
    format!("\"{}\"", text.split('"').map(before_quote).collect::<Vec<_>>().join("\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backslashes_and_apostrophes_in_paths_stay() {
        let split = |line: &str| split(OsStr::new(line));
        let line = r#""C:\Program Files\py.exe" \\host\O'Neil\a.py "" 'x y' "say ""hi"" >" "dir\""#;
        let words = [
            r"C:\Program Files\py.exe",
            r"\\host\O'Neil\a.py",
            "",
            "x y",
            r#"say "hi" >"#,
            r"dir\",
        ];
        assert_eq!(split(line).unwrap(), words);
        assert_eq!(split(r".\a.exe <1.in"), Err(Unsplittable::NeedsShell));
        assert_eq!(split(r#"a "b"#), Err(Unsplittable::UnclosedQuote));
    }

    #[test]
    fn a_name_stays_text_in_the_command_prompt() {
        let words =
            [r"C:\a\b.exe", r"my dir\", "a&b", "%X%", r#"py "x y""#, r#""&""#].map(OsString::from);
        let line =
            r#"set "CXX=g++" && C:\a\b.exe "my dir\\" "a&b" ^"^%X^%^" "py \"x y\"" ^"\^"^&\^"^""#;
        assert_eq!(join(&[("CXX", "g++".into())], &words), line);
    }
}
