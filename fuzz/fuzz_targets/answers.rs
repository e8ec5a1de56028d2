//! Any bytes as damage to a right answer, which is then read as an output and as an answer file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    mazebench::internals::check_answers(bytes);
});
