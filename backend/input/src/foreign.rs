//! Names what people mistake for our input, and says how to get from there to something we read.

use crate::lines::has_line_starting;

/// `None` unless `bytes` start as a known binary format does.
pub(crate) fn describe_binary(bytes: &[u8]) -> Option<&'static str> {
    const AMDGPU_MACHINE: &[u8] = &224_u16.to_le_bytes();
    let starts = |magic: &[u8]| bytes.starts_with(magic);
    Some(if starts(b"\x7fELF") && bytes.get(18..20) == Some(AMDGPU_MACHINE) {
        "This is a binary AMD GPU code object (ELF). Turn it into text with: llvm-objdump -d FILE"
    } else if starts(b"\x7fELF") {
        "This is a binary ELF file that is not for an AMD GPU. If it embeds GPU code, extract \
         that with llvm-objdump --offloading FILE, and turn it into text with llvm-objdump -d."
    } else if starts(b"BC\xc0\xde") || starts(b"\xde\xc0\x17\x0b") {
        "This is binary LLVM bitcode. Turn it into LLVM IR with: llvm-dis FILE"
    } else if starts(b"__CLANG_OFFLOAD_BUNDLE__") || starts(b"CCOB") {
        "This is a binary Clang offload bundle. Extract its code object with \
         clang-offload-bundler --unbundle, and turn that into text with llvm-objdump -d."
    } else if starts(b"ML\xefR") {
        "This is binary MLIR bytecode, not LLVM's Machine IR. Lower it to LLVM IR first."
    } else if starts(b"\x03\x02\x23\x07") {
        "This is binary SPIR-V, which has no machine registers. Open what the compiler makes of it."
    } else if starts(b"\xfd7zXZ\0") || starts(b"BZh91AY") || starts(b"7z\xbc\xaf") {
        "This is a binary file packed with xz, bzip2 or 7-Zip. Unpack it, or use gzip, zstd or zip."
    } else {
        return None;
    })
}

/// For a text in which no machine function was found.
pub(crate) fn describe_text(text: &str) -> Option<&'static str> {
    let has_line = |starts: &[&str]| starts.iter().any(|start| has_line_starting(text, start));
    let has = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
    Some(if text.contains('\0') {
        "This is a binary file. mirscope reads text: MIR, pass dumps and assembly."
    } else if has_line(&["// MIR for `", "// WARNING: This output format is intended for human"])
        || has_line(&["bb0: {"]) && has_line(&["fn ", "let ", "const ", "static "])
    {
        "This is Rust's MIR, which shares only its name with LLVM's Machine IR. For an AMD GPU \
         target, get LLVM IR with rustc --emit=llvm-ir, or assembly with --emit=asm."
    } else if has_line(&[".target sm_", ".visible .entry", ".entry ", ".reg ."]) {
        "This is NVIDIA's PTX. mirscope reads code for AMD GPUs: compile for a gfx target."
    } else if has_line(&["tt.func ", "#blocked", "ttg."]) {
        "This is Triton's MLIR (.ttir or .ttgir), which has no registers yet. Open the .amdgcn \
         file beside it, or the whole cache folder."
    } else if has_line(&["module {", "module @", "module attributes", "\"builtin.module\""])
        || has_line(&["func.func ", "gpu.func ", "llvm.func ", "gpu.module "])
        || has(&[" = arith.", "// -----// IR Dump "])
    {
        "This is MLIR, not LLVM's Machine IR. Lower it to the LLVM dialect, and get LLVM IR with: \
         mlir-translate --mlir-to-llvmir FILE"
    } else if has(&["*** IR Dump "]) {
        "This log has passes over LLVM IR but no machine function. Log the code generator too: \
         llc -print-after-all, or clang -mllvm -print-after-all."
    } else {
        return None;
    })
}
