//! Drafts a description from samples. A sample shows the layout and never the limits, so the draft
//! is strict, and marks each thing that it guesses.

mod fields;
mod grid;
mod layout;
mod likelihood;
mod walk;

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use self::fields::Fields;
use self::grid::GridRules;
use self::layout::Layout;
use self::walk::SampleWalk;
use super::Description;
use super::load::GUESS;
use super::spec::Cases;
use crate::problem::file;
use crate::settings::Settings;
use crate::text::Input;
use crate::text::shapes::MAX_TITLES;

/// Hardly any problem allows fewer cases in a file.
const SAFE_CASES: usize = 5;

pub(crate) struct Sample {
    pub name: String,
    /// Decoded, with LF after every line.
    pub input: String,
    pub answer: Option<String>,
}

#[derive(Default)]
struct Draft(String);

impl Draft {
    fn line(&mut self, text: &str) {
        self.0 += text;
        self.0 += "\n";
    }

    fn guess(&mut self, text: &str) {
        self.line(&format!("{GUESS}{text}"));
    }
}

/// A TOML string. Every escape of JSON's is one of TOML's too.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The lines that are not blank, without a title above them or an answer pasted below.
fn data_lines(text: &str) -> Vec<&str> {
    let mentions =
        |line: &&str, words: &[&str]| words.iter().any(|word| line.to_lowercase().contains(word));
    let mut lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let titles = lines
        .iter()
        .take(MAX_TITLES)
        .rposition(|line| mentions(line, &["input", "sample", "example", "输入"]));
    lines.drain(..titles.map_or(0, |last| last + 1));
    lines.truncate(
        lines.iter().position(|line| mentions(line, &["output", "输出"])).unwrap_or(lines.len()),
    );
    lines
}

/// The keys that say what the input is, and how answers are compared.
pub(crate) fn draft(samples: &[Sample]) -> Result<String> {
    let lines: Vec<Vec<&str>> = samples.iter().map(|sample| data_lines(&sample.input)).collect();
    for (sample, lines) in samples.iter().zip(&lines) {
        ensure!(!lines.is_empty(), "the sample {} is empty", sample.name);
    }
    let lines: Vec<&[&str]> = lines.iter().map(Vec::as_slice).collect();
    let layout = layout::find(&lines).context(
        "found no layout that fits every sample. mazebench can draft lines of numbers, one grid and counted lists; \
         check that no row is cut short, or write a problem.toml or a --generator by hand",
    )?;

    let mut draft = Draft::default();
    draft.line(
        "# Drafted from samples. Check each guess against the statement, then delete its comment, or reports will list it.",
    );
    write_framing(&mut draft, &layout);
    let fields = Fields::new(&layout);
    fields.write_input(&mut draft);
    let grid = fields.grid_sides().map(|_| GridRules::new(&layout));
    let has_border = grid.as_ref().is_some_and(|grid| grid.border().is_some());
    fields.write_limits(&mut draft, if has_border { 3 } else { 2 });
    if let Some(grid) = &grid {
        grid.write(&mut draft, &fields);
    }
    write_comparison(&mut draft, samples, &layout, grid.as_ref());
    check_accepts(&draft.0, samples)?;
    Ok(draft.0)
}

fn write_framing(draft: &mut Draft, layout: &Layout) {
    let (guess, value) = match &layout.framing {
        Cases::Single => return draft.guess("a file holds one case."),
        Cases::Counted => {
            ("the first line is the number of cases".to_owned(), "counted".to_owned())
        }
        Cases::UntilEof => {
            ("cases go on to the end of the file".to_owned(), "until eof".to_owned())
        }
        Cases::Until(line) => {
            (format!("the line `{line}` ends the cases"), format!("until {line}"))
        }
    };
    let most = layout.samples.iter().map(Vec::len).fold(SAFE_CASES, usize::max);
    draft.guess(&format!("{guess}, and there are at most {most}."));
    draft.line(&format!("cases = {}", quote(&value)));
    draft.line(&format!("max_cases = {most}"));
}

fn write_comparison<'a>(
    draft: &mut Draft,
    samples: &[Sample],
    layout: &Layout<'a>,
    grid: Option<&GridRules<'a>>,
) {
    let words = || {
        samples.iter().filter_map(|sample| sample.answer.as_deref()).flat_map(str::split_whitespace)
    };
    let mut answered =
        samples.iter().zip(&layout.samples).filter(|_| layout.framing == Cases::Single);
    let walk = answered
        .find_map(|(sample, cases)| SampleWalk::find(grid?, &cases[0], sample.answer.as_deref()?));
    match walk {
        Some(walk) => walk.write(draft),
        None => draft
            .guess("each input has just one right answer. If it may have more, add a `checker`."),
    }
    if words().any(|word| ["yes", "no"].contains(&&*word.to_ascii_lowercase())) {
        draft.guess("letter case does not matter in an answer.");
        draft.line("ignore_case = true");
    }
    let decimals = words()
        .filter(|word| word.parse::<f64>().is_ok())
        .filter_map(|word| Some(word.split_once('.')?.1.len()))
        .max();
    if let Some(decimals) = decimals {
        draft.guess("numbers may differ in their last digits.");
        draft.line(&format!("tolerance = 1e-{}", decimals.clamp(1, 6)));
    }
}

fn check_accepts(text: &str, samples: &[Sample]) -> Result<()> {
    let failed = |why: String| {
        anyhow!("cannot draft a description of these samples ({why}); write a problem.toml by hand")
    };
    let description = Description::parse(text, Path::new(""))
        .map_err(|mistake| failed(format!("line {mistake}")))?;
    let problem = description.into_problem("draft", &Settings::default());
    for sample in samples {
        let cases = file::read(&*problem, Input::from_text(sample.input.as_bytes()));
        let cases = cases.map_err(|error| {
            failed(format!("{}:{}: {}", sample.name, error.line(), error.message()))
        })?;
        if !problem.is_valid(&cases) {
            return Err(failed(format!("{} breaks a rule that was guessed", sample.name)));
        }
    }
    Ok(())
}
