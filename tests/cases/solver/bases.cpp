// A base is not taken for a derived class of its size, and an empty base that is only declared holds nothing.
// TARGETS: opencl
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// BUILD: clang-22 -O2 -g -target x86_64-linux-gnu
// INFER: @_Z4callP4Base(%struct.Base*
// INFER: @_Z4growR4List(%struct.List*
struct Base { virtual int get() = 0; int value; };
struct Same : Base { int get() override { return value; } };
Base *make() { return new Same; }
int call(Base *base) { return base->get() + base->value; }

struct Allocator { Allocator(); long take() { return 8; } };
struct List : Allocator { long used, limit; };
void grow(List &list) { list.used += list.take() + list.limit; }
