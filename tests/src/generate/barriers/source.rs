//! Prints a kernel as C. A header in `fuzz/barriers` defines the names in capitals for each dialect.

use std::fmt::{self, Display};

use super::syntax::{Array, Dialect, Expression, Kernel, Mask, Operator, Statement, Variable};

const COMMON: &str = include_str!("../../../../fuzz/barriers/common.h");

impl Dialect {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Plain => "c",
            Self::Cuda => "cu",
            Self::Hip => "hip",
            Self::Opencl => "cl",
        }
    }

    fn header(self) -> &'static str {
        match self {
            Self::Plain => include_str!("../../../../fuzz/barriers/plain.h"),
            Self::Cuda => include_str!("../../../../fuzz/barriers/cuda.h"),
            Self::Hip => include_str!("../../../../fuzz/barriers/hip.h"),
            Self::Opencl => include_str!("../../../../fuzz/barriers/opencl.h"),
        }
    }
}

impl Kernel {
    /// A file that needs no other, with the kernel `test(out, in)`.
    pub fn source(&self) -> String {
        let mut printer = Printer { kernel: self, text: String::new(), depth: 0 };
        printer.line(format!("#define AXES {}", self.block.len()));
        printer.line(format!("#define THREADS {}", self.threads()));
        printer.line(format!("#define WARP_SIZE {}u", self.warp_size));
        printer.line(format!("#define LOCKS {}", self.length(Array::Locks)));
        printer.line(format!("\n{COMMON}\n{}", self.dialect.header()));
        for (index, helper) in self.helpers.iter().enumerate() {
            let attribute = if helper.is_noinline { "__attribute__((noinline)) " } else { "" };
            let parameters: String = helper.parameters.iter().map(|&it| format!(", {}", declaration(it))).collect();
            printer
                .line(format!("{attribute}HELPER u32 helper{index}(PARAMETERS, u32 hash, u32 *side{parameters}) {{"));
            printer.block(&helper.body);
            printer.line("  return hash;\n}\n");
        }
        printer.line("KERNEL {\n  u32 hash, side[1] = {0};");
        printer.line(format!("  DECLARE_SHARED\n  out += BLOCK * {};", self.length(Array::Out)));
        printer.block(&self.body);
        printer.line("}");
        printer.text
    }
}

struct Printer<'a> {
    kernel: &'a Kernel,
    text: String,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: impl Display) {
        self.text += &format!("{}{line}\n", "  ".repeat(self.depth));
    }

    fn block(&mut self, statements: &[Statement]) {
        self.depth += 1;
        for statement in statements {
            self.statement(statement);
        }
        self.depth -= 1;
    }

    fn between(&mut self, opening: impl Display, body: &[Statement], closing: impl Display) {
        self.line(opening);
        self.block(body);
        self.line(closing);
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(variable, value) => self.line(format!("{} = {value};", declaration(*variable))),
            Statement::Set(variable, value) => self.line(format!("{variable} = {value};")),
            Statement::Store { array, index, value } => self.line(format!("{array}[{index}] = {value};")),
            Statement::If { condition, then, otherwise } => {
                self.line(format!("if ({condition}) {{"));
                self.block(then);
                if otherwise.is_empty() { self.line("}") } else { self.between("} else {", otherwise, "}") }
            }
            Statement::Loop { counter, trips, tests_first: true, body } => {
                self.between(format!("for (u32 {counter} = 0; {counter} < {trips}; {counter}++) {{"), body, "}");
            }
            Statement::Loop { counter, trips, tests_first: false, body } => {
                self.line(format!("u32 {counter} = 0;"));
                self.between("do {", body, format!("}} while (++{counter} < {trips});"));
            }
            Statement::Break => self.line("break;"),
            Statement::Continue => self.line("continue;"),
            Statement::Call(index) => {
                let parameters = &self.kernel.helpers[*index].parameters;
                let arguments: String = parameters.iter().map(|variable| format!(", {variable}")).collect();
                self.line(format!("hash = helper{index}(ARGUMENTS, hash, side{arguments});"));
            }
            Statement::End(ending) => self.line(format!("{};", capitals(ending))),
            Statement::Barrier => self.line("BARRIER;"),
            Statement::Collective { result, collective, operand } => {
                self.line(format!("u32 {result} = BLOCK_{}({operand});", capitals(collective)));
            }
            Statement::NamedBarrier { id, count, waits } => {
                self.line(format!("{}({id}, {count});", if *waits { "BAR_SYNC" } else { "BAR_ARRIVE" }));
            }
            Statement::SyncWarp(mask) => self.line(format!("SYNC_WARP({mask});")),
            Statement::Warp { result, operation, mask, operand } => {
                self.line(format!("u32 {result} = WARP_{}({mask}, {operand});", capitals(operation)));
            }
            Statement::Shuffle { result, shuffle, mask, operand, amount, width } => {
                self.line(format!(
                    "u32 {result} = SHUFFLE_{}({mask}, {operand}, {amount}, {width});",
                    capitals(shuffle)
                ));
            }
            Statement::Ballot { result, mask, condition } => {
                let target = if *mask == Mask::Computed(*result) { result.to_string() } else { declaration(*result) };
                self.line(format!("{target} = BALLOT({mask}, {condition});"));
            }
            Statement::Lockstep { mask: _, condition, source } => {
                self.line(format!(
                    "if ({condition}) VOLATILE_SLOTS[THREAD] = VOLATILE_SLOTS[THREAD] + VOLATILE_SLOTS[{source}];"
                ));
            }
            Statement::Locked { array, index, is_inside_loop: false, body } => {
                let lock = format!("&{array}[{index}]");
                self.between(format!("while (!TRY_LOCK({lock})) {{}}"), body, format!("RELEASE({lock}, 0);"));
            }
            Statement::Locked { array, index, is_inside_loop: true, body } => {
                let lock = format!("&{array}[{index}]");
                let opening = format!("for (u32 is_done = 0; !is_done;) if (TRY_LOCK({lock})) {{");
                self.between(opening, body, format!("  RELEASE({lock}, 0);"));
                self.line("  is_done = 1;");
                self.line("}");
            }
            Statement::Signal => self.line("RELEASE(&flags[THREAD], 1);"),
            Statement::Await(thread) => self.line(format!("while (!ACQUIRE(&flags[{thread}])) {{}}")),
        }
    }
}

fn declaration(variable: Variable) -> String {
    format!("{} {variable}", if let Variable::Lanes(_) = variable { "Lanes" } else { "u32" })
}

/// The name of a variant as the headers spell it: `InclusiveSum` is `INCLUSIVESUM`.
fn capitals(variant: &impl fmt::Debug) -> String {
    format!("{variant:?}").to_uppercase()
}

impl Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Hash => write!(f, "hash"),
            Self::Side => write!(f, "side[0]"),
            Self::Word(number) => write!(f, "v{number}"),
            Self::Lanes(number) => write!(f, "m{number}"),
        }
    }
}

impl Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Display for Mask {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Full => write!(f, "FULL"),
            Self::Constant(lanes) => write!(f, "(Lanes){lanes:#x}"),
            Self::Tile(width) => write!(f, "TILE({width})"),
            Self::Computed(variable) => variable.fmt(f),
        }
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Constant(number) => write!(f, "{number}u"),
            Self::Variable(variable) => variable.fmt(f),
            Self::Id(id) => f.write_str(&capitals(id)),
            Self::Load(array, index) => write!(f, "{array}[{index}]"),
            Self::Binary(operator, left, right) => write!(f, "({left} {} {right})", operator.symbol()),
            Self::Holds(mask, lane) => write!(f, "HOLDS({mask}, {lane})"),
        }
    }
}

impl Operator {
    fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::And => "&",
            Self::Xor => "^",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::Less => "<",
            Self::Equal => "==",
        }
    }
}
