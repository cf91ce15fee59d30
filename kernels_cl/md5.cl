// MD5 (RFC 1321) in registers. With the steps unrolled, every table look-up is an immediate.
// Follows digest.cl.

// floor(2^32 × |sin(step + 1)|)
constant uint md5_sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};
constant uint md5_turns[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};

uint4 md5_start(void) { return (uint4)(0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476); }

// The 64-byte blocks of a message, with its end mark and its length.
uint md5_blocks(uint length) { return (length + 8) / 64 + 1; }

// The state is (a, b, c, d); a step makes a new b, and moves the others along.
uint4 md5_step(uint4 s, int step, uint mixed, uint word) {
  const uint sum = s.x + md5_sines[step] + word + mixed;
  const uint turn = md5_turns[step / 16][step % 4];
  return (uint4)(s.w, s.y + rotate(sum, turn), s.y, s.z);
}

__attribute__((always_inline)) uint4 md5_absorb(uint4 state, const uint* block) {
  uint4 s = state;
#pragma unroll
  for (int k = 0; k < 16; ++k) s = md5_step(s, k, (s.y & s.z) | (~s.y & s.w), block[k]);
#pragma unroll
  for (int k = 16; k < 32; ++k) {
    s = md5_step(s, k, (s.w & s.y) | (~s.w & s.z), block[(5 * k + 1) % 16]);
  }
#pragma unroll
  for (int k = 32; k < 48; ++k) s = md5_step(s, k, s.y ^ s.z ^ s.w, block[(3 * k + 5) % 16]);
#pragma unroll
  for (int k = 48; k < 64; ++k) s = md5_step(s, k, s.z ^ (s.y | ~s.w), block[7 * k % 16]);
  return state + s;
}

// MD5's words are little-endian, and a digest is read as one big-endian number.
Digest md5_digest(uint4 state) { return as_ulong2(as_uchar16(state).sfedcba9876543210); }
