; A generated kernel. The zone of its lock takes in code both ahead of the reduction's zone and inside it.
; RUN: test global=39 local=13
; ARG: buffer 0*63
; EXPECT: 1995250368 99314071 2261902437 3455641435 791642769 1729833817 456994844 1857028198
; EXPECT: 3597330760 3705684098 3371848332 2412671962 691798896 0 0 3832327160
; EXPECT: 0 0 0 0 0 2679285630 3079843006 2653652039
; EXPECT: 706821395 3228003519 621672690 2459657168 3374747495 4066487768 3435926412 2339910052
; EXPECT: 3919530969 1525501631 0 0 2858908161 0 0 0
; EXPECT: 0 0 3580741156 186490579 2879749937 411104584 4093993544 3552546140
; EXPECT: 2692020437 3061186763 2796042155 535965020 970220449 3507556467 4036745779 0
; EXPECT: 0 1347565798 0 0 0 0 0
; ARG: buffer 1..65
target triple = "nvptx64-nvidia-cuda"

@_ZL5slots = internal unnamed_addr addrspace(3) global [13 x i32] undef, align 4
@_ZL5locks = internal addrspace(3) global [4 x i32] undef, align 4

define dso_local ptx_kernel void @test(ptr noundef captures(none) %0, ptr noundef readonly captures(none) %1) local_unnamed_addr {
  %3 = tail call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %4 = mul i32 %3, 21
  %5 = zext i32 %4 to i64
  %6 = getelementptr inbounds nuw i32, ptr %0, i64 %5
  %7 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %8 = and i32 %7, 63
  %9 = zext nneg i32 %8 to i64
  %10 = getelementptr inbounds nuw i32, ptr %1, i64 %9
  %11 = load i32, ptr %10, align 4
  %12 = mul i32 %11, -1640531527
  %13 = add nuw i32 %7, %3
  %14 = add i32 %13, %12
  %15 = zext nneg i32 %7 to i64
  %16 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZL5slots to ptr), i64 %15
  store i32 %14, ptr %16, align 4
  %17 = icmp samesign ult i32 %7, 4
  br i1 %17, label %18, label %20

18:
  %19 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZL5locks to ptr), i64 %15
  store i32 0, ptr %19, align 4
  br label %20

20:
  tail call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %21 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  store i32 %14, ptr %16, align 4
  tail call void @llvm.nvvm.bar.warp.sync(i32 -1)
  %22 = lshr i32 %14, 15
  %23 = xor i32 %22, %14
  %24 = mul i32 %23, 739982445
  %25 = and i32 %7, 31
  %26 = xor i32 %25, 4
  %27 = lshr i32 %21, %26
  %28 = shl i32 %27, 2
  %29 = and i32 %28, 4
  %30 = xor i32 %29, %7
  %31 = zext nneg i32 %30 to i64
  %32 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZL5slots to ptr), i64 %31
  %33 = load i32, ptr %32, align 4
  %34 = add i32 %33, %24
  tail call void @llvm.nvvm.bar.warp.sync(i32 -1)
  %35 = icmp samesign ult i32 %7, 10
  %36 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %35)
  %37 = xor i1 %35, true
  %38 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %37)
  br i1 %35, label %39, label %59

39:
  %40 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 %36, i1 true)
  %41 = shl nuw nsw i32 65536, %7
  %42 = and i32 %40, %41
  %.not = icmp eq i32 %42, 0
  %43 = select i1 %.not, i32 0, i32 16
  %44 = tail call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 %36, i32 %34, i32 %43, i32 31)
  %45 = lshr i32 %34, 15
  %46 = xor i32 %45, %34
  %47 = mul i32 %46, 739982445
  %48 = add i32 %44, %47
  %49 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 %36, i1 true)
  %50 = xor i32 %7, 2
  %51 = lshr i32 %49, %50
  %52 = shl i32 %51, 1
  %53 = and i32 %52, 2
  %54 = tail call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 %36, i32 %48, i32 %53, i32 31)
  %55 = lshr i32 %48, 15
  %56 = xor i32 %55, %48
  %57 = mul i32 %56, 739982445
  %58 = add i32 %57, %54
  br label %65

59:
  %60 = tail call i32 @llvm.nvvm.redux.sync.xor(i32 %34, i32 %38)
  %61 = lshr i32 %34, 15
  %62 = xor i32 %61, %34
  %63 = mul i32 %62, 739982445
  %64 = add i32 %60, %63
  br label %65

65:
  %.059 = phi i32 [ %58, %39 ], [ %64, %59 ]
  %66 = add i32 %.059, 2
  %67 = urem i32 %66, 3
  %.not75 = icmp eq i32 %67, 0
  br i1 %.not75, label %._crit_edge, label %.lr.ph

.lr.ph:
  %68 = icmp samesign ugt i32 %7, 8
  %69 = lshr i32 %7, 5
  %70 = and i32 %69, 1
  %71 = zext nneg i32 %70 to i64
  %72 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZL5locks to ptr), i64 %71
  %73 = getelementptr inbounds nuw i8, ptr %72, i64 8
  %74 = zext nneg i32 %70 to i64
  %75 = getelementptr inbounds nuw i32, ptr %6, i64 %74
  %76 = getelementptr inbounds nuw i8, ptr %75, i64 60
  %77 = icmp ne i32 %67, 1
  br label %78

._crit_edge:
  br i1 %35, label %85, label %.critedge

78:
  %.06072 = phi i1 [ %77, %.lr.ph ], [ false, %.loopexit ]
  br i1 %68, label %.preheader, label %.loopexit

.preheader:
  %79 = cmpxchg ptr %73, i32 0, i32 1 seq_cst seq_cst, align 4
  tail call void @llvm.nvvm.membar.cta()
  %80 = extractvalue { i32, i1 } %79, 1
  br i1 %80, label %81, label %.preheader

81:
  %82 = load i32, ptr %76, align 4
  %83 = add i32 %82, %.059
  store i32 %83, ptr %76, align 4
  tail call void @llvm.nvvm.membar.cta()
  %84 = atomicrmw xchg ptr %73, i32 0 seq_cst, align 4
  br label %.loopexit

.loopexit:
  br i1 %.06072, label %78, label %._crit_edge

85:
  %86 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  store i32 %.059, ptr %16, align 4
  tail call void @llvm.nvvm.bar.warp.sync(i32 -1)
  %87 = lshr i32 %.059, 15
  %88 = xor i32 %87, %.059
  %89 = mul i32 %88, 739982445
  %90 = xor i32 %7, 8
  %91 = lshr i32 %86, %90
  %92 = shl i32 %91, 3
  %93 = and i32 %92, 8
  %94 = xor i32 %93, %7
  %95 = zext nneg i32 %94 to i64
  %96 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZL5slots to ptr), i64 %95
  %97 = load i32, ptr %96, align 4
  %98 = add i32 %97, %89
  tail call void @llvm.nvvm.bar.warp.sync(i32 -1)
  br label %99

99:
  %.074 = phi i32 [ 0, %85 ], [ %111, %102 ]
  %.173 = phi i32 [ %98, %85 ], [ %110, %102 ]
  %100 = lshr i32 4, %.074
  %.not68 = icmp samesign ult i32 %7, %100
  br i1 %.not68, label %102, label %101

101:
  store i32 %.173, ptr %16, align 4
  br label %.critedge

102:
  tail call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %103 = lshr i32 %.173, 15
  %104 = xor i32 %103, %.173
  %105 = mul i32 %104, 739982445
  %106 = add nuw nsw i32 %100, %7
  %107 = zext nneg i32 %106 to i64
  %108 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZL5slots to ptr), i64 %107
  %109 = load i32, ptr %108, align 4
  %110 = add i32 %109, %105
  %111 = add nuw nsw i32 %.074, 1
  %exitcond = icmp eq i32 %111, 3
  br i1 %exitcond, label %.critedge, label %99

.critedge:
  %.173.sink = phi i32 [ %.173, %101 ], [ %.059, %._crit_edge ], [ %110, %102 ]
  %112 = getelementptr inbounds nuw i32, ptr %6, i64 %15
  %113 = load i32, ptr %112, align 4
  %114 = add i32 %113, %.173.sink
  store i32 %114, ptr %112, align 4
  ret void
}

declare noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() local_unnamed_addr

declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() local_unnamed_addr

declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) local_unnamed_addr

declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1) local_unnamed_addr

declare void @llvm.nvvm.bar.warp.sync(i32) local_unnamed_addr

declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32) local_unnamed_addr

declare i32 @llvm.nvvm.redux.sync.xor(i32, i32) local_unnamed_addr

declare void @llvm.nvvm.membar.cta() local_unnamed_addr

