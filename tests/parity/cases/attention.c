/* Attention, as the built-in and as plain products. */
#include "cases.h"

#define HALVES (ONLY(GPUC_F16) | ONLY(GPUC_BF16))
#define CLOSE .epsilons = 64, .scale = 1

/* Holds a GPU to one kernel. The lengths end within tiles, and take more than a lap of the ring. */
#define ON_CORES(label, type_set, values)                                           \
    {                                                                               \
        "attention_with_" label,                                                    \
            "attention(q, c, c[:, :, 8:]); "                                        \
            "attention(c[:, :, :64], q[:, :, :64], q[:, :, 64:], causal=true); "    \
            "attention(q[:, :, :32], c[:, :, :32], c[:, :, 32:64], mask=bias[0]); " \
            "attention(q, c, c, mask=bias, causal=true)",                           \
            {{"q", "2 70 128", SMALL},                                              \
             {"c", "2 401 128", SMALL},                                             \
             {"bias", "70 401", SMALL, GPUC_F32}},                                  \
            type_set, ONCE, .steps = 4, .epsilons = 4, .scale = 1, .tuning = values \
    }

static const struct parity_case cases[] = {
    {"attention",
     "attention(q, c, v); attention(q, c, v, causal=true); attention(q, c, v, mask=bias[0]); "
     "attention(q, c, v, mask=bias)",
     {{"q", "4 37 12", SMALL},
      {"c", "2 45 12", SMALL},
      {"v", "2 45 5", SMALL},
      {"bias", "37 45", SMOOTH, GPUC_F32}},
     HALVES | ONLY(GPUC_F32),
     ONCE,
     .steps = 4,
     CLOSE},
    {"attention_of_deep_heads",
     "attention(x[:, :72], x[:, 8:], x[:, 3:], mask=x[:, :1] > -3)",
     {{"x", "20 80", SMALL}},
     ONLY(GPUC_F32),
     ONCE,
     .steps = 2,
     CLOSE,
     .full_only = true},
    {"attention_in_plain_products",
     "softmax(q @ transpose(c, [0, 2, 1]) * 0.25 + bias) @ c",
     {{"q", "2 9 16", SMALL}, {"c", "2 35 16", SMALL}, {"bias", "35", SMALL}},
     ONLY(GPUC_F16),
     ONCE,
     .steps = 2,
     CLOSE},
    ON_CORES("mma", ONLY(GPUC_F16), "matmul_wgmma=0"),
    ON_CORES("wgmma", HALVES, "matmul_wgmma=1"),
};

FAMILY(attention);
