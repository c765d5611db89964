//! Calls a function at another signature than its own, as a processor's registers allow.
//!
//! ```text
//! call ptr @count(ptr %s, i32 %extra)     =>      %n = call i64 @count(ptr %s)
//!                                                 inttoptr i64 %n to ptr
//! ```
//!
//! LLVM makes such calls itself, when it merges functions that differ only in `ptr` against an integer. C makes them by
//! casting a callback, or by calling a function that has no prototype.

use crate::*;

/// A longer aggregate is not converted member by member.
const MOST_MEMBERS: u64 = 64;

/// The metadata of a function whose narrow result is extended by its sign.
pub const SIGNED_RESULT: &str = "result.signext";

/// SPIR-V's `FuncParamAttr`. On an indirect call, it lists the arguments that are extended by their signs.
const SIGNED_ARGUMENTS: u32 = 38;

/// Intel's decoration for an indirect call, which SPIR-V's grammar lacks. In the IR it gives the position of an argument
/// that is `byval`, and an undefined value of its pointee.
pub const ARGUMENT_ATTRIBUTE: u32 = 6409;

/// How well a call suits a function, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The types are the same, but for pointers against integers of their width. Any language may make such a call.
    SameBits,
    /// Values are dropped, or integers resized, so a processor too gives each side all that it reads. Only a cast in
    /// the source gives such a call.
    Resized,
    /// Values are made up, or read as another kind.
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
        let of_count = match args.len().cmp(&callee.params.len()) {
            std::cmp::Ordering::Less => Self::Loose,
            std::cmp::Ordering::Greater if !callee.variadic => Self::Resized,
            _ => Self::SameBits,
        };
        let of_result = match (callee.result, result) {
            (TypeId::VOID, TypeId::VOID) => Self::SameBits,
            (TypeId::VOID, _) => Self::Loose,
            (_, TypeId::VOID) => Self::Resized,
            (from, to) => Self::of_value(types, from, to),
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
            (Type::Int(..=64), Type::Int(..=64)) => Self::Resized,
            (Type::Int(2..32), Type::Ptr(_)) => Self::Impossible,
            (Type::Ptr(_), Type::Int(..=64)) | (Type::Int(..=64), Type::Ptr(_)) => Self::Loose,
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

impl Inst {
    /// The positions, among an indirect call's arguments, of those that are extended by their signs.
    pub fn signed_arguments(&self) -> Vec<usize> {
        let lists = self.decorations.iter().filter(|decoration| decoration.kind == SIGNED_ARGUMENTS);
        lists.flat_map(|list| &list.operands).filter_map(Metadata::as_int).map(|position| position as usize).collect()
    }

    /// The pointee of an indirect call's argument, if the callee is to have its own copy of that.
    pub fn by_value_argument(&self, module: &Module, position: usize) -> Option<TypeId> {
        self.decorations.iter().find_map(|decoration| match (decoration.kind, &decoration.operands[..]) {
            (ARGUMENT_ATTRIBUTE, &[Metadata::Int(at), Metadata::Value(pointee)]) if at == position as u64 => {
                Some(module.consts.ty(pointee.as_const()?))
            }
            _ => None,
        })
    }
}

impl Builder<'_> {
    pub fn mark_by_value_argument(&mut self, call: Value, position: u32, pointee: TypeId) {
        let operands = vec![Metadata::Int(position.into()), Metadata::Value(self.undef(pointee))];
        self.decorate(call, Decoration { kind: ARGUMENT_ATTRIBUTE, operands });
    }

    pub fn mark_signed_arguments(&mut self, call: Value, positions: &[usize]) {
        if !positions.is_empty() {
            let operands = positions.iter().map(|&position| Metadata::Int(position as u64)).collect();
            self.decorate(call, Decoration { kind: SIGNED_ARGUMENTS, operands });
        }
    }

    /// A call whose fit is not `Fit::Impossible`. A missing argument, or a missing result, is zero. The arguments at
    /// the positions in `signed` are extended by their signs.
    pub fn adapted_call(&mut self, callee: FuncId, args: &[Value], signed: &[usize], result: TypeId) -> Value {
        let params = self.functions[callee].params.iter().map(|param| (param.ty, param.by_value));
        let params: Vec<_> = params.collect();
        let mut passed = Args::new();
        for (position, &(ty, by_value)) in params.iter().enumerate() {
            passed.push(match (args.get(position), by_value) {
                (Some(&arg), _) => self.adapted(arg, ty, signed.contains(&position)),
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
            _ => self.adapted(value, result, self.functions[callee].metadata(SIGNED_RESULT).is_some()),
        }
    }

    fn adapted(&mut self, value: Value, to: TypeId, is_signed: bool) -> Value {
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
            (Type::Int(_), _) => self.resize(value, to, is_signed),
            _ if self.types.is_aggregate(to) || has_pointer_lanes(&self.types, from, to) => {
                let mut members = Vec::new();
                for index in 0..self.types.member_count(to) {
                    let member = self.extract(value, index as u32);
                    members.push(self.adapted(member, self.types.member(to, index).ty, false));
                }
                self.construct(to, &members)
            }
            _ => self.bitcast(value, to),
        }
    }
}
