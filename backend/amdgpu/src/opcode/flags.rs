//! The properties and instruction formats of opcodes.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct OpcodeFlags: u64 {
        /// One that every target has, such as `COPY` or `G_ADD`.
        const TARGET_INDEPENDENT = 1 << 0;
        /// A GlobalISel opcode that has yet to be selected.
        const GENERIC = 1 << 1;
        const VARIADIC = 1 << 2;
        const BRANCH = 1 << 3;
        const INDIRECT_BRANCH = 1 << 4;
        /// Control never reaches the next instruction.
        const BARRIER = 1 << 5;
        const TERMINATOR = 1 << 6;
        const RETURN = 1 << 7;
        const CALL = 1 << 8;
        /// Emits no code.
        const META = 1 << 9;
        const MAY_LOAD = 1 << 10;
        const MAY_STORE = 1 << 11;
        const SIDE_EFFECTS = 1 << 12;
        const COMMUTABLE = 1 << 13;
        const MOVE_IMMEDIATE = 1 << 14;
        const MOVE_REGISTER = 1 << 15;
        const REMATERIALIZABLE = 1 << 16;
        const CONVERGENT = 1 << 17;
        const CONVERTIBLE_TO_THREE_ADDRESS = 1 << 18;
        const MAY_RAISE_FP_EXCEPTION = 1 << 19;
        const SALU = 1 << 20;
        const VALU = 1 << 21;
        const SOP1 = 1 << 22;
        const SOP2 = 1 << 23;
        const SOPC = 1 << 24;
        const SOPK = 1 << 25;
        const SOPP = 1 << 26;
        const VOP1 = 1 << 27;
        const VOP2 = 1 << 28;
        const VOPC = 1 << 29;
        const VOP3 = 1 << 30;
        const VOP3P = 1 << 31;
        const VINTRP = 1 << 32;
        const SDWA = 1 << 33;
        const DPP = 1 << 34;
        const TRANS = 1 << 35;
        const MUBUF = 1 << 36;
        const MTBUF = 1 << 37;
        const SMEM = 1 << 38;
        const MIMG = 1 << 39;
        const VIMAGE = 1 << 40;
        const VSAMPLE = 1 << 41;
        const EXP = 1 << 42;
        const FLAT = 1 << 43;
        const DS = 1 << 44;
        const SPILL = 1 << 45;
        const LDSDIR = 1 << 46;
        const VINTERP = 1 << 47;
        const LGKM_COUNT = 1 << 48;
        const VOP3_OPSEL = 1 << 49;
        const PACKED = 1 << 50;
        const FLAT_GLOBAL = 1 << 51;
        const FLAT_SCRATCH = 1 << 52;
        const ATOMIC = 1 << 53;
        const FP_ATOMIC = 1 << 54;
        /// MFMA, SMFMAC, and the reads and writes of AGPRs.
        const MAI = 1 << 55;
        const DOT = 1 << 56;
        const WMMA = 1 << 57;
        const SWMMAC = 1 << 58;
        /// The tied source only supplies the half of the result that is not written.
        const TIED_SOURCE_NOT_READ = 1 << 59;
        const GWS = 1 << 60;
        /// A double-precision MFMA.
        const DGEMM = 1 << 61;
        /// An MFMA that runs on the XDL unit of gfx942 and gfx950.
        const GFX940_XDL = 1 << 62;
        /// A WMMA that runs on the XDL unit of gfx1250.
        const WMMA_XDL = 1 << 63;
    }
}
