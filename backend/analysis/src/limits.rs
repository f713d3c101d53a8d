//! What a function's own text says about its budget.

use mirscope_amdgpu::{CallingConvention, FunctionLimits};
use mirscope_mir::Function;

/// Its calling convention, attributes and static LDS.
pub fn function_limits(function: &Function) -> FunctionLimits {
    let ir = function.ir();
    let calling_convention = match ir.and_then(|ir| ir.calling_convention.as_deref()) {
        Some(keyword) => CallingConvention::from_keyword(keyword),
        None if ir.is_none() && function.info("isEntryFunction") == Some("true") => {
            CallingConvention::Kernel
        }
        None => CallingConvention::Callable,
    };
    FunctionLimits {
        calling_convention,
        is_hsa: function.triple().is_some_and(|triple| triple.contains("amdhsa")),
        attributes: ir.map_or(Vec::new(), |ir| ir.attributes.to_vec()),
        lds_bytes: function.info("ldsSize").and_then(|bytes| bytes.parse().ok()).unwrap_or(0),
    }
}
