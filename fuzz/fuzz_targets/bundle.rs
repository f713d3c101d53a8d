//! gzip, zstd, tar and zip, with the folders of Triton's cache in them.

#![no_main]

use libfuzzer_sys::fuzz_target;
use mirscope_input::bundle::{Limits, Member, unpack};

fuzz_target!(|bytes: &[u8]| {
    // Low enough for the fuzzer to reach them.
    let limits = Limits { bytes: 1 << 15, entries: 16, ..Limits::default() };
    let members = unpack(vec![Member::new("fuzz".into(), Ok(bytes.to_vec()))], limits);
    let size: usize = members.iter().flat_map(|member| &member.bytes).map(Vec::len).sum();
    assert!(size <= bytes.len().max(limits.bytes as usize) && members.len() <= limits.entries);
    // The other targets have the texts that were never packed.
    for member in members.into_iter().filter(|member| member.container.is_some()) {
        mirscope_fuzz::examine(member.read().1);
    }
});
