//! The RUN lines of LLVM's lit tests.
