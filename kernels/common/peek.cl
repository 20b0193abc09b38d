/* Reads a word that other items may be changing, where a stale value does no harm because a
 * compare-and-exchange follows. OpenCL 1.2 has no atomic load, and a plain one of an aligned word
 * serves on real devices; a race detector gets an exchange that changes nothing. */
#ifndef COMMON_PEEK_CL
#define COMMON_PEEK_CL

#ifndef DETECTS_RACES
#error "define DETECTS_RACES first"
#endif

#if DETECTS_RACES
#define PEEK(word, compare_exchange) compare_exchange(word, 0, 0)
#else
#define PEEK(word, compare_exchange) (*(word))
#endif

#endif
