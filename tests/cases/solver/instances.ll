; A helper gets one copy for each type that it is used at, and none for another offset or another object of a type.
; INFER[opencl]: @pick : ∀a. (i1, a*, a*) -> a*
; INFER: float* @pick(i1 %c, float* %a, float* %b)
; INFER: i32* @pick(i1 %c, i32* %a, i32* %b)
; INFER-COUNT: 2 @pick(
; INFER: 0 casts, 0 fallbacks
; ASM-COUNT[opencl]: 2 "pick
; ASM-NOT[opencl]: OpBitcast
; EXPECT: 5 8 9
target triple = "spirv64-unknown-unknown"
define internal spir_func ptr @pick(i1 %c, ptr %a, ptr %b) {
  %p = select i1 %c, ptr %a, ptr %b
  ret ptr %p
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %floats = alloca [2 x float]
  %ints = alloca [2 x i32]
  %lone = alloca i32
  store [2 x float] [float 4.0, float 5.0], ptr %floats
  store [2 x i32] [i32 7, i32 8], ptr %ints
  store i32 9, ptr %lone
  %one = load i32, ptr addrspace(1) %in
  %no = icmp ne i32 %one, 1
  %floats.1 = getelementptr i8, ptr %floats, i64 4
  %ints.1 = getelementptr i8, ptr %ints, i64 4
  %f = call spir_func ptr @pick(i1 %no, ptr %floats, ptr %floats.1)
  %i = call spir_func ptr @pick(i1 %no, ptr %ints, ptr %ints.1)
  %j = call spir_func ptr @pick(i1 %no, ptr %ints.1, ptr %lone)
  %fv = load float, ptr %f
  %a = fptoui float %fv to i32
  %b = load i32, ptr %i
  %c = load i32, ptr %j
  %out.1 = getelementptr i8, ptr addrspace(1) %out, i64 4
  %out.2 = getelementptr i8, ptr addrspace(1) %out, i64 8
  store i32 %a, ptr addrspace(1) %out
  store i32 %b, ptr addrspace(1) %out.1
  store i32 %c, ptr addrspace(1) %out.2
  ret void
}
