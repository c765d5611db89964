; An optimiser packs unrelated pointers into one vector. Each lane keeps its own pointee.
; TARGETS: opencl
; INFER: %s1 = { double*, i16* }
; INFER: %s2 = { i64*, half* }
; INFER: %s3 = { half*, i64* }
; INFER: i1 @any_null(float* %real, i32* %whole)
; INFER: void @fill(%s1* %pair, double* %first, i16* %second)
; INFER: void @swap(%s2* %from, %s3* %to)
target triple = "x86_64-unknown-linux-gnu"

define i1 @any_null(ptr %real, ptr %whole) {
  store float 1.0, ptr %real
  store i32 1, ptr %whole
  %one = insertelement <2 x ptr> poison, ptr %real, i64 0
  %both = insertelement <2 x ptr> %one, ptr %whole, i64 1
  %null = icmp eq <2 x ptr> %both, zeroinitializer
  %any = call i1 @llvm.vector.reduce.or.v2i1(<2 x i1> %null)
  ret i1 %any
}

define void @fill(ptr %pair, ptr %first, ptr %second) {
  store double 1.0, ptr %first
  store i16 1, ptr %second
  %one = insertelement <2 x ptr> poison, ptr %first, i64 0
  %both = insertelement <2 x ptr> %one, ptr %second, i64 1
  store <2 x ptr> %both, ptr %pair, align 8
  ret void
}

define void @swap(ptr %from, ptr %to) {
  %both = load <2 x ptr>, ptr %from, align 8
  %first = extractelement <2 x ptr> %both, i64 0
  %second = extractelement <2 x ptr> %both, i64 1
  store i64 1, ptr %first
  store half 1.0, ptr %second
  %swapped = shufflevector <2 x ptr> %both, <2 x ptr> poison, <2 x i32> <i32 1, i32 0>
  store <2 x ptr> %swapped, ptr %to, align 8
  ret void
}
