; 1 + 2^-30 is narrowed upward and toward zero, 2^24 + 1 is converted upward, and a device has no return address.
; EXPECT: 0x3f800001 0x3f800000 0x4b800001 1
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) strictfp {
  %one = load i32, ptr addrspace(1) %in
  %wide = zext i32 %one to i64
  %low = shl i64 %wide, 22
  %bits = or i64 %low, u0x3ff0000000000000
  %x = bitcast i64 %bits to double
  %up = call float @llvm.fptrunc.round(double %x, metadata !"round.upward")
  store float %up, ptr addrspace(1) %out
  %down = call float @llvm.fptrunc.round(double %x, metadata !"round.towardzero")
  %at1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store float %down, ptr addrspace(1) %at1
  %odd = add i32 %one, 16777216
  %converted = call float @llvm.experimental.constrained.uitofp(i32 %odd, metadata !"round.upward", metadata !"fpexcept.ignore")
  %at2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store float %converted, ptr addrspace(1) %at2
  %caller = call ptr @llvm.returnaddress(i32 0)
  %is.null = icmp eq ptr %caller, null
  %word = zext i1 %is.null to i32
  %at3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  store i32 %word, ptr addrspace(1) %at3
  ret void
}
