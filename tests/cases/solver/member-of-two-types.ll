; A member that is read as two types has the commoner, and is marked. An array of integers is a member outside Rust.
; TARGETS: opencl
; INFER: %cell = { [2 x i64], float } 24 bytes, members at 0, 16; clashed at 16
; VALID:
target triple = "x86_64-linux-gnu"
%cell = type { [2 x i64], float }
define i32 @test(ptr %cell) {
  %whole = getelementptr inbounds %cell, ptr %cell, i64 1
  %at = getelementptr inbounds i8, ptr %cell, i64 16
  %value = load float, ptr %at
  %twice = fadd float %value, %value
  store float %twice, ptr %at
  %bits = load i32, ptr %at
  ret i32 %bits
}
