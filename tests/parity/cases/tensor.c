/* Row-wise functions, distances and gradients. */
#include "cases.h"

static const struct parity_case cases[] = {
    {"softmax", "softmax(x); log_softmax(x)", {{"x", "m n", SMOOTH}}, FLOATS, MATRICES, .steps = 1,
     .epsilons = 32, .scale = 1},
    {"softmax_of_one_row", "softmax(x)", {{"x", "n", SMOOTH, .nulls = true}}, ONLY(GPUC_F32), LENGTHS,
     .steps = 3, .extra_launches = 2, .epsilons = 32},
    {"layer_norm", "layer_norm(x, w, b, eps=0.5)",
     {{"x", "m n", SMOOTH}, {"w", "n", NEAR_ONE}, {"b", "n", SMOOTH}}, FLOATS, MATRICES, .steps = 1,
     .epsilons = 32, .scale = 8},
    {"cross_entropy_and_its_gradient",
     "let loss = cross_entropy(x, labels % n)\nloss, grad(loss, x)",
     {{"x", "m n", SMOOTH}, {"labels", "m", COUNTS, GPUC_I32}}, WIDE_FLOATS, MATRICES, .steps = 2,
     .extra_launches = 1, .epsilons = 64, .scale = 1, .nonempty = true},
    {"nearest_to_one", "cosine(rows, q); l2(rows, q)", {{"rows", "m n", SMALL}, {"q", "n", SMALL}},
     FLOATS | ONLY(GPUC_I8), MATRICES, .steps = 2, .extra_launches = 2},
    {"nearest_to_many", "cosine(rows, q); l2(rows, q)",
     {{"rows", "n k", SMALL}, {"q", "m k", SMALL}}, ONLY(GPUC_F32) | ONLY(GPUC_F16) | ONLY(GPUC_I8),
     PRODUCTS, .steps = 24, .extra_launches = 6},
    {"gradients_of_a_layer", "let loss = sum(relu(x @ w + b) * x[:, :1])\ngrad(loss, x, w, b)",
     {{"x", "m k", SMALL}, {"w", "k n", SMALL}, {"b", "n", SMALL}}, WIDE_FLOATS, PRODUCTS,
     .steps = 10, .extra_launches = 8, .nonempty = true},
    {"gradients_of_indexing", "let loss = sum(cumsum(w[i]) * (w[::-1] > 0)) + max(w[w > -9])\ngrad(loss, w)",
     {{"w", "n", SMALL}, {"i", "n", INDICES, GPUC_I32}}, ONLY(GPUC_F64), LENGTHS, .steps = 8,
     .extra_launches = 6, .epsilons = 4, .nonempty = true},
};

FAMILY(tensor);
