//! The user's samples, from files and from a statement.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::Setup;
use super::inputs::located;
use super::registry::Registry;
use crate::exec::FileIo;
use crate::jury::{Expected, Inquiry, Jury};
use crate::problem::answering::TestText;
use crate::problem::{Case, Problem, file};
use crate::runner::{Seed, SeedKind};
use crate::settings::{FileNames, Settings};
use crate::statement::{Example, Markup, Statement};
use crate::system::interrupt::StopToken;
use crate::system::ordered;
use crate::testset::{Entry, Naming, Source, TestFiles, TestSet};
use crate::text::{Input, Name, decoded, tidied, unpasted};

/// Reads a contest tool's file. Gives None if it is of another kind.
pub(super) fn read_stored(path: &Path) -> Result<Option<Statement>> {
    let bytes = Entry::named(path).load()?;
    match path.extension().is_some_and(|extension| extension == "testcases") {
        true => Statement::of_competitest(&bytes).map(Some),
        false => Statement::of_companion(&decoded(&bytes)),
    }
    .with_context(|| format!("cannot read {}", path.shown()))
}

fn read_page(path: &Path) -> Result<Statement> {
    if let Some(stored) = read_stored(path)? {
        return Ok(stored);
    }
    let bytes = tidied(&decoded(&Entry::named(path).load()?));
    ensure!(
        !bytes.starts_with(b"%PDF"),
        "{} is a PDF; copy its text into a file, and give that",
        path.shown()
    );
    let text = String::from_utf8(bytes).ok();
    let text =
        text.with_context(|| format!("{} is not UTF-8 text; save it as that", path.shown()))?;
    Statement::read(&text, Markup::of(path, &text))
        .with_context(|| format!("cannot read {}", path.shown()))
}

/// Gives those of the samples' paths that are a contest tool's files, each with what it holds.
fn stored_among(samples: &[PathBuf]) -> Result<Vec<(&PathBuf, Statement)>> {
    let likely = samples.iter().filter(|path| Statement::may_be_stored_in(path) && path.is_file());
    likely
        .filter_map(|path| Some(read_stored(path).transpose()?.map(|read| (path, read))))
        .collect()
}

/// What the statement leaves open is taken from a contest tool's file among the samples.
pub(crate) fn read_statement(settings: &Settings) -> Result<Statement> {
    let mut statement =
        settings.statement.as_deref().map(read_page).transpose()?.unwrap_or_default();
    for (_, stored) in stored_among(&settings.samples)? {
        statement.time_limit = statement.time_limit.or(stored.time_limit);
        statement.memory_limit = statement.memory_limit.or(stored.memory_limit);
        statement.input_file = statement.input_file.or(stored.input_file);
        statement.output_file = statement.output_file.or(stored.output_file);
        statement.allows_several_answers |= stored.allows_several_answers;
    }
    Ok(statement)
}

/// Gives the settings that a statement implies.
pub(super) fn settings_of(statement: &Statement) -> Settings {
    let Statement { time_limit, memory_limit, tolerance, .. } = *statement;
    let [input, output] = [&statement.input_file, &statement.output_file]
        .map(|name| name.clone().filter(|name| FileIo::is_allowed(name)));
    let is_optional = input.is_some() || output.is_some();
    let files = FileNames { stem: None, input, output, is_optional };
    Settings { time_limit, memory_limit, tolerance, files, ..Settings::default() }
}

/// Gives the built-in puzzle whose checker accepts the answer to every sample of the statement.
pub(crate) fn built_in_puzzle<'a>(
    settings: &Settings,
    registry: &'a Registry,
) -> Result<Option<&'a Arc<dyn Problem>>> {
    let examples = read_statement(settings)?.examples;
    let is_of = |puzzle: &Arc<dyn Problem>, Example { input, answer }: &Example| {
        let jury = Jury::plain(puzzle);
        let input = file::clean_copy(&**puzzle, input.as_bytes()).ok()?;
        let test = TestText { input: &input, expected: &jury.solve(&input).ok()?.text };
        jury.replay(test, answer.as_ref()?.as_bytes(), true).ok()
    };
    let fits = |puzzle: &&Arc<dyn Problem>| {
        examples.iter().all(|example| is_of(puzzle, example).is_some())
    };
    Ok(registry.all().iter().filter(|_| !examples.is_empty()).find(fits))
}

/// Each is as the judge has it, however it was pasted. Any that cannot be read is an error.
pub(crate) fn find_samples(settings: &Settings) -> Result<Vec<TestFiles>> {
    let stored = stored_among(&settings.samples)?;
    let mut files = settings.samples.clone();
    files.retain(|path| stored.iter().all(|(other, _)| *other != path));
    let mut tests = in_files(&files)?;
    if !settings.has_exact_samples {
        tests.iter_mut().try_for_each(|test| unpaste(&mut test.input))?;
    }
    for (path, stored) in &stored {
        ensure!(!stored.examples.is_empty(), "found no sample in {}", path.shown());
        tests.extend(examples_of(stored, path));
    }
    if let Some(path) = &settings.statement {
        let statement = read_page(path)?;
        let has_files = !tests.is_empty();
        tests.extend(examples_of(&statement, path));
        if !has_files && statement.has_undivided_example {
            bail!(
                "{} does not show where its sample's input ends; save that input in a file, and add it as --sample",
                path.shown()
            );
        }
        ensure!(
            !tests.is_empty(),
            "found no sample under a usual heading in {}; add one as --sample",
            path.shown()
        );
    }
    Ok(tests)
}

fn examples_of(statement: &Statement, path: &Path) -> Vec<TestFiles> {
    let test = |(example, number): (&Example, usize)| {
        let entry = |text: &str| Entry {
            name: format!("{number} in {}", path.shown()),
            source: Source::Held(text.as_bytes().into()),
            ..Entry::named(path)
        };
        TestFiles {
            answer: example.answer.as_deref().map(entry),
            ..TestFiles::new(entry(&example.input))
        }
    };
    statement.examples.iter().zip(1..).map(test).collect()
}

fn in_files(paths: &[PathBuf]) -> Result<Vec<TestFiles>> {
    let mut set = TestSet::find(paths, Naming::FullPath);
    if let Some(error) = set.errors.pop() {
        return Err(error);
    }
    ensure!(paths.is_empty() || !set.tests.is_empty(), "found no sample in {}", paths[0].shown());
    Ok(set.tests)
}

fn unpaste(input: &mut Entry) -> Result<()> {
    let Ok(saved) = String::from_utf8(tidied(&decoded(&input.load()?))) else { return Ok(()) };
    let clean = unpasted(&saved);
    if clean.trim_end() != saved.trim_end() {
        input.source = Source::Held(clean.as_bytes().into());
    }
    Ok(())
}

/// Gives the cases of the samples that `problem` can read. [`Setup::samples`] reports the others.
pub(super) fn readable_cases(problem: &dyn Problem, settings: &Settings) -> Vec<Case> {
    let cases_of =
        |test: TestFiles| file::read_in_order(problem, &decoded(&test.input.load().ok()?)).ok();
    find_samples(settings).into_iter().flatten().filter_map(cases_of).flatten().collect()
}

impl Setup<'_> {
    /// Reads the samples. One that breaks a rule, or that the reference gets wrong or fails on, is an
    /// error: nothing that the jury says could then be trusted.
    pub fn samples(&self, jury: &Jury) -> Result<Vec<Seed>> {
        let problem = &*jury.problem;
        let load = |test: &TestFiles| {
            let name = &test.input.name;
            let title = format!("the sample {name}");
            let text = self.load_input(&test.input)?.into_clean_text()?;
            if let Some(violation) = problem.violations(Input::from_text(&text)).first() {
                bail!("a sample is not valid: {}", located(name, violation));
            }
            let cases = file::read_in_order(problem, &text)?;
            // A package's validators have the flags of one group, which its samples need not be in.
            if !self.settings.has_exact_samples
                && let Some(why) = jury.objection_to_file(&cases, StopToken::INTERRUPT)?
            {
                bail!("{title} is not valid: {why}");
            }
            let answers = match jury
                .answers_to(Inquiry::in_full(&text, test.answer.as_ref()), self.observer)?
            {
                Expected::Failed(error) => bail!(error.on(&title)),
                expected => jury.ask_again(&text, expected, StopToken::INTERRUPT)?.known(),
            };
            Ok(Seed { cases, title, kind: SeedKind::Sample(answers) })
        };
        ordered::map(&find_samples(&self.settings)?, load)
    }
}
