// The links of `std::list`, which libstdc++'s headers leave to its binary. A list is a ring through its header.

#include "../runtime.h"

typedef struct Node {
    struct Node *next, *previous;
} Node;

#define METHOD(name) "_ZNSt8__detail15_List_node_base" name

static void join(Node *first, Node *second) {
    first->next = second;
    second->previous = first;
}

DEFINE(METHOD("7_M_hookEPS0_"), void, insert_before, Node *node, Node *position) {
    join(position->previous, node);
    join(node, position);
}

DEFINE(METHOD("9_M_unhookEv"), void, remove_node, Node *node) { join(node->previous, node->next); }

DEFINE(METHOD("11_M_transferEPS0_S1_"), void, splice_before, Node *position, Node *first, Node *end) {
    if (position == end) return;
    Node *last = end->previous;
    join(first->previous, end);
    join(position->previous, first);
    join(last, position);
}

DEFINE(METHOD("10_M_reverseEv"), void, reverse, Node *header) {
    Node *node = header;
    do {
        *node = (Node){node->previous, node->next};
        node = node->previous;
    } while (node != header);
}

// Makes `header` the header of the nodes that `links` led to from `old`.
static void take_over(Node *header, Node links, Node *old) {
    if (links.next == old) links = (Node){header, header};
    join(header, links.next);
    join(links.previous, header);
}

DEFINE(METHOD("4swapERS0_S1_"), void, swap_lists, Node *left, Node *right) {
    Node of_left = *left, of_right = *right;
    take_over(left, of_right, right);
    take_over(right, of_left, left);
}
