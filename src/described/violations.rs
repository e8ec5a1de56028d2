//! The strict reading of a described problem's file, with the place of each broken rule.

use std::cell::LazyCell;

use super::instance::Instance;
use super::parse::read_cases;
use super::rules::{self, Place};
use super::spec::{InputLine, Spec};
use super::write::write_in_pieces;
use crate::problem::file::MAX_VIOLATIONS;
use crate::text::strict::first_difference;
use crate::text::{Input, Line, ParseError, counted};

pub(super) fn find(spec: &Spec, text: &[u8]) -> Vec<ParseError> {
    let lines = LazyCell::new(|| Vec::from_iter(text.split(|&byte| byte == b'\n')));
    let mut found = Vec::new();
    // The proper form of the cases is so many bytes of the text itself, and then the rest.
    let (mut matched, mut rest) = (0, Vec::new());
    let mut totals = FileTotals::new(spec);
    let ending = read_cases(spec, Input::from_text(text), &mut |case, numbers| {
        write_in_pieces(spec, &case, &mut rest, &mut |rest| {
            if text[matched..].starts_with(rest) {
                matched += rest.len();
                rest.clear();
            }
        });
        totals.add(&case);
        if found.len() < MAX_VIOLATIONS
            && let Err(breach) = rules::check(spec, &case)
        {
            let (index, word) = locate(spec, &case, breach.place);
            let number = numbers[index.min(numbers.len() - 1)];
            let line = Line { number, text: lines.get(number - 1).copied().unwrap_or_default() };
            found.push(line.error(offset(spec, line, breach.place, word), breach.message));
        }
    });
    match ending {
        Err(error) => found.push(error),
        Ok(_) => {
            if spec.framing().holds_many() || text[matched..] != rest {
                let proper =
                    spec.framing().frame(totals.cases, &[&text[..matched], &rest].concat());
                found.extend(first_difference(text, &proper));
            }
            found.extend(totals.objection().map(|message| ParseError::new(1, &[], 0, message)));
        }
    }
    found.sort_by_key(|violation| (violation.line(), violation.column()));
    found
}

/// Which of a case's lines holds `place`, and which of its words or cells.
fn locate(spec: &Spec, case: &Instance, place: Place) -> (usize, usize) {
    let mut first = 0;
    for input_line in &spec.lines {
        let (fields, length) = match (input_line, place) {
            (InputLine::Grid(0), Place::Cell(cell)) => return (first + cell.row, cell.col),
            (InputLine::Grid(own), Place::LaterCell(grid, cell)) if *own == grid => {
                return (first + cell.row, cell.col);
            }
            (InputLine::Grid(0), _) => (&[][..], case.size.rows),
            (InputLine::Grid(grid), _) => (&[][..], case.later[grid - 1].size.rows),
            (InputLine::Blank, _) => (&[][..], 0),
            (InputLine::Fields(fields), _) => (&fields[..], 1),
            (InputLine::List(list), _) => {
                (&spec.lists[*list].fields[..], case.list_length(spec, *list))
            }
        };
        if let Place::Field { field, line } = place
            && let Some(word) = fields.iter().position(|&other| other == field)
        {
            return (first + line.min(length.saturating_sub(1)), word);
        }
        first += length;
    }
    (0, 0)
}

fn offset(spec: &Spec, line: Line, place: Place, index: usize) -> usize {
    if matches!(place, Place::Cell(_) | Place::LaterCell(..)) && !spec.spelling.is_spaced {
        let text = String::from_utf8_lossy(line.text);
        return text.char_indices().nth(index).map_or(0, |(offset, _)| offset);
    }
    line.words().nth(index).map_or(0, |word| word.offset)
}

/// What the rules on a whole file are about.
pub(super) struct FileTotals<'a> {
    spec: &'a Spec,
    cases: usize,
    sums: Vec<i128>,
}

impl<'a> FileTotals<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        Self { spec, cases: 0, sums: vec![0; spec.sums.len()] }
    }

    pub fn add(&mut self, case: &Instance) {
        self.cases += 1;
        for (total, term) in self.sums.iter_mut().zip(case.sum_terms(self.spec)) {
            *total = total.saturating_add(term);
        }
    }

    pub fn objection(&self) -> Option<String> {
        if self.cases == 0 {
            return Some("expected at least one case, found none".to_owned());
        }
        if let Some(most) = self.spec.max_cases.filter(|&most| self.cases > most) {
            return Some(format!(
                "expected at most {}, found {}",
                counted(most, "case"),
                self.cases
            ));
        }
        let mut sums = self.spec.sums.iter().zip(&self.sums);
        let (sum, total) = sums.find(|(sum, total)| sum.allowed.clamp(**total) != **total)?;
        Some(format!("expected {}, found a sum of {total}", sum.text))
    }
}
