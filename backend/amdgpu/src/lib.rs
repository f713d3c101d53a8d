//! Facts about AMD GPUs: registers, opcodes, processors and occupancy.

mod register;

pub use register::{
    Lanes, PhysicalRegister, RegisterFile, SubRegister, count_registers, lowest_lanes,
};

mod gpu;
mod occupancy;
mod subtarget;

pub use gpu::{Family, Generation, Gpu, UnknownGpu, UnknownWaveSize, WaveSize};
pub use occupancy::{
    Budget, CallingConvention, FunctionLimits, Limit, Limiter, NextStep, Occupancy, OccupancyStep,
    Reduction, RegisterCounts, Resources,
};
pub use subtarget::Subtarget;
