//! Runs the little of SPIR-V that a compiled `Graph` uses, far faster than a driver starts.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use rspirv::dr::Operand;
use spirv::Op;

const MAX_BLOCKS: usize = 1_000_000;

/// The last word that the module's one function stores through an access chain.
pub fn run(words: &[u32]) -> Result<u32> {
    // rspirv's loader refuses the reflection, which follows the function.
    let end = words.iter().rposition(|&word| word == 1 << 16 | Op::FunctionEnd as u32).context("no function")?;
    let module = rspirv::dr::load_words(&words[..=end]).map_err(|error| anyhow::anyhow!("{error}"))?;
    let word = |operand: &Operand| match *operand {
        Operand::LiteralBit32(word) | Operand::IdRef(word) => word,
        _ => 0,
    };
    // A variable's id holds its contents.
    let mut values = vec![0u32; words[3] as usize];
    for constant in module.types_global_values.iter().filter(|inst| inst.class.opcode == Op::Constant) {
        values[constant.result_id.unwrap_or(0) as usize] = word(&constant.operands[0]);
    }
    let [function] = &module.functions[..] else { bail!("the module has several functions") };
    let blocks: HashMap<_, _> = function.blocks.iter().map(|block| (block.label_id(), block)).collect();
    let mut label = function.blocks[0].label_id();
    let mut previous = 0;
    let mut chains = Vec::new();
    let mut result = None;
    for _ in 0..MAX_BLOCKS {
        let on_entry = values.clone();
        let here = label;
        for inst in &blocks[&label].instructions {
            let operands: Vec<u32> = inst.operands.iter().map(word).collect();
            let [x, y] =
                [0, 1].map(|at| operands.get(at).and_then(|&id| values.get(id as usize)).copied().unwrap_or(0));
            let pairs = operands.as_chunks::<2>().0;
            let value = match inst.class.opcode {
                Op::IAdd => x.wrapping_add(y),
                Op::IMul => x.wrapping_mul(y),
                Op::BitwiseXor => x ^ y,
                Op::ShiftRightLogical => x >> y,
                Op::UMod => x % y,
                Op::LogicalOr => x | y,
                Op::LogicalAnd => x & y,
                Op::LogicalNot => (x == 0).into(),
                Op::IEqual => (x == y).into(),
                Op::INotEqual => (x != y).into(),
                Op::ULessThan => (x < y).into(),
                Op::Load | Op::CopyObject => x,
                Op::Phi => {
                    on_entry[pairs.iter().find(|pair| pair[1] == previous).context("a phi lacks an edge")?[0] as usize]
                }
                Op::Return => return result.context("nothing was stored"),
                opcode => {
                    match opcode {
                        Op::Store if chains.contains(&Some(operands[0])) => result = Some(y),
                        Op::Store => values[operands[0] as usize] = y,
                        Op::AccessChain | Op::InBoundsAccessChain => chains.push(inst.result_id),
                        Op::Branch => label = Some(operands[0]),
                        Op::BranchConditional => label = Some(operands[if x != 0 { 1 } else { 2 }]),
                        Op::Switch => label = Some(pairs[1..].iter().find(|case| case[0] == x).unwrap_or(&pairs[0])[1]),
                        Op::Variable | Op::SelectionMerge | Op::LoopMerge => {}
                        _ => bail!("{opcode:?} was reached"),
                    }
                    0
                }
            };
            values[inst.result_id.unwrap_or(0) as usize] = value;
        }
        previous = here.unwrap_or(0);
    }
    bail!("the function does not end")
}
