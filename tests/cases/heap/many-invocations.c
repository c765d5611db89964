// 4,096 invocations each build a list, read it back and free it, three times. A shared block would spoil a sum.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry test --abi variables --heap-size 1048576
// RUN: test global=4096 local=64
// ARG: buffer 0*4096
// EXPECT: 12*4096
typedef __SIZE_TYPE__ size_t;
void *malloc(size_t), free(void *);
size_t spv_global_id(unsigned);

struct node { struct node *next; unsigned marks[]; };

void test(unsigned *intact) {
    unsigned id = spv_global_id(0), count = 1 + id % 7;
    for (int round = 0; round < 3; round++) {
        struct node *list = 0;
        for (int i = 0; i < 4; i++) {
            struct node *node = malloc(sizeof *node + 4 * count);
            node->next = list;
            for (unsigned k = 0; k < count; k++) node->marks[k] = id;
            list = node;
        }
        while (list) {
            struct node *next = list->next;
            unsigned matches = 0;
            for (unsigned k = 0; k < count; k++) matches += list->marks[k] == id;
            intact[id] += matches == count;
            free(list);
            list = next;
        }
    }
}
