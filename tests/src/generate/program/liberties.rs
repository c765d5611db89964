//! What LLVM leaves undefined and x86 does not: calls at another signature, and accesses that overstate their alignment.
//!
//! The host runs these as they are written. An optimiser may not, so `volatile` hides each pointer from it.

use super::types::{PRIVATE, Type, Value};
use super::{Choose, Frame, Generator, comma_separated};

const WORD: Type = Type::Int(32);
const LONG: Type = Type::Int(64);

/// How a function's signature differs from that of the call.
#[derive(Clone, Copy, PartialEq)]
enum Difference {
    None,
    TakesInteger,
    GivesInteger,
    FewerParameters,
    MoreParameters,
}

impl Generator<'_> {
    /// Calls one of two functions as `ptr (ptr, ptr, i32)`, or for its effect alone. Each computes a total from the byte at
    /// its pointer, and gives the pointer back.
    pub(super) fn cast_call(&mut self) -> Option<()> {
        use Difference::*;
        let base = self.find_bytes(1, false).filter(|_| self.function.frame != Frame::Empty)?;
        let total = self.object(&WORD, PRIVATE)?;
        let [first, second] = [(); 2].map(|()| {
            let difference = self.one_of(&[None, TakesInteger, GivesInteger, FewerParameters, MoreParameters]);
            self.callback(&base.ty, difference)
        });
        let condition = self.condition();
        let slot = self.alloca(&LONG)?;
        let [chosen, callee] = [(); 2].map(|()| self.fresh("%callee"));
        self.emit(format!("{chosen} = select {condition}, ptr {first}, ptr {second}"));
        self.emit(format!("store volatile ptr {chosen}, {slot}, align 8"));
        self.emit(format!("{callee} = load volatile ptr, {slot}, align 8"));
        let amount = self.number(&WORD);
        let arguments = format!("{total}, {base}, {amount}");
        if self.one_in(3) {
            self.emit(format!("call spir_func void {callee}({arguments})"));
        } else {
            let result = self.assign(base.ty.clone(), format!("call spir_func {} {callee}({arguments})", base.ty));
            self.keep(result);
        }
        let sum = self.load(&total);
        self.keep(sum)
    }

    fn callback(&mut self, pointer: &Type, difference: Difference) -> String {
        let name = self.fresh("@callback");
        let mut parameters = vec!["ptr %total".to_owned(), format!("{pointer} %p"), "i32 %amount".into()];
        let mut body = Vec::new();
        match difference {
            Difference::TakesInteger => {
                parameters[1] = "i64 %address".into();
                body.push(format!("%p = inttoptr i64 %address to {pointer}"));
            }
            Difference::FewerParameters => {
                parameters.pop();
                body.push("%amount = add i32 0, 7".into());
            }
            Difference::MoreParameters => parameters.push("i64 %unused".into()),
            Difference::None | Difference::GivesInteger => {}
        }
        body.extend([
            format!("%byte = load i8, {pointer} %p, align 1"),
            "%word = zext i8 %byte to i32".into(),
            format!("%scaled = mul i32 %word, {}", self.names),
            "%sum = add i32 %scaled, %amount".into(),
            "store i32 %sum, ptr %total, align 4".into(),
        ]);
        let result = if difference == Difference::GivesInteger {
            body.push(format!("%bits = ptrtoint {pointer} %p to i64"));
            Value::new("%bits", LONG)
        } else {
            Value::new("%p", pointer.clone())
        };
        let signature = format!("spir_func {} {name}({})", result.ty, comma_separated(parameters));
        self.support.insert(format!("define internal {signature} {{\n  {}\n  ret {result}\n}}\n", body.join("\n  ")));
        name
    }

    /// An access at any byte that claims its type's alignment, through a pointer that has been in memory.
    pub(super) fn misaligned_access(&mut self) -> Option<()> {
        let ty = Type::Int(self.one_of(&[16, 32, 64]));
        let size = ty.size();
        let writes = self.one_in(2);
        let base = self.find_bytes(size + 1, writes).filter(|_| self.function.frame != Frame::Empty)?;
        let offset = self.index_below(base.pointee().size() - size + 1);
        let bytes = base.pointer().inner(&Type::Int(8), 1);
        let mut cursor = self.offset(&base, &offset, bytes);
        let slot = self.alloca(&LONG)?;
        self.emit(format!("store volatile {cursor}, {slot}, align 8"));
        if self.one_in(3) {
            let bits = self.assign(LONG, format!("load volatile i64, {slot}, align 8"));
            cursor = self.cast("inttoptr", &bits, &cursor.ty);
        } else {
            cursor = self.assign(cursor.ty.clone(), format!("load volatile {}, {slot}, align 8", cursor.ty));
        }
        if writes {
            let value = self.number(&ty);
            self.emit(format!("store {value}, {cursor}, align {size}"));
        }
        let value = self.assign(ty.clone(), format!("load volatile {ty}, {cursor}, align {size}"));
        self.keep(value)
    }
}
