; Division and roots are correctly rounded, a sign changes only its bit, and `contract` fuses but never reassociates.
; TARGETS: vulkan
; RUN: test
; ARG: buffer 0*12
; EXPECT: 0x3eaaaaab 0x3f000000 2 0x3fb504f3 0x80000005 0x7fa00001 f32 0 7 -5 0.5 u32 0x33800000 1
; ARG: buffer f32 1 3 0x7f000000 0x7e800000 u32 5 0xffa00001 f32 16777216 2 u32 1
; ASM: OpExecutionMode ... SignedZeroInfNanPreserve 32
; ASM: Fma
; ASM: Fma
; ASM-NOT: UnpackHalf2x16
target triple = "spir64-unknown-unknown"

define internal float @get(ptr addrspace(1) %in, i32 %index) {
  %at = getelementptr float, ptr addrspace(1) %in, i32 %index
  %value = load float, ptr addrspace(1) %at
  ret float %value
}

define internal void @put(ptr addrspace(1) %out, i32 %index, float %value) {
  %at = getelementptr float, ptr addrspace(1) %out, i32 %index
  store float %value, ptr addrspace(1) %at
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = call float @get(ptr addrspace(1) %in, i32 0)
  %three = call float @get(ptr addrspace(1) %in, i32 1)
  %huge = call float @get(ptr addrspace(1) %in, i32 2)
  %large = call float @get(ptr addrspace(1) %in, i32 3)
  %subnormal = call float @get(ptr addrspace(1) %in, i32 4)
  %signalling = call float @get(ptr addrspace(1) %in, i32 5)
  %coarse = call float @get(ptr addrspace(1) %in, i32 6)
  %two = call float @get(ptr addrspace(1) %in, i32 7)

  %third = fdiv float %one, %three
  call void @put(ptr addrspace(1) %out, i32 0, float %third)
  %half = fdiv float %large, %huge
  call void @put(ptr addrspace(1) %out, i32 1, float %half)
  %tiny = fdiv float %subnormal, %two
  call void @put(ptr addrspace(1) %out, i32 2, float %tiny)
  %root = call float @llvm.sqrt(float %two)
  call void @put(ptr addrspace(1) %out, i32 3, float %root)
  %negated = fneg float %subnormal
  call void @put(ptr addrspace(1) %out, i32 4, float %negated)
  %absolute = call float @llvm.fabs(float %signalling)
  call void @put(ptr addrspace(1) %out, i32 5, float %absolute)

  %absorbed = fadd contract float %coarse, %one
  %lost = fsub contract float %absorbed, %coarse
  call void @put(ptr addrspace(1) %out, i32 6, float %lost)
  %six = fmul contract float %two, %three
  %seven = fadd contract float %one, %six
  call void @put(ptr addrspace(1) %out, i32 7, float %seven)
  %minus.five = fsub contract float %one, %six
  call void @put(ptr addrspace(1) %out, i32 8, float %minus.five)
  %loose.half = fdiv float %large, %huge, !fpmath !{float 2.5}
  call void @put(ptr addrspace(1) %out, i32 9, float %loose.half)
  %least.half = call float @_Z10vload_halfmPU3AS1KDh(i64 16, ptr addrspace(1) %in)
  call void @put(ptr addrspace(1) %out, i32 10, float %least.half)
  %invalid = call float @_Z4sqrtf(float %minus.five)
  %is.nan = fcmp uno float %invalid, 0.0
  %word = zext i1 %is.nan to i32
  %last = getelementptr i32, ptr addrspace(1) %out, i32 11
  store i32 %word, ptr addrspace(1) %last
  ret void
}

declare float @_Z10vload_halfmPU3AS1KDh(i64, ptr addrspace(1))
declare float @_Z4sqrtf(float)
