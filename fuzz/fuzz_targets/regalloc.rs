//! The allocator on generated functions. `allocate` holds each result to the checker.

#![no_main]

use libfuzzer_sys::fuzz_target;
use mirscope_passes::regalloc::allocate;
use mirscope_passes::regalloc::generator::generate;

fuzz_target!(|choice: (u64, u8)| {
    let (seed, size) = choice;
    let sample = generate(seed, 5 + u32::from(size / 2));
    let mut function = mirscope_mir::read(sample.text).functions.remove(0);
    if let Err(error) = allocate(&mut function, &sample.options) {
        // The generated limits can be too tight for some instruction.
        assert!(error.advice.starts_with("Raise"), "{choice:?}, line {}: {error}", error.line);
    }
});
