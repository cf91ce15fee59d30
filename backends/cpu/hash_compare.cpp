#include "workloads/hash_compare.hpp"

// MD5() is OpenSSL's fastest call for short records: its EVP replacement allocates for each.
#define OPENSSL_API_COMPAT 10101
#include <openssl/md5.h>

#include <array>

#include "bindings.hpp"

namespace gpugauge::cpu {

Enqueue hash_compare_openssl(Device& /*device*/, const Params& params, Buffers buffers) {
  using namespace hash_compare;
  const auto* text = buffers[text_buffer].as<const unsigned char>();
  const auto* offsets = buffers[offsets_buffer].as<const std::uint64_t>();
  auto* digests = buffers[digests_buffer].as<Digest>();
  auto* relations = buffers[relations_buffer].as<char>();
  return [=, n = params.count("n")] {
#pragma omp parallel for schedule(guided)
    for (std::size_t i = 0; i < n; ++i) {
      std::array<unsigned char, MD5_DIGEST_LENGTH> bytes{};
      MD5(text + offsets[i], offsets[i + 1] - offsets[i], bytes.data());
      digests[i] = digest_of_bytes(bytes);
    }
    relations[0] = no_previous;
#pragma omp parallel for
    for (std::size_t i = 1; i < n; ++i) relations[i] = relation(digests[i - 1], digests[i]);
  };
}

}  // namespace gpugauge::cpu
