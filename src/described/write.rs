//! Writes a case as a judge does.

use super::expr::Variable;
use super::instance::Instance;
use super::spec::{InputLine, Spec};

pub(super) fn write_case(spec: &Spec, case: &Instance, out: &mut Vec<u8>) {
    for input_line in &spec.lines {
        match input_line {
            InputLine::Fields(fields) => write_fields(spec, case, fields, 0, out),
            InputLine::Grid => write_grid(spec, case, out),
            InputLine::List(list) => {
                for line in 0..case.list_length(spec, *list) {
                    write_fields(spec, case, &spec.lists[*list].fields, line, out);
                }
            }
        }
    }
}

pub(super) fn write_fields(
    spec: &Spec,
    case: &Instance,
    fields: &[Variable],
    line: usize,
    out: &mut Vec<u8>,
) {
    for (place, &field) in fields.iter().enumerate() {
        if place > 0 {
            out.push(b' ');
        }
        let value = case.values[field.0][line];
        match &spec.field(field).words[..] {
            [] => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
            words => out.extend_from_slice(words[value as usize].as_bytes()),
        }
    }
    out.push(b'\n');
}

fn write_grid(spec: &Spec, case: &Instance, out: &mut Vec<u8>) {
    out.reserve(case.cells.len() + case.size.rows);
    for row in case.cells.chunks(case.size.cols) {
        for (col, &symbol) in row.iter().enumerate() {
            if col > 0 && spec.spelling.is_spaced {
                out.push(b' ');
            }
            spec.spelling.write(symbol, out);
        }
        out.push(b'\n');
    }
}
