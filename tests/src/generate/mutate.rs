//! Small edits to IR text, of kinds that often leave it valid. The result need not be well defined.

use arbitrary::Unstructured;

use super::bytes::Choose;

/// A word is replaced by another of its group.
const GROUPS: [&str; 13] = [
    "i8 i16 i32 i64 i1 i2 i24 i48 i65 i128 i256",
    "float double half",
    "<2 <3 <4 <1 <5 <8 <16 <32",
    "[1 [2 [3 [4 [0 [70000",
    "addrspace(1 addrspace(2 addrspace(3 addrspace(4 addrspace(7 addrspace(8 addrspace(10 addrspace(11 addrspace(13",
    "0 1 2 3 4 7 8 -1 -8 31 32 64 255 65536 undef poison",
    "null zeroinitializer undef poison",
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor",
    "fadd fsub fmul fdiv frem",
    "eq ne ult ule ugt uge slt sle sgt sge",
    "zext sext",
    "monotonic acquire release acq_rel seq_cst",
    "internal private weak linkonce_odr",
];

pub fn mutate(text: &str, choices: &mut Unstructured) -> String {
    let mut lines: Vec<Vec<String>> = text.lines().filter(|line| !line.starts_with(';')).map(words).collect();
    for _ in 0..=choices.below(3) {
        let line = choices.below(lines.len().max(1));
        let Some(edited) = lines.get(line) else { break };
        let group_of = |word: &str| GROUPS.iter().find(|group| group.split(' ').any(|member| member == word));
        let is_local = |word: &str| word.starts_with('%');
        let places: Vec<usize> =
            (0..edited.len()).filter(|&at| group_of(&edited[at]).is_some() || is_local(&edited[at])).collect();
        let Some(at) = choices.any_of(&places).filter(|_| !choices.one_in(10)) else {
            if edited.iter().any(|word| word == "store" || word == "void") && !edited.contains(&"define".to_owned()) {
                lines.remove(line);
            }
            continue;
        };
        let old = edited[at].clone();
        let Some(group) = group_of(&old) else {
            let earlier = lines[line.saturating_sub(8)..line].iter().flatten().filter(|word| is_local(word));
            lines[line][at] = choices.any_of(&earlier.cloned().collect::<Vec<_>>()).unwrap_or(old);
            continue;
        };
        let new = choices.one_of(&group.split(' ').collect::<Vec<_>>());
        // A type has to change everywhere at once.
        let reach = if GROUPS[..5].contains(group) { &mut lines[..] } else { &mut lines[line..=line] };
        reach.iter_mut().flatten().filter(|word| **word == old).for_each(|word| *word = new.to_owned());
    }
    lines.into_iter().map(|line| line.concat() + "\n").collect()
}

/// Words, and each separator as a word of its own.
fn words(line: &str) -> Vec<String> {
    let pieces = line.split_inclusive([' ', ',', ')', '>', ']']).map(|piece| {
        let end = piece.trim_end_matches([' ', ',', ')', '>', ']']).len();
        [piece[..end].to_owned(), piece[end..].to_owned()]
    });
    pieces.flatten().collect()
}
