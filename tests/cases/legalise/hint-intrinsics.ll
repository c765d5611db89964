; Hints do nothing, questions get an answer that is always allowed, and the variants of memcpy copy.
; FLAGS: --entry test
; EXPECT: 1 1 0 0xffffffff 1 1 2 3 0x07070707 0x08080808 3
target triple = "x86_64-unknown-linux-gnu"

@name = private constant [5 x i8] c"test\00"
@distance = private constant i32 0

define void @test(ptr %out, ptr %in) convergent {
entry:
  %token = call token @llvm.experimental.convergence.entry()
  %anchor = call token @llvm.experimental.convergence.anchor()
  %stack = call ptr @llvm.stacksave()
  %slot = alloca i32
  call void @llvm.lifetime.start(ptr %slot)
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  call void @llvm.assume(i1 true)
  call void @llvm.donothing()
  call void @llvm.sideeffect()
  call void @llvm.debugtrap()
  call void @llvm.pcmarker(i32 1)
  call void @llvm.pseudoprobe(i64 1, i64 1, i32 0, i64 -1)
  call void @llvm.reloc.none(metadata !"symbol")
  call void @llvm.codeview.annotation(metadata !0)
  call void @llvm.var.annotation(ptr %slot, ptr @name, ptr @name, i32 1, ptr null)
  call void @llvm.prefetch(ptr %in, i32 0, i32 3, i32 1)
  call void @llvm.clear_cache(ptr %in, ptr %in)
  call void (...) @llvm.fake.use(ptr %in)
  call void @llvm.xray.customevent(ptr @name, i64 4)
  call void @llvm.xray.typedevent(i64 1, ptr @name, i64 4)
  call void @llvm.instrprof.increment(ptr @name, i64 1, i32 1, i32 0)
  call void @llvm.instrprof.increment.step(ptr @name, i64 1, i32 1, i32 0, i64 1)
  call void @llvm.instrprof.cover(ptr @name, i64 1, i32 1, i32 0)
  call void @llvm.instrprof.timestamp(ptr @name, i64 1, i32 1, i32 0)
  call void @llvm.instrprof.callsite(ptr @name, i64 1, i32 1, i32 0, ptr null)
  call void @llvm.instrprof.value.profile(ptr @name, i64 1, i64 1, i32 0, i32 0)
  call void @llvm.instrprof.mcdc.parameters(ptr @name, i64 1, i32 1)
  call void @llvm.instrprof.mcdc.tvbitmap.update(ptr @name, i64 1, i32 0, ptr %slot)
  %invariant = call ptr @llvm.invariant.start(i64 4, ptr %in)
  call void @llvm.invariant.end(ptr %invariant, i64 4, ptr %in)
  call void @llvm.lifetime.end(ptr %slot)

  %p0 = call ptr @llvm.launder.invariant.group(ptr %in)
  %p1 = call ptr @llvm.strip.invariant.group(ptr %p0)
  %p2 = call ptr @llvm.ptr.annotation(ptr %p1, ptr @name, ptr @name, i32 1, ptr null)
  %p3 = call ptr @llvm.preserve.static.offset(ptr %p2)
  %p4 = call ptr @llvm.preserve.union.access.index(ptr %p3, i32 0)
  %p5 = getelementptr i8, ptr %p4, i64 3
  %p6 = call ptr @llvm.ptrmask(ptr %p5, i64 -4)
  %v0 = load i32, ptr %p6
  %v1 = call i32 @llvm.expect(i32 %v0, i32 5)
  %v2 = call i32 @llvm.expect.with.probability(i32 %v1, i32 5, double 0.5)
  %v3 = call i32 @llvm.annotation(i32 %v2, ptr @name, ptr @name, i32 1)
  %v4 = call i32 @llvm.ssa.copy(i32 %v3)
  store i32 %v4, ptr %out

  %t0 = call i1 @llvm.allow.runtime.check(metadata !"check")
  %t1 = call i1 @llvm.allow.ubsan.check(i8 0)
  %t2 = call i1 @llvm.experimental.widenable.condition()
  %itself = call ptr @llvm.load.relative(ptr @distance, i32 0)
  %t3 = icmp eq ptr %itself, @distance
  %frame = call ptr @llvm.frameaddress(i32 0)
  %t4 = icmp eq ptr %frame, null
  %t5 = and i1 %t0, %t1
  %t6 = and i1 %t2, %t3
  %t7 = and i1 %t5, %t6
  %t8 = and i1 %t7, %t4
  %all = zext i1 %t8 to i32
  %at1 = getelementptr i32, ptr %out, i32 1
  store i32 %all, ptr %at1

  %f0 = call i1 @llvm.is.constant(i32 %v0) [ "convergencectrl"(token %token) ]
  %f1 = call i1 @llvm.allow.sanitize.address()
  %f2 = call i1 @llvm.allow.sanitize.hwaddress()
  %f3 = call i1 @llvm.allow.sanitize.memory()
  %f4 = call i1 @llvm.allow.sanitize.thread()
  %f5 = or i1 %f0, %f1
  %f6 = or i1 %f2, %f3
  %f7 = or i1 %f5, %f6
  %f8 = or i1 %f7, %f4
  %area = call i64 @llvm.get.dynamic.area.offset()
  %f9 = icmp ne i64 %area, 0
  %f10 = or i1 %f8, %f9
  %any = zext i1 %f10 to i32
  %at2 = getelementptr i32, ptr %out, i32 2
  store i32 %any, ptr %at2

  %size = call i32 @llvm.objectsize(ptr %in, i1 false, i1 false, i1 false)
  %at3 = getelementptr i32, ptr %out, i32 3
  store i32 %size, ptr %at3
  %mode = call i32 @llvm.get.rounding()
  %at4 = getelementptr i32, ptr %out, i32 4
  store i32 %mode, ptr %at4

  %at5 = getelementptr i32, ptr %out, i32 5
  call void @llvm.memcpy.inline(ptr align 4 %at5, ptr align 4 %in, i64 4, i1 false)
  %at6 = getelementptr i32, ptr %out, i32 6
  %in1 = getelementptr i32, ptr %in, i32 1
  call void @llvm.memcpy.element.unordered.atomic(ptr align 4 %at6, ptr align 4 %in1, i64 8, i32 4)
  %at8 = getelementptr i32, ptr %out, i32 8
  call void @llvm.memset.inline(ptr align 4 %at8, i8 7, i64 4, i1 false)
  %at9 = getelementptr i32, ptr %out, i32 9
  call void @llvm.memset.element.unordered.atomic(ptr align 4 %at9, i8 8, i64 4, i32 4)
  %at7 = getelementptr i32, ptr %out, i32 7
  %at10 = getelementptr i32, ptr %out, i32 10
  call void @llvm.memmove.element.unordered.atomic(ptr align 4 %at10, ptr align 4 %at7, i64 4, i32 4)
  call void @llvm.stackrestore(ptr %stack)
  br label %loop
loop:
  %iteration = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %token) ]
  switch i32 %v0, label %done [ i32 7, label %loop
                                i32 8, label %trap
                                i32 9, label %checked ]
trap:
  call void @llvm.trap()
  unreachable
checked:
  call void @llvm.ubsantrap(i8 1)
  unreachable
done:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
