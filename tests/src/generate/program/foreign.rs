//! Addresses that are hard on the analysis of regions, and that not every target can compile: the host's own, those
//! that an initialiser holds as a distance, those that pass 2 GiB on the way, and those that memory holds as numbers.

use std::rc::Rc;

use super::types::{GLOBAL, Pointer, Type, Value};
use super::{Choose, Frame, Generator};

const LONG: Type = Type::Int(64);

impl Generator<'_> {
    /// A pointer into the host's memory, which reaches the kernel as `%host`, and through the pointers in `%links`.
    pub(super) fn host_pointer(&mut self) -> Option<()> {
        if self.function.frame != Frame::Kernel {
            return None;
        }
        let bytes = Pointer::to(&Type::Array(16, Rc::new(Type::Int(8))), GLOBAL);
        let ty = Type::Pointer(Pointer { writable: false, ..bytes });
        let host = Value::new("%host", LONG);
        let ours = self.find_pointer(|_| true)?;
        let bits = self.cast("ptrtoint", &ours, &LONG);
        let address = match self.below(5) {
            0 => {
                let misalignment = self.binary("and", &bits, &LONG.splat(15));
                self.binary("add", &host, &misalignment)
            }
            1 => {
                let distance = self.binary("sub", &host, &bits);
                self.binary("add", &bits, &distance)
            }
            2 => {
                let second = self.assign(ty.clone(), "getelementptr i64, ptr addrspace(1) %links, i64 1".into());
                self.assign(LONG, format!("load i64, {second}, align 8"))
            }
            3 => {
                let cell = self.assign(ty.clone(), format!("load {ty}, ptr addrspace(1) %links, align 8"));
                let pointer = self.assign(ty.clone(), format!("load {ty}, {cell}, align 8"));
                return self.keep_and_load(pointer);
            }
            _ => host,
        };
        let pointer = self.cast("inttoptr", &address, &ty);
        self.keep_and_load(pointer)
    }

    /// A pointer to a new global, whose address is only in the arithmetic of another's initialiser.
    pub(super) fn relative_pointer(&mut self) -> Option<()> {
        let ty = self.object_type(1);
        let target = self.initialised_global(&ty, GLOBAL)?;
        let table = self.fresh("@distance");
        let base = format!("ptrtoint (ptr addrspace(1) {table} to i64)");
        let distance = format!("sub (i64 ptrtoint ({target} to i64), i64 {base})");
        self.globals.push(format!("{table} = internal addrspace(1) global i64 {distance}, align 8"));
        let loaded = self.assign(LONG, format!("load i64, ptr addrspace(1) {table}, align 8"));
        let address = self.binary("add", &loaded, &Value::new(base, LONG));
        let pointer = self.cast("inttoptr", &address, &target.ty);
        self.keep_and_load(pointer)
    }

    /// A pointer that goes gibibytes past its object, through a choice between two such distances, and comes back.
    pub(super) fn far_detour(&mut self) -> Option<()> {
        let base = self.find_pointer(|_| true)?;
        let condition = self.condition();
        let distances = [(); 2].map(|()| LONG.splat(self.one_of(&[0, 1 << 31, 3_000_000_000, 1 << 32, 5_000_000_004])));
        let [first, second] =
            [0, 1].map(|it| self.assign(base.ty.clone(), format!("getelementptr i8, {base}, {}", distances[it])));
        let far = self.select(&condition, &first, &second);
        let distance = self.select(&condition, &distances[0], &distances[1]);
        let back = self.binary("sub", &LONG.splat(0), &distance);
        let pointer = self.assign(base.ty.clone(), format!("getelementptr i8, {far}, {back}"));
        self.keep_and_load(pointer)
    }

    /// A pointer that is stored as one type and loaded as another.
    pub(super) fn punned_pointer(&mut self) -> Option<()> {
        let original = self.find_pointer(|_| true)?;
        let cell = self.alloca(&LONG)?;
        let mut stored = original.clone();
        if self.one_in(2) {
            stored = self.cast("ptrtoint", &stored, &LONG);
            if self.one_in(2) {
                stored = self.cast("bitcast", &stored, &Type::Vector(2, Rc::new(Type::Int(32))));
            }
        }
        self.emit(format!("store {stored}, {cell}, align 8"));
        let pointer = if stored.ty == original.ty {
            let loaded = self.load(&cell);
            self.cast("inttoptr", &loaded, &original.ty)
        } else {
            self.assign(original.ty.clone(), format!("load {}, {cell}, align 8", original.ty))
        };
        self.keep_and_load(pointer)
    }

    fn keep_and_load(&mut self, pointer: Value) -> Option<()> {
        let part = self.accessible_part(pointer.clone());
        let value = self.load(&part);
        self.keep(value);
        self.keep(pointer)
    }
}
