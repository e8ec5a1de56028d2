//! The values of a TOML file, each with its line, and errors that name that line.

use std::fmt;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::described::spec::SourceLine;
use crate::text::printable_lines;

/// What is wrong with a description, and what to write instead.
#[derive(Debug)]
pub(crate) struct Mistake {
    line: SourceLine,
    message: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.line.0, self.message)
    }
}

impl SourceLine {
    pub fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake { line: self, message: abridged(printable_lines(&message.into())) }
    }
}

/// A message may quote any amount of the file, and ends with its advice.
fn abridged(mut message: String) -> String {
    const KEPT_AT_EACH_END: usize = 240;
    let starts: Vec<usize> = message.char_indices().map(|(start, _)| start).collect();
    if starts.len() > 2 * KEPT_AT_EACH_END {
        let middle = starts[KEPT_AT_EACH_END]..starts[starts.len() - KEPT_AT_EACH_END];
        message.replace_range(middle, "…");
    }
    message
}

#[derive(Clone, Debug)]
pub(super) struct Value {
    pub line: SourceLine,
    /// The key that it belongs to, for messages.
    pub key: String,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// With whether it starts on the line after its opening quotes.
    Text(String, bool),
    /// As it was written.
    Number(String),
    Boolean(bool),
    List(Vec<Value>),
    Table(Table),
    Date,
}

/// Entries in the order of the file. Each is taken out as it is used.
#[derive(Clone, Debug, Default)]
pub(super) struct Table(pub Vec<Value>);

/// Cuts some top-level entries out of a file.
pub(super) fn without_keys(text: &str, keys: &[&str]) -> String {
    let mut kept = text.to_owned();
    let Ok(table) = DeTable::parse(text) else { return kept };
    let unwanted = table.get_ref().iter().filter(|(key, _)| keys.contains(&key.get_ref().as_ref()));
    let mut spans: Vec<_> =
        unwanted.map(|(key, value)| key.span().start..value.span().end).collect();
    spans.sort_by_key(|span| span.start);
    for span in spans.into_iter().rev() {
        let line_end = usize::from(text[span.end..].starts_with('\n'));
        kept.replace_range(span.start..span.end + line_end, "");
    }
    kept
}

fn line_at(text: &str, offset: usize) -> SourceLine {
    SourceLine(memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1)
}

impl Table {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        match DeTable::parse(text) {
            Ok(table) => Ok(Self::convert(text, table.get_ref())),
            Err(error) => {
                let line = line_at(text, error.span().map_or(0, |span| span.start));
                let advice = "this is TOML, so a string needs straight quotes, as in floor = \".\"";
                Err(line.mistake(format!("{} ({advice})", error.message())))
            }
        }
    }

    fn convert(text: &str, table: &DeTable) -> Self {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        Self(
            entries
                .into_iter()
                .map(|(key, value)| Value::convert(text, key.get_ref(), value))
                .collect(),
        )
    }

    pub fn take(&mut self, key: &str) -> Option<Value> {
        let place = self.0.iter().position(|value| value.key == key)?;
        Some(self.0.remove(place))
    }

    /// An error for the first key that is not among those `known`.
    pub fn allow_only(&self, known: &[&str]) -> Result<(), Mistake> {
        let Some(stray) = self.0.iter().find(|value| !known.contains(&&*value.key)) else {
            return Ok(());
        };
        let similarity = |key: &str| strsim::jaro_winkler(key, &stray.key);
        let nearest = known.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
        let advice = match nearest.filter(|key| similarity(key) > 0.85) {
            Some(key) => format!("did you mean `{key}`?"),
            None => format!("the keys are {}", known.join(", ")),
        };
        Err(stray.line.mistake(format!("there is no key `{}`; {advice}", stray.key)))
    }
}

impl Value {
    fn convert(text: &str, key: &str, value: &Spanned<DeValue>) -> Self {
        let written = &text[value.span()];
        let kind = match value.get_ref() {
            DeValue::String(string) => {
                Kind::Text(string.to_string(), written.get(3..4) == Some("\n"))
            }
            DeValue::Integer(_) | DeValue::Float(_) => Kind::Number(written.replace('_', "")),
            DeValue::Boolean(truth) => Kind::Boolean(*truth),
            DeValue::Datetime(_) => Kind::Date,
            DeValue::Array(items) => {
                Kind::List(items.iter().map(|item| Self::convert(text, key, item)).collect())
            }
            DeValue::Table(table) => Kind::Table(Table::convert(text, table)),
        };
        Self { line: line_at(text, value.span().start), key: key.to_owned(), kind }
    }

    /// An error that says what kind of value the key takes.
    pub fn expected(&self, what: &str) -> Mistake {
        self.line.mistake(format!("`{}` takes {what}", self.key))
    }

    /// An error about the value's content.
    pub fn wrong(&self, why: impl fmt::Display) -> Mistake {
        self.line.mistake(format!("in `{}`: {why}", self.key))
    }

    pub fn text(&self, example: &str) -> Result<&str, Mistake> {
        match &self.kind {
            Kind::Text(text, _) => Ok(text),
            _ => Err(self.expected(&format!("a string in quotes, such as \"{example}\""))),
        }
    }

    /// A string, or a number as it was written.
    pub fn text_or_number(&self, example: &str) -> Result<&str, Mistake> {
        match &self.kind {
            Kind::Number(number) => Ok(number),
            _ => self.text(example),
        }
    }

    pub fn boolean(&self) -> Result<bool, Mistake> {
        match self.kind {
            Kind::Boolean(truth) => Ok(truth),
            _ => Err(self.expected("true or false")),
        }
    }

    pub fn table(&self, example: &str) -> Result<Table, Mistake> {
        match &self.kind {
            Kind::Table(table) => Ok(table.clone()),
            _ => Err(self.expected(&format!("a table, such as {example}"))),
        }
    }

    /// One item needs no brackets.
    pub fn items(&self) -> &[Self] {
        match &self.kind {
            Kind::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}
