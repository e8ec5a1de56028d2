//! One spelling for the formulas that TeX, Unicode and copying from a browser each spell their own way.

use std::sync::LazyLock;

use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::text::is_invisible;

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
const SUBSCRIPTS: &str = "₀₁₂₃₄₅₆₇₈₉ᵢⱼ";

/// Each pattern with what it becomes, in this order.
const REWRITES: [(&str, &str); 16] = [
    (r"\\(leqslant|leqq|leq|le)\b|[≤≦⩽]|=<", "<="),
    (r"\\(geqslant|geqq|geq|ge)\b|[≥≧⩾]", ">="),
    (r"\\(leq|le)(\d)", "<=$2"),
    (r"\\lt\b", "<"),
    (r"\\gt\b", ">"),
    (r"\\(times|cdot)|[×·⋅∗∙]", "*"),
    (r"[−–]", "-"),
    (r"\\sum(\\limits)?(_\{[^}]*\})?(\^\{[^}]*\})?|[∑Σ]", " sum "),
    (r"\\(min|max)", "$1"),
    (r"\\[lr]?vert|\\mid|∣", "|"),
    (r"\\[,;:! ]|~|\\[()\[\]]|\$+", " "),
    (r"\{,\}", ","),
    (r"\\[a-zA-Z]+|\\", ""),
    (r"_\{?\s*(\w+)\s*,\s*(\w+)\s*\}|_\{(i)(j)\}|\[(i)\]\[(j)\]", "_ij"),
    (r"\[(\w)\]", "_$1"),
    (r"[{}]", ""),
];

pub(super) fn normalised(text: &str) -> String {
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| REWRITES.iter().map(|(pattern, _)| regex(pattern)).collect());
    let text: String =
        with_marked_scripts(text).nfkc().filter(|&each| !is_invisible(each)).collect();
    let rewritten = |text: String, (pattern, (_, new)): (&Regex, &(&str, &str))| {
        pattern.replace_all(&text, *new).into_owned()
    };
    PATTERNS.iter().zip(&REWRITES).fold(text, rewritten)
}

pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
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
