// Copies and swaps, which are bound by memory bandwidth. An item moves 16 bytes, and the item after
// the last whole piece takes the words that are left.

kernel void copy_words(global const uint* restrict from, ulong words, global uint* restrict to) {
  const size_t piece = get_global_id(0);
  if (piece < words / 4) {
    ((global uint4*)to)[piece] = ((global const uint4*)from)[piece];
    return;
  }
  for (size_t word = 4 * piece; word < words; ++word) to[word] = from[word];
}

kernel void swap_words(global uint* restrict a, ulong words, global uint* restrict b) {
  const size_t piece = get_global_id(0);
  if (piece < words / 4) {
    const uint4 from_a = ((global uint4*)a)[piece];
    const uint4 from_b = ((global uint4*)b)[piece];
    ((global uint4*)a)[piece] = from_b;
    ((global uint4*)b)[piece] = from_a;
    return;
  }
  for (size_t word = 4 * piece; word < words; ++word) {
    const uint from_a = a[word];
    a[word] = b[word];
    b[word] = from_a;
  }
}
