//! What a user can ask about a matrix instruction's layout.

use mirscope_amdgpu::{Gpu, Matrix, MatrixModifiers, WaveSize};
use mirscope_report::layout::{LayoutReport, LayoutRequestError};
use schemars::JsonSchema;
use serde::Deserialize;

/// The same names serve as options and in queries.
#[derive(Clone, Copy, clap::Args, Deserialize, JsonSchema)]
pub struct LayoutOptions {
    /// The GPU, such as gfx942
    #[arg(long, value_name = "GPU")]
    mcpu: Gpu,
    /// The operand; K is the sparsity index [default: all]
    #[arg(long, value_name = "A|B|C|D|K")]
    matrix: Option<Matrix>,
    /// Lanes in a wave [default: the GPU's own]
    #[arg(long, value_name = "32|64")]
    wave: Option<WaveSize>,
    /// Share one A among 2^N blocks; for F8F6F4, the format of A
    #[arg(long, value_name = "N")]
    cbsz: Option<u32>,
    /// The block whose A is shared; for SMFMAC, the set of indices
    #[arg(long, value_name = "N")]
    abid: Option<u32>,
    /// The lanes that B is read from; for F64, negation; for F8F6F4, the format of B
    #[arg(long, value_name = "N")]
    blgp: Option<u32>,
    /// On gfx11, 4 puts a 16-bit C and D in the high halves; on gfx12, the set of indices
    #[arg(long, value_name = "N")]
    opsel: Option<u32>,
    /// For WMMA, one bit each to negate the low halves of A and B, and C
    #[arg(long, value_name = "N")]
    neg: Option<u32>,
    /// The same for the high halves; the third bit takes the absolute value of C
    #[arg(long, value_name = "N")]
    neg_hi: Option<u32>,
}

impl LayoutOptions {
    pub fn report(self, opcode: &str) -> Result<LayoutReport, LayoutRequestError> {
        let fields = [self.cbsz, self.abid, self.blgp, self.opsel, self.neg, self.neg_hi];
        let [cbsz, abid, blgp, opsel, neg, neg_hi] = fields.map(Option::unwrap_or_default);
        let modifiers = MatrixModifiers { cbsz, abid, blgp, opsel, neg, neg_hi };
        LayoutReport::new(opcode, self.mcpu, self.wave, self.matrix, modifiers)
    }
}

#[derive(Clone, Copy, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LayoutFormat {
    Text,
    Csv,
    Json,
    Svg,
    Png,
}
