//! The bytes behind a generated program: making them, reading choices from them, and shrinking them.

use arbitrary::Unstructured;

/// Enough pseudo-random bytes for a program of full size.
pub fn bytes_from_seed(seed: u64) -> Vec<u8> {
    let mix = |x: u64| {
        let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ (x >> 31)
    };
    (1..=256u64)
        .flat_map(|i| mix(mix(seed).wrapping_add(i.wrapping_mul(0x9e37_79b9_7f4a_7c15))).to_le_bytes())
        .collect()
}

/// Deletes and zeroes ever smaller chunks of `bytes` for as long as `still_fails` holds.
///
/// A slow predicate can bound the search by answering `false` once its time is spent.
pub fn shrink(bytes: &[u8], mut still_fails: impl FnMut(&[u8]) -> bool) -> Vec<u8> {
    let mut best = bytes.to_vec();
    loop {
        let before = best.clone();
        let mut chunk = best.len().next_power_of_two();
        while chunk > 0 {
            // From the end, since a change there leaves the meaning of earlier bytes alone.
            for start in (0..best.len()).step_by(chunk).rev() {
                let (head, rest) = best.split_at(start);
                let (middle, tail) = rest.split_at(chunk.min(rest.len()));
                let candidates = [[head, tail].concat(), [head, &vec![0; middle.len()], tail].concat()];
                if let Some(smaller) = candidates.into_iter().find(|bytes| *bytes != best && still_fails(bytes)) {
                    best = smaller;
                }
            }
            chunk /= 2;
        }
        if best == before {
            return best;
        }
    }
}

/// Choices that cannot fail: zero bytes and exhausted input both give the first, simplest option.
pub(super) trait Choose {
    fn below(&mut self, bound: usize) -> usize;

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    fn one_of<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    fn any_of<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        (!options.is_empty()).then(|| self.one_of(options))
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for i in 0..items.len() {
            items.swap(i, i + self.below(items.len() - i));
        }
    }
}

impl Choose for Unstructured<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.int_in_range(0..=bound - 1).unwrap_or(0)
    }
}
