; LLVM merges functions that differ only in `ptr` against `i64`, so a call may have either type, even inside a pair.
; FLAGS: --entry test
; EXPECT: 3 4 8 21 5
target triple = "x86_64-linux-gnu"

@getters = internal constant [2 x ptr] [ptr @next, ptr @first]

define internal ptr @next(ptr %cell) {
  %p = load ptr, ptr %cell
  %q = getelementptr i32, ptr %p, i64 1
  ret ptr %q
}

define internal i64 @first(ptr %cell) {
  %n = load i64, ptr %cell
  ret i64 %n
}

define internal { i64, i64 } @pair(i64 %address, i64 %n) {
  %moved = add i64 %address, 8
  %half = insertvalue { i64, i64 } poison, i64 %moved, 0
  %whole = insertvalue { i64, i64 } %half, i64 %n, 1
  ret { i64, i64 } %whole
}

define internal i32 @get(ptr %cell, i32 %which) {
  %slot = getelementptr ptr, ptr @getters, i32 %which
  %getter = load ptr, ptr %slot
  %p = call ptr %getter(ptr %cell)
  %word = load i32, ptr %p
  ret i32 %word
}

define void @test(ptr %out, ptr %in) {
  %cell = alloca ptr
  %third = getelementptr i32, ptr %in, i64 2
  store ptr %third, ptr %cell
  %one = load i32, ptr %in
  %zero = sub i32 %one, 1
  %a = call i32 @get(ptr %cell, i32 %one)
  %b = call i32 @get(ptr %cell, i32 %zero)

  %sixth = getelementptr i32, ptr %in, i64 5
  %both = call { ptr, i64 } @pair(ptr %sixth, i64 21)
  %eighth = extractvalue { ptr, i64 } %both, 0
  %c = load i32, ptr %eighth
  %n = extractvalue { ptr, i64 } %both, 1
  %d = trunc i64 %n to i32

  %number = alloca i64
  store i64 1, ptr %number
  %slot = getelementptr ptr, ptr @getters, i32 %zero
  %getter = load ptr, ptr %slot
  %sum = call i64 %getter(ptr %number)
  %e = trunc i64 %sum to i32

  %v0 = insertvalue [5 x i32] poison, i32 %a, 0
  %v1 = insertvalue [5 x i32] %v0, i32 %b, 1
  %v2 = insertvalue [5 x i32] %v1, i32 %c, 2
  %v3 = insertvalue [5 x i32] %v2, i32 %d, 3
  %v4 = insertvalue [5 x i32] %v3, i32 %e, 4
  store [5 x i32] %v4, ptr %out
  ret void
}
