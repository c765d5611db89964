//! Programs that use each pointer at one C-like type, for checking that the solver finds that type again.
//!
//! They are valid IR but not meant to be run.

use arbitrary::Unstructured;

use super::bytes::Choose;
use super::{bytes_from_seed, comma_separated, module_header, pointer_text};

/// A program whose pointee types are known.
pub struct WellTyped {
    structs: Vec<Vec<Type>>,
    functions: Vec<Function>,
    pointers: Vec<Pointer>,
    /// Where evidence flows, from and to, through phis, selects, calls and steps.
    links: Vec<(usize, usize)>,
}

/// How addresses are written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spelling {
    Typed,
    ByteOffsets,
}

/// One text of a program. All renderings of a program list the same pointers in the same order.
pub struct Rendering {
    pub text: String,
    pub pointees: Vec<Pointee>,
}

/// The truth about one pointer. Names have no `@` or `%`.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointee {
    pub function: String,
    pub value: String,
    /// As LLVM writes it, such as `%struct.s0` or `ptr addrspace(1)`.
    pub ty: String,
    /// Whether the text names this type for the pointer, or for one that it is merged with. When it does not, the
    /// type may still be deducible.
    pub determined: bool,
}

#[derive(Clone, PartialEq)]
enum Type {
    /// A scalar or vector, with its size, which is also its alignment.
    Number(&'static str, usize),
    /// A pointer to global memory.
    Pointer(Box<Type>),
    Array(usize, Box<Type>),
    Struct(usize),
}

#[derive(Clone)]
struct Pointer {
    function: usize,
    space: u32,
    pointee: Type,
    /// An alloca, load or store names the pointee.
    accessed: bool,
    /// A GEP names the pointee, if it is spelled with types.
    indexed: bool,
    /// It is stepped through an array, here or in a callee.
    stepped: bool,
    /// It is the value of a load or a store.
    in_memory: bool,
}

#[derive(Default)]
struct Function {
    parameters: Vec<usize>,
    /// Each starts with its label.
    blocks: Vec<Vec<Line>>,
}

/// The text of an instruction in each [`Spelling`].
type Line = [String; 2];

impl Type {
    fn text(&self) -> String {
        match self {
            Self::Number(name, _) => (*name).into(),
            Self::Pointer(_) => pointer_text(1),
            Self::Array(length, element) => format!("[{length} x {}]", element.text()),
            Self::Struct(index) => format!("%struct.s{index}"),
        }
    }
}

impl WellTyped {
    pub fn generate(choices: &mut Unstructured) -> Self {
        let mut program = Self { structs: Vec::new(), functions: Vec::new(), pointers: Vec::new(), links: Vec::new() };
        for index in 0..choices.below(4) {
            let mut fields: Vec<_> = (0..2 + choices.below(3)).map(|_| program.any_type(choices, 2)).collect();
            if choices.one_in(3) {
                fields.insert(choices.below(fields.len() + 1), Type::Pointer(Box::new(Type::Struct(index))));
            }
            program.structs.push(fields);
        }
        for _ in 0..1 + choices.below(4) {
            program.add_function(choices);
        }
        program
    }

    /// The text, with functions and blocks shuffled by the seed `order` if there is one.
    pub fn render(&self, spelling: Spelling, order: Option<u64>) -> Rendering {
        let bytes = order.map(bytes_from_seed).unwrap_or_default();
        let mut choices = Unstructured::new(&bytes);
        let mut text = module_header();
        for (index, fields) in self.structs.iter().enumerate() {
            text += &format!("%struct.s{index} = type {{ {} }}\n", comma_separated(fields.iter().map(Type::text)));
        }
        let mut functions: Vec<_> = self.functions.iter().enumerate().collect();
        choices.shuffle(&mut functions);
        for (index, function) in functions {
            let mut blocks: Vec<_> = function.blocks.iter().collect();
            choices.shuffle(&mut blocks[1..]);
            let body: String =
                blocks.into_iter().flatten().map(|line| format!("{}\n", line[spelling as usize])).collect();
            let convention = if index + 1 == self.functions.len() { "spir_kernel" } else { "spir_func" };
            let parameters = self.operands(&function.parameters);
            text += &format!("\ndefine {convention} void @f{index}({parameters}, i64 %n) {{\n{body}}}\n");
        }
        Rendering { text, pointees: self.pointees(spelling) }
    }

    fn pointees(&self, spelling: Spelling) -> Vec<Pointee> {
        let named = |pointer: &Pointer| pointer.accessed || pointer.indexed && spelling == Spelling::Typed;
        let determined = self.spread(named);
        // Byte offsets may hide where a struct ends, and then two of its pointers can pass for one array's.
        let is_blurred = self.spread(|pointer| pointer.in_memory && spelling == Spelling::ByteOffsets);
        let describe = |(index, pointer): (usize, &Pointer)| Pointee {
            function: format!("f{}", pointer.function),
            value: format!("p{index}"),
            ty: pointer.pointee.text(),
            determined: determined[index] && !is_blurred[index],
        };
        self.pointers.iter().enumerate().map(describe).collect()
    }

    /// Evidence goes from a parameter to its arguments only: one caller says nothing about another.
    fn spread(&self, starts: impl Fn(&Pointer) -> bool) -> Vec<bool> {
        let mut reached: Vec<_> = self.pointers.iter().map(starts).collect();
        while let Some(&(_, to)) = self.links.iter().find(|&&(from, to)| reached[from] && !reached[to]) {
            reached[to] = true;
        }
        reached
    }

    fn any_type(&self, choices: &mut Unstructured, depth: usize) -> Type {
        const NUMBERS: [(&str, usize); 8] = [
            ("i32", 4),
            ("float", 4),
            ("i64", 8),
            ("i16", 2),
            ("i8", 1),
            ("double", 8),
            ("<4 x float>", 16),
            ("<2 x i32>", 8),
        ];
        match if depth == 0 { 0 } else { choices.below(7) } {
            2 => Type::Array(2 + choices.below(4), Box::new(self.any_type(choices, depth - 1))),
            3 => Type::Pointer(Box::new(self.any_type(choices, depth - 1))),
            4.. if !self.structs.is_empty() => Type::Struct(choices.below(self.structs.len())),
            _ => {
                let (name, size) = choices.one_of(&NUMBERS);
                Type::Number(name, size)
            }
        }
    }

    fn size_and_align(&self, ty: &Type) -> (usize, usize) {
        match ty {
            Type::Number(_, size) => (*size, *size),
            Type::Pointer(_) => (8, 8),
            Type::Array(length, element) => {
                let (size, align) = self.size_and_align(element);
                (length * size, align)
            }
            Type::Struct(index) => {
                let (end, align) = self.end_and_align(&self.structs[*index]);
                (end.next_multiple_of(align), align)
            }
        }
    }

    fn end_and_align(&self, fields: &[Type]) -> (usize, usize) {
        let layouts = fields.iter().map(|field| self.size_and_align(field));
        layouts.fold((0, 1), |(end, most), (size, align)| (end.next_multiple_of(align) + size, most.max(align)))
    }

    fn operands(&self, pointers: &[usize]) -> String {
        comma_separated(pointers.iter().map(|&index| format!("{} %p{index}", pointer_text(self.pointers[index].space))))
    }

    fn function(&mut self) -> &mut Function {
        self.functions.last_mut().expect("a function is being written")
    }

    fn emit_each(&mut self, line: Line) {
        self.function().blocks.last_mut().expect("a block is open").push(line.map(|text| format!("  {text}")));
    }

    fn emit(&mut self, text: String) {
        self.emit_each([text.clone(), text]);
    }

    fn start_block(&mut self) {
        let blocks = &mut self.function().blocks;
        let label = format!("b{}:", blocks.len());
        blocks.push(vec![[label.clone(), label]]);
    }

    fn add_pointer(&mut self, space: u32, pointee: Type) -> usize {
        self.pointers.push(Pointer {
            function: self.functions.len() - 1,
            space,
            pointee,
            accessed: false,
            indexed: false,
            stepped: false,
            in_memory: false,
        });
        self.pointers.len() - 1
    }

    /// A new pointer that is merged with all of `sources`.
    fn add_merge(&mut self, sources: &[usize]) -> usize {
        let Pointer { space, pointee, .. } = self.pointers[sources[0]].clone();
        let merged = self.add_pointer(space, pointee);
        self.links.extend(sources.iter().flat_map(|&source| [(source, merged), (merged, source)]));
        merged
    }

    /// The pointers of the current function that have the type of `model`. Every one dominates later statements.
    fn like(&self, model: usize) -> Vec<usize> {
        let model = &self.pointers[model];
        let function = self.functions.len() - 1;
        let same =
            |other: &Pointer| (other.function, other.space, &other.pointee) == (function, model.space, &model.pointee);
        (0..self.pointers.len()).filter(|&index| same(&self.pointers[index])).collect()
    }

    fn add_function(&mut self, choices: &mut Unstructured) {
        let first = self.pointers.len();
        let callee =
            choices.any_of(&self.functions.iter().map(|function| function.parameters.clone()).collect::<Vec<_>>());
        self.functions.push(Function::default());
        // Taking another function's parameter types makes a call to it possible.
        let mut types: Vec<_> = callee.iter().flatten().map(|&index| self.pointers[index].pointee.clone()).collect();
        types.extend((0..1 + choices.below(2)).map(|_| self.any_type(choices, 2)));
        self.function().parameters = types.into_iter().map(|ty| self.add_pointer(1, ty)).collect();
        self.start_block();
        self.emit("%c = icmp eq i64 %n, 0".into());
        for _ in 0..choices.below(3) {
            let ty = self.any_type(choices, 2);
            let object = self.add_pointer(0, ty.clone());
            self.pointers[object].accessed = true;
            self.emit(format!("%p{object} = alloca {}", ty.text()));
        }
        while choices.below(16) != 0 && self.pointers.len() < first + 40 {
            let pointer = first + choices.below(self.pointers.len() - first);
            match choices.below(8) {
                0..=3 => self.access(choices, pointer),
                4 | 5 => self.merge(choices, pointer),
                6 if self.pointers[pointer].space == 1 && self.is_array_start(pointer) => {
                    self.step_loop(choices, pointer)
                }
                _ => self.call(choices),
            }
        }
        self.emit("ret void".into());
    }

    /// Whether a pointer came from outside, so that stepping it cannot leave a member for its neighbour.
    fn is_array_start(&self, pointer: usize) -> bool {
        self.functions.last().is_some_and(|function| function.parameters.contains(&pointer))
    }

    /// Descends from `base` to a leaf, one GEP at a time, and loads or stores it.
    fn access(&mut self, choices: &mut Unstructured, base: usize) {
        let Pointer { space, pointee, .. } = self.pointers[base].clone();
        let operand = self.operands(&[base]);
        let source = pointee.text();
        let result = self.pointers.len();
        let (part, index, offset) = match pointee {
            Type::Struct(index) => {
                let field = choices.below(self.structs[index].len());
                let part = self.structs[index][field].clone();
                let offset = self.end_and_align(&self.structs[index][..=field]).0 - self.size_and_align(&part).0;
                (part, format!("i32 {field}"), offset.to_string())
            }
            Type::Array(_, element) if choices.one_in(2) => {
                self.emit(format!("%offset{result} = mul i64 %n, {}", self.size_and_align(&element).0));
                (*element, "i64 %n".into(), format!("%offset{result}"))
            }
            Type::Array(length, element) => {
                let index = choices.below(length);
                let size = self.size_and_align(&element).0;
                (*element, format!("i64 {index}"), (index * size).to_string())
            }
            leaf => return self.access_leaf(choices, base, leaf),
        };
        self.add_pointer(space, part);
        self.pointers[base].indexed = true;
        self.pointers[result].indexed = true;
        self.emit_each([
            format!("%p{result} = getelementptr inbounds {source}, {operand}, i64 0, {index}"),
            format!("%p{result} = getelementptr inbounds i8, {operand}, i64 {offset}"),
        ]);
        self.access(choices, result);
    }

    fn access_leaf(&mut self, choices: &mut Unstructured, pointer: usize, leaf: Type) {
        let operand = self.operands(&[pointer]);
        let ty = leaf.text();
        self.pointers[pointer].accessed = true;
        match leaf {
            Type::Pointer(pointee) => {
                let loaded = self.add_pointer(1, *pointee);
                self.pointers[loaded].in_memory = true;
                self.emit(format!("%p{loaded} = load {ty}, {operand}"));
                if choices.one_in(2) {
                    let stored = choices.one_of(&self.like(loaded));
                    self.pointers[stored].in_memory = true;
                    self.emit(format!("store {ty} %p{stored}, {operand}"));
                }
            }
            // A store of zero would suit any type.
            _ if choices.one_in(2) => self.emit(format!("store {ty} undef, {operand}")),
            _ => self.emit(format!("load {ty}, {operand}")),
        }
    }

    fn merge(&mut self, choices: &mut Unstructured, a: usize) {
        let b = choices.one_of(&self.like(a));
        let merged = self.add_merge(&[a, b]);
        if choices.one_in(2) {
            return self.emit(format!("%p{merged} = select i1 %c, {}", self.operands(&[a, b])));
        }
        let side = self.function().blocks.len();
        let ty = pointer_text(self.pointers[a].space);
        let before = side - 1;
        let join = side + 1;
        self.emit(format!("br i1 %c, label %b{side}, label %b{join}"));
        self.start_block();
        self.emit(format!("br label %b{join}"));
        self.start_block();
        self.emit(format!("%p{merged} = phi {ty} [ %p{a}, %b{before} ], [ %p{b}, %b{side} ]"));
    }

    fn step_loop(&mut self, choices: &mut Unstructured, start: usize) {
        let pointee = self.pointers[start].pointee.clone();
        self.pointers[start].stepped = true;
        let cursor = self.add_merge(&[start]);
        let next = self.add_merge(&[cursor]);
        self.pointers[cursor].indexed = true;
        let body = self.function().blocks.len();
        let ty = pointer_text(1);
        self.emit(format!("br label %b{body}"));
        self.start_block();
        self.emit(format!("%p{cursor} = phi {ty} [ %p{start}, %b{} ], [ %p{next}, %b{body} ]", body - 1));
        self.emit_each([
            format!("%p{next} = getelementptr inbounds {}, {ty} %p{cursor}, i64 1", pointee.text()),
            format!("%p{next} = getelementptr inbounds i8, {ty} %p{cursor}, i64 {}", self.size_and_align(&pointee).0),
        ]);
        self.access(choices, cursor);
        self.emit(format!("br i1 %c, label %b{body}, label %b{}", body + 1));
        self.start_block();
    }

    fn call(&mut self, choices: &mut Unstructured) {
        let Some(callee) = choices.any_of(&Vec::from_iter(0..self.functions.len() - 1)) else { return };
        let parameters = self.functions[callee].parameters.clone();
        let argument = |&parameter: &usize| {
            let mut suited = self.like(parameter);
            suited.retain(|&pointer| !self.pointers[parameter].stepped || self.is_array_start(pointer));
            choices.any_of(&suited)
        };
        let Some(arguments) = parameters.iter().map(argument).collect::<Option<Vec<_>>>() else { return };
        for (&parameter, &argument) in parameters.iter().zip(&arguments) {
            self.pointers[argument].stepped |= self.pointers[parameter].stepped;
        }
        self.emit(format!("call spir_func void @f{callee}({}, i64 %n)", self.operands(&arguments)));
        self.links.extend(parameters.into_iter().zip(arguments));
    }
}
