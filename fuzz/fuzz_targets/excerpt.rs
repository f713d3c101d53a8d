//! Excerpts, diffs, and lit tests with their runs and their expected output.

#![no_main]

use libfuzzer_sys::fuzz_target;

// A test can have any form.
fuzz_target!(|bytes: &[u8]| mirscope_fuzz::examine(mirscope_input::read_bytes(bytes.to_vec())));
