//! The small edits of a source file, the likeliest first.

mod exchanges;
mod literals;
mod numbers;
mod repeats;
mod statements;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

pub(crate) use self::literals::Vocabulary;
use super::names::Names;
use super::table::{self, KEYWORDS, Rarity, SET_UP};
use super::tokens::{Kind, Language, Token};
use crate::text::is_among;

const COMPARISONS: &str = "< <= > >= == !=";
/// What may follow a whole sum.
const AFTER_A_SUM: &str = "] ) , ; : } { .. ..= && || ? and or else if for < <= > >= == !=";

#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// To make a right program wrong.
    Mutate,
    /// To make a wrong program right, for a problem of this vocabulary.
    Repair(&'a Vocabulary),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SourceEdit {
    /// In bytes. The replacement has as many line breaks, so every line keeps its number.
    pub(super) span: Range<usize>,
    pub(super) replacement: String,
    /// Counted from 1.
    pub(super) line: usize,
    rarity: Rarity,
    /// It may make an array too large for the stack, and so crash any mutant that shares its build.
    pub(super) needs_own_build: bool,
}

impl SourceEdit {
    /// Whether both change the same text, and so are two cures for one slip.
    pub fn is_rival_of(&self, other: &Self) -> bool {
        self.span == other.span
            || self.span.start < other.span.end && other.span.start < self.span.end
    }

    pub(super) fn none() -> Self {
        Self {
            span: 0..0,
            replacement: String::new(),
            line: 1,
            rarity: Rarity::Classic,
            needs_own_build: false,
        }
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
        is_set_up = is_set_up && token.text != ")" || is_among(SET_UP, token.text);
        if !is_set_up {
            editor.edit_at(place);
        }
    }
    let is_repair = editor.is_repair();
    if is_repair {
        editor.repeat_edits();
        editor.exchange_operands();
        editor.exchange_names();
        editor.edit_statements();
    }
    let mut edits = editor.edits;
    edits.retain(|edit| text[edit.span.clone()] != edit.replacement);
    edits.retain(|edit| is_repair || edit.rarity <= Rarity::Occasional);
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
    purpose: Purpose<'a>,
    names: Names<'a>,
    /// The literals of one character.
    symbols: BTreeSet<&'a str>,
    edits: Vec<SourceEdit>,
}

impl<'a> Editor<'a> {
    fn is_repair(&self) -> bool {
        matches!(self.purpose, Purpose::Repair(_))
    }

    /// Makes one edit of `changes` to the text, which are in order and apart. The first is on `line`.
    fn change(&mut self, rarity: Rarity, line: usize, changes: &[(Range<usize>, &str)]) {
        let Some(((first, _), (last, _))) = changes.first().zip(changes.last()) else { return };
        let (mut replacement, mut at) = (String::new(), first.start);
        for (span, text) in changes {
            replacement.extend([&self.text[at..span.start], text]);
            at = span.end;
        }
        let span = first.start..last.end;
        self.edits.push(SourceEdit { span, replacement, line, rarity, needs_own_build: false });
    }

    /// The bytes of the tokens in `places`.
    fn span(&self, places: Range<usize>) -> Range<usize> {
        self.tokens[places.start].start..self.tokens[places.end - 1].span().end
    }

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
        let span = self.span(first..last + 1);
        if !self.text[span.clone()].contains('\n') {
            self.change(rarity, self.tokens[first].line, &[(span, &replacement.into())]);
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
            Kind::Word => !is_among(KEYWORDS, token.text),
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
        if self.is_repair() {
            self.add_one(place);
            self.edit_variable(place);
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
        } else if text != "=" && !is_stream {
            self.confuse(place);
        }
        match (text, self.is_in_expression(place)) {
            ("=", true) if !is_declaration => self.swap(Rarity::Classic, place, "=="),
            ("==", false) if self.is_repair() => self.swap(Rarity::Classic, place, "="),
            _ => {}
        }
        if matches!(text, "+" | "-") && self.text(place + 1) == "1" {
            self.replace(Rarity::Classic, place - 1, place + 1, self.before(place));
        }
    }

    /// Whether the value of the operator at `place` is used, as that of an assignment seldom is.
    fn is_in_expression(&self, place: usize) -> bool {
        let is_python = self.language == Language::Python;
        let (mut depth, mut has_comma) = (0, false);
        for before in (0..place).rev() {
            let Token { text, line, .. } = self.tokens[before];
            match text {
                _ if is_python && depth == 0 && line < self.tokens[place].line => break,
                ")" | "]" => depth += 1,
                "(" | "[" if depth == 0 => return self.before(before) != "for",
                "(" | "[" => depth -= 1,
                _ if depth > 0 => {}
                ";" | "{" | "}" => break,
                ":" if is_python => break,
                "," => has_comma = true,
                "return" => return true,
                "=" if !has_comma => return true,
                "if" | "elif" | "while" | "assert" if is_python || self.text(before + 1) != "(" => {
                    return true;
                }
                _ => {}
            }
        }
        false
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
        if !self.is_repair() {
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

    /// Puts `+ 1` or `- 1` after a sum that ends at `place`.
    fn add_one(&mut self, place: usize) {
        let Token { text, line, .. } = self.tokens[place];
        let ends_line = self.tokens.get(place + 1).is_none_or(|next| next.line > line);
        let ends_sum = match self.text(place + 1) {
            _ if ends_line && self.language == Language::Python => true,
            "{" | "if" | "for" | "else" if text == ")" && self.language != Language::Python => {
                false
            }
            next => is_among(AFTER_A_SUM, next),
        };
        let is_value = self.names.is_use(place) || matches!(text, "]" | ")");
        if !ends_sum || !is_value {
            return;
        }
        // `<` for `<=` has been tried, and the result of a call is seldom short of one.
        let is_compared = is_among(COMPARISONS, self.text(place + 1))
            || is_among(COMPARISONS, self.before(place));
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
        let mut vocabulary = Vocabulary::default();
        vocabulary.learn(b"2 2\n.#\nx.\n", b"No way.\nNE\n");
        let all = edits(text, &tokens(text, language), language, Purpose::Repair(&vocabulary));
        let breaks = |text: &str| text.matches('\n').count();
        assert!(
            all.iter().all(|edit| breaks(&edit.replacement) == breaks(&text[edit.span.clone()]))
        );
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
            (Language::Cpp, "{ f(); cout << a\n << b; g(); }", "{ f(); \n g(); }"),
            (Language::Java, "{ if (a) seen = 0; else g(); }", "{ if (a) ; else g(); }"),
            (Language::Python, "if a:\n  print(a)\nf()", "if a:\n  pass\nf()"),
            (Language::Python, "f()\nprint(a)\ng()", "f()\n\ng()"),
            (Language::Cpp, "f(a.x + 1, g[b]);", "f(g[b], a.x + 1);"),
            (Language::Cpp, "t = late[i] - p.now;", "t = p.now - late[i];"),
            (Language::Python, "if r < m and c < n: f()", "if r < n and c < m: f()"),
            (Language::Cpp, "if (c == 'X') f();", "if (c == 'x') f();"),
            (Language::Python, "if c == '*': f()", "if c == '#': f()"),
            (Language::Java, "println(\"No path\");", "println(\"No way.\");"),
            (Language::Cpp, "const int INF = 999;", "const int INF = 1000000000;"),
            (Language::Cpp, "int most = 1e3;", "int most = 1e9;"),
            (Language::Python, "inf = 10**3", "inf = 10**9"),
            (Language::Python, "n = f()\nif k < 5: g()", "n = f()\nif k < n: g()"),
            (Language::Python, "for d in range(n): f()", "for d in range(4): f()"),
            (Language::Python, "push(q, (d, v))", "push(q, (-d, v))"),
            (Language::Python, "if a:\n  seen[v] == 1", "if a:\n  seen[v] = 1"),
            (Language::Java, "return ok = true;", "return ok == true;"),
            (Language::C, "f(a > 0,\n b > 0, c > n);", "f(a >= 0,\n b >= 0, c > n);"),
            (Language::Python, "for a in b:\n  f()\n  g()\nh()", "for a in b:\n  f()\ng()\nh()"),
            (Language::Python, "if a:\n\tf()\nif b:\n\tg()", "if a:\n\tf()\n\tif b:\n\t\tg()"),
        ];
        for (language, slip, meant) in rows {
            assert!(cures(slip, language).iter().any(|cure| cure == meant), "{slip}");
        }
    }

    #[test]
    fn comments_and_the_brackets_of_types_are_left_alone() {
        let text = "#include <map>\n// a < 1\nvector<bool> seen; /* x + 1 */";
        let kept = ["#include <map>\n// a < 1\nvector<bool> ", "; /* x + 1 */"];
        let cures = cures(text, Language::Cpp);
        assert!(
            cures.iter().all(|cure| cure.starts_with(kept[0]) && cure.ends_with(kept[1])),
            "{cures:?}"
        );
    }

    #[test]
    fn any_text_can_be_edited() {
        let pieces: Vec<&str> = "{ } ( ) [ < > = + - 1 99999999999999999999 x y é ' \" \\ \n # define /* r R pop else if long . ; , ! : \t == print 1e9".split(' ').collect();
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
