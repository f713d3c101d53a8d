//! Control flow, liveness and register pressure of machine functions.
