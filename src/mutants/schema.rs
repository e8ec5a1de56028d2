//! One source file that holds many mutants, since building is their cost.
//!
//! The block around each edit is written once more, and a variable chooses the copy that runs:
//!
//! ```text
//! for (...) {                 for (...) {
//!     if (a < b) break;           if (chosen == 1) { if (a <= b) break; }
//! }                               else if (chosen == 2) { if (a < b) continue; }
//!                                 else { if (a < b) break; }
//!                             }
//! ```
//!
//! An item of a list outside any block is chosen in the same way, as `chosen == 3 ? -1 : 1`.

use std::ops::Range;

use super::edits::SourceEdit;
use super::tokens::Language;

/// Holds the number of the mutant that is to run, which is its place among the edits, plus 1.
pub(super) const VARIABLE: &str = "MAZEBENCH_MUTANT";

const C_CHOICE: &str = "#include <stdlib.h>
static int mazebench_mutant(void) {
    static int chosen;
    return chosen ? chosen : (chosen = atoi(getenv(\"MAZEBENCH_MUTANT\")));
}
";
const JAVA_CHOICE: &str = "
class MazebenchMutant {
    static final int CHOSEN = Integer.parseInt(System.getenv(\"MAZEBENCH_MUTANT\"));
}
";
const RUST_CHOICE: &str = "
fn mazebench_mutant() -> usize {
    static CHOSEN: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *CHOSEN.get_or_init(|| std::env::var(\"MAZEBENCH_MUTANT\").unwrap().parse().unwrap())
}
";

/// An edit, and the innermost block around it.
#[derive(Clone)]
pub(super) struct Placed<'a> {
    pub edit: &'a SourceEdit,
    pub block: Range<usize>,
    /// The block is a value, and not statements.
    pub is_value: bool,
}

/// What an error on a line of the schema is the fault of.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Culprit {
    /// The edit at this place, which does not compile.
    SourceEdit(usize),
    /// The block, which cannot be written twice: it has a label, say.
    Block(Range<usize>),
}

pub(super) struct Schema {
    pub text: String,
    /// For each line.
    culprits: Vec<Option<Culprit>>,
}

impl Schema {
    pub fn of(text: &str, language: Language, edits: &[Placed]) -> Self {
        let (start, chosen, end) = match language {
            Language::Java => ("", "MazebenchMutant.CHOSEN", JAVA_CHOICE),
            Language::Rust => ("", "crate::mazebench_mutant()", RUST_CHOICE),
            _ => (C_CHOICE, "mazebench_mutant()", ""),
        };
        let schema = Self { text: String::new(), culprits: vec![None] };
        let mut writer = Writer { original: text, chosen, edits, schema };
        // Below the opening includes, so that those can stay precompiled.
        let first_block = edits.iter().map(|each| each.block.start).min().unwrap_or(0);
        let top = end_of_includes(text).min(first_block);
        writer.push(&text[..top], None);
        writer.push(start, None);
        writer.write(top..text.len(), None);
        writer.push(end, None);
        writer.schema
    }

    /// Whose fault the errors are in a compiler's `complaint` about the file `name`.
    pub fn blamed(&self, complaint: &str, name: &str) -> Vec<Culprit> {
        const MARKS: [&str; 4] =
            [" error", "required from", "in expansion of", "in instantiation of"];
        let culprit = |line: &str| {
            let (number, said) = line.split_once(&format!("{name}:"))?.1.split_once(':')?;
            let culprit = self.culprits.get(number.parse::<usize>().ok()?.checked_sub(1)?)?.clone();
            culprit.filter(|_| MARKS.iter().any(|mark| said.contains(mark)))
        };
        complaint.lines().filter_map(culprit).collect()
    }
}

/// The end of the last `#include <…>` that only comments and other such lines come before.
fn end_of_includes(text: &str) -> usize {
    let (mut at, mut end, mut is_in_comment) = (0, 0, false);
    for line in text.split_inclusive('\n') {
        at += line.len();
        let line = line.trim();
        if is_in_comment || line.starts_with("/*") {
            is_in_comment = !line.contains("*/");
        } else if line.starts_with("#include") && !line.contains("/*") {
            end = at;
        } else if !line.is_empty() && !line.starts_with("//") {
            break;
        }
    }
    end
}

struct Writer<'a> {
    original: &'a str,
    /// An expression for the number of the mutant.
    chosen: &'a str,
    edits: &'a [Placed<'a>],
    schema: Schema,
}

impl Writer<'_> {
    fn push(&mut self, text: &str, culprit: Option<&Culprit>) {
        self.schema.text += text;
        self.schema.culprits.extend(text.matches('\n').map(|_| culprit.cloned()));
    }

    /// Writes a part of the original, with the copies of each block in it.
    fn write(&mut self, part: Range<usize>, culprit: Option<&Culprit>) {
        let mut at = part.start;
        let blocks = self.edits.iter().map(|each| &each.block);
        let inner = blocks.filter(|block| block.start > part.start && block.end < part.end);
        while let Some(block) =
            inner.clone().filter(|block| block.start > at).min_by_key(|block| block.start)
        {
            self.push(&self.original[at..block.start], culprit);
            self.write_copies(block);
            self.push("\n", culprit);
            at = block.end;
        }
        self.push(&self.original[at..part.end], culprit);
    }

    fn write_copies(&mut self, block: &Range<usize>) {
        let whole = Culprit::Block(block.clone());
        let is_value = self.edits.iter().any(|each| each.block == *block && each.is_value);
        let [test, then, otherwise, open, close] =
            if is_value { ["", "? (", ") :", "(", ")"] } else { ["if", "{", "} else", "{", "}"] };
        for (place, each) in self.edits.iter().enumerate().filter(|(_, each)| each.block == *block)
        {
            self.push(&format!("\n{test} ({} == {}) {then}", self.chosen, place + 1), Some(&whole));
            let copy = each.edit.applied(self.original, block.clone());
            self.push(&format!("\n{copy}\n{otherwise}"), Some(&Culprit::SourceEdit(place)));
        }
        self.push(&format!("\n{open}\n"), Some(&whole));
        self.write(block.clone(), Some(&whole));
        self.push(&format!("\n{close}"), Some(&whole));
    }
}
