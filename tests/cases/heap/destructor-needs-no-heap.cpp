// A virtual destructor names `delete`, which must not cost a program that never allocates a buffer.
// FLAGS: --entry test
// EXPECT: 4
// ASM-NOT: __spv_heap
// REFLECTION-NOT: program_variables
struct Shape {
    virtual ~Shape() {}
    virtual unsigned sides() const = 0;
};
struct Square : Shape { unsigned sides() const override { return 4; } };
struct Triangle : Shape { unsigned sides() const override { return 3; } };

extern "C" void test(unsigned *out, const unsigned *in) {
    Square square;
    Triangle triangle;
    out[0] = (in[0] == 1 ? (Shape &)square : triangle).sides();
}
