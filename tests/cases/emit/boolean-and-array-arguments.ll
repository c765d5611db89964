; A kernel takes neither, so they are passed as a byte and as a struct.
; RUN: test
; ARG: buffer 0
; EXPECT: 9
; ARG: value u8 1
; ARG: value 8 9
; RUN: caller
; ARG: buffer 0
; EXPECT: 3
; READBACK[opencl]: define spir_kernel void @test(ptr addrspace(1) ..., i8 ..., %struct
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, i1 zeroext %takes.second, [2 x i32] %pair) {
  %first = extractvalue [2 x i32] %pair, 0
  %second = extractvalue [2 x i32] %pair, 1
  %chosen = select i1 %takes.second, i32 %second, i32 %first
  store i32 %chosen, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @caller(ptr addrspace(1) %out) {
  call spir_kernel void @test(ptr addrspace(1) %out, i1 zeroext false, [2 x i32] [i32 3, i32 4])
  ret void
}
