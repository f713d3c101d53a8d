//! Writes functions that did not come from a `.mir` file as one, with a stub for their IR.

use std::fmt::{self, Write};

use crate::{Function, VirtualName};

pub(super) fn print<'a>(functions: impl Iterator<Item = &'a Function> + Clone) -> String {
    if functions.clone().any(|function| function.provenance.is_assembly) {
        return functions.map(assembly_lines).collect();
    }
    let mut out = String::new();
    // Writing to a String cannot fail.
    let _ = write_ir(functions.clone(), &mut out);
    let _ = functions.into_iter().try_for_each(|function| write_function(function, &mut out));
    out
}

/// From the function's label to its last instruction, as they were read.
fn assembly_lines(function: &Function) -> String {
    let last = function.instructions.last().map_or(function.line, |last| last.line);
    let lines = function.source.text().split_inclusive('\n').take(last as usize);
    lines.skip(function.line.saturating_sub(1) as usize).collect()
}

/// The IR is what carries a function's GPU, calling convention and attributes.
fn write_ir<'a>(
    functions: impl Iterator<Item = &'a Function> + Clone,
    out: &mut String,
) -> fmt::Result {
    let described = functions.filter_map(|function| Some((function, function.ir()?)));
    let Some((first, _)) = described.clone().next() else { return Ok(()) };
    out.push_str("--- |\n");
    if let Some(triple) = first.triple() {
        writeln!(out, "  target triple = \"{triple}\"")?;
    }
    out.push_str("  @dynamic.lds = external addrspace(3) global [0 x i8]\n");
    for (function, ir) in described {
        let convention = ir.calling_convention.as_deref().unwrap_or("ccc");
        write!(out, "  define {convention} void @\"{}\"()", function.name)?;
        let gpu =
            function.provenance.gpu.as_deref().filter(|_| ir.attribute("target-cpu").is_none());
        let attributes = ir.attributes.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        for (key, value) in attributes.chain(gpu.map(|gpu| ("target-cpu", gpu))) {
            write!(out, " \"{key}\"=\"{value}\"")?;
        }
        let access =
            if ir.has_dynamic_lds { "store i8 0, ptr addrspace(3) @dynamic.lds" } else { "" };
        writeln!(out, " {{\n    {access}\n    unreachable\n  }}")?;
    }
    writeln!(out, "...")
}

fn write_function(function: &Function, out: &mut String) -> fmt::Result {
    writeln!(out, "---\nname: '{}'", function.name.replace('\'', "''"))?;
    for entry in &function.header.entries {
        if !["stack", "liveins"].contains(&function.text(entry.key)) {
            out.push_str(function.entry_text(entry));
        }
    }
    out.extend(function.updated_register_table());
    write_tables(function, out)?;
    out.push_str("body: |\n");
    for block in &function.blocks {
        writeln!(out, "  bb.{}:", block.number)?;
        let successors = block.successors.iter().map(|successor| {
            let probability = successor.probability.map(|it| format!("({it:#010x})"));
            format!(
                "%bb.{}{}",
                function.block(successor.block).number,
                probability.unwrap_or_default()
            )
        });
        writeln!(out, "    successors: {}", successors.collect::<Vec<_>>().join(", "))?;
        if !block.live_ins.is_empty() {
            out.push_str("    ");
            super::body::write_live_ins(block, out);
        }
        let instructions = &function.instructions[block.instructions()];
        for (index, instruction) in instructions.iter().enumerate() {
            let is_continued = instructions.get(index + 1).is_some_and(|next| next.bundled);
            let end = match (instruction.bundled, is_continued) {
                (false, true) => " {",
                (true, false) => "\n    }",
                _ => "",
            };
            writeln!(out, "    {}{end}", function.instruction_text(instruction))?;
        }
    }
    writeln!(out, "...")
}

fn write_tables(function: &Function, out: &mut String) -> fmt::Result {
    let mut table = |key: &str, entries: Vec<String>| match entries.is_empty() {
        true => Ok(()),
        false => writeln!(out, "{key}:\n  - {{ {} }}", entries.join(" }\n  - { ")),
    };
    let arguments = function.live_ins.iter().map(|(register, copy)| {
        match copy
            .map(|id| function.virtual_register(id))
            .filter(|it| it.class().is_some())
            .map(|it| it.name)
        {
            Some(VirtualName::Numbered(number)) => {
                format!("reg: '${register}', virtual-reg: '%{number}'")
            }
            _ => format!("reg: '${register}'"),
        }
    });
    table("liveins", arguments.collect())?;
    for (key, fixed) in [("fixedStack", true), ("stack", false)] {
        let objects = function.stack.iter().filter(|object| object.slot.fixed == fixed);
        let entries = objects.map(|object| {
            format!(
                "id: {}, type: {}, size: {}, alignment: {}, stack-id: {}",
                object.slot.id,
                if object.is_spill { "spill-slot" } else { "default" },
                object.bytes,
                object.alignment,
                if object.holds_sgprs { "sgpr-spill" } else { "default" },
            )
        });
        table(key, entries.collect())?;
    }
    Ok(())
}
