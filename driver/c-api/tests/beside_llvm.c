// Uses the library in a process that has another LLVM, and checks each way in which a call can end.
#define _GNU_SOURCE
#undef NDEBUG
#include <assert.h>
#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <spv_infer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// From the other LLVM.
void *LLVMContextCreate(void);
void *LLVMModuleCreateWithNameInContext(const char *, void *);
char *LLVMPrintModuleToString(void *);

static const char IR[] = "target triple = \"spir64\"\n"
                         "define spir_kernel void @answer(ptr addrspace(1) %out, float %x) {\n"
                         "  %old = atomicrmw fadd ptr addrspace(1) %out, float %x monotonic\n"
                         "  ret void\n"
                         "}\n";
static const SpvInferInput KERNEL = {"answer.ll", (const uint8_t *)IR, sizeof IR - 1};

static void expect(SpvInferResult *result, SpvInferStatus status, const char *json, const char *message) {
  fprintf(stderr, "%s\n", spv_infer_message(result));
  assert(spv_infer_status(result) == status);
  assert(strstr(spv_infer_json(result), json));
  assert(strstr(spv_infer_message(result), message));
  spv_infer_free(result);
}

static void *compile(void *unused) {
  const char *flags[] = {"--target", "vulkan"};
  SpvInferResult *result = spv_infer_compile(&KERNEL, 1, flags, 2);
  size_t count = 0;
  assert(spv_infer_words(result, &count)[0] == 0x07230203 && count > 50);
  expect(result, SPV_INFER_STATUS_OK, "\"answer\"", "");
  return unused;
}

// Damages each of many bytes in turn. Some of those make LLVM's reader abort or crash.
static void survive_corruption(const char *path) {
  static uint8_t bytes[1 << 16];
  size_t size = fread(bytes, 1, sizeof bytes, fopen(path, "rb"));
  int fatal = 0;
  for (size_t at = 32; at < size; at += 5) {
    bytes[at] ^= 0x55;
    SpvInferInput input = {NULL, bytes, size};
    SpvInferResult *result = spv_infer_compile(&input, 1, NULL, 0);
    assert(spv_infer_status(result) == SPV_INFER_STATUS_OK || *spv_infer_message(result));
    fatal += strncmp(spv_infer_message(result), "error: LLVM", 11) == 0;
    spv_infer_free(result);
    bytes[at] ^= 0x55;
  }
  assert(fatal > 0);
}

// The caller's way of rounding must not reach the constants that the compiler folds.
static void ignore_rounding(void) {
  static const char ir[] = "@x = global float 1.0\n"
                           "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @init, ptr null}]\n"
                           "define internal void @init() {\n"
                           "  %x = load float, ptr @x\n  %y = fdiv float %x, 3.0\n  store float %y, ptr @x\n  ret void\n}\n";
  SpvInferInput input = {NULL, (const uint8_t *)ir, sizeof ir - 1};
  fesetround(FE_DOWNWARD);
  SpvInferResult *result = spv_infer_compile(&input, 1, NULL, 0);
  assert(fegetround() == FE_DOWNWARD);
  fesetround(FE_TONEAREST);
  size_t count = 0;
  const uint32_t *words = spv_infer_words(result, &count), third = 0x3eaaaaab;
  assert(memmem(words, 4 * count, &third, 4));
  spv_infer_free(result);
}

int main(int count, char **words) {
  void *theirs = LLVMModuleCreateWithNameInContext("theirs", LLVMContextCreate());
  Dl_info owner;
  assert(dladdr(dlsym(RTLD_DEFAULT, "LLVMContextCreate"), &owner) && strstr(owner.dli_fname, "libLLVM-15"));

  pthread_t threads[4];
  pthread_attr_t small_stack;
  pthread_attr_init(&small_stack);
  assert(pthread_attr_setstacksize(&small_stack, 128 << 10) == 0);
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], &small_stack, compile, NULL);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);

  const char *as_translator[] = {"--as", "llvm-spirv", "--spirv-ext=+SPV_EXT_shader_atomic_float_add"};
  expect(spv_infer_compile(&KERNEL, 1, as_translator, 3), SPV_INFER_STATUS_OK, "AtomicFloat32AddEXT", "");
  expect(spv_infer_report(&KERNEL, 1, NULL, 0), SPV_INFER_STATUS_OK, "\"functions\"", "");
  const char *wrong[] = {"--fastest"};
  expect(spv_infer_compile(&KERNEL, 1, wrong, 1), SPV_INFER_STATUS_WRONG_ARGUMENTS, "", "--fastest");
  expect(spv_infer_compile(NULL, 1, NULL, 0), SPV_INFER_STATUS_WRONG_ARGUMENTS, "", "null");
  SpvInferInput prose = {"prose.ll", (const uint8_t *)"no IR", 5};
  expect(spv_infer_compile(&prose, 1, NULL, 0), SPV_INFER_STATUS_REFUSED, "", "prose.ll:1:1");
  ignore_rounding();
  survive_corruption(words[count - 1]);
  signal(SIGCHLD, SIG_IGN);
  compile(NULL);

  assert(strstr(LLVMPrintModuleToString(theirs), "theirs"));
  puts("done");
}
