//! The small edits of a source file, the likeliest first.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::names::Names;
use super::table::{self, KEYWORDS, Rarity, SET_UP};
use super::tokens::{Kind, Language, Token};

const COMPARISONS: &str = "< <= > >= == !=";
/// What may follow a whole sum.
const AFTER_A_SUM: &str = "] ) , ; : } { .. ..= && || ? and or else if for < <= > >= == !=";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To make a right program wrong.
    Mutate,
    /// To make a wrong program right.
    Repair,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SourceEdit {
    /// In bytes, and within one line.
    pub(super) span: Range<usize>,
    pub(super) replacement: String,
    /// Counted from 1.
    pub(super) line: usize,
    rarity: Rarity,
}

impl SourceEdit {
    pub(super) fn none() -> Self {
        Self { span: 0..0, replacement: String::new(), line: 1, rarity: Rarity::Classic }
    }

    /// The part `within` of `text`, as it is after the edit.
    pub(super) fn applied(&self, text: &str, within: Range<usize>) -> String {
        [&text[within.start..self.span.start], &self.replacement, &text[self.span.end..within.end]]
            .concat()
    }
}

pub(super) fn edits(
    text: &str,
    tokens: &[Token],
    language: Language,
    purpose: Purpose,
) -> Vec<SourceEdit> {
    let is_short = |token: &&Token| token.kind == Kind::Literal && token.text.len() == 3;
    let mut editor = Editor {
        text,
        tokens,
        language,
        purpose,
        names: Names::of(tokens, language),
        symbols: tokens.iter().filter(is_short).map(|token| token.text).collect(),
        edits: Vec::new(),
    };
    let mut is_set_up = false;
    for (place, token) in tokens.iter().enumerate() {
        is_set_up = is_set_up && token.text != ")" || table::has(SET_UP, token.text);
        if !is_set_up {
            editor.edit_at(place);
        }
    }
    let mut edits = editor.edits;
    edits.retain(|edit| purpose == Purpose::Repair || edit.rarity <= Rarity::Occasional);
    // If time runs out, what was tried is spread over the whole file.
    edits.sort_by_key(|edit| (edit.rarity, xxh3_64(&edit.line.to_le_bytes())));
    let mut seen = HashSet::new();
    edits.retain(|edit| seen.insert((edit.span.clone(), edit.replacement.clone())));
    edits
}

struct Editor<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    language: Language,
    purpose: Purpose,
    names: Names<'a>,
    /// The literals of one character.
    symbols: BTreeSet<&'a str>,
    edits: Vec<SourceEdit>,
}

impl<'a> Editor<'a> {
    fn text(&self, place: usize) -> &'a str {
        self.tokens.get(place).map_or("", |token| token.text)
    }

    fn before(&self, place: usize) -> &'a str {
        self.text(place.wrapping_sub(1))
    }

    /// Replaces the tokens from `first` to `last`.
    fn replace(
        &mut self,
        rarity: Rarity,
        first: usize,
        last: usize,
        replacement: impl Into<String>,
    ) {
        let span = self.tokens[first].start..self.tokens[last].span().end;
        if !self.text[span.clone()].contains('\n') {
            let line = self.tokens[first].line;
            self.edits.push(SourceEdit { span, replacement: replacement.into(), line, rarity });
        }
    }

    fn swap(&mut self, rarity: Rarity, place: usize, replacement: impl Into<String>) {
        self.replace(rarity, place, place, replacement);
    }

    /// Drops the token at `place`, with the space after it.
    fn drop_prefix(&mut self, rarity: Rarity, place: usize) {
        if place + 1 < self.tokens.len() {
            self.replace(rarity, place, place + 1, self.text(place + 1));
        }
    }

    fn ends_operand(&self, place: usize) -> bool {
        self.tokens.get(place).is_some_and(|token| match token.kind {
            Kind::Word => !table::has(KEYWORDS, token.text),
            Kind::Number | Kind::Literal => true,
            Kind::Sign | Kind::Angle => matches!(token.text, ")" | "]"),
        })
    }

    fn edit_at(&mut self, place: usize) {
        let Token { kind, text, .. } = self.tokens[place];
        let follows_operand = self.ends_operand(place.wrapping_sub(1));
        match (kind, text) {
            (Kind::Angle, _) => return,
            (Kind::Number, _) => self.edit_number(place, follows_operand),
            (Kind::Literal, _) => self.edit_literal(place),
            (_, "-") if !follows_operand => self.drop_prefix(Rarity::Common, place),
            (_, "!" | "not") if !follows_operand => self.drop_prefix(Rarity::Occasional, place),
            (Kind::Word, _) => self.edit_word(place),
            (Kind::Sign, _) if follows_operand || matches!(text, "++" | "--") => {
                self.edit_operator(place)
            }
            (Kind::Sign, _) => {}
        }
        if self.purpose == Purpose::Repair {
            self.add_one(place);
        }
    }

    fn confuse(&mut self, place: usize) {
        let is_python = self.language == Language::Python;
        for (rarity, other) in table::confusions(self.text(place)) {
            // Elsewhere it opens a comment.
            if other != "//" || is_python {
                self.swap(rarity, place, other);
            }
        }
    }

    fn edit_operator(&mut self, place: usize) {
        let text = self.text(place);
        let is_declaration =
            text == "=" && !self.names.is_use(place - 1) && self.before(place) != "]";
        let is_stream = self.language == Language::Cpp && matches!(text, "<<" | ">>");
        // Few assignments were meant to add, and there are many.
        if text == "=" && !is_declaration {
            self.swap(Rarity::Remote, place, "+=");
            if self.language.has_preprocessor() && self.is_in_condition(place) {
                self.swap(Rarity::Classic, place, "==");
            }
        } else if text != "=" && !is_stream {
            self.confuse(place);
        }
        if matches!(text, "+" | "-") && self.text(place + 1) == "1" {
            self.replace(Rarity::Classic, place - 1, place + 1, self.before(place));
        }
    }

    fn is_in_condition(&self, place: usize) -> bool {
        let statement = self.tokens[..place]
            .iter()
            .rev()
            .take_while(|token| !matches!(token.text, ";" | "{" | "}"));
        let mut depth = 0;
        let mut opens_condition = |token: &Token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth > 0 && matches!(token.text, "if" | "while")
        };
        statement.into_iter().any(&mut opens_condition)
    }

    fn edit_word(&mut self, place: usize) {
        let text = self.text(place);
        if text != "return" || self.text(place + 1) == ";" {
            self.confuse(place);
        }
        for (rarity, other) in self.names.others(place) {
            self.swap(rarity, place, other);
        }
        match (text, self.text(place + 1), self.text(place + 2)) {
            ("pop", "(", ")") if self.language == Language::Python => {
                self.replace(Rarity::Classic, place, place + 2, "pop(0)");
            }
            ("else", "if", _) => self.drop_prefix(Rarity::Rare, place),
            _ if self.language != Language::Python => self.edit_type(place),
            _ => {}
        }
    }

    fn edit_type(&mut self, place: usize) {
        let text = self.text(place);
        let is_long_long = text == "long" && self.text(place + 1) == "long";
        if self.before(place) == "long" || self.text(place + 1) == "main" {
            return;
        }
        if self.purpose == Purpose::Mutate {
            if let Some(narrower) = table::narrower_types(text).next().filter(|_| text != "int") {
                self.replace(Rarity::Common, place, place + usize::from(is_long_long), narrower);
            }
            return;
        }
        let is_java = self.language == Language::Java;
        if let Some(wider) = table::wider_types(text).find(|wider| !is_java || !wider.contains(' '))
        {
            self.swap(Rarity::Occasional, place, wider);
        }
    }

    fn edit_number(&mut self, place: usize, follows_operand: bool) {
        let text = self.text(place);
        let (digits, suffix) =
            text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
        let is_whole = suffix.is_empty() || suffix.starts_with(['l', 'L', 'u', 'U', 'i']);
        let Some(value) =
            digits.parse::<i64>().ok().filter(|_| is_whole && self.before(place) != ".")
        else {
            return;
        };
        let is_listed = matches!(self.before(place), "{" | "[" | "(" | ",")
            && matches!(self.text(place + 1), "," | "}" | "]" | ")")
            && (self.before(place) == "," || self.text(place + 1) == ",");
        let by_one = if value > 1 || is_listed { Rarity::Common } else { Rarity::Occasional };
        let mut others = vec![(by_one, value.saturating_add(1)), (by_one, value - 1)];
        if self.purpose == Purpose::Repair {
            others.extend((value == 4).then_some((Rarity::Occasional, 8)));
            others.extend((value == 8).then_some((Rarity::Occasional, 4)));
            others.extend((value >= 100).then_some((Rarity::Common, value.saturating_mul(10))));
            others.extend((value >= 10).then_some((Rarity::Rare, value.saturating_mul(2))));
            others.extend([0, 1, value.saturating_add(2)].map(|other| (Rarity::Rare, other)));
        }
        let may_be_negative = !follows_operand && !matches!(self.before(place), "-" | "+");
        others.extend((may_be_negative && value == 1).then_some((by_one, -1)));
        for (rarity, other) in others {
            if other != value && (other >= 0 || may_be_negative) {
                self.swap(rarity, place, format!("{other}{suffix}"));
            }
        }
    }

    fn edit_literal(&mut self, place: usize) {
        let text = self.text(place);
        if self.symbols.contains(text) {
            for other in self.symbols.clone().into_iter().filter(|&other| other != text) {
                self.swap(Rarity::Rare, place, other);
            }
        }
        let word = text.trim_matches(['"', '\'']).trim_end_matches("\\n");
        if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            let (upper, lower) = (word.to_ascii_uppercase(), word.to_ascii_lowercase());
            let capitalised = [&upper[..1], &lower[1..]].concat();
            for other in [upper, lower, capitalised].iter().filter(|&other| other != word) {
                self.swap(Rarity::Rare, place, text.replacen(word, other, 1));
            }
        }
    }

    /// Puts `+ 1` or `- 1` after a sum that ends at `place`.
    fn add_one(&mut self, place: usize) {
        let Token { text, line, .. } = self.tokens[place];
        let ends_line = self.tokens.get(place + 1).is_none_or(|next| next.line > line);
        let ends_sum = match self.text(place + 1) {
            _ if ends_line && self.language == Language::Python => true,
            "{" | "if" | "for" | "else" if text == ")" && self.language != Language::Python => {
                false
            }
            next => table::has(AFTER_A_SUM, next),
        };
        let is_value = self.names.is_use(place) || matches!(text, "]" | ")");
        if !ends_sum || !is_value {
            return;
        }
        // `<` for `<=` has been tried, and the result of a call is seldom short of one.
        let is_compared = table::has(COMPARISONS, self.text(place + 1))
            || table::has(COMPARISONS, self.before(place));
        let is_remote = is_compared || text == ")";
        self.swap(
            if is_remote { Rarity::Remote } else { Rarity::Occasional },
            place,
            format!("{text} + 1"),
        );
        self.swap(
            if is_remote { Rarity::Remote } else { Rarity::Rare },
            place,
            format!("{text} - 1"),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::super::tokens::tokens;
    use super::*;
    use crate::grid::rng::Rng;

    fn cures(text: &str, language: Language) -> Vec<String> {
        let all = edits(text, &tokens(text, language), language, Purpose::Repair);
        all.iter().map(|edit| edit.applied(text, 0..text.len())).collect()
    }

    #[test]
    fn the_usual_slips_are_undone_in_every_language() {
        let rows = [
            (Language::C, "if (i <= n) f();", "if (i < n) f();"),
            (Language::C, "if (a = 1) f();", "if (a == 1) f();"),
            (Language::Cpp, "int x, y; g[x][x] = 0;", "int x, y; g[x][y] = 0;"),
            (Language::Cpp, "int total;", "long long total;"),
            (Language::Cpp, "int d[] = {0, 1, 1};", "int d[] = {0, -1, 1};"),
            (Language::Java, "int total; return d;", "long total; return d;"),
            (Language::Java, "return at.time;", "return at.time + 1;"),
            (Language::Python, "a = q.pop()", "a = q.popleft()"),
            (Language::Python, "if a or b: break", "if a and b: break"),
            (Language::Python, "print('Yes')", "print('YES')"),
            (Language::Rust, "for d in 0..3 { break; }", "for d in 0..4 { break; }"),
            (Language::Rust, "let a = b - 1;", "let a = b;"),
        ];
        for (language, slip, meant) in rows {
            assert!(cures(slip, language).iter().any(|cure| cure == meant), "{slip}");
        }
    }

    #[test]
    fn comments_and_the_brackets_of_types_are_left_alone() {
        let text = "#include <map>\n// a < 1\nvector<bool> seen; /* x + 1 */";
        assert!(
            cures(text, Language::Cpp)
                .iter()
                .all(|cure| cure.replace(" + 1;", ";").replace(" - 1;", ";") == text)
        );
    }

    #[test]
    fn any_text_can_be_edited() {
        let pieces: Vec<&str> = "{ } ( ) [ < > = + - 1 99999999999999999999 x y é ' \" \\ \n # define /* r R pop else if long . ; , !".split(' ').collect();
        for seed in 0..2000 {
            let mut rng = Rng::new(seed, "source", 0);
            let text: String =
                (0..rng.below(14)).map(|_| pieces[rng.below(pieces.len())]).collect();
            for language in [Language::Cpp, Language::Java, Language::Python, Language::Rust] {
                assert!(cures(&text, language).iter().all(|cure| *cure != text), "{text}");
                super::super::blocks::of(&tokens(&text, language), language);
            }
        }
    }
}
