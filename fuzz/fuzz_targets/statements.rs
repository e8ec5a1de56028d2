//! Any bytes as a statement in each markup, and the description that is drafted from it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    mazebench::internals::check_statement(bytes);
});
