; A constructor that cannot be run leaves its variables unknown, and so those that a later one computes from them.
; FLAGS: --entry test
; FLAGS[opencl]:
; REFUSED: @derived needs a global constructor
; REFUSED: @derive cannot be run at compile time, because it accesses @seed, whose value is not known
target triple = "x86_64-linux-gnu"

@seed = internal global i32 0
@derived = internal global i32 0
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @sow, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @derive, ptr null }
]

declare i32 @rand()

define internal void @sow() {
  %random = call i32 @rand()
  store i32 %random, ptr @seed
  ret void
}

define internal void @derive() {
  %seed = load i32, ptr @seed
  store i32 %seed, ptr @derived
  ret void
}

define void @test(ptr %out, ptr %in) {
  %value = load i32, ptr @derived
  store i32 %value, ptr %out
  ret void
}
