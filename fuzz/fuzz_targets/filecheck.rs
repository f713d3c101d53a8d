//! FileCheck with the options of a test's RUN lines. The output is what follows a form feed, or
//! else the test itself, as in FileCheck's own tests.

#![no_main]

use std::hint::black_box;

use libfuzzer_sys::fuzz_target;
use mirscope_lit::{configurations, filecheck, run_lines};

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (test, output) = text.split_once('\x0c').unwrap_or((&text, &text));
    let runs = run_lines(test);
    let given = configurations(&runs).into_iter().filter_map(|it| it.options().ok()).take(3);
    for options in given.chain([filecheck::Options::default()]) {
        _ = black_box(filecheck::check(test, output, &options));
    }
});
