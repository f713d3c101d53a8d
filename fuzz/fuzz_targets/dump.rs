//! Pass dumps and the verifier's reports.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use mirscope_input::Form;

fuzz_target!(|bytes: &[u8]| -> Corpus { mirscope_fuzz::examine_as(&[Form::Dump], bytes) });
