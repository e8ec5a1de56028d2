//! Any bytes as the recipe for a valid puzzle, on which all solvers must agree.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    mazebench::internals::check_recipe(bytes);
});
