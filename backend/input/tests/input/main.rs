//! Each form, through `mirscope_input::read`.

mod bundles;
mod dumps;
mod excerpts;
mod expected;
mod forms;
mod limits;

use mirscope_input::Input;
use mirscope_mir::Function;

fn read(text: &str) -> Input {
    mirscope_input::read(text.to_owned())
}

/// Each instruction's line and text.
fn listing(function: &Function) -> Vec<(u32, &str)> {
    function.instructions().iter().map(|it| (it.line(), function.text(it.span()))).collect()
}

/// Each diagnostic's line and message.
fn messages(function: &Function) -> Vec<(u32, &str)> {
    function.diagnostics().iter().map(|it| (it.position.line, it.message.as_str())).collect()
}
