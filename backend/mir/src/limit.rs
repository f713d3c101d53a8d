//! How large a text and its functions may be. docs/inputs.md lists the limits for users.

const REFUSAL: &str = "This is past mirscope's limit of";

/// The most that there may be of something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub most: usize,
    /// What is counted and where, such as `blocks in a function`.
    what: &'static str,
}

impl Limit {
    pub const LINES: Self = Self::new(8_000_000, "lines");
    /// They bound the number of operands, of YAML's nodes and of a pattern's pieces.
    pub const SEPARATORS: Self = Self::new(64_000_000, "commas and opening brackets");
    pub const CODE_LINES: Self = Self::new(2_000_000, "lines of code");
    pub const CODE_SEPARATORS: Self = Self::new(16_000_000, "commas and opening brackets in code");
    /// Its comments can be code too, and each of its configurations is read on its own.
    pub const EXCERPT_LINES: Self = Self::new(1_000_000, "lines in an excerpt or a diff");
    /// Each printing of a dump counts.
    pub const FUNCTIONS: Self = Self::new(100_000, "functions in a file");
    pub const INSTRUCTIONS: Self = Self::new(500_000, "instructions in a function");
    pub const BLOCKS: Self = Self::new(250_000, "blocks in a function");
    pub const REGISTERS: Self = Self::new(1_000_000, "virtual registers in a function");
    pub const OPERANDS: Self = Self::new(4_000_000, "operands in a function");
    /// An operand's index has 16 bits, and implied operands are added to those of the text.
    pub const OPERANDS_OF_ONE: Self = Self::new(65_000, "operands in an instruction");
    pub const YAML_BYTES: Self = Self::new(8_000_000, "bytes in one key of a function's header");
    pub const NESTING: Self = Self::new(512, "levels of nesting in YAML");

    pub const fn new(most: usize, what: &'static str) -> Self {
        Self { most, what }
    }

    /// Gives the limit back if `count` is past it.
    pub fn check(self, count: usize) -> Result<(), Self> {
        if count <= self.most { Ok(()) } else { Err(self) }
    }

    /// A sentence that names it.
    pub fn refusal(self) -> String {
        let digits = self.most.to_string();
        let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
        let most = groups.collect::<Vec<_>>().join(",");
        format!("{REFUSAL} {most} {}.", self.what)
    }

    pub fn is_refusal(message: &str) -> bool {
        message.starts_with(REFUSAL)
    }
}
