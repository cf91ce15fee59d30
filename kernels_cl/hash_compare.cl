// MD5 of records of any length, an item each, and each digest's relation to the one before.
// The records lie end to end, so neighbouring items read neighbouring cache lines. For short ones
// the speed is bound by the integer units: about 200 instructions hash a block, and all that builds
// the block comes on top.
//
// Follows md5.cl. The host defines GROUP and NO_PREVIOUS.

char relation(Digest previous, Digest current) {
  if (is_equal(previous, current)) return '=';
  return is_less(previous, current) ? '<' : '>';
}

// As the tutorials have it: each block of the message is put together a byte at a time.
kernel void hash_naive(global const uchar* text, global const ulong* offsets, ulong n,
                       global Digest* digests) {
  const size_t i = get_global_id(0);
  if (i >= n) return;
  global const uchar* record = text + offsets[i];
  const uint length = offsets[i + 1] - offsets[i];
  uint4 state = md5_start();
  for (uint done = 0; done < md5_blocks(length); ++done) {
    uint block[16] = {0};
    for (uint k = 0, at = 64 * done; k < 64 && at <= length; ++k, ++at) {
      block[k / 4] |= (at < length ? record[at] : 0x80U) << (k % 4 * 8);
    }
    if (done + 1 == md5_blocks(length)) block[14] = 8 * length;
    state = md5_absorb(state, block);
  }
  digests[i] = md5_digest(state);
}

kernel void compare_naive(global const Digest* digests, ulong n, global char* relations) {
  const size_t i = get_global_id(0);
  if (i < n) relations[i] = i == 0 ? NO_PREVIOUS : relation(digests[i - 1], digests[i]);
}

// What is left of a record, as whole aligned words. Only the word in which the record ends needs
// masking and the end mark, and that is done once.
typedef struct {
  global const uint* words;
  int whole_words;
  uint last_word;
  uint skipped_bits;
} Reader;

uint word_at(Reader reader, int k) {
  uint word = k == reader.whole_words ? reader.last_word : 0;
  if (k < reader.whole_words) word = reader.words[k];
  return word;
}

// Shifts each pair of aligned words into place.
__attribute__((always_inline)) void read_words(Reader reader, int count, uint* block) {
  uint lower = word_at(reader, 0);
#pragma unroll
  for (int k = 0; k < 16; ++k) {
    const uint upper = k < count ? word_at(reader, k + 1) : 0;
    block[k] = k < count ? (uint)(upsample(upper, lower) >> reader.skipped_bits) : 0;
    lower = upper;
  }
}

Digest hash_record(global const uint* text, ulong offset, uint length) {
  const uint skipped = offset % 4;
  const uint end_bit = (skipped + length) % 4 * 8;
  Reader reader = {text + offset / 4, (skipped + length) / 4, 0, 8 * skipped};
  reader.last_word = (reader.words[reader.whole_words] & ((1U << end_bit) - 1)) | 0x80U << end_bit;

  uint4 state = md5_start();
  uint block[16];
#pragma unroll 1
  for (uint left = md5_blocks(length); left > 1; --left) {
    read_words(reader, 16, block);
    state = md5_absorb(state, block);
    reader.words += 16;
    reader.whole_words -= 16;
  }
  read_words(reader, 14, block);
  block[14] = 8 * length;
  return md5_digest(md5_absorb(state, block));
}

// A group's first item hashes the last record of the group before once more. That costs one hash
// in 256, and saves a second pass over the digests.
kernel void hash_and_compare(global const uint* restrict text, global const ulong* restrict offsets,
                             ulong n, global Digest* restrict digests,
                             global char* restrict relations) {
  local Digest hashed[GROUP];
  const uint item = get_local_id(0);
  // Wraps round for the record before the first.
  const ulong i = (ulong)get_group_id(0) * (GROUP - 1) + item - 1;
  Digest digest = 0;
  if (i < n) digest = hash_record(text, offsets[i], offsets[i + 1] - offsets[i]);
  hashed[item] = digest;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item > 0 && i < n) {
    digests[i] = digest;
    relations[i] = i == 0 ? NO_PREVIOUS : relation(hashed[item - 1], digest);
  }
}
