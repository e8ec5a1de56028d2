//! A problem of which nothing is known but its programs or its answer files. A whole file is one
//! case, and each of its bytes counts as a cell.

mod edits;

use crate::grid::edits::Edit;
use crate::problem::editing::Editing;
use crate::problem::file::FileLimits;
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

/// Empty lines above the data are a slip in saving the file. `--raw` keeps them.
fn below_empty_lines(text: &[u8]) -> &[u8] {
    &text[text.iter().position(|&byte| byte != b'\n').unwrap_or(0)..]
}

impl Format for Bare {
    fn framing(&self) -> Framing<'_> {
        Framing::Single
    }

    fn has_rules(&self) -> bool {
        false
    }
}

impl Problem for Bare {
    fn name(&self) -> &str {
        &self.name
    }

    fn format(&self) -> &dyn Format {
        self
    }

    fn read(&self, input: Input, each: &mut dyn FnMut(Case)) -> Result<Warnings, ParseError> {
        let text = tidied(&input.read_to_end()?);
        each(Case::of_bytes(with_plain_spaces(below_empty_lines(without_sample_heading(&text)))));
        Ok(Vec::new())
    }

    fn write_case(&self, case: &Case, out: &mut Vec<u8>) {
        out.extend_from_slice(case.bytes());
    }

    fn violations(&self, _: Input) -> Vec<ParseError> {
        Vec::new()
    }

    fn file_limits(&self) -> FileLimits {
        FileLimits::ONE_CASE
    }

    fn editing(&self) -> Option<&dyn Editing> {
        self.has_validator.then_some(self)
    }
}

impl Editing for Bare {
    fn edits<'a>(&'a self, original: &'a Case) -> Vec<Edit<'a, Case>> {
        let as_case = |edit: Edit<'a, Vec<u8>>| -> Edit<'a, Case> {
            Box::new(move || edit().map(Case::of_bytes))
        };
        edits::all(original.bytes()).into_iter().map(as_case).collect()
    }

    fn complexity(&self, case: &Case) -> usize {
        edits::complexity(case.bytes())
    }
}
