//! A user's puzzle, with a general stand-in for each thing that only built-in puzzles have.

use std::sync::Arc;

use super::{Typed, read_each};
use crate::problem::reader::Found;
use crate::problem::solver::{Author, Role};
use crate::problem::{Lines, Problem, Puzzle, file};
use crate::text::strict::first_difference;
use crate::text::{Input, Line, ParseError};

fn read_into<P: Puzzle>(
    input: &mut Input,
    slot: &mut Option<P::Case>,
) -> Result<Found, ParseError> {
    if P::FRAMING.take_end(input)? {
        return Ok(Found::End);
    }
    *slot = Some(P::read_case(&mut Lines::new(input))?);
    Ok(Found::Case)
}

pub(crate) fn parse<P: Puzzle>(file: &[u8]) -> Result<Vec<P::Case>, ParseError> {
    let mut cases = Vec::new();
    read_each::<P>(&P::FRAMING, read_into::<P>, Input::from_file(file), &mut |case| {
        cases.push(case)
    })?;
    Ok(cases)
}

/// A file is in the judge's format if it is just what writing its cases gives.
fn violations(problem: &dyn Problem, input: Input) -> Vec<ParseError> {
    let check = || {
        let text = input.read_to_end()?;
        let cases = file::read(problem, Input::from_text(&text))?;
        for (number, case) in (1..).zip(&cases) {
            let size = case.size();
            // The mix of families avoids a single cell, but a judge need not.
            if let Some(why) = problem.check_size(size).err().filter(|_| size.area() > 1) {
                return Err(ParseError::new(1, &[], 0, format!("case {number}: {why}")));
            }
        }
        first_difference(&text, &file::write(problem, &cases)).map_or(Ok(()), Err)
    };
    check().err().into_iter().collect()
}

/// Lines that parse as far as they go outweigh any likeness to a built-in puzzle.
fn resemblance(problem: &dyn Problem, lines: &[Line]) -> usize {
    let text = lines.iter().map(|line| line.text).collect::<Vec<_>>().join(&b'\n');
    let is_sound = match problem.read(Input::from_text(&text), &mut |_| {}) {
        Ok(_) => true,
        Err(error) => lines.len() > 2 && error.line() > lines.len(),
    };
    if is_sound { usize::MAX - 1 } else { 0 }
}

impl<P: Puzzle> Typed<P> {
    pub fn of_user() -> Self {
        let mut typed = Self {
            format: Box::new(P::FRAMING),
            read_into: read_into::<P>,
            violations: |typed, input| violations(typed, input),
            resemblance: |typed, lines| resemblance(typed, lines),
            is_answer_phrase: |_| false,
            product_sides: P::JUDGE_SIDES,
            corpus: Some(P::SAMPLE).into_iter().filter(|sample| !sample.is_empty()).collect(),
            draw: None,
            coverage: None,
            mutation: None,
            solvers: Vec::new(),
        };
        if P::reference().is_some() {
            let make = |_| P::reference().expect("a puzzle that has a reference keeps it");
            typed.add_solver("reference", Role::Reference, Author::User, None, Arc::new(make));
        }
        typed.add_solver("packed", Role::Fastest, Author::User, None, Arc::new(|_| P::solver()));
        typed
    }
}
