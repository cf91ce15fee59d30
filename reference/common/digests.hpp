#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common/table.hpp"
#include "workloads/digest.hpp"

namespace gpugauge::reference {

/// By OpenSSL.
Digest md5(std::string_view record);

std::string hex(const Digest& digest);

struct IndexedDigest {
  Digest digest;
  std::uint32_t index;
};

/// The digests from least to greatest, equal ones by rising index.
Table<IndexedDigest> sort_stably(std::span<const Digest> digests);

}  // namespace gpugauge::reference
