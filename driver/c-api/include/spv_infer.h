/* spv-infer's interface for C. cbindgen generates this file from src/lib.rs. */

#ifndef SPV_INFER_H
#define SPV_INFER_H

#include <stddef.h>
#include <stdint.h>

// How a call ended.
typedef enum SpvInferStatus {
  SPV_INFER_STATUS_OK,
  // The input cannot be compiled, or is not LLVM IR.
  SPV_INFER_STATUS_REFUSED,
  // The flags are wrong, or a pointer is null.
  SPV_INFER_STATUS_WRONG_ARGUMENTS,
  // The system lacked a resource, or the compiler has a fault.
  SPV_INFER_STATUS_FAILED,
} SpvInferStatus;

// What a call gives. It owns all that its accessors return, until `spv_infer_free`.
typedef struct SpvInferResult SpvInferResult;

// One LLVM module, as bitcode or text.
typedef struct SpvInferInput {
  // What messages call it. It may be null.
  const char *name;
  const uint8_t *bytes;
  size_t size;
} SpvInferInput;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Links the inputs and compiles them to SPIR-V. `flags` are `spv-compile`'s, one word each, without those that name
// files. They may start with `--as` and `llvm-spirv` or `llc`. The result is never null.
//
// # Safety
// Each pointer must lead to as much as its count says, or else to a C string.
struct SpvInferResult *spv_infer_compile(const struct SpvInferInput *inputs,
                                         size_t input_count,
                                         const char *const *flags,
                                         size_t flag_count);

// Infers the type of each pointer in the inputs. The result's JSON is that of `spv-infer dump --format json`.
//
// # Safety
// As for `spv_infer_compile`.
struct SpvInferResult *spv_infer_report(const struct SpvInferInput *inputs,
                                        size_t input_count,
                                        const char *const *flags,
                                        size_t flag_count);

// Whether the call succeeded. A null result has wrong arguments.
enum SpvInferStatus spv_infer_status(const struct SpvInferResult *result);

// The module, or null if there is none. Its number of words goes to `count`, unless that is null.
const uint32_t *spv_infer_words(const struct SpvInferResult *result, size_t *count);

// The reflection of a compile, or the report. It is empty after a failure.
const char *spv_infer_json(const struct SpvInferResult *result);

// Why the call failed, or else its warnings. It is UTF-8, and may be empty.
const char *spv_infer_message(const struct SpvInferResult *result);

// Frees a result. Null is allowed.
void spv_infer_free(struct SpvInferResult *result);

// The major version of the newest LLVM whose IR it reads.
uint32_t spv_infer_llvm_release(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SPV_INFER_H */
