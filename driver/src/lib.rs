//! Compiles LLVM IR to SPIR-V.
