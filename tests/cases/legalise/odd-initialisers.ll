; Constants keep their bytes when their types change.
; EXPECT: 0xfffeee90 5 177
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

%entry = type { i24, {}, <5 x i16>, <4 x i2> }

@table = internal addrspace(2) constant [2 x %entry] [
  %entry zeroinitializer,
  %entry { i24 -70000, {} {}, <5 x i16> <i16 1, i16 2, i16 3, i16 4, i16 5>, <4 x i2> <i2 1, i2 0, i2 -1, i2 -2> }]

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %k.at = getelementptr i32, ptr addrspace(1) %in, i64 0
  %k = load i32, ptr addrspace(1) %k.at
  %at = getelementptr [2 x %entry], ptr addrspace(2) @table, i64 0, i32 %k
  %e = load %entry, ptr addrspace(2) %at
  %n = extractvalue %entry %e, 0
  %v = extractvalue %entry %e, 2
  %m = extractvalue %entry %e, 3
  %n32 = sext i24 %n to i32
  %last = extractelement <5 x i16> %v, i32 4
  %last32 = zext i16 %last to i32
  %m8 = bitcast <4 x i2> %m to i8
  %m32 = zext i8 %m8 to i32
  %out.0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %n32, ptr addrspace(1) %out.0, align 4
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %last32, ptr addrspace(1) %out.1, align 4
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %m32, ptr addrspace(1) %out.2, align 4
  ret void
}
