//! Sizes and alignments by the rules of the module's data layout, for the types that lowerings make up.
//!
//! With `e-i64:64-v96:128`, an `i48` aligns like an `i64` and takes 8 bytes, and a `<3 x float>` takes 16.

/// Size and alignment in bytes. The size includes tail padding, so it is also an array's stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

impl Layout {
    pub(crate) fn padded(bytes: u64, align: u64) -> Self {
        Self { size: bytes.next_multiple_of(align), align }
    }
}

/// The alignment that a data layout lists for the types of one width.
#[derive(Clone, Copy, Debug)]
struct ListedAlign {
    bits: u32,
    align: u64,
}

/// Each table is in order of width.
#[derive(Clone, Debug)]
pub struct DataLayout {
    /// As the input spelled it.
    pub text: String,
    pub pointer_bits: u32,
    pub(crate) pointer_align: u64,
    integers: Vec<ListedAlign>,
    floats: Vec<ListedAlign>,
    vectors: Vec<ListedAlign>,
    /// LLVM 23's `ve`.
    aligns_vectors_as_lanes: bool,
}

impl DataLayout {
    /// Reads a `target datalayout` string that LLVM has accepted, over LLVM's defaults.
    pub fn parse(text: &str) -> Self {
        let integers =
            [(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)].map(|(bits, align)| ListedAlign { bits, align }).into();
        let mut layout = Self {
            text: text.into(),
            pointer_bits: 64,
            pointer_align: 8,
            integers,
            floats: Vec::new(),
            vectors: Vec::new(),
            aligns_vectors_as_lanes: text.split('-').any(|part| part == "ve"),
        };
        let bytes = |bits: u32| u64::from(bits / 8).max(1);
        for (kind, rest) in text.split('-').filter_map(|part| part.split_at_checked(1)) {
            // A number that is left out is 0, as the address space in `p:32:32` is.
            let numbers: Vec<u32> = rest.split(':').map(|number| number.parse().unwrap_or(0)).collect();
            match (kind, &numbers[..]) {
                ("p", &[0, bits, align, ..]) => {
                    layout.pointer_bits = bits;
                    layout.pointer_align = bytes(align);
                }
                ("i", &[bits, align, ..]) => list(&mut layout.integers, ListedAlign { bits, align: bytes(align) }),
                ("f", &[bits, align, ..]) => list(&mut layout.floats, ListedAlign { bits, align: bytes(align) }),
                ("v", &[bits, align, ..]) => list(&mut layout.vectors, ListedAlign { bits, align: bytes(align) }),
                _ => {}
            }
        }
        layout
    }

    /// An integer aligns like the next wider listed one, or else like the widest.
    pub(crate) fn integer(&self, bits: u32) -> Layout {
        let wider = self.integers.iter().find(|listed| listed.bits >= bits).or(self.integers.last());
        Layout::padded(bits.div_ceil(8).into(), wider.map_or(1, |listed| listed.align))
    }

    pub(crate) fn float(&self, bits: u32) -> Layout {
        listed_or(&self.floats, bits.into(), None)
    }

    pub(crate) fn vector(&self, bits: u64, lane_align: u64) -> Layout {
        listed_or(&self.vectors, bits, self.aligns_vectors_as_lanes.then_some(lane_align))
    }
}

/// A type that is not listed has the default alignment, or else its size rounded up to a power of two.
fn listed_or(table: &[ListedAlign], bits: u64, default_align: Option<u64>) -> Layout {
    let bytes = bits.div_ceil(8);
    let listed = table.iter().find(|listed| u64::from(listed.bits) == bits);
    let align = listed.map(|listed| listed.align).or(default_align).unwrap_or(bytes.next_power_of_two());
    Layout::padded(bytes, align)
}

fn list(table: &mut Vec<ListedAlign>, new: ListedAlign) {
    match table.binary_search_by_key(&new.bits, |listed| listed.bits) {
        Ok(position) => table[position] = new,
        Err(position) => table.insert(position, new),
    }
}
