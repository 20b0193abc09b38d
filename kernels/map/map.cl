/* The first work-groups take whole vectors, and the others the points that those leave. */
KERNEL(GROUP) map(STEP_PARAMS, struct spans spans)
{
    BIND_STEP;
    const index_t group = get_group_id(0);
#if WIDE_SWEEP
    if (group < spans.wide.shares) {
        wide_sweep(s, spans.wide, group);
        return;
    }
#endif
    narrow_sweep(s, spans.narrow, group - spans.wide.shares);
}
