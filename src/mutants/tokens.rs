//! Splits a source file into tokens, as far as is needed to edit it. Comments are left out.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    C,
    Cpp,
    Java,
    Python,
    Rust,
}

impl Language {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "C" => Self::C,
            "C++" => Self::Cpp,
            "Java" => Self::Java,
            "Python" => Self::Python,
            "Rust" => Self::Rust,
            _ => return None,
        })
    }

    pub fn has_preprocessor(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// A string or a character.
    Literal,
    /// An operator, a bracket or a separator.
    Sign,
    /// A `<` or `>` around the arguments of a type.
    Angle,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
    /// Counted from 1.
    pub line: usize,
    /// It is in a `#define`.
    pub is_in_macro: bool,
}

impl Token<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// Longer ones come first.
const LONG_SIGNS: &str = "<<= >>= ..= //= **= ... <= >= == != && || ++ -- += -= *= /= %= &= |= ^= << >> -> => :: .. // ** :=";
/// The arguments of a type have no more tokens.
const MAX_TYPE_TOKENS: usize = 40;

fn is_word_character(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

pub(super) fn tokens(text: &str, language: Language) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let (mut start, mut line, mut macro_end) = (0, 1, 0);
    while start < text.len() {
        let rest = &text[start..];
        let directive =
            rest.strip_prefix('#').filter(|_| language.has_preprocessor() && start >= macro_end);
        let (kind, length) = match directive.map(|after| after.trim_start_matches([' ', '\t'])) {
            Some(after) if after.starts_with("define") => {
                macro_end = start + joined_line(rest);
                (None, rest.len() - after.len() + "define".len())
            }
            Some(_) => (None, joined_line(rest)),
            None => next(rest, language),
        };
        let piece = &rest[..length];
        let is_in_macro = start < macro_end;
        tokens.extend(kind.map(|kind| Token { kind, text: piece, start, line, is_in_macro }));
        line += piece.matches('\n').count();
        start += length;
    }
    if !matches!(language, Language::C | Language::Python) {
        mark_angles(&mut tokens);
    }
    tokens
}

/// The length of a line, with those that a backslash joins to it.
fn joined_line(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(end, _)| end);
    ends.find(|&end| !text[..end].trim_end_matches('\r').ends_with('\\')).unwrap_or(text.len())
}

/// The kind and length of what `rest` starts with. A space or a comment has no kind.
fn next(rest: &str, language: Language) -> (Option<Kind>, usize) {
    let first = rest.chars().next().expect("there is more text");
    let through = |from: usize, end: &str| {
        rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
    };
    let is_python = language == Language::Python;
    if first.is_whitespace() {
        (None, first.len_utf8())
    } else if rest.starts_with(if is_python { "#" } else { "//" }) {
        (None, rest.find('\n').unwrap_or(rest.len()))
    } else if !is_python && rest.starts_with("/*") {
        (None, through(2, "*/"))
    } else if let Some((opening, end)) = raw_string(rest, language) {
        (Some(Kind::Literal), through(opening, &end))
    } else if let Some(length) = quoted(rest, language) {
        (Some(Kind::Literal), length)
    } else if first.is_ascii_digit() {
        (Some(Kind::Number), number(rest, language))
    } else if is_word_character(first) {
        (Some(Kind::Word), rest.find(|letter| !is_word_character(letter)).unwrap_or(rest.len()))
    } else {
        let sign = LONG_SIGNS.split(' ').find(|sign| rest.starts_with(sign));
        (Some(Kind::Sign), sign.map_or(first.len_utf8(), str::len))
    }
}

/// The length of its opening, and what ends it.
fn raw_string(rest: &str, language: Language) -> Option<(usize, String)> {
    match language {
        Language::Cpp => {
            let (fence, _) = rest.strip_prefix("R\"")?.split_once('(')?;
            Some((fence.len() + 3, format!("){fence}\"")))
        }
        Language::Rust => {
            let after = rest.strip_prefix('r')?;
            let fence = &after[..after.len() - after.trim_start_matches('#').len()];
            after[fence.len()..].starts_with('"').then(|| (fence.len() + 2, format!("\"{fence}")))
        }
        _ => None,
    }
}

fn quoted(rest: &str, language: Language) -> Option<usize> {
    let has_long_strings = matches!(language, Language::Python | Language::Java);
    let quotes = ["\"\"\"", "'''", "\"", "'"];
    let quote = quotes
        .iter()
        .find(|quote| rest.starts_with(*quote) && (quote.len() == 1 || has_long_strings))?;
    let inside = &rest[quote.len()..];
    let is_lifetime = language == Language::Rust
        && *quote == "'"
        && !inside.starts_with('\\')
        && inside.chars().nth(1) != Some('\'');
    if is_lifetime {
        return Some(1 + inside.find(|letter| !is_word_character(letter)).unwrap_or(inside.len()));
    }
    let mut letters = inside.char_indices();
    while let Some((at, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if inside[at..].starts_with(quote) {
            return Some(at + 2 * quote.len());
        }
    }
    Some(rest.len())
}

fn number(rest: &str, language: Language) -> usize {
    let bytes = rest.as_bytes();
    let goes_on = |at: &usize| {
        let is_digit_next = bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
        match bytes[*at] {
            b'.' => is_digit_next,
            b'\'' => is_digit_next && language.has_preprocessor(),
            b'+' | b'-' => bytes[at - 1].eq_ignore_ascii_case(&b'e') && !rest.starts_with("0x"),
            byte => byte.is_ascii_alphanumeric() || byte == b'_',
        }
    };
    1 + (1..bytes.len()).take_while(goes_on).count()
}

/// A `<` that is closed with nothing but the parts of types between is no comparison.
fn mark_angles(tokens: &mut [Token]) {
    for open in 0..tokens.len() {
        if tokens[open].text != "<" || tokens[open].kind != Kind::Sign {
            continue;
        }
        let Some(length) = type_arguments(&tokens[open..]) else { continue };
        for token in tokens[open..open + length].iter_mut().filter(|token| token.kind == Kind::Sign)
        {
            token.kind = Kind::Angle;
        }
    }
}

fn type_arguments(tokens: &[Token]) -> Option<usize> {
    let (mut angles, mut brackets) = (0, 0);
    for (place, token) in tokens.iter().enumerate().take(MAX_TYPE_TOKENS) {
        match token.text {
            "<" => angles += 1,
            ">" => angles -= 1,
            ">>" => angles -= 2,
            "(" | "[" => brackets += 1,
            ")" | "]" if brackets > 0 => brackets -= 1,
            ";" if brackets > 0 => {}
            "," | "::" | "*" | "&" | "?" | "." => {}
            "and" | "or" => return None,
            _ if token.kind == Kind::Sign => return None,
            _ => {}
        }
        if angles <= 0 {
            return (angles == 0 && brackets == 0).then_some(place + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spaced(text: &str, language: Language) -> String {
        let kept = tokens(text, language).into_iter().filter(|token| token.kind != Kind::Angle);
        kept.map(|token| token.text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn comments_are_left_out_and_literals_stay_whole() {
        let rows = [
            (
                Language::Cpp,
                "#include <map>\nmap<int,a<b>> m; // x<1\n/* y */ i<=1'000",
                "map int a b m ; i <= 1'000",
            ),
            (Language::Cpp, "R\"x(a)\")x\"+'\\''<1e-9", "R\"x(a)\")x\" + '\\'' < 1e-9"),
            (
                Language::Cpp,
                "a<b&&c>d; f(a<b);g(c>d)",
                "a < b && c > d ; f ( a < b ) ; g ( c > d )",
            ),
            (Language::Python, "a//2 # b\n'''c # 'd'''; '#'", "a // 2 '''c # 'd''' ; '#'"),
            (
                Language::Rust,
                "'a: for i in 0..n { r#\"\"\"#; 'é' }",
                "'a : for i in 0 .. n { r#\"\"\"# ; 'é' }",
            ),
            (Language::Java, "\"never closed", "\"never closed"),
        ];
        for (language, text, expected) in rows {
            assert_eq!(spaced(text, language), expected);
        }
    }
}
