//! Drafts a description from samples, and from a statement if there is one.
//!
//! A draft must never accuse a right program. So it keeps all that every sample shows, marks each
//! thing that it guesses, and refuses a layout that it cannot account for.

mod comparison;
mod counts;
mod fields;
mod grid;
mod input;
mod layout;
mod likelihood;
mod limits;
mod places;
mod positions;
mod search;
mod stated;
mod symbols;

use std::path::Path;

use anyhow::{Result, anyhow, ensure};

pub(crate) use self::comparison::comparison;
use self::fields::Fields;
use self::layout::{DataLine, Layout, Lines, Part, Side};
use self::limits::Limits;
use self::places::{Places, write_positions};
use self::stated::Stated;
use self::symbols::Symbols;
use super::Description;
use super::guesses::GUESS;
use super::spec::Cases;
use crate::problem::file;
use crate::settings::Settings;
use crate::statement::Statement;
use crate::text::shapes::MAX_TITLES;
use crate::text::{Input, quoted};

/// Hardly any problem allows fewer cases in a file.
const SAFE_CASES: usize = 5;
/// A reading that is this much less likely than the best is not worth writing.
const RIVALRY: i32 = 3;
pub(crate) const WAYS_OUT: &str =
    "give a --statement or a second --sample, or write a problem.toml or a --generator";

pub(crate) struct Sample {
    pub name: String,
    /// Decoded, with LF after every line.
    pub input: String,
    pub answer: Option<String>,
}

/// One way to read the samples.
pub(crate) struct Reading {
    pub likelihood: i32,
    /// Its framing and its lines, for a message.
    pub outline: String,
    /// These sentences of the statement may restrict the input in a way that the keys do not keep.
    pub unread: Vec<String>,
    /// The keys that say what the input is, or why it cannot be described.
    pub keys: Result<String>,
}

#[derive(Default)]
struct Draft(String);

impl Draft {
    fn line(&mut self, text: &str) {
        self.0 += text;
        self.0 += "\n";
    }

    fn guess(&mut self, guess: &str, line: &str) {
        self.line(&format!("{GUESS}{guess}\n{line}"));
    }

    fn guess_inside(&mut self, guess: &str, line: &str) {
        self.line(&format!("    {GUESS}{guess}\n    {line}"));
    }

    /// A guess that no key states. The blank line keeps it apart from the next key.
    fn remark(&mut self, guess: &str) {
        self.guess(guess, "");
    }
}

/// A TOML string. Every escape of JSON's is one of TOML's too.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The lines that are not blank, without a title above them.
fn data_lines(text: &str) -> Vec<DataLine<'_>> {
    let mut lines = Vec::new();
    let mut follows_blank = false;
    for text in text.lines() {
        // Spaces as wide as the row above are a row of a grid.
        let is_row = text.len() > 1
            && lines.last().is_some_and(|above: &DataLine| above.text.len() == text.len());
        let is_blank = text.trim().is_empty() && !is_row;
        lines.extend((!is_blank).then(|| DataLine::new(text, follows_blank)));
        follows_blank = is_blank;
    }
    let is_title = |line: &DataLine| {
        ["input", "sample", "example"].iter().any(|word| line.text.to_lowercase().contains(word))
    };
    let titles = lines.iter().take(MAX_TITLES).rposition(is_title);
    lines.drain(..titles.map_or(0, |last| last + 1));
    lines.first_mut().into_iter().for_each(|first| first.follows_blank = false);
    lines
}

/// The likeliest first. There is at least one.
pub(crate) fn readings(samples: &[Sample], statement: &Statement) -> Result<Vec<Reading>> {
    const LINES_SHOWN: usize = 3;
    let lines: Vec<Vec<DataLine>> =
        samples.iter().map(|sample| data_lines(&sample.input)).collect();
    for (sample, lines) in samples.iter().zip(&lines) {
        ensure!(!lines.is_empty(), "the sample {} is empty", sample.name);
        let is_json = |line: &DataLine| {
            line.text.trim_end().ends_with([']', '}']) && line.text.contains([',', '"'])
        };
        ensure!(
            !lines.iter().any(is_json)
                || !sample.input.contains("[[") && !sample.input.contains("[\""),
            "the sample {} has a JSON array, which is no grid that a description can have; write a --generator",
            sample.name
        );
    }
    let lines: Vec<Lines> = lines.iter().map(Vec::as_slice).collect();
    let count_words = |text: &String| text.split_whitespace().count();
    let words =
        Vec::from_iter(samples.iter().map(|sample| sample.answer.as_ref().map(count_words)));
    let has_answer_for_each_case =
        |sample: usize, framing: &Cases, parts: &[Part], cases: usize| {
            // A count and then so many lines may as well be one case with a list.
            let is_doubtful = matches!(
                (framing, parts),
                (Cases::UntilEof, _) | (Cases::Counted, [Part::Fields { .. }])
            );
            !is_doubtful || words[sample].is_none_or(|words| words >= cases || words == 0)
        };
    let layouts = search::find(&lines, &has_answer_for_each_case).map_err(|left| {
        let shown: Vec<String> = left.iter().take(LINES_SHOWN).map(|line| quoted(line.text.as_bytes())).collect();
        anyhow!(
            "found no layout that accounts for every line of the samples, from {} on; check that no row is cut short, or {WAYS_OUT}",
            shown.join(", ")
        )
    })?;
    let ends_with_blank = lines.iter().all(|lines| lines[lines.len() - 1].follows_blank);
    let reading = |(likelihood, layout): &(i32, Layout)| {
        let mut outline = String::new();
        let stated = Stated::new(statement, layout);
        let keys =
            write(&with_stated_rows(layout, &stated), &stated, ends_with_blank, &mut outline);
        let unread = stated.unread().into_iter().map(str::to_owned).collect();
        let keys = keys.and_then(|keys| check_accepts(&keys, samples).map(|()| keys));
        Reading { likelihood: *likelihood, outline, unread, keys }
    };
    let least = layouts[0].0 - RIVALRY;
    Ok(layouts.iter().filter(|(likelihood, _)| *likelihood >= least).map(reading).collect())
}

/// Square samples do not show whether rows or columns come first, but a statement may say.
fn with_stated_rows<'a>(layout: &Layout<'a>, stated: &Stated) -> Layout<'a> {
    let mut layout = layout.clone();
    let is_square =
        layout.cases().flat_map(|case| &case.grids).all(|grid| grid.layer_height == grid.size.cols);
    for part in &mut layout.parts {
        if let Part::Grid(grid) = part
            && let (Side::Field(rows), Side::Field(cols)) = (grid.rows, grid.cols)
            && is_square
            && stated.rows_among([rows, cols]) == Some(cols)
        {
            std::mem::swap(&mut grid.rows, &mut grid.cols);
        }
    }
    layout
}

fn write(
    layout: &Layout,
    stated: &Stated,
    ends_with_blank: bool,
    outline: &mut String,
) -> Result<String> {
    let statement = stated.statement;
    let symbols = Symbols::new(layout, stated)?;
    let fields = Fields::new(layout, symbols.as_ref(), stated)?;
    let mut draft = Draft::default();
    draft.line("# Drafted from samples. Check each guess against the statement, then delete its comment, or reports will list it.");
    let framing = write_framing(&mut draft, layout, stated);
    let lines = input::lines(layout, &fields, ends_with_blank);
    *outline = format!("`{}` ({framing})", lines.join(" / "));
    draft.line(&format!("input = \"\"\"\n{}\n\"\"\"", lines.join("\n")));
    let places = symbols.as_ref().map(|symbols| Places { fields: &fields, symbols, stated });
    let mut limits = Limits::new(&fields, stated);
    places.iter().for_each(|places| places.add_limits(&mut limits));
    limits.write(&mut draft);
    fields.write_texts(&mut draft);
    symbols.iter().for_each(|symbols| symbols.write(&mut draft));
    write_positions(&mut draft, &fields, symbols.as_ref(), stated);
    places.iter().for_each(|places| places.write(&mut draft));
    if let Some(time) = statement.time_limit {
        draft.line(&format!("time_limit = \"{}ms\"", time.as_millis()));
    }
    if let Some(bytes) = statement.memory_limit {
        draft.line(&format!("memory_limit = \"{}M\"", bytes.div_ceil(1 << 20)));
    }
    let unread = stated.unread();
    if !unread.is_empty() {
        draft.line("# These sentences were not read. While one is here, a difference on a generated case is only a question.");
        draft.line("# State the rule of each, if it has one, and then delete it.\nunread = [");
        unread.iter().for_each(|sentence| draft.line(&format!("    {},", quote(sentence))));
        draft.line("]");
    }
    Ok(draft.0)
}

/// Gives the value of `cases`.
fn write_framing(draft: &mut Draft, layout: &Layout, stated: &Stated) -> String {
    let (guess, value) = match &layout.framing {
        Cases::Single => {
            draft.remark("a file holds one case.");
            return "single".to_owned();
        }
        Cases::Counted => {
            ("the first line is the number of cases.".to_owned(), "counted".to_owned())
        }
        Cases::UntilEof => {
            ("cases go on to the end of the file.".to_owned(), "until eof".to_owned())
        }
        Cases::Until(line) => {
            (format!("the line `{line}` ends the cases."), format!("until {line}"))
        }
    };
    draft.guess(&guess, &format!("cases = {}", quote(&value)));
    let seen = layout.samples.iter().map(Vec::len).max().unwrap_or(1);
    let most =
        stated.case_count.as_ref().and_then(|name| usize::try_from(stated.range_of(name)[1]?).ok());
    if most.is_none_or(|most| most >= seen) {
        stated.case_count.iter().for_each(|name| stated.note_range_used(name));
    }
    match most.filter(|&most| most >= seen) {
        Some(most) => draft.line(&format!("max_cases = {most}")),
        None => {
            let most = seen.max(SAFE_CASES);
            draft.guess(
                &format!("a file has at most {most} cases."),
                &format!("max_cases = {most}"),
            );
        }
    }
    value
}

fn check_accepts(text: &str, samples: &[Sample]) -> Result<()> {
    let description =
        Description::parse(text, Path::new("")).map_err(|mistake| anyhow!("in line {mistake}"))?;
    let problem = description.problem("draft", &Settings::default());
    for Sample { name, input, .. } in samples {
        let cases = file::read(&*problem, Input::from_text(input.as_bytes()));
        let cases =
            cases.map_err(|error| anyhow!("{name}:{}: {}", error.line(), error.message()))?;
        ensure!(problem.is_valid(&cases), "{name} breaks a rule that was guessed");
    }
    Ok(())
}
