//! A problem of which nothing is known but its programs or its answer files. A whole file is one
//! case, and each of its bytes counts as a cell.

mod edits;

use anyhow::{Result, bail};

use crate::grid::edits::Edit;
use crate::grid::geometry::Size;
use crate::problem::file::FileLimits;
use crate::problem::generator::{Generator, Options};
use crate::problem::reader::Format;
use crate::problem::{Case, Framing, Problem, Warnings};
use crate::text::{Input, ParseError, tidied, with_plain_spaces, without_sample_heading};

/// What `--puzzle` takes for it.
pub(crate) const NAME: &str = "none";

pub(crate) struct Bare {
    pub name: String,
    /// Without a validator, nobody can say whether an edited file is still legal.
    pub has_validator: bool,
}

fn case(text: Vec<u8>) -> Case {
    Case::new(Size::new(1, text.len()), text)
}

fn text(case: &Case) -> &[u8] {
    case.content::<Vec<u8>>()
}

impl Problem for Bare {
    fn name(&self) -> &str {
        &self.name
    }

    fn format(&self) -> &dyn Format {
        &Framing::Single
    }

    fn read(&self, input: Input, each: &mut dyn FnMut(Case)) -> Result<Warnings, ParseError> {
        let text = tidied(&input.read_to_end()?);
        each(case(with_plain_spaces(without_sample_heading(&text))));
        Ok(Vec::new())
    }

    fn write_case(&self, case: &Case, out: &mut Vec<u8>) {
        out.extend_from_slice(text(case));
    }

    fn violations(&self, _: Input) -> Vec<ParseError> {
        Vec::new()
    }

    fn file_limits(&self) -> FileLimits {
        FileLimits::ONE_CASE
    }

    fn check_size(&self, _: Size) -> Result<()> {
        bail!("the cases of {} have no known size; describe its input to choose one", self.name)
    }

    fn generator(&self, _: &Options) -> Result<Option<Box<dyn Generator>>> {
        Ok(None)
    }

    fn edits<'a>(&'a self, original: &'a Case) -> Vec<Edit<'a, Case>> {
        if !self.has_validator {
            return Vec::new();
        }
        let as_case =
            |edit: Edit<'a, Vec<u8>>| -> Edit<'a, Case> { Box::new(move || edit().map(case)) };
        edits::all(text(original)).into_iter().map(as_case).collect()
    }

    fn complexity(&self, case: &Case) -> usize {
        edits::complexity(text(case))
    }
}
