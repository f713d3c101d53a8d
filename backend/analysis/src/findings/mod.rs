//! Finds flags and live-ins that contradict what the code does, and reads of nothing.
//!
//! They are warnings where `tracksRegLiveness` promises that flags and live-ins are right. Without
//! it LLVM's verifier does not look, so they are notes, as are the few that it always tolerates.

mod physical;
mod virtuals;

use mirscope_amdgpu::{Budget, Lanes};
use mirscope_mir::{
    Diagnostic, Diagnostics, Function, Instruction, Operand, Position, Register, Severity,
};

use crate::{Access, Liveness, VariableId};

/// LLVM reserves the registers beyond `budget`, and does not check them.
pub fn findings(
    function: &Function,
    liveness: &Liveness,
    budget: Option<&Budget>,
) -> Vec<Diagnostic> {
    // A line that was not read may hold the very def or use that seems to be missing.
    let is_certain =
        function.tracks_liveness() && !function.instructions().iter().any(Instruction::is_unread);
    let severity = if is_certain { Severity::Warning } else { Severity::Note };
    let mut finder = Finder {
        function,
        liveness,
        budget,
        severity,
        searches_left: 2 * Diagnostics::LIMIT,
        found: Diagnostics::default(),
    };
    finder.check_virtuals();
    finder.check_physicals();
    finder.found.finish()
}

struct Finder<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    budget: Option<&'a Budget>,
    /// The gravest that a finding can be.
    severity: Severity,
    /// A search can cross the whole function, and only so many findings are listed.
    searches_left: usize,
    found: Diagnostics,
}

/// An operand, by the index of its instruction and its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Site {
    instruction: u32,
    operand: u16,
}

impl From<&Access> for Site {
    fn from(access: &Access) -> Self {
        Self { instruction: access.instruction, operand: access.operand }
    }
}

impl Site {
    fn operand(self, function: &Function) -> &Operand {
        &function.instructions()[self.instruction as usize].operands()[usize::from(self.operand)]
    }

    fn position(self, function: &Function) -> Position {
        function.position(
            &function.instructions()[self.instruction as usize],
            Some(self.operand(function)),
        )
    }

    /// The register without its flags, and a long tuple in the assembler's short form.
    fn name(self, function: &Function) -> String {
        let Some(operand) = self.operand(function).as_register() else { return String::new() };
        let part = operand.sub_register.map_or(String::new(), |index| format!(".{index}"));
        match operand.register {
            Register::Virtual(id) => function.virtual_name(id) + &part,
            Register::Physical(register) if register.count() > 2 => register.short_name(),
            Register::Physical(register) => format!("${register}"),
            Register::None | Register::Foreign => String::new(),
        }
    }
}

impl Finder<'_> {
    fn report(&mut self, severity: Severity, site: Site, message: impl FnOnce(&str) -> String) {
        let function = self.function;
        self.found.add(severity.max(self.severity), |severity| {
            Diagnostic::new(severity, site.position(function), message(&site.name(function)))
        });
    }

    /// Reports the `killed` or `dead` flag at `flag`, given how to find the read that belies it.
    fn report_wrong_flag(
        &mut self,
        severity: Severity,
        flag: Site,
        find_read: impl FnOnce() -> Option<Site>,
    ) {
        let function = self.function;
        self.found.add(severity.max(self.severity), |severity| { let is_def = flag.operand(function).as_register().is_some_and(|operand| operand.is_def());
            let (name, word) = (flag.name(function), if is_def { "dead" } else { "killed" });
            let read = find_read().map(|read| (read.name(function), read.position(function)));
            let reader = read.as_ref().map_or("later code".into(), |(_, position)| format!("line {}", position.line));
            let object = read.as_ref().map(|(read, _)| read.as_str()).filter(|read| *read != name).unwrap_or("it");
            let message = format!("{name} is marked `{word}` here, but {reader} still reads {object}. Remove the flag.");
            let diagnostic = Diagnostic::new(severity, flag.position(function), message);
            match read {
                Some((read, position)) => diagnostic.with_related(position, format!("{read} is read here.")),
                None => diagnostic,
            }
        });
    }

    /// Reports a flag whose lanes are live after its instruction.
    fn report_flag_on_live(
        &mut self,
        severity: Severity,
        flag: Site,
        variable: VariableId,
        lanes: Lanes,
    ) {
        let (function, liveness) = (self.function, self.liveness);
        self.report_wrong_flag(severity, flag, || {
            let instruction = flag.instruction as usize;
            let members = function.instructions()[instruction + 1..]
                .iter()
                .take_while(|next| next.is_bundled());
            let from = instruction + 1 + members.count();
            liveness
                .next_use(function, variable, lanes, liveness.block_of(instruction), from)
                .map(Site::from)
        });
    }
}
