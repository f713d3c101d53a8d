//! What a function that did not come from a whole `.mir` file has to say about itself.

/// All empty for a function of a `.mir` file. It stays with the function through passes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    /// For a dump, the point at which it was printed, such as `After greedy (VGPRs)`.
    pub stage: Option<String>,
    /// For output that was rebuilt from CHECK lines, whose it is, such as `GCN,WAVE32`.
    pub configuration: Option<String>,
    /// The GPU that the form names outside any IR attribute, as `.amdgcn_target` does.
    pub gpu: Option<String>,
    /// Whether the form only lets `gpu` be guessed, as the mnemonics of a disassembly do.
    pub gpu_is_guess: bool,
    /// Its instructions are shown as assembly. The model has their registers, but only some of
    /// their modifiers, so it cannot be written as MIR.
    pub is_assembly: bool,
    /// The features that go with `gpu`, as `-mattr` writes them.
    pub features: String,
    /// Sentences about what the text leaves out and was taken for granted.
    pub assumptions: Vec<String>,
    /// A sentence that says why this is only a part of the function. It then has no figures.
    pub partial: Option<String>,
}
