//! Hazards in words.

use mirscope_mir::{Diagnostic, Diagnostics, Function, Position, Severity};

use super::{Hazard, Hazards, Site, Stage};

impl Hazards {
    /// A warning for each wait that is missing, and a note for each that is longer than needed.
    pub fn findings(&self, function: &Function) -> Vec<Diagnostic> {
        let mut findings = Diagnostics::default();
        for hazard in self.hazards.iter().filter(|hazard| self.is_fault(hazard)) {
            findings.add(Severity::Warning, |severity| {
                let message = format!(
                    "Too few wait states. {} Put `s_nop {}` before {}.",
                    hazard.describe(),
                    hazard.missing() - 1,
                    hazard.consumer.name(),
                );
                let producer = format!("The wait is counted from {}.", hazard.producer.name());
                Diagnostic::new(severity, hazard.consumer.position(function), message)
                    .with_related(hazard.producer.position(function), producer)
            });
        }
        for nop in
            self.nops.iter().filter(|nop| self.stage == Stage::Final && nop.needed < nop.waits)
        {
            findings.add(Severity::Note, |severity| {
                let name = nop.site.name();
                let message = match nop.needed {
                    0 => format!("No rule that LLVM 22 knows needs the wait in {name}."),
                    needed => format!(
                        "The wait in {name} is {} wait states long, and LLVM 22's rules need {needed}. \
                         `s_nop {}` would do.",
                        nop.waits,
                        needed - 1
                    ),
                };
                Diagnostic::new(severity, nop.site.position(function), message)
            });
        }
        findings.finish()
    }

    /// Whether a wait is missing that no later pass will add. LLVM never edits inline assembly.
    pub fn is_fault(&self, hazard: &Hazard) -> bool {
        hazard.missing() > 0 && (self.stage == Stage::Final || hazard.is_within_asm())
    }
}

impl Hazard {
    /// The rule and the counts, in two sentences.
    pub fn describe(&self) -> String {
        let register =
            self.register.map(|each| format!(" ({})", each.short_name())).unwrap_or_default();
        let Hazard { rule, needed, present, .. } = self;
        let plural = if *needed == 1 { "" } else { "s" };
        format!(
            "{}{register}. That needs {needed} wait state{plural}, and has {present}.",
            rule.summary
        )
    }
}

impl Site {
    fn name(self) -> String {
        match self.statement {
            Some(number) => format!("instruction {number} of this inline assembly"),
            None => "this instruction".to_owned(),
        }
    }

    fn position(self, function: &Function) -> Position {
        function.position(&function.instructions()[self.instruction as usize], None)
    }
}
