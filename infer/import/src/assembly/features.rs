//! Marks the functions that a program for x86 calls only if the processor has some feature, such as AVX2.
//!
//! Such a function is compiled for more features than the entry points are, in a program that asks what there is.

use spv_infer_ir::{Metadata, Module};

use crate::llvm::Val;
use crate::{Importer, text};

/// The kind of metadata that lists those of a function's features that `cpuid` does not report.
pub const MISSING_FEATURE: &str = "missing-feature";

const BASELINE: [&str; 7] = ["+cmov", "+cx8", "+fxsr", "+mmx", "+sse", "+sse2", "+x87"];

/// Where `__builtin_cpu_supports` and Rust's `is_x86_feature_detected!` keep their answers, by a part of the name.
const ANSWERS: [&str; 3] = ["__cpu_model", "__cpu_features2", "std_detect"];

fn features(function: Val) -> Vec<String> {
    let list = text(function.text_attribute("target-features").unwrap_or_default());
    list.split(',').filter(|feature| feature.starts_with('+')).map(str::to_owned).collect()
}

impl Importer<'_> {
    pub(crate) fn mark_missing_features(&self, module: &mut Module, entries: &[Val]) {
        let is_answer = |name: &str| ANSWERS.iter().any(|part| name.contains(part));
        if !self.asks_for_features && !module.globals.values().any(|global| is_answer(&global.name)) {
            return;
        }
        let mut assumed: Vec<String> = entries.iter().flat_map(|&entry| features(entry)).collect();
        assumed.extend(BASELINE.map(String::from));
        for (&source, &id) in &self.functions {
            let missing = features(source).into_iter().filter(|feature| !assumed.contains(feature));
            let names: Vec<String> = missing.map(|feature| feature[1..].to_owned()).collect();
            if !names.is_empty() {
                module.functions[id].metadata.push((MISSING_FEATURE, Metadata::Text(names.join(", ").into())));
            }
        }
    }
}
