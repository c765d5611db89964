//! Lowerings and the SPIR-V emitter.
