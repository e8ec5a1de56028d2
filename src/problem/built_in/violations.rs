//! The strict reading of a built-in puzzle's file. Valid cases are passed over by a fast path, and
//! any other goes to the general parser, with its lines recorded.

use super::{Parse, Validate};
use crate::problem::Framing;
use crate::problem::file::MAX_VIOLATIONS;
use crate::problem::reader::{Format, Reader};
use crate::text::strict::Violations;
use crate::text::{Input, Line, OwnedLine, ParseError};

pub(super) fn find<P: Parse + Validate>(format: &dyn Format, input: Input) -> Vec<ParseError> {
    let mut reader = Reader::new(format, input.recording());
    let mut violations = Violations::default();
    let mut case = P::blank();
    let mut recorded = Vec::new();
    let (mut written, mut spare) = (Vec::new(), None);
    while violations.found.len() < MAX_VIOLATIONS {
        if reader.can_be_cut() {
            let input = &mut reader.input;
            let mut skip = |input: &mut Input| {
                let valid = P::valid_case(
                    input.unrecorded_window(),
                    input.backend,
                    &mut case,
                    &mut written,
                );
                valid.map(|(bytes, lines)| input.advance(bytes, lines)).is_some()
            };
            // A case may only have been cut off by the end of a read.
            while skip(input) || input.top_up(&mut spare) && skip(input) {}
        }
        let outcome = reader.next(&mut |input| P::read_into(input, &mut case));
        let own = take_lines(&mut reader, &mut recorded, &mut violations);
        let lines: Vec<Line> = own.iter().map(OwnedLine::line).collect();
        match outcome {
            Ok(true) => P::validate(&case, &lines, &mut violations),
            Ok(false) => {
                violations.found.extend(check_terminator(format.framing(), &lines, &reader));
                break;
            }
            Err(error) => {
                violations.add(error);
                break;
            }
        }
    }
    violations.found.sort_by_key(|violation| (violation.line(), violation.column()));
    violations.found
}

/// Checks the spacing of the lines just read, and gives those that hold data. Lines that were
/// only peeked at stay in `recorded`, for the case that they belong to.
fn take_lines(
    reader: &mut Reader,
    recorded: &mut Vec<OwnedLine>,
    violations: &mut Violations,
) -> Vec<OwnedLine> {
    recorded.extend(reader.input.take_recorded());
    let first_unread = reader.input.next_line_number();
    let read = recorded.partition_point(|line| line.number < first_unread);
    let mut own: Vec<OwnedLine> = recorded.drain(..read).collect();
    for line in &own {
        violations.check_spacing(line);
    }
    for warning in std::mem::take(&mut reader.warnings) {
        own.retain(|line| line.number != warning.line());
        violations.add(warning.with_hint("a judge would not"));
    }
    own.retain(|line| !line.line().is_blank());
    own
}

fn check_terminator(framing: Framing, lines: &[Line], reader: &Reader) -> Option<ParseError> {
    let Framing::Until(terminator) = framing else { return None };
    match lines.first() {
        Some(&line) if framing.is_terminator(line) => None,
        Some(line) => Some(line.expected(line.trimmed(), &format!("`{terminator}`"))),
        None => {
            let message = format!("expected `{terminator}`, found the end of the file");
            Some(reader.input.error_here(message))
        }
    }
}
