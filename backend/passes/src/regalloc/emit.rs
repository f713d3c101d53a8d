//! Turns moves into instructions.

use mirscope_amdgpu::{Opcode, PhysicalRegister, RegisterFile};
use mirscope_analysis::Point;
use mirscope_mir::{Function, Instruction, Operand, OperandKind, RegisterFlags, Span, StackSlot};
use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::problem::Family;
use super::register_set::{pair, register_at};
use super::sequence::Move;
use super::transfers::Spot;

pub struct Emitter<'a> {
    function: &'a mut Function,
    block: Vec<Instruction>,
    /// For each instruction so far, the index of the input's that it is.
    pub origins: Vec<Option<u32>>,
    machine: &'a Machine,
    sgpr_holders: &'a [u16],
    /// The stack object of each slot, with the memory operands of a store and of a load.
    objects: FxHashMap<u32, (StackSlot, [Span; 2])>,
    /// The last instruction, if it is a 32-bit copy that the next one could widen.
    open_copy: Option<(u32, PhysicalRegister, PhysicalRegister)>,
}

impl<'a> Emitter<'a> {
    pub fn new(function: &'a mut Function, machine: &'a Machine, sgpr_holders: &'a [u16]) -> Self {
        Self {
            function,
            machine,
            sgpr_holders,
            objects: FxHashMap::default(),
            open_copy: None,
            block: Vec::new(),
            origins: Vec::new(),
        }
    }

    pub fn push(&mut self, instruction: Instruction, origin: Option<u32>) {
        self.block.push(instruction);
        self.origins.push(origin);
        self.open_copy = None;
    }

    pub fn next_point(&self) -> Point {
        Point::before(self.origins.len())
    }

    /// The number of the stack object of each slot so far.
    pub fn stack_objects(&self) -> FxHashMap<u32, u32> {
        self.objects.iter().map(|(&slot, (object, _))| (slot, object.id)).collect()
    }

    pub fn take_block(&mut self) -> Vec<Instruction> {
        self.open_copy = None;
        std::mem::take(&mut self.block)
    }

    pub fn define_holders(&mut self) {
        for &holder in self.sgpr_holders {
            let holder = PhysicalRegister::new(RegisterFile::Vgpr, holder, 1);
            self.push(Instruction::new(Opcode::IMPLICIT_DEF, [written(holder)]), None);
        }
    }

    /// `origin` is the instruction that the move is made for.
    pub fn emit(&mut self, family: Family, each: Move, origin: Option<&Instruction>) {
        let register = |spot| match spot {
            Spot::Register(place, number) => Some(register_at(family.file(place)?, number, 1)),
            _ => None,
        };
        let open_copy = self.open_copy.take();
        let instruction = match (register(each.from), register(each.to), each.from, each.to) {
            (Some(from), Some(to), ..) if each.swaps => {
                let operands = [written(to), written(from), read(from), read(to)];
                Instruction::new(Opcode::V_SWAP_B32, operands)
            }
            (Some(mut from), Some(mut to), ..) => {
                let open_copy =
                    open_copy.filter(|&(step, ..)| step == each.step && from.file() == to.file());
                match open_copy
                    .and_then(|(_, low_from, low_to)| pair(low_from, from).zip(pair(low_to, to)))
                {
                    Some(pairs) => {
                        (from, to) = pairs;
                        self.block.pop();
                        self.origins.pop();
                    }
                    None => self.open_copy = Some((each.step, from, to)),
                }
                Instruction::new(Opcode::COPY, [written(to), read(from)])
            }
            (Some(from), _, _, Spot::Memory(slot)) => self.store(from, slot),
            (_, Some(to), Spot::Memory(slot), _) => self.load(to, slot),
            (_, Some(to), Spot::Constant(value), _) => {
                let opcode = match to.file() {
                    RegisterFile::Sgpr | RegisterFile::Special => Opcode::S_MOV_B32,
                    RegisterFile::Agpr => Opcode::V_ACCVGPR_WRITE_B32_e64,
                    _ => Opcode::V_MOV_B32_e32,
                };
                Instruction::new(opcode, [written(to), Operand::immediate(value.into())])
            }
            (_, Some(to), ..) => Instruction::new(Opcode::IMPLICIT_DEF, [written(to)]),
            (_, None, ..) => return,
        };
        self.origins.push(None);
        self.block.push(match origin {
            Some(origin) => instruction.at(origin),
            None => instruction,
        });
    }

    fn store(&mut self, from: PhysicalRegister, slot: u32) -> Instruction {
        match from.file() {
            RegisterFile::Sgpr | RegisterFile::Special => {
                let (holder, lane) = self.lane_of(slot);
                let operands = [written(holder), read(from), lane, read(holder)];
                Instruction::new(Opcode::SI_SPILL_S32_TO_VGPR, operands)
            }
            RegisterFile::Agpr => self.access(Opcode::SI_SPILL_A32_SAVE, read(from), slot),
            _ => self.access(Opcode::SI_SPILL_V32_SAVE, read(from), slot),
        }
    }

    fn load(&mut self, to: PhysicalRegister, slot: u32) -> Instruction {
        match to.file() {
            RegisterFile::Sgpr | RegisterFile::Special => {
                let (holder, lane) = self.lane_of(slot);
                Instruction::new(
                    Opcode::SI_RESTORE_S32_FROM_VGPR,
                    [written(to), read(holder), lane],
                )
            }
            RegisterFile::Agpr => self.access(Opcode::SI_SPILL_A32_RESTORE, written(to), slot),
            _ => self.access(Opcode::SI_SPILL_V32_RESTORE, written(to), slot),
        }
    }

    fn lane_of(&self, slot: u32) -> (PhysicalRegister, Operand) {
        let lanes = self.machine.subtarget.wave_size.lanes();
        let holder = PhysicalRegister::new(
            RegisterFile::Vgpr,
            self.sgpr_holders[(slot / lanes) as usize],
            1,
        );
        (holder, Operand::immediate((slot % lanes).into()))
    }

    fn access(&mut self, opcode: Opcode, data: Operand, slot: u32) -> Instruction {
        let (object, memory) = *self.objects.entry(slot).or_insert_with(|| {
            let object = self.function.add_spill_slot(4, 4, false);
            let texts = ["store (s32) into", "load (s32) from"]
                .map(|verb| format!("({verb} {object}, addrspace 5)"));
            (object, texts.map(|text| self.function.add_text(&text)))
        });
        let stack_pointer = Operand::register(self.machine.stack_pointer, RegisterFlags::empty());
        let operands =
            [data, OperandKind::Stack(object).into(), stack_pointer, Operand::immediate(0)];
        let mut instruction = Instruction::new(opcode, operands);
        instruction.set_memory_operands(memory[opcode.explicit_defs()]);
        instruction
    }
}

fn read(register: PhysicalRegister) -> Operand {
    Operand::register(register, RegisterFlags::empty())
}

fn written(register: PhysicalRegister) -> Operand {
    Operand::register(register, RegisterFlags::DEF)
}
