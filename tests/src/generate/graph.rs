//! Kernels with an arbitrary control-flow graph, whose result tells the path that they took.

use arbitrary::Unstructured;

use super::bytes::Choose;
use super::module_header;

/// After this many blocks, a branch that can return does.
const FUEL: u32 = 200;

/// Each block mixes its number into a hash, and goes where the hash says.
pub struct Graph {
    /// Each block's successors, with repeats. One with none returns.
    blocks: Vec<Vec<usize>>,
    start: u32,
}

impl Graph {
    pub fn generate(choices: &mut Unstructured) -> Self {
        let count = 2 + choices.below(40);
        let backwards = 2 + choices.below(12);
        let start = choices.arbitrary().unwrap_or(0);
        let successors = |block: usize| {
            let width = if block + 1 == count { 0 } else { choices.one_of(&[1, 2, 2, 2, 2, 1, 2, 3, 2, 5, 2, 0]) };
            let target = |_| match choices.one_in(backwards) {
                true => 1 + choices.below(count - 1),
                false if choices.one_in(3) => block + 1 + choices.below(count - block - 1),
                false => (block + 1 + choices.below(3)).min(count - 1),
            };
            (0..width).map(target).collect()
        };
        Self { blocks: (0..count).map(successors).collect(), start }
    }

    /// A block with an edge back counts as one that may loop for ever, so it also gets an edge to the last block.
    fn checks_fuel(&self, block: usize) -> bool {
        self.blocks[block].iter().any(|&target| target <= block)
    }

    /// What the kernel stores in `out[0]`.
    pub fn result(&self) -> u32 {
        let mut block = 0;
        let mut hash = self.start;
        let mut other = 1u32;
        let mut steps = 0;
        loop {
            (hash, other, steps) = (hash.wrapping_mul(1_664_525).wrapping_add(other) ^ block as u32, hash, steps + 1);
            block = match &self.blocks[block][..] {
                [] => return hash,
                _ if self.checks_fuel(block) && steps > FUEL => self.blocks.len() - 1,
                targets => targets[(hash >> 16) as usize % targets.len()],
            };
        }
    }

    /// The state is in variables, which the compiler turns into phis for Vulkan.
    pub fn text(&self) -> String {
        let mut text = module_header()
            + "define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {\n"
            + &format!("%h = alloca i32\n%o = alloca i32\n%n = alloca i32\nstore i32 {}, ptr %h\n", self.start as i32)
            + "store i32 1, ptr %o\nstore i32 0, ptr %n\nbr label %b0\n";
        for (b, targets) in self.blocks.iter().enumerate() {
            text += &format!(
                "b{b}:\n%h{b} = load i32, ptr %h\n%o{b} = load i32, ptr %o\n%n{b} = load i32, ptr %n\n\
                 %m{b} = mul i32 %h{b}, 1664525\n%a{b} = add i32 %m{b}, %o{b}\n%x{b} = xor i32 %a{b}, {b}\n\
                 %s{b} = add i32 %n{b}, 1\nstore i32 %x{b}, ptr %h\nstore i32 %h{b}, ptr %o\nstore i32 %s{b}, ptr %n\n\
                 %t{b} = lshr i32 %x{b}, 16\n%r{b} = urem i32 %t{b}, {}\n",
                targets.len().max(1)
            );
            if self.checks_fuel(b) {
                let last = self.blocks.len() - 1;
                text +=
                    &format!("%f{b} = icmp ult i32 {FUEL}, %s{b}\nbr i1 %f{b}, label %b{last}, label %c{b}\nc{b}:\n");
            }
            text += &match targets[..] {
                [] => format!("store i32 %x{b}, ptr addrspace(1) %out\nret void\n"),
                [only] => format!("br label %b{only}\n"),
                [yes, no] => format!("%e{b} = icmp eq i32 %r{b}, 0\nbr i1 %e{b}, label %b{yes}, label %b{no}\n"),
                [default, ref cases @ ..] => {
                    let cases: String =
                        (1..).zip(cases).map(|(case, to)| format!(" i32 {case}, label %b{to}")).collect();
                    format!("switch i32 %r{b}, label %b{default} [{cases} ]\n")
                }
            };
        }
        text + "}\n"
    }
}
