//! A map whose keys are LLVM's handles.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// Keeps neighbours in LLVM's memory close together. Import walks that memory in order, and with a hash that
/// scattered them it would miss the cache once for each instruction of a large function.
pub(crate) type HandleMap<K, V> = HashMap<K, V, BuildHasherDefault<AddressHasher>>;

#[derive(Default)]
pub(crate) struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().rev().fold(self.0, |address, &byte| address << 8 | u64::from(byte));
    }

    fn write_usize(&mut self, address: usize) {
        self.0 = address as u64;
    }

    /// The low bits choose a slot, and the top seven tell apart the keys that meet there.
    fn finish(&self) -> u64 {
        let scattered = self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((self.0 >> 4) + (self.0 >> 16)) ^ (scattered >> 57 << 57)
    }
}
