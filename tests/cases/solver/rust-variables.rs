// rustc declares a variable, and a result, as bytes. Their uses say what they hold, and a copy passes that on.
// TARGETS: opencl
// BUILD: rustc -Copt-level=0
// INFER: = { double, i32, float, i64 } 24 bytes, members at 0, 8, 12, 16
// INFER: @"rust_variables::reading"(%s1* %
// INFER-NOT: [24 x i8]*
// INFER-NOT: addrspacecast
#![no_std]

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Reading { level: f64, count: u32, drift: f32, id: u64 }

pub fn reading(level: f64, count: u32, drift: f32, id: u64) -> Reading {
    let made = Reading { level, count, drift, id };
    let copy = made;
    copy
}
