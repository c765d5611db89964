; Two pointers to different types at fixed offsets are a struct's members, each with its own pointee. With a stride they are an array.
; TARGETS: opencl
; VALID:
; INFER: %s1 = { float addrspace(1)*, i16 addrspace(1)* }
; INFER: @members(%s1 addrspace(1)* %pair)
; INFER: @elements(float addrspace(1)* addrspace(1)* %rows
; ASM-NOT: OpBitcast
target triple = "spir64-unknown-unknown"

define spir_func void @members(ptr addrspace(1) %pair) {
  %floats = load ptr addrspace(1), ptr addrspace(1) %pair
  %second = getelementptr i8, ptr addrspace(1) %pair, i64 8
  %shorts = load ptr addrspace(1), ptr addrspace(1) %second
  store float 1.0, ptr addrspace(1) %floats
  store i16 2, ptr addrspace(1) %shorts
  ret void
}

define spir_func void @elements(ptr addrspace(1) %rows, i64 %index) {
  %first = load ptr addrspace(1), ptr addrspace(1) %rows
  %offset = shl i64 %index, 3
  %place = getelementptr i8, ptr addrspace(1) %rows, i64 %offset
  %other = load ptr addrspace(1), ptr addrspace(1) %place
  store float 1.0, ptr addrspace(1) %first
  store float 2.0, ptr addrspace(1) %other
  ret void
}
