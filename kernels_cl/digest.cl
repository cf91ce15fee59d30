// A digest is a 128-bit number: x is its low half, and y its high half.

typedef ulong2 Digest;

bool is_equal(Digest a, Digest b) { return a.y == b.y && a.x == b.x; }

bool is_less(Digest a, Digest b) { return a.y < b.y || (a.y == b.y && a.x < b.x); }

uint prefix_of(Digest digest) { return digest.y >> 32; }
