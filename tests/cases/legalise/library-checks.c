// A failed check in the C++ library is a panic, and a virtual destructor needs no heap.
// BUILD: clang-22 -x c++ -target x86_64-linux-gnu -std=c++17 -O0
// BUILD: clang-22 -x c++ -target x86_64-linux-gnu -std=c++17 -O2
// FLAGS: --entry test
// EXPECT: 5 7 0
// PANICS: it called
#include <new>
#include <optional>

struct Base {
  virtual ~Base() {}
};

struct Marker : virtual Base {
  unsigned *mark;
  explicit Marker(unsigned *mark) : mark(mark) {}
  ~Marker() override { *mark = 7; }
};

extern "C" void test(unsigned *out, const unsigned *in) {
  std::optional<unsigned> maybe[2] = {std::nullopt, 5};
  out[0] = maybe[in[0]].value();
  alignas(Marker) char room[sizeof(Marker)];
  Base *base = in[0] ? new (room) Marker(out + 1) : new (room) Base;
  base->~Base();
  out[2] = maybe[in[0] - 1].value() + 1;
}
