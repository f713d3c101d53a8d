//! Lets the two sides of a `COPY` share their lanes while both are live.
//!
//! Code in SSA form is full of such copies: a part taken out of a tuple that lives on, or a loop's
//! result that also goes round again. [`super::webs`] coalesces the copies whose source dies.

use mirscope_amdgpu::{Lanes, Opcode, RegisterClass, lowest_lanes};
use mirscope_analysis::{Groups, Liveness, Point, VariableId};
use mirscope_mir::{Function, Instruction, RegisterOperand, VirtualId};

use super::constraints::first_file;
use super::shapes::has_two_operands;
use crate::Interrupt;

/// Checking a group costs the square of its size.
const MOST_MEMBERS: usize = 80;

pub struct Aliases {
    /// For each register, the one whose lanes it uses, and from which lane up.
    hosts: Vec<(VirtualId, u8)>,
    /// For each host, the lanes that others use too.
    shared: Vec<Lanes>,
}

impl Aliases {
    pub fn none(function: &Function) -> Self {
        let count = function.virtuals().len();
        Self {
            hosts: (0..count as u32).map(|id| (VirtualId(id), 0)).collect(),
            shared: vec![0; count],
        }
    }

    /// Registers for which `is_apart` holds share nothing.
    pub fn find(
        function: &Function,
        liveness: &Liveness,
        is_apart: &[bool],
        interrupt: &Interrupt,
    ) -> Self {
        let mut defs = Vec::new();
        for (index, instruction) in function.instructions().iter().enumerate() {
            let written = instruction.registers().filter(|(_, operand)| operand.is_def());
            defs.extend(
                written
                    .filter_map(|(_, operand)| Some((operand.as_virtual()?.0, (index, *operand)))),
            );
        }
        let mut finder = Finder {
            function,
            liveness,
            defs: Groups::new(function.virtuals().len(), &defs),
            guests: vec![Vec::new(); function.virtuals().len()],
            aliases: Self::none(function),
        };
        for (index, instruction) in function.instructions().iter().enumerate() {
            interrupt.poll();
            if let Some([to, from]) = copied(function, instruction)
                && !is_apart[to.id.index()]
                && !is_apart[from.id.index()]
                && liveness.lanes_at(VariableId(from.id.0), Point::after(index)) & from.lanes != 0
            {
                finder.try_to_join([to, from]);
            }
        }
        finder.aliases
    }

    pub fn host(&self, id: VirtualId) -> (VirtualId, u8) {
        self.hosts[id.index()]
    }

    pub fn is_shared(&self, id: VirtualId, lane: u32) -> bool {
        let (host, offset) = self.host(id);
        self.shared[host.index()] >> (2 * (lane + u32::from(offset))) & 1 == 1
    }

    /// The host of `part` and the lane of the host at which it starts.
    fn position(&self, part: Part) -> (VirtualId, u32) {
        let (host, offset) = self.host(part.id);
        (host, u32::from(offset) + part.lanes.trailing_zeros() / 2)
    }
}

#[derive(Clone, Copy)]
struct Part {
    id: VirtualId,
    class: RegisterClass,
    lanes: Lanes,
}

fn part(function: &Function, operand: &RegisterOperand) -> Option<Part> {
    let id = operand.as_virtual()?;
    let class = function.virtual_register(id).class()?;
    let lanes = operand.sub_register.map_or(lowest_lanes(class.bits() / 16), |part| part.lanes());
    Some(Part { id, class, lanes })
}

/// The destination and the source of a plain copy of whole lanes within one file.
fn copied(function: &Function, instruction: &Instruction) -> Option<[Part; 2]> {
    if !instruction.is(Opcode::COPY) || instruction.is_bundled() || !has_two_operands(instruction) {
        return None;
    }
    let [to, from] =
        [0, 1].map(|index| part(function, instruction.operands()[index].as_register()?));
    let (to, from) = (to?, from?);
    let is_plain = first_file(to.class) == first_file(from.class)
        && to.lanes.count_ones() == from.lanes.count_ones()
        && to.lanes.count_ones() > 1;
    is_plain.then_some([to, from])
}

struct Finder<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    defs: Groups<(usize, RegisterOperand)>,
    guests: Vec<Vec<VirtualId>>,
    aliases: Aliases,
}

impl Finder<'_> {
    fn try_to_join(&mut self, parts: [Part; 2]) -> Option<()> {
        let class = |id: VirtualId| self.function.virtual_register(id).class();
        let mut ends = parts.map(|part| self.aliases.position(part));
        ends.sort_by_key(|&(host, _)| class(host).map(RegisterClass::bits));
        let [(guest, guest_lane), (host, host_lane)] = ends;
        let (narrow, wide) = (class(guest)?, class(host)?);
        let offset = host_lane.checked_sub(guest_lane)?;
        let [arriving, present] =
            [guest, host].map(|id| [&[id], &self.guests[id.index()][..]].concat());
        let fits = guest != host
            && 32 * offset + narrow.bits() <= wide.bits()
            && offset.is_multiple_of(narrow.alignment().into())
            && narrow.alignment() <= wide.alignment()
            && arriving.len() + present.len() <= MOST_MEMBERS;
        if !fits {
            return None;
        }
        let before: Vec<_> = arriving.iter().map(|&id| self.aliases.host(id)).collect();
        for (id, (_, lane)) in arriving.iter().zip(&before) {
            self.aliases.hosts[id.index()] = (host, lane + offset as u8);
        }
        if self.overwrites(&arriving, &present) || self.overwrites(&present, &arriving) {
            arriving.iter().zip(before).for_each(|(id, old)| self.aliases.hosts[id.index()] = old);
            return None;
        }
        self.aliases.shared[host.index()] |= lowest_lanes(narrow.bits() / 16) << (2 * offset);
        self.guests[host.index()].extend(arriving);
        Some(())
    }

    /// Whether a def of one of `writers` changes a lane that one of `others` still needs.
    fn overwrites(&self, writers: &[VirtualId], others: &[VirtualId]) -> bool {
        let in_host = |id: VirtualId, lanes: Lanes| lanes << (2 * self.aliases.host(id).1);
        writers.iter().flat_map(|id| self.defs.get(id.index())).any(|&(index, def)| {
            let instructions = self.function.instructions();
            let stays =
                |[to, from]: [Part; 2]| self.aliases.position(to) == self.aliases.position(from);
            if copied(self.function, &instructions[index]).is_some_and(stays) {
                return false;
            }
            let written = part(self.function, &def).map_or(0, |part| in_host(part.id, part.lanes));
            let step = self.liveness.step_of(index);
            let is_early = def.is_early_clobber() || instructions[index].is_bundled();
            others.iter().any(|&other| {
                let live_at = |point| self.liveness.lanes_at(VariableId(other.0), point);
                let also_written =
                    self.defs.get(other.index()).binary_search_by_key(&index, |def| def.0).is_ok();
                let live = live_at(Point::after(step))
                    | if is_early { live_at(Point::before(step)) } else { 0 };
                also_written || in_host(other, live) & written != 0
            })
        })
    }
}
