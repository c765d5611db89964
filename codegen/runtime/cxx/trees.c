// The red-black trees behind `std::map` and `std::set`, which libstdc++'s headers leave to its binary.
//
// A tree has a header node, which is `end()`. Its parent is the root, and its children are the least and the greatest
// node. It is red, and the root's parent.

#include "../runtime.h"

enum { RED, BLACK };
enum { LEFT, RIGHT };

typedef struct Node {
    int colour;
    struct Node *parent, *child[2];
} Node;

static bool is_black(const Node *node) { return node == NULL || node->colour == BLACK; }

static int side_of(const Node *node) { return node->parent->child[RIGHT] == node; }

static Node *outermost(Node *node, int side) {
    while (node->child[side] != NULL) node = node->child[side];
    return node;
}

static bool is_header(const Node *node) { return node->colour == RED && node->parent->parent == node; }

static Node *neighbour(Node *node, int side) {
    if (is_header(node)) return node->child[!side];
    if (node->child[side] != NULL) return outermost(node->child[side], !side);
    while (!is_header(node->parent) && side_of(node) == side) node = node->parent;
    return node->parent;
}

#define NODE "St18_Rb_tree_node_base"

DEFINE("_ZSt18_Rb_tree_incrementP" NODE, Node *, next, Node *node) { return neighbour(node, RIGHT); }
DEFINE("_ZSt18_Rb_tree_incrementPK" NODE, Node *, next_constant, Node *node) { return neighbour(node, RIGHT); }
DEFINE("_ZSt18_Rb_tree_decrementP" NODE, Node *, previous, Node *node) { return neighbour(node, LEFT); }
DEFINE("_ZSt18_Rb_tree_decrementPK" NODE, Node *, previous_constant, Node *node) { return neighbour(node, LEFT); }

// Hangs `new`, which may be null, where `old` hangs.
static void replace(Node *header, Node *old, Node *new) {
    *(old->parent == header ? &header->parent : &old->parent->child[side_of(old)]) = new;
    if (new != NULL) new->parent = old->parent;
}

static void adopt(Node *parent, int side, Node *child) {
    parent->child[side] = child;
    if (child != NULL) child->parent = parent;
}

// Moves `node` down to `side`, and its other child up.
__attribute__((noinline)) static void rotate(Node *header, Node *node, int side) {
    Node *risen = node->child[!side];
    replace(header, node, risen);
    adopt(node, !side, risen->child[side]);
    adopt(risen, side, node);
}

DEFINE("_ZSt29_Rb_tree_insert_and_rebalancebP" NODE "S0_RS_", void, insert, bool is_left, Node *node, Node *parent,
       Node *header) {
    *node = (Node){RED, parent, {NULL, NULL}};
    if (parent == header) {
        header->parent = header->child[LEFT] = header->child[RIGHT] = node;
    } else {
        parent->child[!is_left] = node;
        if (header->child[!is_left] == parent) header->child[!is_left] = node;
    }
    while (node != header->parent && node->parent->colour == RED) {
        Node *above = node->parent, *top = above->parent;
        int side = side_of(above);
        top->colour = RED;
        if (!is_black(top->child[!side])) {
            top->child[LEFT]->colour = top->child[RIGHT]->colour = BLACK;
            node = top;
            continue;
        }
        if (side_of(node) != side) rotate(header, above, side);
        top->child[side]->colour = BLACK;
        rotate(header, top, !side);
        break;
    }
    header->parent->colour = BLACK;
}

// The subtree at `side` of `parent` has one black node too few on each path.
static void restore_black_height(Node *header, Node *parent, int side) {
    while (parent != header && is_black(parent->child[side])) {
        if (parent->child[!side]->colour == RED) {
            parent->child[!side]->colour = BLACK;
            parent->colour = RED;
            rotate(header, parent, side);
        }
        Node *sibling = parent->child[!side];
        if (is_black(sibling->child[LEFT]) && is_black(sibling->child[RIGHT])) {
            sibling->colour = RED;
            side = side_of(parent);
            parent = parent->parent;
            continue;
        }
        if (is_black(sibling->child[!side])) {
            rotate(header, sibling, !side);
            sibling = parent->child[!side];
        }
        sibling->colour = parent->colour;
        parent->colour = sibling->child[!side]->colour = BLACK;
        rotate(header, parent, side);
        return;
    }
    Node *top = parent == header ? header->parent : parent->child[side];
    if (top != NULL) top->colour = BLACK;
}

DEFINE("_ZSt28_Rb_tree_rebalance_for_eraseP" NODE "RS_", Node *, erase, Node *node, Node *header) {
    for (int end = LEFT; end <= RIGHT; end++)
        if (header->child[end] == node) header->child[end] = neighbour(node, !end);

    // A node with two children gives its place to its successor, so it is that one's place which goes.
    bool is_full = node->child[LEFT] != NULL && node->child[RIGHT] != NULL;
    Node *gone = is_full ? outermost(node->child[RIGHT], LEFT) : node, *parent = gone->parent;
    int side = side_of(gone), colour = gone->colour;
    replace(header, gone, gone->child[gone->child[LEFT] == NULL]);
    if (is_full) {
        replace(header, node, gone);
        adopt(gone, LEFT, node->child[LEFT]);
        adopt(gone, RIGHT, node->child[RIGHT]);
        gone->colour = node->colour;
        if (parent == node) parent = gone;
    }
    if (colour == BLACK) restore_black_height(header, parent, side);
    return node;
}
