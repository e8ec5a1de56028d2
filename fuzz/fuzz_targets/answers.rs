//! Any bytes as a program's output, and as an answer file, for every puzzle.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mazebench::internals::check_answers(bytes));
