// A block lasts until it is freed, in whichever launch and kernel.
// BUILD: clang-22 -O2 -target x86_64-linux-gnu
// FLAGS: --entry push --entry total
// RUN: push
// ARG: buffer 5
// EXPECT: 0
// RUN: push
// ARG: buffer 7
// EXPECT: 0
// RUN: total
// ARG: buffer 0
// EXPECT: 12
void *malloc(__SIZE_TYPE__);

static struct node { struct node *next; unsigned value; } *list;

void push(unsigned *value) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){list, *value};
    *value = 0;
    list = node;
}

void total(unsigned *out) {
    for (struct node *node = list; node; node = node->next) *out += node->value;
}
