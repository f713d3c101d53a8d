//! Reads the registers and numbers of assembly.

use mirscope_amdgpu::{PhysicalRegister, RegisterFile, SubRegister};
use rustc_hash::FxHashMap;

use crate::diagnostic::excerpt;

/// The values that `.set` has given to names. Hand-written kernels number their registers so.
#[derive(Default)]
pub struct Symbols(FxHashMap<String, i64>);

impl Symbols {
    /// Does nothing if `expression` cannot be worked out.
    pub fn define(&mut self, name: &str, expression: &str) {
        if let Some(value) = self.evaluate(expression) {
            self.0.insert(name.to_owned(), value);
        }
    }

    /// Works out sums of products of numbers and names.
    pub fn evaluate(&self, expression: &str) -> Option<i64> {
        let factor = |word: &str| number(word.trim()).or_else(|| self.0.get(word.trim()).copied());
        let (mut sum, mut sign) = (0_i64, 1);
        for term in expression.split_inclusive(['+', '-']) {
            let product = term.trim_end_matches(['+', '-']);
            if !product.trim().is_empty() {
                let product = product
                    .split('*')
                    .try_fold(sign, |product: i64, word| product.checked_mul(factor(word)?))?;
                (sum, sign) = (sum.checked_add(product)?, 1);
            }
            sign *= if term.ends_with('-') { -1 } else { 1 };
        }
        (!expression.trim().is_empty()).then_some(sum)
    }

    /// `Err` for what is written as a register but is none, and `Ok(None)` for anything else.
    pub fn register(&self, word: &str) -> Result<Option<PhysicalRegister>, String> {
        let word =
            word.split_once("/*").map_or(word, |(_, real)| real.split("*/").next().unwrap_or(real));
        let wrappers = ["-", "|", "neg(", "abs(", "sext("];
        let bare = wrappers
            .iter()
            .cycle()
            .take(2 * wrappers.len())
            .fold(word, |word, prefix| word.strip_prefix(prefix).unwrap_or(word));
        let bare = bare.trim_end_matches(['|', ')']);
        let (name, half) = match bare.rsplit_once('.') {
            Some((name, "l")) => (name, Some(SubRegister::LO16)),
            Some((name, "h")) => (name, Some(SubRegister::HI16)),
            _ => (bare, None),
        };

        use RegisterFile::*;
        let files = [("v", Vgpr), ("s", Sgpr), ("a", Agpr), ("acc", Agpr), ("ttmp", Ttmp)];
        let is_numbered = |rest: &&str| {
            rest.starts_with('[')
                || !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit())
        };
        let Some((numbers, file)) = files.iter().find_map(|(prefix, file)| {
            Some((name.strip_prefix(prefix).filter(is_numbered)?, *file))
        }) else {
            return Ok(special_register(name));
        };
        let numbers = numbers.trim_matches(['[', ']']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        let index =
            |text| u16::try_from(self.evaluate(text)?).ok().filter(|index| *index < file.size());
        let (first, last) = index(first)
            .zip(index(last))
            .filter(|(first, last)| (*first..first + 32).contains(last))
            .ok_or_else(|| format!("`{}` is not a register that AMD GPUs have.", excerpt(name)))?;
        let whole = PhysicalRegister::new(file, first, (last - first + 1) as u8);
        Ok(Some(half.and_then(|half| whole.sub_register(half)).unwrap_or(whole)))
    }

    /// The value of an operand that is no register. Text such as `vmcnt(0)` is 0.
    pub(super) fn immediate(&self, word: &str) -> i64 {
        const HARDWARE_REGISTERS: [&str; 4] = ["MODE", "STATUS", "TRAPSTS", "HW_ID"];
        if let Some(fields) = word.strip_prefix("hwreg(") {
            let name = fields.split([',', ')']).next().unwrap_or(fields).to_ascii_uppercase();
            let known = (1..)
                .zip(HARDWARE_REGISTERS)
                .find(|(_, known)| name.strip_prefix("HW_REG_") == Some(known));
            return known.map(|(id, _)| id).or_else(|| number(&name)).unwrap_or(0);
        }
        let float = || Some(i64::from(word.parse::<f32>().ok()?.to_bits() as i32));
        self.evaluate(word).or_else(float).unwrap_or(0)
    }
}

fn special_register(name: &str) -> Option<PhysicalRegister> {
    match name {
        "null" => Some(PhysicalRegister::SGPR_NULL),
        "flat_scratch" => Some(PhysicalRegister::FLAT_SCR),
        "flat_scratch_lo" => PhysicalRegister::FLAT_SCR.sub_register(SubRegister::new(0, 1)),
        "flat_scratch_hi" => PhysicalRegister::FLAT_SCR.sub_register(SubRegister::new(1, 1)),
        _ if name.starts_with(|first: char| first.is_ascii_lowercase()) => {
            PhysicalRegister::from_name(name)
        }
        _ => None,
    }
}

fn number(word: &str) -> Option<i64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
        None => word.parse().ok(),
    }
}
