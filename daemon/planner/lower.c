/* Lowering: writing a node's element as instructions of a draft.
 *
 * The position that is wanted travels down through the expression. A view changes it, which stays
 * a matter of strides where it can and becomes division where it cannot, and a gather replaces it
 * with a computed one. So views and gathers fuse with whatever is on either side of them. */
#include <string.h>

#include "planner/planner.h"

struct lowering {
    struct planner *p;
    struct step_draft *draft;
};

static int lower_at(struct lowering *l, const struct node *node, struct element_position at);

static int add(struct lowering *l, enum instr_kind kind, enum type type, int ref)
{
    struct instr instr = {kind, .type = type, .args = {NO_INSTR, NO_INSTR, NO_INSTR}, .ref = ref};
    return draft_add_instr(l->p, l->draft, instr);
}

static int add_scalar(struct lowering *l, enum type type, struct scalar_source source)
{
    return add(l, INSTR_SCALAR, type, draft_add_scalar(l->p, l->draft, type, source));
}

static int add_constant(struct lowering *l, int64_t value)
{
    return add_scalar(l, TYPE_I64, (struct scalar_source){NO_INPUT, {.i = value}});
}

static int add_index_op(struct lowering *l, enum op op, int a, int b)
{
    return draft_add_instr(l->p, l->draft,
                           (struct instr){INSTR_OP, op, TYPE_I64, {a, b, NO_INSTR}});
}

static int position_value(struct lowering *l, const struct element_position *at)
{
    if (at->instr != NO_INSTR)
        return at->instr;
    return add(l, INSTR_INDEX, TYPE_I64, draft_add_access(l->p, l->draft, &at->access));
}

/* Where `layout` puts element `number`, by division. */
static int compute_place(struct lowering *l, int number, struct layout layout, struct shape shape)
{
    layout_simplify(&layout, &shape);
    int place = layout.offset ? add_constant(l, layout.offset) : NO_INSTR;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        int index = number;
        if (axis > 0) {
            int size = add_constant(l, shape.dims[axis]);
            index = add_index_op(l, OP_REMAINDER, number, size);
            number = add_index_op(l, OP_QUOTIENT, number, size);
        }
        if (layout.strides[axis] == 0)
            continue;
        if (layout.strides[axis] != 1)
            index = add_index_op(l, OP_MUL, index, add_constant(l, layout.strides[axis]));
        place = place == NO_INSTR ? index : add_index_op(l, OP_ADD, place, index);
    }
    return place == NO_INSTR ? add_constant(l, 0) : place;
}

static struct element_position through(struct lowering *l, struct element_position at,
                                       const struct layout *layout, const struct shape *shape)
{
    if (at.instr == NO_INSTR && layout_compose(layout, shape, l->draft->rank, l->draft->dims,
                                               &at.access.offset, at.access.strides))
        return at;
    return (struct element_position){compute_place(l, position_value(l, &at), *layout, *shape)};
}

static int load(struct lowering *l, const struct node *node, struct element_position at)
{
    if (planner_has(l->p, node, STAGE_RESIDENT)) {
        struct layout layout = node->memory.layout;
        layout.offset = 0; /* the offset is added when the buffer is bound */
        at = through(l, at, &layout, &node->shape);
    }
    struct instr instr = {INSTR_FETCH, .type = node->type, .args = {at.instr, NO_INSTR, NO_INSTR}};
    instr.slot = draft_add_slot(l->p, l->draft, (struct slot){node->type, SLOT_READ},
                                (struct slot_source){storage_of(l->p, node), NO_INPUT});
    if (at.instr == NO_INSTR) {
        instr.kind = INSTR_LOAD;
        instr.ref = draft_add_access(l->p, l->draft, &at.access);
    }
    return draft_add_instr(l->p, l->draft, instr);
}

/* A node that this same draft stores can be used only at the current row or point. */
static int use_stored_node(struct lowering *l, const struct node *node,
                           const struct element_position *at)
{
    const struct node_plan *stored = plan_of(l->p, node);
    struct step_draft *draft = l->draft;
    if (stored->draft < draft->index)
        return load(l, node, *at);
    const struct access *own = stored->per_row ? &draft->row : &draft->point;
    draft->refused |= stored->draft > draft->index || draft->closed || at->instr != NO_INSTR ||
                      memcmp(&at->access, own, sizeof(*own)) != 0;
    return stored->value;
}

static int lower_elementwise(struct lowering *l, const struct node *node,
                             struct element_position at)
{
    struct instr instr = {INSTR_OP, .type = node->type, .args = {NO_INSTR, NO_INSTR, NO_INSTR}};
    for (int i = 0; i < node->n_inputs; i++)
        instr.args[i] = lower_at(l, node->inputs[i], at);
    if (node->kind == NODE_MAP) {
        instr.op = node->op;
    } else {
        instr.kind = INSTR_CHECK;
        instr.ref = plan_of(l->p, node)->check;
        instr.args[2] = position_value(l, &at);
    }
    return draft_add_instr(l->p, l->draft, instr);
}

/* Whether instruction `instr` is computed from `from`. */
static bool depends_on(const struct step_draft *draft, int instr, int from)
{
    bool depends[DRAFT_MAX_CODE] = {0};
    depends[from] = true;
    for (int i = from + 1; i <= instr; i++)
        for (int k = 0; k < 3; k++)
            if (draft->code.items[i].args[k] != NO_INSTR)
                depends[i] |= depends[draft->code.items[i].args[k]];
    return depends[instr];
}

static int lower_gather(struct lowering *l, const struct node *node, struct element_position at)
{
    int position = lower_at(l, node->inputs[1], at);
    int value = lower_at(l, node->inputs[0], (struct element_position){position});
    if (l->draft->refused || depends_on(l->draft, value, position))
        return value;
    /* The source is the same everywhere, but the positions' checks must still run. */
    struct instr uses = {INSTR_OP, OP_EQ, TYPE_BOOL, {position, position, NO_INSTR}};
    int condition = draft_add_instr(l->p, l->draft, uses);
    struct instr select = {INSTR_OP, OP_SELECT, node->type, {condition, value, value}};
    return draft_add_instr(l->p, l->draft, select);
}

static int lower_expression(struct lowering *l, const struct node *node, struct element_position at)
{
    switch (node->kind) {
    case NODE_SCALAR:
        return add_scalar(l, node->type, (struct scalar_source){planner_scalar_input(l->p, node)});
    case NODE_IOTA:
        return position_value(l, &at);
    case NODE_MAP:
    case NODE_CHECK:
        return lower_elementwise(l, node, at);
    case NODE_VIEW:
        return lower_at(l, node->inputs[0], through(l, at, &node->layout, &node->shape));
    case NODE_GATHER:
        return lower_gather(l, node, at);
    case NODE_COPY:
        return lower_at(l, node->inputs[0], at);
    default:
        graph_fail(l->p->g, E_INTERNAL, "a node of kind %d cannot be fused", (int)node->kind);
    }
}

static int lower_once(struct lowering *l, const struct node *node, struct element_position at)
{
    if (node->count == 0 || node->kind == NODE_BLANK) /* no element is ever used */
        return add_scalar(l, node->type, (struct scalar_source){NO_INPUT});
    if (planner_has(l->p, node, STAGE_RESIDENT) || node->kind == NODE_DATA)
        return load(l, node, at);
    if (plan_of(l->p, node)->is_stored && plan_of(l->p, node)->draft != NO_DRAFT)
        return use_stored_node(l, node, &at);
    return lower_expression(l, node, at);
}

static int lower_at(struct lowering *l, const struct node *node, struct element_position at)
{
    struct step_draft *draft = l->draft;
    if (draft->refused)
        return 0;
    if (node->count == 1)
        at = (struct element_position){NO_INSTR};
    for (int i = 0; i < draft->lowered.count; i++) {
        const struct lowered_node *old = &draft->lowered.items[i];
        if (old->node == node && old->position.instr == at.instr &&
            memcmp(&old->position.access, &at.access, sizeof(at.access)) == 0)
            return old->instr;
    }
    int instr = lower_once(l, node, at);
    VECTOR_PUSH(l->p->g, draft->lowered, ((struct lowered_node){node, at, instr}));
    return instr;
}

int lower(struct planner *p, struct step_draft *draft, const struct node *node,
          const struct access *at)
{
    return lower_at(&(struct lowering){p, draft}, node, (struct element_position){NO_INSTR, *at});
}
