/* Where a unit of a row starts. */
INLINE point SIZED(along)(const step_t *s, struct task task, struct unit_span span, index_t unit)
{
    return locate(s, task.row, span, unit, ROW_RANK, RANK - 1, ALONG_WIDTH);
}
