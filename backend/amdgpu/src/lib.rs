//! Facts about AMD GPUs: registers, opcodes, processors and occupancy.

mod register;

pub use register::{
    Lanes, PhysicalRegister, RegisterFile, SubRegister, count_registers, lowest_lanes,
};
