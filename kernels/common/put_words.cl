/* For a step whose sizes are too many to be a kernel's parameter. */
kernel void put_words(global ulong *sizes, struct parcel parcel)
{
    for (int i = 0; i < parcel.count; i++)
        sizes[parcel.first + i] = parcel.words[i];
}
