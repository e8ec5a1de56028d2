//! `validate`: is each input exactly within the judge's format and limits?

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::config::inputs::located;
use crate::config::{Setup, has_description_here};
use crate::jury::Validator;
use crate::problem::file::{self, MAX_VIOLATIONS};
use crate::system::interrupt::StopToken;
use crate::system::ordered;
use crate::testset::{Entry, Package, Terms, TestFiles};
use crate::text::{Input, ParseError};

#[derive(Default)]
pub(crate) struct Validated {
    /// For each file that could be read, what is wrong with it.
    pub files: Vec<Vec<String>>,
    pub has_unreadable: bool,
}

pub(crate) fn validate(setup: &mut Setup, paths: &[PathBuf]) -> Result<Validated> {
    let set = setup.find_inputs(paths)?;
    if !paths.is_empty() && set.packages.is_empty() && has_description_here() {
        let is_built_in = setup.fits(&set.tests);
        setup.choose_description_here(&|described| !is_built_in || described.fits(&set.tests))?;
    }
    let package =
        set.sole_package().filter(|_| setup.chosen.is_none() && setup.settings.validator.is_none());
    let package = package.filter(|package| !package.input_validators.is_empty());
    if let Some(package) = package {
        setup.adopt_input_validators(package, &Terms::default())?;
        setup.start_building_validators_and_checker();
        let has_validator = !setup.validators().is_empty();
        StopToken::INTERRUPT.check()?;
        ensure!(
            has_validator,
            "cannot run any input validator of the package; give another as --validator"
        );
    }
    // A package's tests are not held to the rules of a built-in puzzle that they do not fit.
    if !set.packages.is_empty() {
        setup.fall_back_to_bare(&set.tests)?;
    }
    setup.fall_back_to_own_jury(&set.tests)?;
    setup.ensure_rules_are_known()?;
    for note in &set.notes {
        setup.observer.warn(note);
    }
    let setup = &*setup;
    let mut validated = Validated { files: Vec::new(), has_unreadable: !set.errors.is_empty() };
    let validate = |test: &TestFiles| match package {
        Some(package) => validate_in_package(setup, package, test),
        None => validate_file(setup, &test.input),
    };
    for outcome in ordered::map(&set.tests, |test| Ok(validate(test)))? {
        match outcome {
            Ok(violations) => validated.files.push(violations),
            Err(error) => {
                setup.observer.error(&error);
                validated.has_unreadable = true;
            }
        }
    }
    Ok(validated)
}

impl Setup<'_> {
    fn ensure_rules_are_known(&self) -> Result<()> {
        let Some(problem) = &self.chosen else { return Ok(()) };
        let has_rules =
            problem.format().has_rules() || self.jury_of_solvers(problem).validity.is_costly();
        ensure!(
            has_rules,
            "nothing says what a valid input of {} is; give a --validator",
            problem.name()
        );
        Ok(())
    }
}

/// Its validators get the file as it is, with the flags of its own group.
fn validate_in_package(setup: &Setup, package: &Package, test: &TestFiles) -> Result<Vec<String>> {
    let mut text = test.input.source.load_input()?;
    if package.allows_crlf {
        let lines = text.split_inclusive(|&byte| byte == b'\n');
        let with_lf =
            |line| <[u8]>::strip_suffix(line, b"\r\n").map_or([line, &[]], |line| [line, b"\n"]);
        text = lines.flat_map(with_lf).collect::<Vec<_>>().concat();
    }
    let mut objections = Vec::new();
    for validator in setup.validators() {
        let flags = test.terms.flags_of(validator.tool.name());
        let validator = Validator { flags, ..validator.clone() };
        let objection = validator.ask(&text, StopToken::INTERRUPT)?;
        objections.extend(objection.map(|why| format!("{}: {why}", test.input.name)));
    }
    Ok(objections)
}

fn validate_file(setup: &Setup, entry: &Entry) -> Result<Vec<String>> {
    let cannot_read = format!("cannot read {}", entry.name);
    if setup.has_own_jury() {
        entry.source.keep().context(cannot_read.clone())?;
    }
    let mut opened = entry.source.open().context(cannot_read)?;
    let mut found = Vec::new();
    if opened.has_byte_order_mark() {
        found.push(ParseError::new(
            1,
            &[],
            0,
            "expected plain ASCII, found a byte-order mark".to_owned(),
        ));
    }
    let mut input = opened.input().recording();
    let recognised = match setup.recognise(&mut input) {
        Ok(recognised) => recognised,
        Err(error) => {
            return Ok(found
                .iter()
                .chain([&error])
                .map(|each| located(&entry.name, each))
                .collect());
        }
    };
    let mut violations = recognised.problem.violations(input);
    if let Some(last) = violations.pop() {
        violations.push(recognised.explain(last));
    }
    found.extend(violations);
    if found.len() >= MAX_VIOLATIONS {
        setup.observer.warn(&format!("{}: stopped after {} violations", entry.name, found.len()));
    }
    let jury = setup.jury_of_solvers(&recognised.problem);
    if !found.is_empty() || !jury.validity.is_costly() {
        return Ok(found.iter().map(|violation| located(&entry.name, violation)).collect());
    }
    let text = entry.source.load_input()?;
    let cases = file::read(&*jury.problem, Input::from_text(&text).recording())?;
    let mut objection = jury.objection_to_file(&cases, StopToken::INTERRUPT)?;
    if objection.is_none() && file::write(&*jury.problem, &cases) != text {
        objection = jury.ask_validator(&text, StopToken::INTERRUPT)?;
    }
    Ok(objection.map(|why| format!("{}: {why}", entry.name)).into_iter().collect())
}
