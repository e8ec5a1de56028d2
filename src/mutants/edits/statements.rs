//! Edits of whole statements: one is deleted, or in Python moved into or out of a block.

use std::ops::Range;

use super::Editor;
use crate::mutants::table::{DECLARING, KEYWORDS, PRINTING, Rarity};
use crate::mutants::tokens::{Kind, Language};
use crate::text::is_among;

/// No larger block is moved.
const MAX_MOVED_LINES: usize = 40;

/// A logical line of Python.
struct Line {
    places: Range<usize>,
    /// The bytes of the spaces before it.
    indent: Range<usize>,
}

impl Line {
    fn depth(&self) -> usize {
        self.indent.len()
    }
}

impl Editor<'_> {
    pub(super) fn edit_statements(&mut self) {
        if self.language != Language::Python {
            return self.delete_each_statement();
        }
        let lines = self.logical_lines();
        for (number, line) in lines.iter().enumerate() {
            let is_header = self.before(line.places.end) == ":";
            if !is_header
                && !is_among(
                    "import from def class global nonlocal pass",
                    self.text(line.places.start),
                )
            {
                let is_first = number > 0 && lines[number - 1].depth() < line.depth();
                let is_last = lines.get(number + 1).is_none_or(|next| next.depth() < line.depth());
                self.delete(line.places.clone(), if is_first && is_last { "pass" } else { "" });
            }
            self.move_sideways(&lines, number);
        }
    }

    fn delete(&mut self, places: Range<usize>, stand_in: &str) {
        let prints = places.clone().any(|place| is_among(PRINTING, self.text(place)));
        let (line, span) = (self.tokens[places.start].line, self.span(places));
        let breaks = "\n".repeat(self.text[span.clone()].matches('\n').count());
        let rarity = if prints { Rarity::Classic } else { Rarity::Occasional };
        self.change(rarity, line, &[(span, &format!("{stand_in}{breaks}"))]);
    }

    /// Deletes what stands before each semicolon, with and without the `if` or the loop that governs it.
    fn delete_each_statement(&mut self) {
        let (mut start, mut body, mut depth, mut braces) = (0, None, 0, 0);
        for place in (0..self.tokens.len()).filter(|&place| !self.tokens[place].is_in_macro) {
            let is_governed = is_among("if for while else", self.text(start));
            match self.text(place) {
                "(" | "[" => depth += 1,
                ")" | "]" => {
                    depth -= 1;
                    let opens_body =
                        body.is_none_or(|body| is_among("if for while", self.text(body)));
                    if depth == 0 && is_governed && opens_body {
                        body = Some(place + 1);
                    }
                }
                "else" if depth == 0 => body = Some(place + 1),
                sign @ ("{" | "}" | ";") if depth == 0 => {
                    if sign == ";" && braces > 0 && start < place {
                        if !self.declares(start) && self.text(place + 1) != "else" {
                            self.delete(start..place + 1, "");
                        } else if let Some(body) = body.filter(|&body| body < place) {
                            self.delete(body..place + 1, ";");
                        }
                    }
                    braces += i32::from(sign == "{") - i32::from(sign == "}");
                    (start, body) = (place + 1, None);
                }
                _ => {}
            }
        }
    }

    /// Without a declaration the program would not compile.
    fn declares(&self, start: usize) -> bool {
        let is_type =
            self.tokens[start].kind == Kind::Word && !is_among(KEYWORDS, self.text(start));
        let next = self.tokens.get(start + 1).map(|token| token.kind);
        is_among(DECLARING, self.text(start)) && self.text(start) != "std"
            || is_type && matches!(next, Some(Kind::Word | Kind::Angle))
    }

    fn logical_lines(&self) -> Vec<Line> {
        let (mut lines, mut depth) = (Vec::<Line>::new(), 0);
        for (place, token) in self.tokens.iter().enumerate() {
            let before = self.text[..token.start].trim_end_matches([' ', '\t']);
            let is_first = before.is_empty() || before.ends_with('\n');
            match lines.last_mut() {
                Some(line) if depth > 0 || !is_first || self.before(place) == "\\" => {
                    line.places.end = place + 1
                }
                _ => {
                    lines.push(Line { places: place..place + 1, indent: before.len()..token.start })
                }
            }
            depth +=
                i32::from(is_among("( [ {", token.text)) - i32::from(is_among(") ] }", token.text));
        }
        lines
    }

    /// Moves a line with its block, and also the rest of the block that it is in, to each depth that is open there.
    fn move_sideways(&mut self, lines: &[Line], number: usize) {
        let (own, text) = (lines[number].depth(), self.text);
        let later = || lines[number + 1..].iter();
        let goes_on = |line: &Line| {
            line.depth() == own
                && is_among("elif else except finally", self.text(line.places.start))
        };
        let block = 1 + later().take_while(|line| line.depth() > own || goes_on(line)).count();
        let rest = 1 + later().take_while(|line| line.depth() >= own).count();
        if number == 0 || self.before(lines[number - 1].places.end) == ":" {
            return;
        }
        let mut least = usize::MAX;
        for open in lines[..number].iter().rev() {
            if open.depth() >= least {
                continue;
            }
            least = open.depth();
            for (count, rarity) in [(block, Rarity::Common), (rest, Rarity::Occasional)] {
                // What is left behind a line that moves out would belong to no block.
                if count > MAX_MOVED_LINES || open.depth() < own && count < rest {
                    continue;
                }
                let moved = |line: &Line| {
                    (line.indent.start..line.indent.start + own, &text[open.indent.clone()])
                };
                let changes: Vec<_> = lines[number..number + count].iter().map(moved).collect();
                self.change(rarity, self.tokens[lines[number].places.start].line, &changes);
            }
        }
    }
}
