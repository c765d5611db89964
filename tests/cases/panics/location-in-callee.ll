; With LTO, the `Location` of a Rust program's only `expect` is no longer an argument of `expect_failed`.
; FLAGS: --entry test --abi panics
; PANICS: kernel.rs:7
target triple = "x86_64-linux-gnu"

@file = private constant [10 x i8] c"kernel.rs\00"
@location = private constant <{ ptr, [16 x i8] }> <{ ptr @file, [16 x i8] c"\09\00\00\00\00\00\00\00\07\00\00\00\1D\00\00\00" }>

declare void @panic_fmt(ptr, ptr) noreturn

define internal void @expect_failed() noreturn {
  call void @panic_fmt(ptr null, ptr @location)
  unreachable
}

define void @test(ptr %out, ptr %in) {
  call void @expect_failed()
  unreachable
}
