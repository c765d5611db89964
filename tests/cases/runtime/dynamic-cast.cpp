// Down, across, through a virtual base, and to a type that the object does not have.
// FLAGS: --entry test
// EXPECT: 3 2 1 1
struct Base { virtual void anchor() {} };
struct Left : virtual Base { unsigned left = 1; };
struct Right : virtual Base { unsigned right = 2; };
struct Both : Left, Right { unsigned both = 3; };

extern "C" void test(unsigned *out, const unsigned *in) {
    Both both;
    Left alone;
    Left *lefts[] = {&alone, &both};
    Base *base = lefts[in[0]];
    out[0] = dynamic_cast<Both *>(base)->both;
    out[1] = dynamic_cast<Right *>(lefts[in[0]])->right;
    out[2] = dynamic_cast<Left *>(base)->left;
    out[3] = dynamic_cast<Right *>(lefts[in[0] - 1]) == nullptr;
}
