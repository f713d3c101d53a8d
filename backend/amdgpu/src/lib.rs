//! Facts about AMD GPUs: registers, opcodes, processors and occupancy.

mod inline_constant;
mod name_index;
mod opcode;
mod register;
mod register_class;
mod register_mask;
mod register_run;
mod sub_register_number;

pub use opcode::{
    HardwareMode, Opcode, OpcodeFlags, OperandFacts, OperandName, OperandType, ValueType,
};
pub use register::{
    Lanes, PhysicalRegister, RegisterFile, SubRegister, count_registers, lowest_lanes,
};

mod gpu;
mod matrix;
mod occupancy;
mod subtarget;
mod syntax;

pub use gpu::{Family, Generation, Gpu, UnknownGpu, UnknownWaveSize, WaveSize};
pub use matrix::{
    ElementType, Layout, LayoutError, Matrix, MatrixInstruction, MatrixKind, MatrixModifiers,
    Placement,
};
pub use occupancy::{
    Budget, CallingConvention, FunctionLimits, Limit, Limiter, NextStep, Occupancy, OccupancyStep,
    Reduction, RegisterCounts, Resources,
};
pub use register_class::RegisterClass;
pub use register_mask::RegisterMask;
pub use subtarget::Subtarget;
pub use syntax::{Place, Syntax};
