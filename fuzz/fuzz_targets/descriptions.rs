//! Any bytes as a `problem.toml`.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    mazebench::internals::check_description(bytes);
});
