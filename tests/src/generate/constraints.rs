//! Arbitrary sets of the solver's constraints, written as IR. They clash freely, and are not meant to be run.

use arbitrary::Unstructured;

use super::bytes::Choose;
use super::{bytes_from_seed, module_header};

const POINTER: &str = "ptr addrspace(1)";
const STRUCTS: &str = "%pair = type { i32, float }\n%node = type { ptr addrspace(1), i64 }\n\
                       %outer = type { %pair, [2 x %node], <4 x float> }\n%packed = type <{ i8, i32 }>\n";
#[rustfmt::skip]
const TYPES: [&str; 13] = [
    "i32", POINTER, "float", "i8", "i64", POINTER, "<4 x float>", "%pair", "%node", "%outer", "[3 x i32]", "%packed", "i16",
];

pub struct Constraints {
    functions: Vec<Function>,
}

/// The instructions that define pointers keep their order. Those that only use them may come in any.
#[derive(Default)]
struct Function {
    phis: Vec<String>,
    definitions: Vec<String>,
    uses: Vec<String>,
}

impl Constraints {
    pub fn generate(choices: &mut Unstructured) -> Self {
        Self { functions: (0..1 + choices.below(3)).map(|index| Function::generate(choices, index)).collect() }
    }

    /// The text, with functions and uses shuffled by the seed `order` if there is one.
    pub fn render(&self, order: Option<u64>) -> String {
        let bytes = order.map(bytes_from_seed).unwrap_or_default();
        let mut choices = Unstructured::new(&bytes);
        let render = |(index, function): (usize, &Function)| {
            let mut uses = function.uses.clone();
            choices.shuffle(&mut uses);
            let (kind, result) = match index + 1 == self.functions.len() {
                true => ("spir_kernel void", "void".to_owned()),
                false => (POINTER, format!("{POINTER} %p{}", 1 + function.phis.len() + function.definitions.len())),
            };
            format!(
                "define {kind} @f{index}({POINTER} %p0, {POINTER} %p1, i64 %n) {{\nentry:\n%c = icmp eq i64 %n, 7\n\
                 br label %loop\nloop:\n{}br i1 %c, label %loop, label %end\nend:\nret {result}\n}}\n",
                [&function.phis[..], &function.definitions, &uses].concat().concat()
            )
        };
        let mut functions: Vec<String> = self.functions.iter().enumerate().map(render).collect();
        choices.shuffle(&mut functions);
        module_header() + STRUCTS + &functions.concat()
    }
}

impl Function {
    fn generate(choices: &mut Unstructured, index: usize) -> Self {
        let mut function = Self::default();
        let phis = choices.below(3);
        let count = 2 + phis + choices.below(12);
        for p in 2..2 + phis {
            let first = choices.below(2);
            let again = choices.below(count);
            function.phis.push(format!("%p{p} = phi {POINTER} [%p{first}, %entry], [%p{again}, %loop]\n"));
        }
        for p in 2 + phis..count {
            let [a, b] = [(); 2].map(|()| format!("{POINTER} %p{}", choices.below(p)));
            let definition = match choices.below(8) {
                0 => format!("getelementptr i8, {a}, i64 {}", choices.one_of(&[4, 8, 16, 1, 12, -4, 24, 48, -16, 2])),
                1 => format!("getelementptr {}, {a}, i64 %n", choices.one_of(&TYPES)),
                2 => format!("getelementptr %outer, {a}, i64 0, i32 1, i64 %n, i32 {}", choices.below(2)),
                3 => format!("getelementptr {}, {a}, i64 0, i32 1", choices.one_of(&["%pair", "%node", "%packed"])),
                4 => format!("select i1 %c, {a}, {b}"),
                5 if index > 0 => format!("call {POINTER} @f{}({a}, {b}, i64 %n)", choices.below(index)),
                6 => format!("getelementptr [{} x i8], {a}, i64 %n", choices.one_of(&[16, 8, 12, 64, 6])),
                _ => format!("load {POINTER}, {a}"),
            };
            function.definitions.push(format!("%p{p} = {definition}\n"));
        }
        for u in 0..choices.below(16) {
            let [a, b] = [(); 2].map(|()| format!("{POINTER} %p{}", choices.below(count)));
            let ty = choices.one_of(&TYPES);
            function.uses.push(match choices.below(5) {
                0 | 1 => format!("%u{u} = load volatile {ty}, {a}\n"),
                2 => format!("store {ty} zeroinitializer, {a}\n"),
                3 => format!("store {b}, {a}\n"),
                _ => format!("%u{u} = atomicrmw add {a}, i32 1 monotonic\n"),
            });
        }
        function
    }
}
