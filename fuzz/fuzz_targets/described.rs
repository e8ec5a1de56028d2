//! Any bytes as an input of a described problem, and as a sample to draft a description from.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mazebench::internals::check_described(bytes));
