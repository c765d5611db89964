; What the vectoriser makes of loops that search, filter and count.
; EXPECT: 2 4 4 9 0 1 0 0 3 4 9 9 4 6 3 6 7 7 7 0 2 0 1 5 1 4294967295
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %v = load <4 x i32>, ptr addrspace(1) %in, align 4
  %three = extractelement <4 x i32> %v, i32 2
  %large = icmp ugt <4 x i32> %v, splat (i32 2)
  %none = icmp eq <4 x i32> %v, zeroinitializer
  %first = call i32 @llvm.experimental.cttz.elts(<4 x i1> %large, i1 false)
  store i32 %first, ptr addrspace(1) %out
  %missing = call i32 @llvm.experimental.cttz.elts(<4 x i1> %none, i1 false)
  %at1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %missing, ptr addrspace(1) %at1
  %last = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %v, <4 x i1> %large, i32 9)
  %at2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %last, ptr addrspace(1) %at2
  %default = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %v, <4 x i1> %none, i32 9)
  %at3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  store i32 %default, ptr addrspace(1) %at3

  %found = call <4 x i1> @llvm.experimental.vector.match(<4 x i32> %v, <2 x i32> <i32 4, i32 2>, <4 x i1> <i1 1, i1 1, i1 1, i1 0>)
  %found.words = zext <4 x i1> %found to <4 x i32>
  %at4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store <4 x i32> %found.words, ptr addrspace(1) %at4, align 4
  %packed = call <4 x i32> @llvm.experimental.vector.compress(<4 x i32> %v, <4 x i1> %large, <4 x i32> splat (i32 9))
  %at8 = getelementptr i32, ptr addrspace(1) %out, i32 8
  store <4 x i32> %packed, ptr addrspace(1) %at8, align 4
  %sums = call <2 x i32> @llvm.vector.partial.reduce.add(<2 x i32> zeroinitializer, <4 x i32> %v)
  %at12 = getelementptr i32, ptr addrspace(1) %out, i32 12
  store <2 x i32> %sums, ptr addrspace(1) %at12, align 4
  %length = call i32 @llvm.experimental.get.vector.length(i32 %three, i32 4, i1 false)
  %at14 = getelementptr i32, ptr addrspace(1) %out, i32 14
  store i32 %length, ptr addrspace(1) %at14
  %product = call i32 @llvm.clmul(i32 %three, i32 2)
  %at15 = getelementptr i32, ptr addrspace(1) %out, i32 15
  store i32 %product, ptr addrspace(1) %at15
  %at16 = getelementptr i32, ptr addrspace(1) %out, i32 16
  call void @llvm.experimental.memset.pattern(ptr addrspace(1) %at16, i32 7, i32 %three, i1 false)

  ; The buckets are 1, 0, 1 and 0, and the last lane is off.
  %odd = and <4 x i32> %v, splat (i32 1)
  %at19 = getelementptr i32, ptr addrspace(1) %out, i32 19
  %even.off = icmp ne <4 x i32> %odd, zeroinitializer
  %buckets = getelementptr i32, ptr addrspace(1) %at19, <4 x i32> %odd
  call void @llvm.experimental.vector.histogram.add(<4 x ptr addrspace(1)> %buckets, i32 1, <4 x i1> %even.off)
  %at22 = getelementptr i32, ptr addrspace(1) %out, i32 22
  %pair = getelementptr i32, ptr addrspace(1) %at22, <4 x i32> %odd
  call void @llvm.experimental.vector.histogram.umax(<4 x ptr addrspace(1)> %pair, i32 5, <4 x i1> splat (i1 1))
  call void @llvm.experimental.vector.histogram.umin(<4 x ptr addrspace(1)> %pair, i32 1, <4 x i1> <i1 0, i1 1, i1 0, i1 0>)
  %at24 = getelementptr i32, ptr addrspace(1) %out, i32 24
  %full = getelementptr i32, ptr addrspace(1) %at24, <4 x i32> %odd
  store i32 1, ptr addrspace(1) %at24
  call void @llvm.experimental.vector.histogram.uadd.sat(<4 x ptr addrspace(1)> %full, i32 -2, <4 x i1> %even.off)
  ret void
}
