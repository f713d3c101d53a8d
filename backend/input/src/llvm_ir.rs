//! Works out how llc should compile a file of LLVM IR. Running it is for the caller.

use mirscope_amdgpu::Gpu;
use mirscope_lit::RunLine;
use mirscope_mir::{IrModule, Span};

use crate::lines::has_line_starting;

/// The options of a RUN line that are passed on. None of them names a file, a plug-in or a kind
/// of output, and each only steers code generation.
const HARMLESS_OPTIONS: [&str; 22] = [
    "mattr",
    "global-isel",
    "global-isel-abort",
    "new-reg-bank-select",
    "verify-machineinstrs",
    "enable-misched",
    "enable-post-misched",
    "enable-ipra",
    "misched",
    "sgpr-regalloc",
    "vgpr-regalloc",
    "wwm-regalloc",
    "fp-contract",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "amdhsa-code-object-version",
    "amdgpu-mfma-vgpr-form",
    "amdgpu-sched-strategy",
    "amdgpu-use-amdgpu-trackers",
    "amdgpu-enable-delay-alu",
    "amdgpu-enable-vopd",
    "amdgpu-atomic-optimizer-strategy",
];

const TRIPLES: [&str; 4] =
    ["amdgcn-amd-amdhsa", "amdgcn-amd-amdpal", "amdgcn-mesa-mesa3d", "amdgcn--"];

/// What a file says about its compilation. No text of the file gets into an option unchecked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compilation {
    /// From the first `target-cpu` attribute, or else from the RUN line.
    pub gpu: Option<Gpu>,
    triple: &'static str,
    options: Vec<String>,
    /// The options of the RUN line that are not passed on.
    pub ignored: Vec<String>,
}

impl Compilation {
    /// Follows the first RUN line in which llc is to succeed for AMDGPU.
    pub fn of(text: &str) -> Self {
        let is_usable = |run: &RunLine| {
            run.command.starts_with("llc ")
                && run.architecture().is_none_or(|name| name == "amdgcn")
        };
        let run = mirscope_lit::run_lines(text).into_iter().find(is_usable);
        let ir = IrModule::read(text, Span::new(0, text.len()));
        let triple = run.as_ref().and_then(|run| run.values_of("mtriple").last()).or(ir.triple());
        let system = |triple: &str| triple.split('-').nth(2).unwrap_or_default().to_owned();
        let known = |triple| TRIPLES.into_iter().find(|known| system(known) == system(triple));
        let attribute =
            text.split_once("\"target-cpu\"=\"").and_then(|(_, it)| it.split('"').next());
        let mut names = attribute.into_iter().chain(run.as_ref().and_then(RunLine::cpu));

        let words = run.iter().flat_map(|run| run.command.split_whitespace());
        let given = words.take_while(|word| *word != "|").filter(|word| word.starts_with('-'));
        let is_replaced =
            |word: &&str| ["", "o", "mtriple", "march", "mcpu"].contains(&name_and_value(word).0);
        let (options, ignored) = given
            .filter(|word| !is_replaced(word))
            .map(str::to_owned)
            .partition(|word| is_harmless(word));
        Self {
            gpu: names.find_map(|name| name.parse().ok()),
            triple: triple.map_or(TRIPLES[0], |triple| known(triple).unwrap_or("amdgcn--")),
            options,
            ignored,
        }
    }

    /// llc's options, without those for input and output.
    pub fn options(&self) -> Vec<String> {
        let cpu = self.gpu.map_or("GPU", Gpu::name);
        let mut options = vec![format!("-mtriple={}", self.triple), format!("-mcpu={cpu}")];
        if !self.options.iter().any(|option| is_level(option)) {
            options.push("-O3".into());
        }
        options.extend(self.options.iter().cloned());
        options
    }

    /// For the user to run.
    pub fn command_line(&self) -> String {
        format!("llc {} -print-after-all FILE.ll -o FILE.s 2> passes.log", self.options().join(" "))
    }
}

pub(crate) fn is_llvm_ir(text: &str) -> bool {
    has_line_starting(text, "define ")
}

fn is_harmless(option: &str) -> bool {
    let (name, value) = name_and_value(option);
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"+-,_".contains(&byte);
    // Without a value of its own, an option that needs one would take the next option as that.
    let has_value_or_needs_none = !value.is_empty()
        || ["global-isel", "new-reg-bank-select", "verify-machineinstrs"].contains(&name)
        || name.contains("enable-")
        || name.ends_with("-form")
        || name.ends_with("-trackers");
    is_level(option)
        || HARMLESS_OPTIONS.contains(&name)
            && value.bytes().all(is_plain)
            && has_value_or_needs_none
}

fn is_level(option: &str) -> bool {
    matches!(option, "-O0" | "-O1" | "-O2" | "-O3")
}

fn name_and_value(option: &str) -> (&str, &str) {
    let option = option.trim_start_matches('-');
    option.split_once('=').unwrap_or((option, ""))
}
