// BUILD: clang-22 -O2 -std=c++23
// FLAGS: --entry test
// EXPECT: 40 28 144
#include <string>

extern "C" void test(unsigned *out, const unsigned *in) {
    std::string text = "squares:";
    for (int i = 0; i < 12; i++) text += std::to_string(in[i] * in[i]) + ",";
    text.replace(in[0], 5, "-");
    out[0] = text.size();
    out[1] = text.find("100");
    out[2] = std::stoi(text.substr(text.rfind(',', text.size() - 2) + 1));
}
