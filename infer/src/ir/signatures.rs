//! Calls a function at another signature than its own, as a processor's registers allow.
//!
//! ```text
//! call ptr @count(ptr %s, i32 %extra)     =>      %n = call i64 @count(ptr %s)
//!                                                 inttoptr i64 %n to ptr
//! ```
//!
//! LLVM makes such calls itself, when it merges functions that differ only in `ptr` against an integer. C makes them by
//! casting a callback, or by calling a function that has no prototype.

use super::*;

/// A longer aggregate is not converted member by member.
const MOST_MEMBERS: u64 = 64;

/// How well a call suits a function, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The types are the same, but for pointers against integers of their width. Any language may make such a call.
    SameBits,
    /// Values are dropped, made up or resized. Only a cast in the source gives such a call.
    Loose,
    /// A value would be in another kind of register, or have bits that nothing defines.
    Impossible,
}

impl Fit {
    /// Of a call with arguments of these types, which expects a `result`.
    pub fn of_call(
        types: &Types,
        callee: &Function,
        args: impl ExactSizeIterator<Item = TypeId>,
        result: TypeId,
    ) -> Self {
        let has_right_count = args.len() == callee.params.len() || callee.variadic && args.len() > callee.params.len();
        let of_count = if has_right_count { Self::SameBits } else { Self::Loose };
        let of_result = if (callee.result == TypeId::VOID) == (result == TypeId::VOID) {
            Self::of_value(types, callee.result, result)
        } else {
            Self::Loose
        };
        let of_args = args.zip(&callee.params).map(|(arg, param)| Self::of_value(types, arg, param.ty));
        of_args.fold(of_count.max(of_result), Self::max)
    }

    fn of_value(types: &Types, from: TypeId, to: TypeId) -> Self {
        let has_same_width = types.bits(from) == types.bits(to);
        match (&types[from], &types[to]) {
            _ if from == to => Self::SameBits,
            (Type::Ptr(_), Type::Int(_)) | (Type::Int(_), Type::Ptr(_)) if has_same_width => Self::SameBits,
            (Type::Ptr(Space::GENERIC), Type::Ptr(_)) | (Type::Ptr(_), Type::Ptr(Space::GENERIC)) => Self::Loose,
            // A byte or a half is extended by its sign, which its type does not say.
            (Type::Int(2..32), Type::Int(_) | Type::Ptr(_)) if types.bits(to) > types.bits(from) => Self::Impossible,
            (Type::Int(..=64) | Type::Ptr(_), Type::Int(..=64)) | (Type::Int(..=64), Type::Ptr(_)) => Self::Loose,
            (Type::Struct(_), Type::Struct(_)) | (Type::Array(..), Type::Array(..)) => {
                Self::of_members(types, from, to)
            }
            (Type::Vector(..), Type::Vector(..)) if has_same_width && has_pointer_lanes(types, from, to) => {
                Self::of_members(types, from, to)
            }
            (Type::Vector(..) | Type::Float(_), Type::Vector(..) | Type::Float(_))
                if has_same_width && !has_pointer_lanes(types, from, to) =>
            {
                Self::Loose
            }
            _ => Self::Impossible,
        }
    }

    fn of_members(types: &Types, from: TypeId, to: TypeId) -> Self {
        if types.member_count(from) != types.member_count(to) || types.member_count(to) > MOST_MEMBERS {
            return Self::Impossible;
        }
        let pairs = types.members(from).zip(types.members(to));
        pairs.map(|(from, to)| Self::of_value(types, from.ty, to.ty)).fold(Self::SameBits, Self::max)
    }
}

fn has_pointer_lanes(types: &Types, from: TypeId, to: TypeId) -> bool {
    types.has_pointers(from) || types.has_pointers(to)
}

impl Builder<'_> {
    /// A call whose fit is not `Fit::Impossible`. A missing argument, or a missing result, is zero.
    pub fn adapted_call(&mut self, callee: FuncId, args: &[Value], result: TypeId) -> Value {
        let params = self.functions[callee].params.iter().map(|param| (param.ty, param.by_value));
        let params: Vec<_> = params.collect();
        let mut passed = Args::new();
        for (position, &(ty, by_value)) in params.iter().enumerate() {
            passed.push(match (args.get(position), by_value) {
                (Some(&arg), _) => self.adapted(arg, ty),
                // The callee copies this one whether or not it reads it.
                (None, Some(pointee)) => {
                    let variable = self.alloca(pointee);
                    self.cast(CastOp::Space, variable, ty)
                }
                (None, None) => self.zero(ty),
            });
        }
        if self.functions[callee].variadic {
            passed.extend(args.iter().skip(params.len()).copied());
        }
        let value = self.call(callee, &passed);
        match (self.ty(value), result) {
            (_, TypeId::VOID) => self.undef(result),
            (TypeId::VOID, _) => self.zero(result),
            _ => self.adapted(value, result),
        }
    }

    fn adapted(&mut self, value: Value, to: TypeId) -> Value {
        let from = self.ty(value);
        match (&self.types[from], &self.types[to]) {
            _ if from == to => value,
            (Type::Ptr(_), Type::Ptr(_)) => self.cast(CastOp::Space, value, to),
            (Type::Ptr(_), _) => {
                let address = self.cast(CastOp::PtrToInt, value, self.types.size_t());
                self.resize(address, to, false)
            }
            (_, Type::Ptr(_)) => {
                let address = self.resize(value, self.types.size_t(), false);
                self.cast(CastOp::IntToPtr, address, to)
            }
            (Type::Int(_), _) => self.resize(value, to, false),
            _ if self.types.is_aggregate(to) || has_pointer_lanes(&self.types, from, to) => {
                let mut members = Vec::new();
                for index in 0..self.types.member_count(to) {
                    let member = self.extract(value, index as u32);
                    members.push(self.adapted(member, self.types.member(to, index).ty));
                }
                self.construct(to, &members)
            }
            _ => self.bitcast(value, to),
        }
    }
}
