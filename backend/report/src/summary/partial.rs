//! The sentences that lead the page of a part of a function: what its lines do show.

use std::collections::BTreeSet;

use mirscope_amdgpu::Opcode;
use mirscope_analysis::Storage;
use mirscope_mir::{Function, Instruction, Register, RegisterOperand, Severity};

use super::{counted, listed};
use crate::FunctionAnalysis;

const MOST_NAMED: usize = 3;

pub(super) fn headline(analyzed: &FunctionAnalysis, reason: &str) -> String {
    let fold = analyzed.findings.first().filter(|it| it.severity == Severity::Note);
    let shown = (fold.map(|fold| fold.message.clone()))
        .or_else(|| accumulators(analyzed))
        .map(|sentence| sentence + " ");
    let effects = effects(analyzed.function).map(|sentence| sentence + " ");
    let start: String = shown.into_iter().chain(effects).collect();
    format!("{start}{reason} It has no pressure figures.")
}

fn accumulators(analyzed: &FunctionAnalysis) -> Option<String> {
    let (function, chains) = (analyzed.function, &analyzed.accumulators.chains);
    let first = chains.first()?;
    let update = &function.instructions()[first.updates[0] as usize];
    let noun = match update.operands().first()?.as_register()?.as_virtual() {
        Some(id) => match analyzed.analysis.liveness.variables().shape(id.into()).storage {
            Storage::Vgpr => "VGPR",
            Storage::Agpr => "AGPR",
            _ => "register",
        },
        None => "",
    };
    // The name of a physical tuple shows its size.
    let size = Some(first.registers).filter(|registers| *registers > 0 && !noun.is_empty());
    let size = size.map_or(String::new(), |it| format!(" in {}", counted(it, noun)));
    let others = match chains.len() - 1 {
        0 => String::new(),
        count => format!(", beside {}", counted(count, "other accumulator")),
    };
    Some(format!("{} accumulates {}{size}{others}.", first.home(function), first.shape?))
}

/// Such as "The code writes %3; kills %0 and %1."
fn effects(function: &Function) -> Option<String> {
    let clause = |verb: &str, tail: &str, applies: fn(&Instruction, &RegisterOperand) -> bool| {
        let code = function.instructions().iter();
        let operands = code.flat_map(|it| it.registers().map(move |(_, operand)| (it, operand)));
        let names: BTreeSet<_> = (operands.filter(|(it, operand)| applies(it, operand)))
            .filter_map(|(_, operand)| match operand.register {
                Register::Virtual(id) => Some(function.virtual_name(id)),
                Register::Physical(register) => Some(register.short_name()),
                Register::None | Register::Foreign => None,
            })
            .collect();
        match names.len() {
            0 => None,
            1..=MOST_NAMED => Some(format!("{verb} {}{tail}", listed(names))),
            count => Some(format!("{verb} {}{tail}", counted(count, "register"))),
        }
    };
    let clauses = [
        clause("writes", "", |it, def| is_result(def) && !is_in_parts(it, def)),
        clause("builds", " from parts", |it, def| is_result(def) && is_in_parts(it, def)),
        clause("kills", "", |_, operand| operand.is_killed()),
    ];
    let clauses: Vec<_> = clauses.into_iter().flatten().collect();
    (!clauses.is_empty()).then(|| format!("The code {}.", clauses.join("; ")))
}

fn is_result(operand: &RegisterOperand) -> bool {
    operand.is_def() && (!operand.is_implicit() || operand.as_virtual().is_some())
}

fn is_in_parts(instruction: &Instruction, def: &RegisterOperand) -> bool {
    def.sub_register.is_some() || instruction.is(Opcode::REG_SEQUENCE)
}
