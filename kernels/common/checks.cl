/* Lowers a job's status word (ops/step.h) on a device without 64-bit atomics. There a step's
 * kernels lower a 32-bit position for each check instead, which is UINT_MAX while the check has not
 * failed, and UINT_MAX - 1 for any position from that one on. This kernel runs as one item after
 * them. It takes in the checks from `first` to `last`, and leaves their positions clean for the
 * next step. */
kernel void settle_checks(global uint *positions, int first, int last, global ulong *status,
                          int position_bits, ulong unknown_position)
{
    for (int check = first; check <= last; check++) {
        const uint position = positions[check];
        if (position == UINT_MAX)
            continue;
        const ulong word = (ulong)check << position_bits |
                           (position == UINT_MAX - 1 ? unknown_position : position);
        *status = min(*status, word);
        positions[check] = UINT_MAX;
    }
}
