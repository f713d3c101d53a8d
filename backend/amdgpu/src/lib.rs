//! Facts about AMD GPUs: registers, opcodes, processors and occupancy.
