#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <limits>
#include <memory>
#include <random>
#include <system_error>

#include "gpugauge/errors.hpp"

namespace gpugauge {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void fail(std::string_view verb, const fs::path& file, int error_number) {
  throw BadInput(fmt::format("cannot {} {}: {}", verb, file.string(),
                             std::generic_category().message(error_number)));
}

/// Where the bytes go: a symbolic link is written through, not replaced.
fs::path destination_of(const fs::path& file) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (!fs::exists(status)) {
    const fs::path folder = file.parent_path();
    if (!folder.empty() && fs::status(folder, error).type() == fs::file_type::not_found) {
      throw BadInput(fmt::format("cannot write {}: the folder {} does not exist", file.string(),
                                 folder.string()));
    }
    return file;
  }
  if (!fs::is_regular_file(status)) {
    throw BadInput(fmt::format("cannot write {}: it is not a regular file", file.string()));
  }
  if (access(file.c_str(), W_OK) != 0) fail("write", file, errno);
  return fs::canonical(file);
}

/// Writes `contents` to a new file beside `file`, and returns its path.
fs::path write_sibling(const fs::path& file, std::string_view contents) {
  // Process ids repeat across the nodes that share a folder.
  fs::path sibling = fmt::format("{}.{:08x}.tmp", file.string(), std::random_device()());
  const File stream(std::fopen(sibling.c_str(), "wxe"), std::fclose);
  if (!stream) fail("write", file, errno);
  if (std::fwrite(contents.data(), 1, contents.size(), stream.get()) != contents.size() ||
      std::fflush(stream.get()) != 0 || fsync(fileno(stream.get())) != 0) {
    const int error_number = errno;
    unlink(sibling.c_str());
    fail("write", file, error_number);
  }
  return sibling;
}

}  // namespace

std::string read_file(const fs::path& file, std::uint64_t limit_bytes) {
  const auto require_within_limit = [&](std::uint64_t size_bytes) {
    if (size_bytes > limit_bytes) {
      throw BadInput(fmt::format("{}: the file is over the limit of {} MiB", file.string(),
                                 limit_bytes >> 20U));
    }
  };
  const File stream(std::fopen(file.c_str(), "re"), std::fclose);
  if (!stream) fail("read", file, errno);
  std::string contents;
  if (fs::is_regular_file(file)) {
    require_within_limit(fs::file_size(file));
    contents.reserve(fs::file_size(file));
  }
  std::array<char, 65536> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), stream.get())) {
    require_within_limit(contents.size() + count);
    contents.append(chunk.data(), count);
  }
  if (std::ferror(stream.get()) != 0) fail("read", file, errno);
  return contents;
}

void require_writable(const fs::path& file) {
  fs::remove(write_sibling(destination_of(file), "\n"));
}

std::shared_ptr<void> claim_file(const fs::path& file) {
  // Each save replaces the file, and a lock file would outlive a crash. So the lock is on one byte
  // of the folder, which the name chooses. Where there are no locks, the run goes ahead.
  const fs::path destination = fs::absolute(destination_of(file));
  const int folder = open(destination.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  std::shared_ptr<void> claim(nullptr, [folder](void* /*nothing*/) { close(folder); });
  struct flock own {};
  own.l_type = F_RDLCK;
  own.l_start = static_cast<off_t>(fs::hash_value(destination.filename()) >> 2U);
  own.l_len = 1;
  struct flock other = own;
  other.l_type = F_WRLCK;
  if (fcntl(folder, F_OFD_SETLK, &own) == 0 && fcntl(folder, F_OFD_GETLK, &other) == 0 &&
      other.l_type != F_UNLCK) {
    throw BadInput(
        fmt::format("another run is writing {}: give this one its own --out", file.string()));
  }
  return claim;
}

void replace_file(const fs::path& file, std::string_view contents) {
  const fs::path destination = destination_of(file);
  const fs::path sibling = write_sibling(destination, contents);
  if (std::rename(sibling.c_str(), destination.c_str()) != 0) {
    const int error_number = errno;
    unlink(sibling.c_str());
    fail("write", file, error_number);
  }
}

std::string file_sha256(const fs::path& file) {
  const std::string bytes = read_file(file, std::numeric_limits<std::uint64_t>::max());
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data()) ==
      nullptr) {
    throw std::runtime_error("OpenSSL could not hash " + file.string());
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace gpugauge
