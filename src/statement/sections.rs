//! Parts a statement at its headings, and takes the samples out.

use crate::text::{Heading, is_copy_button, is_invisible, unpasted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Example {
    pub input: String,
    /// None if the copy does not show where it ends.
    pub answer: Option<String>,
}

#[derive(Default)]
pub(super) struct Sections {
    pub examples: Vec<Example>,
    pub has_undivided_example: bool,
    /// All but the samples.
    pub prose: String,
    pub on_input: String,
}

struct Section<'a> {
    heading: Option<Heading>,
    title: &'a str,
    lines: Vec<&'a str>,
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|character| character.is_whitespace() || is_invisible(character))
}

/// A remark in any language, and not a line of numbers, symbols or a word or two.
fn is_sentence(line: &str) -> bool {
    let is_word = |word: &&str| word.chars().filter(char::is_ascii_lowercase).count() >= 2;
    line.split_whitespace().filter(is_word).count() >= 3 || is_foreign(line)
}

fn is_foreign(line: &str) -> bool {
    line.chars().filter(|character| character.is_alphabetic() && !character.is_ascii()).count() >= 2
}

fn trimmed<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    let is_data =
        |line: &&str| !is_blank(line) && !is_copy_button(line) && !line.starts_with("```");
    let start = lines.iter().position(is_data).unwrap_or(lines.len());
    &lines[start..lines.iter().rposition(is_data).map_or(start, |last| last + 1)]
}

/// What follows a form feed on its line is the head of a printed page.
fn split(text: &str) -> Vec<Section<'_>> {
    let mut sections = vec![Section { heading: None, title: "", lines: Vec::new() }];
    for line in text.lines() {
        let (line, head) = line.split_once('\u{C}').map_or((line, ""), |parts| parts);
        let line = if line.is_empty() && !is_sentence(head) { head } else { line };
        match Heading::of(line) {
            None if line.is_empty() && !head.is_empty() => {}
            None => sections.last_mut().expect("there is a first").lines.push(line),
            heading => sections.push(Section { heading, title: line, lines: Vec::new() }),
        }
    }
    sections
}

impl Sections {
    pub fn of(text: &str) -> Self {
        let mut found = Self::default();
        let mut sections = split(text).into_iter().peekable();
        let mut is_among_examples = false;
        while let Some(Section { heading, title, lines }) = sections.next() {
            is_among_examples |= heading == Some(Heading::Examples);
            let is_answer = |next: &Section| {
                matches!(next.heading, Some(Heading::Output | Heading::SampleOutput))
            };
            let is_sample = match heading {
                Some(Heading::Input) => is_among_examples || found.has_said_all_on_input(&lines),
                other => matches!(other, Some(Heading::SampleInput | Heading::Both)),
            };
            if !is_sample {
                found.add_prose(&[title]);
                found.add_prose(&lines);
                if heading == Some(Heading::Input) {
                    found.on_input += &(lines.join("\n") + "\n");
                }
                continue;
            }
            match (trimmed(&lines), sections.next_if(is_answer)) {
                ([], Some(table)) => found.add_table(&table.lines),
                (input, Some(answer)) => found.add_example(input, &answer.lines, text),
                (both, None) if heading == Some(Heading::Both) => found.add_table(both),
                ([], None) => {}
                (input, None) => found.add_example(input, &[], text),
            }
        }
        found
    }

    /// Whether `lines`, under a second heading about the input, are data.
    fn has_said_all_on_input(&self, lines: &[&str]) -> bool {
        let is_data = trimmed(lines)
            .first()
            .is_some_and(|line| line.starts_with(|first: char| first.is_ascii_digit()));
        !self.on_input.is_empty() && is_data && !lines.iter().any(|line| is_sentence(line))
    }

    fn add_prose(&mut self, lines: &[&str]) {
        self.prose.extend(lines.iter().flat_map(|line| [line, "\n"]));
    }

    /// The two cells of a table can be told apart only if just one blank line lies in their data.
    fn add_table(&mut self, lines: &[&str]) {
        let lines = trimmed(lines);
        let is_remark = |part: &&[&str]| part.first().is_some_and(|line| is_sentence(line));
        let parts = lines.split(|line| is_blank(line)).filter(|part| !part.is_empty());
        match parts.take_while(|part| !is_remark(part)).collect::<Vec<_>>()[..] {
            [input, answer]
                if input.len() > 1
                    && answer.len() < input.len()
                    && !answer.iter().any(|line| is_sentence(line)) =>
            {
                self.add_example(input, answer, "");
            }
            _ => self.has_undivided_example = true,
        }
        let remarks = lines.iter().position(|line| is_sentence(line)).unwrap_or(lines.len());
        self.add_prose(&lines[remarks..]);
    }

    fn add_example(&mut self, input: &[&str], after: &[&str], whole: &str) {
        let after = trimmed(after);
        // An answer may read as prose, but then the statement has quoted it before.
        let is_quoted = |line: &str| whole.matches(line.trim().trim_end_matches('.')).count() > 1;
        let is_remark =
            |(place, line): &(usize, &&str)| *place > 0 && is_sentence(line) && !is_quoted(line);
        let end = after.iter().enumerate().find(is_remark).map_or(after.len(), |(place, _)| place);
        let (answer, remarks) = after.split_at(end);
        let has_clear_end = match remarks.first() {
            Some(remark) => {
                is_foreign(remark) && !is_foreign(answer[0])
                    || is_blank(answer[end - 1]) && !is_sentence(answer[0])
            }
            None => !answer.is_empty(),
        };
        let text = |lines: &[&str]| unpasted(&trimmed(lines).join("\n"));
        self.examples
            .push(Example { input: text(input), answer: has_clear_end.then(|| text(answer)) });
        self.add_prose(remarks);
    }
}
