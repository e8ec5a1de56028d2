//! Gives formulas and symbols one spelling, which TeX, Unicode and a copy from a browser each spell
//! their own way, and parts the prose into sentences.
//!
//! A quoted symbol such as `'.'` becomes one character of a private range, so that no later stage
//! takes it for punctuation or for a name.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

use super::phrases::{OPEN_END, regex};
use crate::text::is_invisible;

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
const SUBSCRIPTS: &str = "₀₁₂₃₄₅₆₇₈₉ᵢⱼ";
const FIRST_SYMBOL: u32 = 0xE000;
/// A formula that a copy has twice is looked for up to this length.
const MAX_DOUBLED: usize = 80;
/// A line this long that ends no sentence has been wrapped.
const WRAPPED_LINE: usize = 55;

/// Each pattern becomes the text beside it, in this order.
const REWRITES: [(&str, &str); 29] = [
    (r"\\(leqslant|leqq|leq|le)(\b|(\d))|[≤≦⩽]|=<", "<=$3"),
    (r"\\(geqslant|geqq|geq|ge)(\b|(\d))|[≥≧⩾]", ">=$3"),
    (r"\\neq?\b|\\not ?=|≠", "!="),
    (r"\\lt\b|&lt;", "<"),
    (r"\\gt\b|&gt;", ">"),
    (r"\\[lcv]?dots|[⋮⋯]", "..."),
    (r"\\(times|cdot)|[×·⋅∗∙]", "*"),
    (r"[−–]", "-"),
    (r"\\sum(\\limits)?(_\{[^}]*\})?(\^\{[^}]*\})?|[∑Σ]", " sum "),
    (r"\\(min|max)\s*(?:\\lbrace|\\\{)(.{1,40}?)(?:\\rbrace|\\\})", "$1($2)"),
    (r"\\(min|max)", "$1"),
    (r"\\[lr]?vert|\\mid|∣", "|"),
    (r"\\sim|〜", "~"),
    (r"(\d)\\[,;:! ] ?(\d{3})\b", "$1$2"),
    (r"\\[,;:! ]|\\[()\[\]]|\$\$+|`", " "),
    (r"\$", ""),
    (r"\{,\}", ","),
    (r"\\[a-zA-Z]+|\\", ""),
    // A cell is any cell, the first one, or another that has a name of its own.
    (r"_\{\s*\{?[ir]\}?\s*,?\s*\{?[jc]\}?\s*\}|_i,j\b|\[[ir]\]\[[jc]\]", "_ij"),
    (r"_\{\s*(1\s*,?\s*1|0\s*,\s*0)\s*\}|\[1\]\[1\]", "_first"),
    (r"_\{\s*(?:(\w+)\s*,\s*([ijk])|([ijk])\s*,\s*(\w+))\s*\}", "_line$1$2$3$4"),
    (r"_\{\s*(?:(\w+)[\s,]+(\w+)|([1-9HNR][WMC1-9]))\s*\}|\[(\w+)\]\[(\w+)\]", "_cell$1$2$3$4$5"),
    (r"\[(\w)\]", "_$1"),
    (r"[{}]", ""),
    (r"_ +", "_"),
    (r"[ \t]+", " "),
    (r"\( ?- (\d)", "(-$1"),
    (r"(\d) ?\^ ", "$1^"),
    (r"(?m)^(?:[-*•・>] )+", ""),
];

pub(super) fn normalised(text: &str) -> String {
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| REWRITES.iter().map(|(pattern, _)| regex(pattern)).collect());
    let is_shown = |&each: &char| !is_invisible(each) && symbol_of(each).is_none();
    let text: String = with_marked_scripts(text).nfkc().filter(is_shown).collect();
    let rewritten = |text: String, (pattern, (_, new)): (&Regex, &(&str, &str))| {
        pattern.replace_all(&text, *new).into_owned()
    };
    undoubled(&PATTERNS.iter().zip(&REWRITES).fold(with_marked_symbols(&text), rewritten))
}

/// Gives the symbol that a character of normalised text stands for, if it is one.
pub(super) fn symbol_of(character: char) -> Option<char> {
    char::from_u32(u32::from(character).checked_sub(FIRST_SYMBOL)?).filter(char::is_ascii)
}

/// Spells normalised text for a reader.
pub(super) fn shown(text: &str) -> String {
    let text = text.replace("_first", "_11").replace("_cell", "_").replace("_line", "_");
    text.chars()
        .map(|each| symbol_of(each).map_or(each.into(), |symbol| format!("`{symbol}`")))
        .collect()
}

fn with_marked_symbols(text: &str) -> String {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        const IN_CODE: &str = r"` ?([!-~]) ?`|\$?\\(?:text|math)?tt ?\{'?\\?([!-~])'?\}\$?";
        regex(&format!(
            r#"['"‘’“«「`]?(?:{IN_CODE})['"’”»」]?|\B['"‘’“«「]\$?\\?([!-~])\$?['"’”»」]"#
        ))
    });
    let marked = |found: &Captures| {
        let symbol = found.iter().skip(1).flatten().flat_map(|symbol| symbol.as_str().chars());
        String::from_iter(
            symbol.filter_map(|symbol| char::from_u32(FIRST_SYMBOL + u32::from(symbol))),
        )
    };
    QUOTED.replace_all(text, marked).into_owned()
}

/// Puts `^` or `_` before powers and indices, which normalising would bring down to the line.
/// Copied from a rendered formula, they stand on lines of their own.
fn with_marked_scripts(text: &str) -> String {
    static INDEX: LazyLock<Regex> = LazyLock::new(|| regex(" \n([\\w,]{1,7})\n\u{200B}\n ?"));
    static POWER: LazyLock<Regex> = LazyLock::new(|| regex("(\\d) \n([-−]?\\d{1,2})\n "));
    let text = INDEX.replace_all(text, "_{$1}");
    let text = POWER.replace_all(&text, "$1^$2 ");
    let mut marked = String::new();
    let mut last = ' ';
    for character in text.chars() {
        for (scripts, mark) in [(SUPERSCRIPTS, '^'), (SUBSCRIPTS, '_')] {
            if scripts.contains(character) && !scripts.contains(last) {
                marked.push(mark);
            }
        }
        marked.push(character);
        last = character;
    }
    marked
}

/// A copy of a rendered page has each formula two or three times over, and each name and number too.
fn undoubled(text: &str) -> String {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| regex(r"[<>=^*] ?\d+|\d+ ?[<>=^*]|\b([A-Za-z]{2,3}|\d+)\b"));
    let single: String = text.split_inclusive('\n').map(with_each_formula_once).collect();
    if single == text {
        return single;
    }
    // A number in a formula has been taken once already.
    let once = |found: &Captures| {
        let word = &found[0];
        let is_repeated = |&length: &usize| {
            found.get(1).is_some() && word[..length].repeat(word.len() / length) == word
        };
        let length = [2, 3]
            .map(|copies| word.len() / copies)
            .into_iter()
            .filter(|&length| length > 0)
            .find(is_repeated);
        word[..length.unwrap_or(word.len())].to_owned()
    };
    WORD.replace_all(&single, once).into_owned()
}

/// Of the copies, which differ only in spaces and in marks of scripts, the one with most marks stays.
fn with_each_formula_once(line: &str) -> String {
    let kept: Vec<(usize, char)> =
        line.char_indices().filter(|(_, each)| !" ^_".contains(*each)).collect();
    let letters: Vec<char> = kept.iter().map(|&(_, each)| each).collect();
    let offset = |place: usize| kept.get(place).map_or(line.len(), |&(offset, _)| offset);
    let (mut single, mut place) = (String::from(&line[..offset(0)]), 0);
    while place < letters.len() {
        let rest = &letters[place..];
        let is_doubled = |&length: &usize| {
            rest[length..].starts_with(&rest[..length])
                && rest[..length].iter().any(|each| "<>".contains(*each))
        };
        let length = (3..=MAX_DOUBLED.min(rest.len() / 2)).find(is_doubled);
        let copies = length.map_or(1, |length| {
            rest.chunks(length).take_while(|copy| *copy == &rest[..length]).count()
        });
        let length = length.unwrap_or(1);
        let copy =
            |rank: usize| &line[offset(place + rank * length)..offset(place + (rank + 1) * length)];
        single += (0..copies)
            .map(copy)
            .max_by_key(|copy| copy.matches(['^', '_']).count())
            .unwrap_or_default();
        place += copies * length;
    }
    single
}

/// Joins the lines that wrapping has parted. A line of a list stays by itself.
pub(super) fn paragraphs(text: &str) -> Vec<String> {
    static GOES_ON: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^( \S|[a-z]{2,}\b[^_<=(]|[,:)] ?\S|\.$|\. [A-Z])"));
    let mut paragraphs: Vec<String> = Vec::new();
    let mut above = "";
    for line in text.lines() {
        let is_open =
            !above.trim().is_empty() && !above.trim_end().ends_with(['.', '。', ':', ';']);
        let is_wrapped = above.len() >= WRAPPED_LINE
            && above.trim_end().ends_with(|last: char| last.is_ascii_lowercase() || last == ',');
        match paragraphs.last_mut() {
            Some(last)
                if is_open
                    && (is_wrapped
                        || OPEN_END.is_in(above)
                        || GOES_ON.is_match(line) && super::examples::is_sentence(last)) =>
            {
                *last += " ";
                *last += line.trim();
            }
            _ => paragraphs.extend(Some(line.trim().to_owned()).filter(|line| !line.is_empty())),
        }
        above = line;
    }
    paragraphs
}

pub(super) fn sentences(paragraph: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (at, mark) in paragraph.match_indices(['.', '!', '?', '。']) {
        let (before, after) = (&paragraph[..at], &paragraph[at + mark.len()..]);
        let opens_sentence = after.starts_with(' ')
            && !after[1..]
                .starts_with(|next: char| next.is_ascii_lowercase() || "(,:=".contains(next));
        let follows_foreign =
            before.ends_with(|last: char| last.is_alphabetic() && !last.is_ascii());
        let is_abbreviation = ["i.e", "e.g", "."].iter().any(|short| before.ends_with(short));
        if mark == "。" || follows_foreign || opens_sentence && !is_abbreviation {
            sentences.push(paragraph[start..at + mark.len()].trim());
            start = at + mark.len();
        }
    }
    sentences.extend(Some(paragraph[start..].trim()).filter(|rest| !rest.is_empty()));
    sentences
}
