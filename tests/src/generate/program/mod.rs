//! Well-defined programs that are hard on pointers.
//!
//! A program is a sequence of statements. Each draws operands from the values in scope and adds its results to them.
//! When a scope ends, its values are mixed into `out`. The invariants in [`types`] hold for every value, whichever
//! way control went, so no statement needs to know what a value is.

mod arithmetic;
mod calls;
mod checksum;
mod control;
mod foreign;
mod heap;
mod liberties;
mod memory;
mod pointers;
mod recursion;
mod types;
mod values;

use std::collections::BTreeSet;
use std::rc::Rc;

use arbitrary::Unstructured;
use types::{GLOBAL, Pointer, Type, Value};

use super::bytes::Choose;
use super::{WORDS, comma_separated, module_header};

/// Generates a spir64 module with `spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in)`.
///
/// Run it as one work item, with [`input`](super::input) in `in` and [`WORDS`] zeroes in `out`. Fewer bytes, or more
/// zeroes among them, give a smaller module.
pub fn program(bytes: &mut Unstructured) -> String {
    generate(bytes, Purpose::Kernel)
}

/// Like [`program`], but it may allocate, and misalign as x86 allows. So it must go through [`with_flat_pointers`](super::with_flat_pointers)
/// before it is compiled.
pub fn program_with_heap(bytes: &mut Unstructured) -> String {
    generate(bytes, Purpose::HostProgram)
}

/// Like [`program`], with the addresses of `foreign` too. The kernel also takes `ptr addrspace(1) %links, i64 %host`.
pub fn program_for_analysis(bytes: &mut Unstructured) -> String {
    generate(bytes, Purpose::Analysis)
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Kernel,
    HostProgram,
    Analysis,
}

fn generate(bytes: &mut Unstructured, purpose: Purpose) -> String {
    let rest = std::mem::replace(bytes, Unstructured::new(&[]));
    let mut generator = Generator { purpose, ..Generator::new(rest) };
    if purpose != Purpose::HostProgram {
        generator.forbid(Feature::Heap);
        generator.forbid(Feature::Misaligned);
    }
    // The oracle for regions follows only the latest copy of each variable.
    if purpose == Purpose::Analysis {
        generator.forbid(Feature::Recursion);
    }
    generator.kernel();
    *bytes = generator.choices;
    let globals = generator.globals.into_iter().chain(generator.support).chain(generator.functions);
    module_header() + &globals.collect::<Vec<_>>().join("\n")
}

/// Each program uses a random subset of these, so that no feature always hides another's faults.
#[derive(Clone, Copy)]
enum Feature {
    Structs,
    PackedStructs,
    NarrowAndLongIntegers,
    OddIntegers,
    Vectors,
    OddVectors,
    Floats,
    Doubles,
    Intrinsics,
    Bitcasts,
    AggregateValues,
    ByteOffsets,
    NegativeOffsets,
    DynamicOffsets,
    Punning,
    Unaligned,
    PointerMerges,
    PointersInMemory,
    PointerVectors,
    PointerIntegers,
    PointerComparisons,
    Null,
    OutAsMemory,
    GlobalVariables,
    ConstantVariables,
    LocalVariables,
    GenericPointers,
    MemoryIntrinsics,
    Atomics,
    Calls,
    ByvalAndSret,
    Branches,
    Switches,
    Loops,
    Irreducible,
    Recursion,
    Heap,
    CastCalls,
    Misaligned,
}

struct Generator<'a> {
    choices: Unstructured<'a>,
    features: u64,
    purpose: Purpose,
    /// No statement starts once this many instructions exist.
    budget: usize,
    instructions: usize,
    names: usize,
    /// How many regions and helpers enclose the current statement.
    depth: usize,
    aggregates: Vec<Type>,
    helpers: Vec<calls::Helper>,
    /// The helpers around the current statement that may be called again from it.
    open_helpers: Vec<calls::Helper>,
    globals: Vec<String>,
    /// Declarations and fixed functions, each added on first use.
    support: BTreeSet<String>,
    functions: Vec<String>,
    function: Function,
}

#[derive(Default)]
struct Function {
    frame: Frame,
    is_helper: bool,
    allocas: Vec<String>,
    body: Vec<String>,
    block: String,
    /// The values that dominate the current position.
    scope: Vec<Value>,
}

/// How a function keeps pointers from outliving its allocas.
#[derive(Clone, Copy, Default, PartialEq)]
enum Frame {
    /// Its allocas live as long as the program.
    #[default]
    Kernel,
    /// It has no allocas.
    Empty,
    /// It neither stores nor returns a pointer, and calls only functions of this kind.
    Sealed,
}

/// A statement gives up, with `None`, when the scope lacks an operand for it.
type Statement<'a> = fn(&mut Generator<'a>) -> Option<()>;

impl Choose for Generator<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.choices.below(bound)
    }
}

impl<'a> Generator<'a> {
    fn new(mut choices: Unstructured<'a>) -> Self {
        let budget = 30 + choices.below(200);
        let density = choices.below(4);
        let a = choices.arbitrary::<u64>().unwrap_or(0);
        let b = choices.arbitrary::<u64>().unwrap_or(0);
        Self {
            choices,
            features: [a & b, a, a, a | b][density],
            purpose: Purpose::Kernel,
            budget,
            instructions: 0,
            names: 0,
            depth: 0,
            aggregates: Vec::new(),
            helpers: Vec::new(),
            open_helpers: Vec::new(),
            globals: Vec::new(),
            support: BTreeSet::new(),
            functions: Vec::new(),
            function: Function { block: "entry".into(), ..Function::default() },
        }
    }

    fn kernel(&mut self) {
        let words = |count| Pointer::to(&Type::Array(count, Rc::new(Type::Int(32))), GLOBAL);
        self.keep(Value::new("%in", Type::Pointer(Pointer { writable: false, ..words(WORDS) })));
        if self.has(Feature::OutAsMemory) {
            let spare = format!("getelementptr inbounds i32, ptr addrspace(1) %out, i64 {}", checksum::SLOTS);
            let spare = self.assign(Type::Pointer(words(WORDS - checksum::SLOTS)), spare);
            self.keep(spare);
        }
        self.statements(256);
        self.observe_scope(1);
        self.emit("ret void");
        let more = if self.purpose == Purpose::Analysis { ", ptr addrspace(1) %links, i64 %host" } else { "" };
        self.finish_function(&format!("spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in{more})"));
    }

    /// Emits statements, stopping before each with a chance of one in `odds`.
    fn statements(&mut self, odds: usize) {
        use Feature::*;
        let table: &[(&[Feature], usize, Statement<'a>)] = &[
            (&[], 3, Self::load_statement),
            (&[], 4, Self::store_statement),
            (&[], 2, Self::object_statement),
            (&[], 2, Self::part_statement),
            (&[], 3, Self::integer_operation),
            (&[], 1, Self::comparison),
            (&[], 2, Self::select_statement),
            (&[Intrinsics], 3, Self::integer_intrinsic),
            (&[Floats], 1, Self::float_operation),
            (&[Vectors], 2, Self::vector_operation),
            (&[Bitcasts], 1, Self::bitcast),
            (&[AggregateValues], 1, Self::aggregate_operation),
            (&[Punning], 2, Self::view),
            (&[Punning], 2, Self::punned_access),
            (&[PointerComparisons], 1, Self::compare_pointers),
            (&[PointerVectors], 1, Self::pointer_vector),
            (&[Null], 1, Self::null_test),
            (&[GenericPointers], 2, Self::generic_cast),
            (&[MemoryIntrinsics], 1, Self::copy_object),
            (&[MemoryIntrinsics, Punning], 2, Self::copy_or_set_bytes),
            (&[Atomics], 1, Self::atomic),
            (&[Calls], 3, Self::call_statement),
            (&[Calls, Recursion], if self.open_helpers.is_empty() { 0 } else { 8 }, Self::recursive_call),
            (&[Heap], 3, Self::heap_statement),
            (&[CastCalls], 1, Self::cast_call),
            (&[Misaligned], 2, Self::misaligned_access),
            (&[Branches], 2, Self::region),
            (&[Loops], 1, Self::region),
            (&[Loops, PointerMerges], 1, Self::walk_array),
        ];
        let enabled = table.iter().filter(|(needs, ..)| needs.iter().all(|&feature| self.has(feature)));
        let mut enabled: Vec<_> = enabled.flat_map(|&(_, weight, statement)| vec![statement; weight]).collect();
        if self.purpose == Purpose::Analysis {
            let shapes: [Statement<'a>; _] =
                [Self::host_pointer, Self::relative_pointer, Self::far_detour, Self::punned_pointer];
            enabled.extend(shapes);
        }
        while self.instructions < self.budget && self.below(odds) != 0 {
            self.one_of(&enabled)(self);
        }
    }

    fn has(&self, feature: Feature) -> bool {
        self.features >> feature as u32 & 1 == 1
    }

    fn forbid(&mut self, feature: Feature) {
        self.features &= !(1 << feature as u32);
    }

    fn sometimes(&mut self, feature: Feature, odds: usize) -> bool {
        self.has(feature) && self.one_in(odds)
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn emit(&mut self, instruction: impl AsRef<str>) {
        self.instructions += 1;
        self.function.body.push(format!("  {}\n", instruction.as_ref()));
    }

    fn assign(&mut self, ty: Type, instruction: String) -> Value {
        let name = self.fresh("%v");
        self.emit(format!("{name} = {instruction}"));
        Value { name, ty }
    }

    /// Puts `value` in scope, where later statements and the checksum find it.
    fn keep(&mut self, value: Value) -> Option<()> {
        // The checksum will cost about this much.
        self.instructions += 3;
        self.function.scope.push(value);
        Some(())
    }

    /// A value in scope, with a bias to recent ones.
    fn find(&mut self, suits: impl Fn(&Type) -> bool) -> Option<Value> {
        let mut found: Vec<_> = self.function.scope.iter().rev().filter(|value| suits(&value.ty)).cloned().collect();
        if !self.one_in(2) {
            found.truncate(3);
        }
        self.any_of(&found)
    }

    fn find_pointer(&mut self, suits: impl Fn(&Pointer) -> bool) -> Option<Value> {
        self.find(|ty| matches!(ty, Type::Pointer(pointer) if suits(pointer)))
    }

    /// Declares an intrinsic and returns the text of a call to it.
    fn intrinsic(&mut self, result: impl std::fmt::Display, name: &str, arguments: &[&Value]) -> String {
        let parameters = comma_separated(arguments.iter().map(|argument| &argument.ty));
        self.support.insert(format!("declare {result} @llvm.{name}({parameters})\n"));
        format!("call {result} @llvm.{name}({})", comma_separated(arguments))
    }

    fn finish_function(&mut self, signature: &str) {
        let Function { allocas, body, .. } = std::mem::take(&mut self.function);
        self.functions.push(format!("define {signature} {{\nentry:\n{}{}}}\n", allocas.concat(), body.concat()));
    }
}
