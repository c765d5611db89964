; The intrinsics of older debug info say nothing to a device, and each invocation has its own thread-local variable.
; TARGETS: vulkan
; FLAGS: --entry test
; EXPECT: 42
target triple = "x86_64-unknown-linux-gnu"

@own = internal thread_local global i32 41

define void @test(ptr %out, ptr %in) !dbg !3 {
  %slot = alloca i32, !DIAssignID !7
  call void @llvm.dbg.declare(metadata ptr %slot, metadata !4, metadata !DIExpression()), !dbg !6
  call void @llvm.dbg.value(metadata i32 0, metadata !4, metadata !DIExpression()), !dbg !6
  call void @llvm.dbg.assign(metadata i32 0, metadata !4, metadata !DIExpression(), metadata !7, metadata ptr %slot, metadata !DIExpression()), !dbg !6
  call void @llvm.dbg.label(metadata !5), !dbg !6
  %address = call ptr @llvm.threadlocal.address(ptr @own)
  %first = load i32, ptr %address
  %one = load i32, ptr %in
  %sum = add i32 %first, %one
  store i32 %sum, ptr %out
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "test.c", directory: "")
!3 = distinct !DISubprogram(name: "test", scope: !2, file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "slot", scope: !3)
!5 = !DILabel(scope: !3, name: "here", file: !2, line: 1)
!6 = !DILocation(line: 1, scope: !3)
!7 = distinct !DIAssignID()
