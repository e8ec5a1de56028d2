//! A problem that a `problem.toml` describes.

pub(crate) mod bare;
mod boundaries;
mod cells;
mod coverage;
pub(crate) mod draft;
mod draw;
mod edits;
mod expr;
mod generate;
mod guesses;
mod instance;
mod lattice;
mod load;
mod mutation;
mod parse;
mod ranges;
mod repair;
mod reshape;
mod rules;
mod single_edits;
mod spec;
mod symbols;
mod turn;
mod violations;
mod walk;
mod write;

use std::sync::Arc;

use anyhow::Result;

use self::bare::Bare;
use self::instance::Instance;
pub(crate) use self::load::Description;
use self::spec::Spec;
use self::violations::FileTotals;
use self::walk::WalkChecker;
use crate::grid::edits::Edit;
use crate::grid::geometry::Size;
use crate::problem::JudgeError;
use crate::problem::answering::{AnswerChecker, Answering, Picture, ProperLayout, TestText};
use crate::problem::coverage::Coverage;
use crate::problem::editing::Symmetries;
use crate::problem::editing::{Editing, Mutation};
use crate::problem::file::{FileLimits, LimitSource};
use crate::problem::generation::{FamilyInfo, Generation, Generator, Options, Probes};
use crate::problem::reader::Format;
use crate::problem::words::WordRules;
use crate::problem::{Case, Problem, Rejection, Warnings};
use crate::settings::Settings;
use crate::text::{Input, ParseError, Tokens};

/// A generated file may always have this many cells.
const LEAST_FILE_CELLS: usize = 10_000;
/// The most cases in a generated file, if the description does not say.
const USUAL_CASES: usize = 100;
/// The same whatever it says.
const MAX_CASES: usize = 1 << 16;

struct Described {
    name: String,
    spec: Arc<Spec>,
    smallest: Instance,
    largest: Size,
    word_rules: WordRules,
}

impl Description {
    /// `settings` are its own, after any flags that override them.
    pub fn problem(&self, default_name: &str, settings: &Settings) -> Arc<dyn Problem> {
        let name = self.name.clone().unwrap_or_else(|| default_name.to_owned());
        let Some((spec, smallest)) = self.input.clone() else {
            return Arc::new(Bare { name, has_validator: settings.validator.is_some() });
        };
        Arc::new(Described::new(name, spec, smallest, settings.word_rules()))
    }
}

impl Described {
    fn new(name: String, spec: Spec, smallest: Instance, word_rules: WordRules) -> Self {
        let largest = generate::largest_size(&spec);
        Self { name, spec: Arc::new(spec), smallest, largest, word_rules }
    }

    fn walk_checker<'a>(&'a self, case: &'a Instance) -> Option<WalkChecker<'a>> {
        let walk = self.spec.walk.as_ref()?;
        Some(WalkChecker { spec: &self.spec, walk, case, rules: self.word_rules })
    }

    fn nth_case(&self, input: &[u8], index: usize) -> Option<Instance> {
        let mut found = None;
        let mut count = 0;
        let ending = parse::read_cases(&self.spec, Input::from_text(input), &mut |case, _| {
            if count == index {
                found = Some(case);
            }
            count += 1;
        });
        ending.ok().and(found)
    }
}

impl Problem for Described {
    fn name(&self) -> &str {
        &self.name
    }

    fn format(&self) -> &dyn Format {
        &*self.spec
    }

    fn read(&self, input: Input, each: &mut dyn FnMut(Case)) -> Result<Warnings, ParseError> {
        parse::read_cases(&self.spec, input, &mut |case, _| each(case.into_case(&self.spec)))
    }

    fn write_case(&self, case: &Case, out: &mut Vec<u8>) {
        write::write_case(&self.spec, case.content(), out);
    }

    fn violations(&self, input: Input) -> Vec<ParseError> {
        match input.read_to_end() {
            Ok(text) => violations::find(&self.spec, &text),
            Err(error) => vec![error],
        }
    }

    fn is_valid(&self, cases: &[Case]) -> bool {
        let mut totals = FileTotals::new(&self.spec);
        cases.iter().for_each(|case| totals.add(case.content()));
        let is_valid = |case: &Case| rules::check(&self.spec, case.content()).is_ok();
        totals.objection().is_none() && cases.iter().all(is_valid)
    }

    fn file_limits(&self) -> FileLimits {
        let spec = &self.spec;
        let cases = if spec.framing().holds_many() {
            spec.max_cases.unwrap_or(USUAL_CASES).min(MAX_CASES)
        } else {
            1
        };
        // Enough for the most cases that the statement allows, if each is among the smallest.
        let for_a_crowd =
            (cases * self.smallest.size.area().max(1) * 2).min(2 * self.largest.area());
        FileLimits {
            cases,
            cells: if spec.grid.is_some() {
                for_a_crowd.max(LEAST_FILE_CELLS)
            } else {
                (4 * cases).max(LEAST_FILE_CELLS)
            },
            times_largest: 2,
            sums: spec.sums.iter().map(|sum| sum.allowed.high).collect(),
            source: if spec.max_cases.is_some() || !spec.sums.is_empty() {
                LimitSource::Statement
            } else {
                LimitSource::Convention
            },
        }
    }

    fn generation(&self) -> Option<&dyn Generation> {
        Some(self)
    }

    fn editing(&self) -> Option<&dyn Editing> {
        Some(self)
    }

    fn answering(&self) -> Option<&dyn Answering> {
        Some(self)
    }

    fn coverage(&self) -> Option<&dyn Coverage> {
        Some(self)
    }
}

impl Generation for Described {
    fn sum_terms(&self, case: &Case) -> Vec<i128> {
        case.content::<Instance>().sum_terms(&self.spec)
    }

    fn largest(&self) -> Size {
        self.largest
    }

    fn families(&self) -> Vec<FamilyInfo> {
        generate::families(&self.spec)
    }

    fn check_size(&self, size: Size) -> Result<()> {
        generate::of_size(&self.spec, &self.name, size).map(drop)
    }

    fn generator(&self, options: &Options) -> Result<Box<dyn Generator>> {
        let most_cases = self.file_limits().cases;
        Ok(Box::new(generate::Cases::new(
            &self.spec,
            &self.name,
            &self.smallest,
            most_cases,
            options,
        )?))
    }

    fn probes(&self) -> Option<&dyn Probes> {
        Some(self)
    }
}

impl Probes for Described {
    fn fewest_cells(&self) -> usize {
        self.smallest.size.area()
    }

    fn cases(&self, cells: usize, magnitude: u64) -> Vec<Case> {
        let cells = cells.max(self.smallest.size.area());

        generate::probes(&self.spec, cells, magnitude)
            .into_iter()
            .map(|case| case.into_case(&self.spec))
            .collect()
    }

    fn magnitude(&self, case: &Case) -> u64 {
        case.content::<Instance>().magnitude(&self.spec)
    }
}

impl Editing for Described {
    fn edits<'a>(&'a self, case: &'a Case) -> Vec<Edit<'a, Case>> {
        let as_case = |edit: Edit<'a, Instance>| -> Edit<'a, Case> {
            Box::new(move || Some(edit()?.into_case(&self.spec)))
        };
        edits::all(&self.spec, case.content()).into_iter().map(as_case).collect()
    }

    fn smaller_variant(&self, stuck: &Case, index: u64) -> Option<Case> {
        Some(generate::smaller_variant(&self.spec, stuck.content(), index)?.into_case(&self.spec))
    }

    fn symmetries(&self) -> Option<&dyn Symmetries> {
        Some(self)
            .filter(|_| self.spec.grid.is_some() || self.spec.board.is_some())
            .map(|own| own as _)
    }

    fn mutation(&self) -> Option<&dyn Mutation> {
        Some(self)
    }

    fn complexity(&self, case: &Case) -> usize {
        edits::complexity(&self.spec, case.content())
    }
}

impl Answering for Described {
    fn checker(&self) -> Option<&dyn AnswerChecker> {
        self.spec.walk.as_ref().map(|_| self as &dyn AnswerChecker)
    }

    fn draw(&self, test: TestText, index: usize, output: Option<&[u8]>) -> Option<Picture> {
        let case = self.nth_case(test.input, index)?;
        draw::draw(&self.spec, &case, self.walk_checker(&case), output.unwrap_or(test.expected))
    }
}

impl AnswerChecker for Described {
    fn check(&self, test: TestText, output: Tokens) -> Result<Option<ProperLayout>, Rejection> {
        let case = self
            .nth_case(test.input, 0)
            .ok_or_else(|| Rejection::from(JudgeError::new("the input cannot be read")))?;
        let checker = self.walk_checker(&case).expect("only a problem with a walk has a checker");
        checker.check(test.expected, output).map(|()| None)
    }
}
