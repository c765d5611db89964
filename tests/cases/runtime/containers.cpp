// These containers call into libstdc++'s binary, for their trees, links and growth.
// BUILD: clang-22 -O2
// FLAGS: --entry test
// EXPECT: 29 102 59 39 73 51 35 24 67 31
#include <list>
#include <map>
#include <unordered_map>

extern "C" void test(unsigned *out, const unsigned *in) {
    std::map<unsigned, unsigned> ordered;
    std::unordered_map<unsigned, unsigned> hashed;
    for (int i = 0; i < 64; i++) ordered[in[i] * 37 % 41] += in[i], hashed[in[i] % 29] += in[i];
    for (int i = 0; i < 64; i += 2) ordered.erase(in[i] * 11 % 41);
    std::list<unsigned> values;
    for (auto it = ordered.rbegin(); it != ordered.rend(); ++it) values.push_back(it->second);
    values.reverse();
    values.pop_front();
    *out++ = hashed.size(), *out++ = hashed[in[4]];
    for (unsigned value : values) *out++ = value;
}
