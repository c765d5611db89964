// Compiles LLVM IR through the C API, and writes the module to standard output.
//   cc embed.c $(pkg-config --cflags --libs spv-infer) -o embed && ./embed saxpy.ll --target vulkan > saxpy.spv
#include <spv_infer.h>
#include <stdio.h>

int main(int count, char **words) {
  static uint8_t bytes[1 << 24];
  FILE *file = count > 1 ? fopen(words[1], "rb") : NULL;
  if (!file) return 2;
  SpvInferInput input = {words[1], bytes, fread(bytes, 1, sizeof bytes, file)};

  SpvInferResult *result = spv_infer_compile(&input, 1, (const char *const *)words + 2, count - 2);
  size_t length;
  const uint32_t *module = spv_infer_words(result, &length);
  if (module) fwrite(module, sizeof *module, length, stdout);
  if (*spv_infer_message(result)) fprintf(stderr, "%s\n", spv_infer_message(result));
  int failed = spv_infer_status(result) != SPV_INFER_STATUS_OK;
  spv_infer_free(result);
  return failed;
}
