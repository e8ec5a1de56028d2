//! Finds the blocks of statements in a source file. A wrong guess costs only a build.

use std::ops::Range;

use super::tokens::{Kind, Language, Token};
use crate::text::is_among;

/// What lies between the braces of each block, in bytes. An inner block comes before its outer one.
pub(super) fn of(tokens: &[Token], language: Language) -> Vec<Range<usize>> {
    if language == Language::Python {
        return Vec::new();
    }
    let mut blocks = Vec::new();
    // For each open bracket: where its block starts, if it has one, and the statement around it.
    let mut open: Vec<(Option<usize>, Vec<&str>)> = Vec::new();
    // The statement so far, with nothing of what is in its brackets.
    let mut statement = Vec::new();
    for token in tokens.iter().filter(|token| !token.is_in_macro) {
        match token.text {
            "{" | "(" | "[" => {
                let is_block = token.text == "{" && opens_block(&statement, language);
                open.push((is_block.then_some(token.start + 1), std::mem::take(&mut statement)));
            }
            "}" | ")" | "]" => {
                let (start, outer) = open.pop().unwrap_or_default();
                blocks.extend(start.map(|start| start..token.start));
                statement = outer;
                statement.push(token.text);
                if token.text == "}" {
                    statement.clear();
                }
            }
            ";" => statement.clear(),
            text => statement.push(text),
        }
    }
    blocks
}

/// The plain items of lists such as `{0, -1, 1}`, with the spaces around each, in the languages that can
/// choose one as the program starts.
pub(super) fn list_items(tokens: &[Token], language: Language) -> Vec<Range<usize>> {
    if !matches!(language, Language::Cpp | Language::Java) {
        return Vec::new();
    }
    let is_plain =
        |token: &Token| matches!(token.kind, Kind::Number | Kind::Literal) || token.text == "-";
    let (mut items, mut open, mut start) = (Vec::new(), Vec::new(), None);
    for token in tokens.iter().filter(|token| !token.is_in_macro && !is_plain(token)) {
        let is_in_braces = open.last() == Some(&"{");
        if let Some((opener, from)) = start.filter(|_| is_in_braces)
            && matches!((opener, token.text), ("{" | ",", ",") | (",", "}"))
        {
            items.push(from..token.start);
        }
        match token.text {
            "{" | "(" | "[" => open.push(token.text),
            "}" | ")" | "]" => _ = open.pop(),
            _ => {}
        }
        start = Some((token.text, token.span().end));
    }
    items
}

/// Whether a brace after `heading` holds statements, and not members, cases or values.
fn opens_block(heading: &[&str], language: Language) -> bool {
    let last_of = |words: &str| heading.iter().rposition(|word| is_among(words, word));
    if language == Language::Rust {
        return last_of("fn if else while for loop => | ||")
            > last_of("match struct enum trait mod")
            && (last_of("impl").is_none() || last_of("fn").is_some());
    }
    let ends_as_block = last_of(") else do try finally const mutable noexcept ->")
        .is_some_and(|place| place + 1 == heading.len());
    let has_trailer = heading.windows(2).any(|pair| matches!(pair, [")", "throws" | "->"]));
    let is_record = language == Language::Java && last_of("record").is_some();
    (ends_as_block || has_trailer) && last_of("switch new").is_none() && !is_record
}

#[cfg(test)]
mod tests {
    use super::super::tokens::tokens;
    use super::*;

    #[test]
    fn an_item_of_a_list_is_a_plain_value_between_braces() {
        let text = "int d[][2] = {{0, -1}, {n, 'a'}}, e[] = {1}; void f(int a = g(1, 2, 3));";
        let items = list_items(&tokens(text, Language::Cpp), Language::Cpp);
        assert_eq!(
            items.into_iter().map(|item| &text[item]).collect::<Vec<_>>(),
            ["0", " -1", " 'a'"]
        );
    }

    #[test]
    fn a_block_holds_statements_and_not_members_cases_or_values() {
        let rows = [
            (
                Language::Cpp,
                "struct A {int a;}; int d[] = {1}; int f() {switch (a) {case 1: if (b) {c;}}}",
                "c;|switch (a) {case 1: if (b) {c;}}",
            ),
            (Language::Cpp, "auto f = [&](int a) -> int {return {a};};", "return {a};"),
            (
                Language::Java,
                "class A {void f() throws E {new B() {int c;};}}",
                "new B() {int c;};",
            ),
            (
                Language::Rust,
                "impl A for B {fn f() -> C {match a {_ => {C {d}}}}}",
                "C {d}|match a {_ => {C {d}}}",
            ),
        ];
        for (language, text, expected) in rows {
            let blocks = of(&tokens(text, language), language);
            assert_eq!(
                blocks.into_iter().map(|block| &text[block]).collect::<Vec<_>>().join("|"),
                expected
            );
        }
    }
}
