//! Findings about physical registers: each block is run forwards, believing its live-ins and flags.
//!
//! LLVM's own output reads tuples of which only a part holds anything, so a read is wrong only
//! when no part of it is live.

use mirscope_amdgpu::{Lanes, PhysicalRegister, RegisterFile};
use mirscope_mir::{
    BlockId, Diagnostic, Instruction, OperandKind, Position, RegisterOperand, Severity,
};
use rustc_hash::FxHashSet;

use super::{Finder, Site};
use crate::liveness::access::{clobbered, effective_register, physicals_named_in};
use crate::liveness::declared_lanes;
use crate::reserved::ReservedRegisters;
use crate::variable::{PHYSICAL_COUNT, physical_at, physical_places};
use crate::{Access, Point, VariableId};

/// What the text claims about one 32-bit register.
#[derive(Clone, Copy)]
struct Claim {
    /// The block in which this was claimed. In any other, nothing has been yet.
    block: Option<BlockId>,
    lanes: Lanes,
    /// The flag or the call that last took lanes away.
    ended_by: Option<Site>,
}

struct Claims {
    block: BlockId,
    /// What a register has before the block says anything of it.
    unstated: Lanes,
    registers: Vec<Claim>,
    ended: Vec<usize>,
    reserved: ReservedRegisters,
    clobberable: Option<Vec<PhysicalRegister>>,
    reported_flags: FxHashSet<Site>,
}

impl Claims {
    fn get(&mut self, place: usize) -> &mut Claim {
        let claim = &mut self.registers[place];
        if claim.block != Some(self.block) {
            *claim = Claim { block: Some(self.block), lanes: self.unstated, ended_by: None };
        }
        claim
    }

    fn begin(&mut self, register: PhysicalRegister) {
        physical_places(register)
            .for_each(|place| self.get(place).lanes |= register.lanes_of_each());
    }

    fn end(&mut self, register: PhysicalRegister, site: Site) {
        for place in physical_places(register) {
            let claim = self.get(place);
            claim.lanes &= !register.lanes_of_each();
            if claim.ended_by.replace(site).is_none() {
                self.ended.push(place);
            }
        }
    }
}

impl Finder<'_> {
    pub(super) fn check_physicals(&mut self) {
        let function = self.function;
        let mut claims = Claims {
            block: BlockId::ENTRY,
            unstated: if function.tracks_liveness() { 0 } else { 0b11 },
            registers: vec![Claim { block: None, lanes: 0, ended_by: None }; PHYSICAL_COUNT],
            ended: Vec::new(),
            reserved: ReservedRegisters::new(function),
            clobberable: None,
            reported_flags: FxHashSet::default(),
        };
        for block in function.block_ids() {
            claims.block = block;
            for live_in in function.block(block).live_ins() {
                for (place, lanes) in physical_places(live_in.register).zip(declared_lanes(live_in))
                {
                    claims.get(place).lanes |= lanes;
                }
            }
            let mut first = function.block(block).instructions().start;
            for bundle in function.instructions_of(block).chunk_by(|_, next| next.is_bundled()) {
                self.run_step(&mut claims, first, bundle);
                first += bundle.len();
            }
            self.check_block_end(&mut claims);
        }
    }

    fn run_step(&mut self, claims: &mut Claims, first: usize, bundle: &[Instruction]) {
        let mut operands =
            smallvec::SmallVec::<[(Site, PhysicalRegister, &RegisterOperand); 8]>::new();
        let mut masks = Vec::new();
        for (offset, instruction) in
            bundle.iter().enumerate().filter(|(_, member)| !member.is_debug())
        {
            for (index, operand) in instruction.operands().iter().enumerate().take(u16::MAX.into())
            {
                let site = Site { instruction: (first + offset) as u32, operand: index as u16 };
                match &operand.kind {
                    OperandKind::Register(operand) => {
                        let register = operand
                            .as_physical()
                            .filter(|register| !claims.reserved.overlaps(*register));
                        let effective = |register| {
                            effective_register(operand, register, self.liveness.wave_size())
                        };
                        operands
                            .extend(register.map(|register| (site, effective(register), operand)));
                    }
                    OperandKind::Mask(_) | OperandKind::CustomMask => masks.push((site, operand)),
                    _ => {}
                }
            }
        }

        let members = operands.chunk_by(|first, next| first.0.instruction == next.0.instruction);
        let reads = members.flat_map(|own| own.iter().map(move |operand| (own, operand)));
        for (own, &(site, register, _)) in reads.filter(|(_, (_, _, operand))| operand.reads()) {
            // An implicit use of the whole tuple speaks for the part.
            let is_covered = || {
                own.iter().any(|(_, whole, operand)| {
                    operand.is_implicit()
                        && !operand.is_def()
                        && *whole != register
                        && whole.contains(register)
                })
            };
            if physical_places(register)
                .all(|place| claims.get(place).lanes & register.lanes_of_each() == 0)
                && !is_covered()
            {
                self.report_bad_read(claims, site, register);
                claims.begin(register);
            }
        }
        for &(site, register, operand) in &operands {
            if operand.is_killed() && operand.reads() || operand.is_dead() {
                claims.end(register, site);
            }
        }
        for (site, mask) in masks {
            let candidates = claims
                .clobberable
                .take()
                .unwrap_or_else(|| physicals_named_in(self.function, &claims.reserved));
            clobbered(self.function, mask, &candidates)
                .for_each(|register| claims.end(register, site));
            claims.clobberable = Some(candidates);
        }
        for (_, register, _) in
            operands.iter().filter(|(_, _, operand)| operand.is_def() && !operand.is_dead())
        {
            claims.begin(*register);
        }
    }

    fn report_bad_read(&mut self, claims: &mut Claims, read: Site, register: PhysicalRegister) {
        let function = self.function;
        let limit = self.budget.and_then(|budget| match register.file() {
            RegisterFile::Sgpr => Some(budget.sgpr.registers),
            RegisterFile::Vgpr => Some(budget.vgpr.registers),
            RegisterFile::Agpr => Some(budget.agpr.registers),
            RegisterFile::Ttmp | RegisterFile::Special => None,
        });
        let is_beyond_budget = limit.is_some_and(|limit| u32::from(register.indices().end) > limit);
        let severity = if is_beyond_budget { Severity::Note } else { self.severity };
        match physical_places(register).find_map(|place| claims.get(place).ended_by) {
            Some(flag) if flag.operand(function).as_register().is_some() => {
                if claims.reported_flags.insert(flag) {
                    self.report_wrong_flag(severity, flag, || Some(read));
                }
            }
            Some(call) => self.report(severity, read, |name| {
                format!(
                    "{name} is read, but the call on line {} does not preserve it.",
                    call.position(function).line
                )
            }),
            None => {
                let block = function.block(claims.block);
                let is_written = |part| self.liveness.accesses(part).iter().any(Access::is_write);
                let is_argument = |part: &mirscope_mir::LiveIn| part.register.overlaps(register);
                let comes_from_elsewhere = claims.block != BlockId::ENTRY
                    && (self.liveness.variables().of_physical(register).any(is_written)
                        || function.block(BlockId::ENTRY).live_ins().iter().any(is_argument));
                self.found.add(severity, |severity| {
                    let (name, number) = (read.name(function), block.number());
                    let message = if comes_from_elsewhere {
                        format!("{name} is read, but is missing from the live-ins of bb.{number}. Add it to `liveins:`.")
                    } else {
                        format!("{name} is read, but is never written before and is not a live-in of bb.{number}. Add it to `liveins:`, or mark the use `undef`.")
                    };
                    Diagnostic::new(severity, read.position(function), message)
                        .with_related(Position::start_of(block.line()), format!("bb.{number} starts here."))
                });
            }
        }
    }

    /// A flag is wrong too if the value is needed after its block, though the verifier misses that.
    fn check_block_end(&mut self, claims: &mut Claims) {
        let block = self.function.block(claims.block);
        for place in std::mem::take(&mut claims.ended) {
            let (register, Claim { lanes, ended_by, .. }) =
                (physical_at(place), *claims.get(place));
            let Some(flag) =
                ended_by.filter(|flag| flag.operand(self.function).as_register().is_some())
            else {
                continue;
            };
            let variable: VariableId =
                self.liveness.variables().of_physical(register).next().unwrap_or(VariableId(0));
            let live = self.liveness.lanes_at(variable, Point::after(block.instructions().end - 1))
                & !lanes;
            // Where live-ins are kept, they tell a value from the unused part of a tuple.
            let is_expected = || {
                let mut live_ins = block
                    .successors()
                    .iter()
                    .flat_map(|next| self.function.block(next.block).live_ins());
                live_ins.any(|live_in| {
                    physical_places(live_in.register)
                        .zip(declared_lanes(live_in))
                        .any(|(part, lanes)| part == place && lanes & live != 0)
                })
            };
            if live != 0
                && (claims.unstated != 0 || is_expected())
                && claims.reported_flags.insert(flag)
            {
                self.report_flag_on_live(Severity::Note, flag, variable, live);
            }
        }
    }
}
