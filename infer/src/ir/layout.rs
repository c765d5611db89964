//! The module's own data layout, for the types that lowerings make up.

/// Size and alignment in bytes. The size includes tail padding, so it is also an array's stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

impl Layout {
    pub(super) fn padded(bytes: u64, align: u64) -> Self {
        Self { size: bytes.next_multiple_of(align), align }
    }
}

/// Alignments are `(bits, bytes)`, sorted by width.
#[derive(Clone, Debug)]
pub struct DataLayout {
    pub pointer_bits: u32,
    pub(super) pointer_align: u64,
    pub(super) integers: Vec<(u32, u64)>,
    pub(super) floats: Vec<(u32, u64)>,
    pub(super) vectors: Vec<(u32, u64)>,
}

impl DataLayout {
    /// Reads a `target datalayout` string that LLVM has accepted, over LLVM's defaults.
    pub fn parse(text: &str) -> Self {
        let mut layout = Self {
            pointer_bits: 64,
            pointer_align: 8,
            integers: vec![(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)],
            floats: Vec::new(),
            vectors: Vec::new(),
        };
        for (kind, rest) in text.split('-').filter_map(|part| part.split_at_checked(1)) {
            let numbers: Vec<u32> = rest.split(':').map(|number| number.parse().unwrap_or(0)).collect();
            let bytes = |bits: u32| u64::from(bits / 8).max(1);
            let table = match (kind, &numbers[..]) {
                ("p", &[0, bits, align, ..]) => {
                    (layout.pointer_bits, layout.pointer_align) = (bits, bytes(align));
                    continue;
                }
                ("i", [_, _, ..]) => &mut layout.integers,
                ("f", [_, _, ..]) => &mut layout.floats,
                ("v", [_, _, ..]) => &mut layout.vectors,
                _ => continue,
            };
            table.retain(|&(bits, _)| bits != numbers[0]);
            table.push((numbers[0], bytes(numbers[1])));
            table.sort_unstable();
        }
        layout
    }

    /// An integer aligns like the next wider listed one, or else like the widest.
    pub(super) fn integer(&self, bits: u32) -> Layout {
        let wider = self.integers.iter().find(|&&(listed, _)| listed >= bits).or(self.integers.last());
        Layout::padded(bits.div_ceil(8).into(), wider.map_or(1, |&(_, align)| align))
    }

    /// Floats and vectors that are not listed align to their size, rounded up to a power of two.
    pub(super) fn listed_or_natural(table: &[(u32, u64)], bits: u64) -> Layout {
        let bytes = bits.div_ceil(8);
        let listed = table.iter().find(|&&(listed, _)| u64::from(listed) == bits);
        Layout::padded(bytes, listed.map_or(bytes.next_power_of_two(), |&(_, align)| align))
    }
}
