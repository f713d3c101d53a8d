//! What the tests of the passes share.

use mirscope_amdgpu::Subtarget;
use mirscope_mir::{Function, read_body};

use crate::{Options, Pass, PassError, Remark, run};

/// `target` is a GPU, perhaps followed by a space and features.
pub fn options(target: &str) -> Options {
    let (gpu, features) = target.split_once(' ').unwrap_or((target, ""));
    Options::new(Subtarget::new(gpu.parse().unwrap(), features))
}

pub fn try_pass(
    pass: Pass,
    options: &Options,
    body: &str,
) -> Result<(Function, Vec<Remark>), PassError> {
    let mut function = read_body(body).functions.remove(0);
    let remarks = run(&[pass], &mut function, options)?.remarks;
    Ok((function, remarks))
}

/// Checks the instructions that `pass` leaves, without their `implicit $mode` and `implicit $exec`,
/// and that one of its remarks has the words `remark` in it.
#[track_caller]
pub fn check(pass: Pass, options: &Options, body: &str, expected: &str, remark: &str) {
    let (function, remarks) = try_pass(pass, options, body).unwrap();
    let lines = function.instructions().iter().map(|instruction| {
        let text = function.instruction_text(instruction);
        text.replace(", implicit $mode", "").replace(", implicit $exec", "")
    });
    assert_eq!(lines.collect::<Vec<_>>(), expected.lines().map(str::trim).collect::<Vec<_>>());
    let is_said = remark.is_empty() || remarks.iter().any(|found| found.message.contains(remark));
    assert!(is_said, "{remarks:#?}");
}
