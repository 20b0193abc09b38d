/* A vector of the elements at `places`, which are constants, in an array of vectors. */
INLINE T TYPED(shuffled)(const T *vectors, const int places[WIDTH])
{
    T value;
    EACH_LANE (WIDTH) {
        const T vector = vectors[places[lane] / WIDTH];
        LANE(ELEMENT, value) = ((const ELEMENT *)&vector)[places[lane] % WIDTH];
    }
    return value;
}
