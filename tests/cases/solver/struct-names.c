// The optimiser erases `struct account`, and TBAA or debug info names it again. Two functions' evidence is pooled.
// TARGETS: opencl
// BUILD: clang-22 -O2
// BUILD: clang-22 -O2 -fno-strict-aliasing -g
// INFER: %struct.account = { float, i32,
// INFER: @interest(%struct.account* %
// INFER: @next_number(%struct.account* %
// VALID:
struct account {
  float balance;
  int number;
  struct account *next;
};

float interest(struct account *account) { return account->balance * 0.5f; }

int next_number(struct account *account) { return account->next->number + account->number; }
