; Unoptimised Rust passes the `Location` through `Option::expect`, which two lines share.
; FLAGS: --entry test --abi panics
; PANICS: kernel.rs:8
target triple = "x86_64-linux-gnu"

@file = private constant [10 x i8] c"kernel.rs\00"
@first = private constant <{ ptr, [16 x i8] }> <{ ptr @file, [16 x i8] c"\09\00\00\00\00\00\00\00\07\00\00\00\1D\00\00\00" }>
@second = private constant <{ ptr, [16 x i8] }> <{ ptr @file, [16 x i8] c"\09\00\00\00\00\00\00\00\08\00\00\00\1D\00\00\00" }>

declare void @expect_failed(ptr) noreturn

define internal void @expect(i1 %is_some, ptr %location) {
  br i1 %is_some, label %some, label %none
none:
  call void @expect_failed(ptr %location)
  unreachable
some:
  ret void
}

define void @test(ptr %out, ptr %in) {
  call void @expect(i1 true, ptr @first)
  call void @expect(i1 false, ptr @second)
  ret void
}
