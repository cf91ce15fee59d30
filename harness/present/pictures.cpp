#include "present/pictures.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <filesystem>
#include <map>
#include <set>

#include "report/figures.hpp"
#include "support/files.hpp"

namespace gpugauge {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_pictures = 12;
constexpr std::uint64_t picture_limit_bytes = std::uint64_t{16} << 20U;

std::string base64(const std::string& bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string picture_url(const Report& report, const fs::path& named) {
  const fs::path folder = fs::path(report.source).parent_path();
  for (const fs::path& file : {folder / named, named, folder / named.filename()}) {
    std::error_code ignored;
    if (!fs::is_regular_file(file, ignored)) continue;
    const std::string bytes = read_file(file, picture_limit_bytes);
    // The path comes from the report, and the page gets passed around: nothing else goes in.
    if (!bytes.starts_with("\x89PNG\r\n\x1a\n")) throw BadInput(file.string() + " is not a PNG");
    return "data:image/png;base64," + base64(bytes);
  }
  throw BadInput(fmt::format("{} is neither here nor beside {}", named.string(), report.source));
}

}  // namespace

Pictures find_pictures(const std::vector<Report>& reports) {
  Pictures pictures;
  std::set<std::string> shown;
  std::map<std::string, std::string> lacking;
  for (const Report& report : reports) {
    for (const Result& result : report.results) {
      const auto output = result.artifacts.find("output");
      if (output == result.artifacts.end() || !output->second.ends_with(".png")) continue;
      const std::string subject = result.status == Status::pass ? problem_of(result) : result.name;
      if (shown.contains(subject)) continue;
      try {
        if (shown.size() == most_pictures) {
          throw BadInput(fmt::format("a page holds {} pictures at most", most_pictures));
        }
        pictures.found.push_back({&result, picture_url(report, output->second)});
        shown.insert(subject);
        lacking.erase(subject);
      } catch (const BadInput& error) {
        lacking.emplace(subject, error.what());
      }
    }
  }
  for (const auto& [subject, why] : lacking) {
    pictures.omissions.push_back(fmt::format("no picture of {}: {}", subject, why));
  }
  return pictures;
}

}  // namespace gpugauge
