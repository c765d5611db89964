// Sixteen bytes move between two objects of words, at each pair of offsets, and leave their neighbours alone.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test
// EXPECT: 0x61612a2a 0xe85d884b 0x4e7375da 0xffaacd54 0xe8c32105 0xc7df7f5 0x81fddd92 0xeea5064 0x3010101 0x16559e80
// EXPECT: 0x3f45b48e 0xeba07a93 0x17156088 0xb54cda56 0x5384540f 0xf1bbcdc8 0x1593a1f3 0x8b16ab3b 0xe5cb9f58
// EXPECT: 0x6388b1ce 0x1788231a 0xb54cff0f 0x5384540f 0xf1bbcdc8 0x6cedc290 0xbd01e4c 0x293c95ef 0xe657dde 0x9c66c1ab
// EXPECT: 0xfeea1926 0x7b1ea1ea 0xf1bd2568 0x4afbf032 0xd54de698 0xec13b38b 0x22b82a4b 0x274affc1 0x6ab7dff1
// EXPECT: 0xd4cd6d5a 0xf19005ca
typedef unsigned char Bytes __attribute__((vector_size(16), aligned(1)));
typedef unsigned long Long __attribute__((aligned(1)));
typedef unsigned short Shorts __attribute__((vector_size(8), aligned(2)));

void test(unsigned *out, const unsigned *in) {
    unsigned own[8];
    for (int i = 0; i < 8; i++) own[i] = in[i] * 0x9e3779b9, out[i] = ~own[i];
    for (unsigned round = 0; round < in[31]; round++) {
        char *from = (char *)(round & 16 ? own : out) + round % 4, *to = (char *)(round & 16 ? out : own) + round / 4 % 4;
        *(Bytes *)to = *(Bytes *)from + 1;
        *(Long *)(from + 20) += *(Long *)(to + 9);
        *(Shorts *)((short *)own + round % 8) ^= *(Shorts *)((short *)out + round % 5);
        out[8 + round] = own[round % 8];
    }
}
