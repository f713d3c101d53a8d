//! Runs a function on a wave of eight threads, under its real exec masks. It judges the checker,
//! and so shares nothing with it.
//!
//! Moves, masks and branches do what they do on a GPU. Any other instruction hashes its sources.

use std::hash::BuildHasher;

use mirscope_amdgpu::{Opcode, OpcodeFlags as F, PhysicalRegister, RegisterFile, RegisterMask};
use mirscope_mir::{BlockId, Function, Instruction, OperandKind, Register, RegisterOperand};
use rustc_hash::{FxBuildHasher, FxHashMap};

const THREADS: usize = 8;
const FUEL: usize = 20_000;

/// Stands for the half of a register that nothing has written. No 16-bit result has this value.
const UNDEFINED_HALF: u32 = 0xffff;

/// `None` is undefined. A scalar is the same in all threads.
type Word = [Option<u32>; THREADS];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Register(Register, u32),
    Stack(u32, u32),
}

/// What the outside world sees, or `None` if the function branches on garbage or runs too long.
pub fn run(function: &Function, seed: u32) -> Option<Vec<Option<u32>>> {
    let mut wave = Wave { function, cells: FxHashMap::default(), seen: Vec::new() };
    let scalars = (0..106).map(|index| PhysicalRegister::new(RegisterFile::Sgpr, index, 1));
    let first_value = |register: PhysicalRegister| [Some(hash((seed, register.index()))); THREADS];
    wave.cells.extend(scalars.clone().map(|register| (cell(register), first_value(register))));
    let thread_ids = std::array::from_fn(|thread| Some(hash((seed, thread))));
    wave.cells.insert(cell(PhysicalRegister::new(RegisterFile::Vgpr, 0, 1)), thread_ids);
    wave.set_exec(0b0111_1101);

    let mut index = 0;
    for _ in 0..FUEL {
        let instruction = function.instructions().get(index)?;
        if instruction.is(Opcode::SI_RETURN) {
            let mask = RegisterMask::from_name("csr_amdgpu")?;
            // The input leaves it to the allocator to save the return address around calls.
            for register in scalars.clone().filter(|register| mask.preserves(*register)) {
                let word = if function.is_allocated() {
                    wave.get(cell(register))
                } else {
                    first_value(register)
                };
                wave.seen.push(word[0]);
            }
        }
        if instruction.has(F::RETURN) {
            return Some(wave.seen);
        }
        index =
            wave.step(instruction)?.map_or(index + 1, |to| function.block(to).instructions().start);
    }
    None
}

/// Whether `actual` shows all that is defined in `expected`.
pub fn agrees(expected: &[Option<u32>], actual: &[Option<u32>]) -> bool {
    expected.len() == actual.len()
        && expected
            .iter()
            .zip(actual)
            .all(|(expected, actual)| expected.is_none() || expected == actual)
}

struct Wave<'a> {
    function: &'a Function,
    cells: FxHashMap<Cell, Word>,
    seen: Vec<Option<u32>>,
}

impl Wave<'_> {
    /// Returns the block that it branches to, if it does.
    fn step(&mut self, instruction: &Instruction) -> Option<Option<BlockId>> {
        let name = instruction.opcode()?.name().trim_end_matches("_term");
        let operands = instruction.operands();
        let register = |index: usize| operands[index].as_register();
        let exec = self.get(cell(PhysicalRegister::EXEC_LO))[0]?;
        let source = |index: usize| match operands[index].kind {
            OperandKind::Immediate(value) => {
                [value, value >> 32].map(|word| [Some(word as u32); THREADS]).to_vec()
            }
            _ => register(index).map_or(Vec::new(), |operand| self.read(operand)),
        };
        let mask = |index| source(index)[0][0];
        let words = match name.trim_end_matches("_B32").trim_end_matches("_B64") {
            _ if instruction.has(F::BRANCH) => {
                let is_taken = match name {
                    "S_CBRANCH_EXECZ" => exec == 0,
                    "S_CBRANCH_EXECNZ" => exec != 0,
                    "S_CBRANCH_SCC1" => self.get(cell(PhysicalRegister::SCC))[0]? & 1 == 1,
                    _ => true,
                };
                let OperandKind::Block(number) = operands[0].kind else { return None };
                return Some(self.function.block_numbered(number).filter(|_| is_taken));
            }
            "KILL" | "BUNDLE" => return Some(None),
            "IMPLICIT_DEF" => Vec::new(),
            "COPY" | "S_MOV" | "V_MOV_B32_e32" | "V_ACCVGPR_WRITE_B32_e64" | "EXIT_STRICT_WWM" => {
                source(1)
            }
            "S_AND" => scalar(mask(1)? & mask(2)?),
            "S_OR" => scalar(mask(1)? | mask(2)?),
            "S_XOR" => scalar(mask(1)? ^ mask(2)?),
            "S_ANDN2" => scalar(mask(1)? & !mask(2)?),
            kind @ ("S_AND_SAVEEXEC" | "S_OR_SAVEEXEC" | "ENTER_STRICT_WWM") => {
                let other = mask(1)? & 0xff;
                self.set_exec(if kind == "S_AND_SAVEEXEC" { exec & other } else { exec | other });
                scalar(exec)
            }
            "V_CMP_EQ_U32_e64" => {
                let (salt, word) = (mask(1), source(2)[0]);
                let bits =
                    active(exec).map(|thread| Some((hash((salt, word[thread]?)) & 1) << thread));
                scalar(bits.sum::<Option<u32>>()?)
            }
            "V_READFIRSTLANE" => {
                vec![[active(exec).next().map_or(Some(0), |first| source(1)[0][first]); THREADS]]
            }
            "V_SWAP" => {
                let (first, second) = (source(2), source(3));
                self.write(register(1)?, &second, exec);
                first
            }
            "SI_SPILL_S32_TO_VGPR" | "SI_RESTORE_S32_FROM_VGPR" => {
                let (is_store, lane) =
                    (name.ends_with("TO_VGPR"), operands[2].as_immediate()? as usize);
                let vgpr = register(usize::from(!is_store))?.register;
                let (place, value) = (Cell::Register(vgpr, (lane / THREADS) as u32), mask(1));
                if is_store {
                    self.cells.entry(place).or_default()[lane % THREADS] = value;
                    return Some(None);
                }
                vec![[self.get(place)[lane % THREADS]; THREADS]]
            }
            _ if instruction.has(F::SPILL) => {
                let OperandKind::Stack(slot) = operands[1].kind else { return None };
                let places = (operands[3].as_immediate()? as u32 / 4..)
                    .map(|word| Cell::Stack(slot.id, word));
                if !register(0)?.is_def() {
                    places.zip(source(0)).for_each(|(place, word)| self.put(place, word, exec));
                    return Some(None);
                }
                places.take(32).map(|place| self.get(place)).collect()
            }
            _ => {
                self.compute(instruction, name, exec);
                return Some(None);
            }
        };
        self.write(register(0)?, &words, exec);
        Some(None)
    }

    fn compute(&mut self, instruction: &Instruction, name: &str, exec: u32) {
        let is_state = |operand: &RegisterOperand| {
            [PhysicalRegister::EXEC, PhysicalRegister::MODE]
                .map(Some)
                .contains(&operand.as_physical())
        };
        let operands = || instruction.registers().map(|(_, operand)| operand);
        let sources = operands().filter(|operand| !operand.is_def() && !is_state(operand));
        let sources: Vec<Word> = sources.flat_map(|operand| self.read(operand)).collect();
        if instruction.has(F::MAY_STORE | F::CALL) || name == "S_NOP" {
            self.seen
                .extend(sources.iter().flat_map(|word| active(exec).map(|thread| word[thread])));
        }
        if instruction.has(F::CALL) {
            let mask = RegisterMask::from_name("csr_amdgpu").unwrap();
            for (place, word) in &mut self.cells {
                match place {
                    Cell::Register(Register::Physical(register), _)
                        if !mask.preserves(*register) =>
                    {
                        match register.file() {
                            RegisterFile::Sgpr => *word = [None; THREADS],
                            RegisterFile::Vgpr | RegisterFile::Agpr => {
                                active(exec).for_each(|thread| word[thread] = None)
                            }
                            _ => {}
                        }
                    }
                    _ => {}
                }
            }
        }
        let start = hash(name.replace("_vgprcd", ""));
        let mixed: Word = std::array::from_fn(|thread| {
            sources.iter().try_fold(start, |sum, word| Some(hash((sum, word[thread]?))))
        });
        for result in operands().filter(|operand| operand.is_def()) {
            let count = self.places(result).len();
            let words: Vec<_> =
                (0..count).map(|lane| mixed.map(|sum| Some(hash((sum?, lane))))).collect();
            self.write(result, &words, exec);
        }
    }

    fn places(&self, operand: &RegisterOperand) -> Vec<Cell> {
        let count = self.function.operand_bits(operand).unwrap_or(0).div_ceil(32);
        let first = operand.sub_register.map_or(0, |part| part.index().into());
        let place = |lane: u32| match operand.as_physical() {
            Some(whole) => {
                cell(PhysicalRegister::new(whole.file(), whole.index() + lane as u16, 1))
            }
            None => Cell::Register(operand.register, first + lane),
        };
        (0..count).map(place).collect()
    }

    fn read(&self, operand: &RegisterOperand) -> Vec<Word> {
        let word = |place| if operand.is_undef() { [None; THREADS] } else { self.get(place) };
        let part = |value: Option<u32>| match self.shift_of_half(operand) {
            Some(shift) => Some(value? >> shift & 0xffff).filter(|&half| half != UNDEFINED_HALF),
            None => value,
        };
        self.places(operand).into_iter().map(|place| word(place).map(part)).collect()
    }

    /// The bit at which a 16-bit operand starts.
    fn shift_of_half(&self, operand: &RegisterOperand) -> Option<u32> {
        let is_high =
            operand.as_physical().is_some_and(|register| register.halves().start % 2 == 1);
        (self.function.operand_bits(operand) == Some(16)).then_some(16 * u32::from(is_high))
    }

    fn write(&mut self, operand: &RegisterOperand, words: &[Word], exec: u32) {
        let is_scalar = match operand.register {
            Register::Virtual(id) => self.function.constraint_name(id).unwrap().starts_with('s'),
            _ => !matches!(
                operand.as_physical().unwrap().file(),
                RegisterFile::Vgpr | RegisterFile::Agpr
            ),
        };
        for (lane, place) in self.places(operand).into_iter().enumerate() {
            let mut word = words.get(lane).copied().unwrap_or_default();
            if let Some(shift) = self.shift_of_half(operand) {
                for (value, old) in word.iter_mut().zip(self.get(place)) {
                    let half = value.map_or(UNDEFINED_HALF, |value| value & 0x7fff);
                    *value = Some(old.unwrap_or(!0) & !(0xffff << shift) | half << shift);
                }
            }
            self.put(place, word, if is_scalar { u32::MAX } else { exec });
        }
    }

    fn get(&self, place: Cell) -> Word {
        self.cells.get(&place).copied().unwrap_or_default()
    }

    fn put(&mut self, place: Cell, word: Word, exec: u32) {
        let old = self.cells.entry(place).or_default();
        active(exec).for_each(|thread| old[thread] = word[thread]);
    }

    fn set_exec(&mut self, exec: u32) {
        self.cells.extend(
            [PhysicalRegister::EXEC_LO, PhysicalRegister::EXEC_HI]
                .map(cell)
                .into_iter()
                .zip(scalar(exec)),
        );
    }
}

fn cell(register: PhysicalRegister) -> Cell {
    Cell::Register(register.into(), 0)
}

fn scalar(mask: u32) -> Vec<Word> {
    vec![[Some(mask); THREADS], [Some(0); THREADS]]
}

fn active(exec: u32) -> impl Iterator<Item = usize> {
    (0..THREADS).filter(move |thread| exec >> thread & 1 == 1)
}

fn hash(value: impl std::hash::Hash) -> u32 {
    fastrand::Rng::with_seed(FxBuildHasher.hash_one(value)).u32(..)
}
