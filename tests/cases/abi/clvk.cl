// Each line of the table in `codegen/lower/src/vulkan/clvk.rs`, and the capabilities and layouts that clvk lacks.
// TARGETS: vulkan
// BUILD: clang-22 -cl-std=CL2.0 -O2 -cl-kernel-arg-info
// FLAGS: --profile clvk
// ASM-NOT: OpCapability StorageBuffer8BitAccess
// ASM-NOT: SignedZeroInfNanPreserve
// ASM-NOT: ProgramScopeVariablesStorageBuffer
// ASM: NonSemantic.ClspvReflection.7
// ASM: OpString "uchar*"
// ASM: ArgumentPodStorageBuffer
// ASM: ConstantDataStorageBuffer
// ASM: WorkgroupVariableSize
// REFLECTION: "element_size": 1
// REFLECTION: storageBuffer8BitAccess
// REFLECTION-NOT: scalarBlockLayout
// RUN: test
// ARG: buffer u8 0 0
// EXPECT: 6 9
// ARG: buffer f32 0*5
// EXPECT: 0 1.5 1.5 1.5 1.5
// ARG: local 7
// RUN: talk
// ARG: value 3
// PRINTS: plain
// PRINTS: 3
typedef struct __attribute__((packed)) { float tag; float4 value; } Packed;
global uchar total = 5;

kernel void test(global uchar *out, global Packed *packed, local uchar *scratch) {
  volatile local uint fixed[3];
  size_t id = get_global_id(0);
  out[id] = ++total;
  packed[id].value += 1.5f;
  *(volatile local uint *)scratch = fixed[id] = 0;
  ((volatile local uchar *)scratch)[6 + id] = 9;
  out[1] = ((volatile local uchar *)scratch)[6] + fixed[0];
}

kernel void talk(int number) {
  printf("plain\n");
  printf("%d\n", number);
}
