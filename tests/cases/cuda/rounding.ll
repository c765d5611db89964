; libdevice's conversions round as their names say, and its rounded product is not fused into a sum.
; RUN: test
; ARG: buffer 0 0 0 0 0 0 0
; EXPECT: 0x4b800001 0xcb800001 0xfffffffd 0 0x80000000 0x3f800001 0
; ARG: buffer 16777217 0xc0200000 0x7fc00000 0x3f800800
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @test(ptr %out, ptr %in) {
  %inputs = load [4 x i32], ptr %in
  %odd = extractvalue [4 x i32] %inputs, 0
  %floats = load [4 x float], ptr %in
  %tie = extractvalue [4 x float] %floats, 1
  %nan = extractvalue [4 x float] %floats, 2
  %x = extractvalue [4 x float] %floats, 3

  %up = call float @__nv_uint2float_ru(i32 %odd)
  store float %up, ptr %out
  %negative = sub i32 0, %odd
  %down = call float @__nv_int2float_rd(i32 %negative)
  %at1 = getelementptr i32, ptr %out, i32 1
  store float %down, ptr %at1
  %floor = call i32 @__nv_float2int_rd(float %tie)
  %at2 = getelementptr i32, ptr %out, i32 2
  store i32 %floor, ptr %at2
  %clamped = call i32 @__nv_float2uint_rn(float %tie)
  %at3 = getelementptr i32, ptr %out, i32 3
  store i32 %clamped, ptr %at3
  %long = call i64 @__nv_float2ll_rz(float %nan)
  %high = lshr i64 %long, 32
  %word = trunc i64 %high to i32
  %at4 = getelementptr i32, ptr %out, i32 4
  store i32 %word, ptr %at4
  %wide = uitofp i32 %odd to double
  %scaled = fmul double %wide, 0x3E70000000000000
  %narrow = call float @__nv_double2float_ru(double %scaled)
  %at5 = getelementptr i32, ptr %out, i32 5
  store float %narrow, ptr %at5
  %square = call contract float @__nv_fmul_rn(float %x, float %x)
  %lost = fsub contract float %square, 0x3FF0020000000000
  %at6 = getelementptr i32, ptr %out, i32 6
  store float %lost, ptr %at6
  ret void
}

declare float @__nv_uint2float_ru(i32)
declare float @__nv_int2float_rd(i32)
declare i32 @__nv_float2int_rd(float)
declare i32 @__nv_float2uint_rn(float)
declare i64 @__nv_float2ll_rz(float)
declare float @__nv_double2float_ru(double)
declare float @__nv_fmul_rn(float, float)
