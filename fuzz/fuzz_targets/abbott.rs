//! Any bytes as a file of `abbott`, against the properties that `mazebench fuzz` checks.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mazebench::internals::check_properties("abbott", bytes));
