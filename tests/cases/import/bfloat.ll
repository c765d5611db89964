; The floats are a tie that rounds down, a tie that rounds up, a NaN whose payload is all in the low half, and the
; greatest float, which rounds to infinity.
; RUN: test
; ARG: buffer u16 0*12
; EXPECT: 0x3f80 0x3f82 0x7fc0 0x7f80 0x4001 0xbf82 1 0x4380 0 0x3f82 2 0
; ARG: buffer 0x3f808000 0x3f818000 0x7f800001 0x7f7fffff
target triple = "spir64"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %floats = load <4 x float>, ptr addrspace(1) %in, align 4
  %rounded = fptrunc <4 x float> %floats to <4 x bfloat>
  store <4 x bfloat> %rounded, ptr addrspace(1) %out, align 2
  %a = extractelement <4 x bfloat> %rounded, i32 0
  %b = extractelement <4 x bfloat> %rounded, i32 1

  %sum = fadd bfloat %a, %b
  %out.4 = getelementptr i16, ptr addrspace(1) %out, i32 4
  store bfloat %sum, ptr addrspace(1) %out.4
  %negated = fneg bfloat %b
  %out.5 = getelementptr i16, ptr addrspace(1) %out, i32 5
  store bfloat %negated, ptr addrspace(1) %out.5
  %is.less = fcmp olt bfloat %a, %b
  %one = zext i1 %is.less to i16
  %out.6 = getelementptr i16, ptr addrspace(1) %out, i32 6
  store i16 %one, ptr addrspace(1) %out.6
  %odd = add i16 %one, 256
  %even = uitofp i16 %odd to bfloat
  %out.7 = getelementptr i16, ptr addrspace(1) %out, i32 7
  store bfloat %even, ptr addrspace(1) %out.7
  %wide = fpext bfloat %b to float
  %out.8 = getelementptr i16, ptr addrspace(1) %out, i32 8
  store float %wide, ptr addrspace(1) %out.8
  %two = fptosi bfloat %sum to i32
  %out.10 = getelementptr i16, ptr addrspace(1) %out, i32 10
  store i32 %two, ptr addrspace(1) %out.10
  ret void
}
