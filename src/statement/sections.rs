//! Parts a statement at its headings, and takes the samples out.

use std::collections::HashMap;

use super::examples::{Example, Pasted, is_sentence, trimmed};
use super::page::Block;
use super::phrases::{MANY_LINES, ONE_LINE};
use crate::text::Heading;

/// Later samples are left out.
const MAX_EXAMPLES: usize = 100;

/// Says what a passage of prose is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topic {
    Story,
    Input,
    Constraints,
    /// Its bounds hold for some of the tests only.
    Subtasks,
    Output,
    /// It is a heading, a hint, or what is said about a sample.
    Notes,
}

#[derive(Default)]
pub(super) struct Sections {
    pub examples: Vec<Example>,
    pub has_undivided_example: bool,
    /// This has all but the samples.
    pub prose: Vec<(Topic, String)>,
}

#[derive(Default)]
struct Section<'a> {
    heading: Option<Heading>,
    title: &'a str,
    /// These are its lines, with those of its code.
    lines: Vec<&'a str>,
    code: Vec<&'a str>,
}

/// What follows a form feed on its line is the head of a printed page.
fn without_page_head(line: &str) -> Option<&str> {
    match line.split_once('\u{C}') {
        Some(("", head)) => Some(head).filter(|head| !is_sentence(head)),
        Some((line, _)) => Some(line),
        None => Some(line),
    }
}

fn split(blocks: &[Block]) -> Vec<Section<'_>> {
    let mut sections = vec![Section::default()];
    for block in blocks {
        let (title, code) = match block {
            Block::Line(line) => (without_page_head(line), None),
            Block::Code { label, text } => (Some(label.as_str()), Some(text.as_str())),
        };
        let heading = title.and_then(Heading::of).map(|heading| match (heading, code) {
            (Heading::Input, Some(_)) => Heading::SampleInput,
            (Heading::Output, Some(_)) => Heading::SampleOutput,
            _ => heading,
        });
        sections.extend(heading.map(|_| Section {
            heading,
            title: title.unwrap_or_default(),
            ..Section::default()
        }));
        let section = sections.last_mut().expect("there is a first");
        match code {
            Some(code) => {
                section.lines.extend(code.lines().chain([""]));
                section.code.push(code);
            }
            None => section.lines.extend(title.filter(|_| heading.is_none())),
        }
    }
    sections
}

/// Some pages have all their samples' inputs first, and then the answers under the same numbers.
fn with_answers_after_inputs(sections: Vec<Section>) -> Vec<Section> {
    let mut inputs: HashMap<String, usize> = HashMap::new();
    let mut placed = Vec::new();
    for (place, section) in sections.into_iter().enumerate() {
        let number = section.title.matches(char::is_numeric).collect::<String>();
        let input = match section.heading {
            Some(Heading::SampleInput) => inputs.insert(number, place).and(None),
            Some(Heading::SampleOutput) => inputs.remove(&number),
            _ => None,
        };
        placed.push((input.unwrap_or(place), section));
    }
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, section)| section).collect()
}

impl Sections {
    pub fn of(blocks: &[Block]) -> Self {
        let mut found = Self::default();
        let mut sections = with_answers_after_inputs(split(blocks)).into_iter().peekable();
        let mut is_among_examples = false;
        while let Some(section) = sections.next() {
            is_among_examples |= section.heading == Some(Heading::Examples);
            found.add_prose(Topic::Notes, &[section.title]);
            let topic = match section.heading {
                Some(Heading::SampleInput | Heading::Both) => None,
                Some(Heading::Input)
                    if is_among_examples || found.is_data_under_second_input(&section) =>
                {
                    None
                }
                None | Some(Heading::Story) => Some(Topic::Story),
                Some(Heading::Input) => Some(Topic::Input),
                Some(Heading::Constraints) => Some(Topic::Constraints),
                Some(Heading::Subtasks) => Some(Topic::Subtasks),
                Some(Heading::Output) => Some(Topic::Output),
                Some(Heading::Examples | Heading::SampleOutput | Heading::Other) => {
                    Some(Topic::Notes)
                }
            };
            let is_answer = |next: &Section| {
                matches!(next.heading, Some(Heading::Output | Heading::SampleOutput))
            };
            match topic {
                // A page in two languages tells its story again after the samples.
                Some(Topic::Story) if section.heading.is_some() => {
                    is_among_examples = false;
                    found.add_prose(Topic::Story, &section.lines);
                }
                Some(topic) => found.add_prose(topic, &section.lines),
                None => found.add_samples(&section, sections.next_if(is_answer).as_ref()),
            }
        }
        found
    }

    fn is_data_under_second_input(&self, section: &Section) -> bool {
        let first = trimmed(&section.lines).first();
        first.is_some_and(|line| line.starts_with(|first: char| first.is_ascii_digit()))
            && self.prose.iter().any(|(topic, _)| *topic == Topic::Input)
            && (section.code.len() == 1 || !section.lines.iter().any(|line| is_sentence(line)))
    }

    fn has_answers_of_one_line(&self) -> bool {
        let on_output = self.prose.iter().find(|(topic, _)| *topic == Topic::Output);
        on_output.is_some_and(|(_, text)| ONE_LINE.is_in(text) && !MANY_LINES.is_in(text))
    }

    fn add_prose(&mut self, topic: Topic, lines: &[&str]) {
        let text: String = trimmed(lines).iter().flat_map(|line| [line, "\n"]).collect();
        match self.prose.last_mut() {
            _ if text.is_empty() => {}
            Some((last, passage)) if *last == topic => *passage += &text,
            _ => self.prose.push((topic, text)),
        }
    }

    fn add_samples(&mut self, input: &Section, answer: Option<&Section>) {
        // In a table, both headings come first, and then the cells.
        let table = match answer {
            Some(cells) if trimmed(&input.lines).is_empty() => Some(cells),
            None if input.heading == Some(Heading::Both) => Some(input),
            _ => None,
        };
        let last = answer.unwrap_or(input);
        let pasted = match (table, &input.code[..], &last.code[..]) {
            (Some(_), _, cells @ [_, _, ..]) => Pasted::of_code(cells, &last.lines),
            (Some(table), ..) => Pasted::of_table(&table.lines, self.has_answers_of_one_line()),
            (None, [input, ..], [output, ..]) if answer.is_some() => {
                Pasted::of_code(&[input, output], &last.lines)
            }
            (None, ..) => {
                let is_quoted = |line: &str| {
                    self.prose
                        .iter()
                        .any(|(topic, text)| *topic == Topic::Output && text.contains(line))
                };
                Pasted::of_text(
                    &input.lines,
                    answer.map_or(&[], |answer| &answer.lines),
                    &is_quoted,
                )
            }
        };
        self.has_undivided_example |= table.is_some() && pasted.examples.is_empty();
        for example in pasted.examples {
            if self.examples.len() < MAX_EXAMPLES && !self.examples.contains(&example) {
                self.examples.push(example);
            }
        }
        self.add_prose(Topic::Notes, pasted.remarks);
    }
}
