#include "compare/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "compare/differences.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

[[noreturn]] void refuse(const Report& a, const Report& b, const std::string& why) {
  throw BadInput(fmt::format("cannot merge {} and {}: {}", a.source, b.source, why));
}

void require_alike(const Report& a, const Report& b) {
  for (const Difference& setting : settings_differences(a, b)) {
    refuse(a, b,
           fmt::format("their settings differ: {} is '{}' in one and '{}' in the other",
                       setting.what, setting.base, setting.next));
  }
  const auto& first = a.settings.shard;
  const auto& second = b.settings.shard;
  if (!first && !second) return;
  if (!first || !second) refuse(a, b, "only one of them is a shard; merge all the shards at once");
  if (first->count != second->count) {
    refuse(a, b, fmt::format("they are shards of {} and of {}", first->count, second->count));
  }
  if (a.settings.selection != b.settings.selection) {
    refuse(a, b, "they are shards of different selections");
  }
}

/// Two models under one id would pass for one device in every comparison.
void require_one_model_an_id(const std::vector<Report>& parts) {
  std::map<std::string, std::pair<const Report*, std::string>> models;
  for (const Report& part : parts) {
    for (const DeviceRecord& device : part.devices) {
      if (device.type != DeviceType::gpu) continue;
      const auto& [owner, name] = models.insert({device.id, {&part, device.name}}).first->second;
      if (name == device.name) continue;
      refuse(*owner, part,
             fmt::format("{} is {} in one and {} in the other", device.id, name, device.name));
    }
  }
}

std::vector<PluginFile> plugins_of_all(const std::vector<Report>& parts) {
  std::vector<PluginFile> all;
  std::vector<const Report*> owners;
  for (const Report& part : parts) {
    const std::vector<PluginFile>& own = part.settings.plugins;
    for (const PluginFile& file : own) {
      if (std::find(all.begin(), all.end(), file) != all.end()) continue;
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (all[i].name == file.name && owners[i] != &part) {
          refuse(*owners[i], part, "they loaded different versions of " + file.name);
        }
      }
      all.push_back(file);
      owners.push_back(&part);
    }
  }
  return all;
}

void require_no_overlap(const std::vector<Report>& parts) {
  std::map<std::uint64_t, const Report*> shards;
  std::map<std::pair<std::string_view, std::string_view>, const Report*> cases;
  for (const Report& part : parts) {
    if (const auto& shard = part.settings.shard) {
      const Report* owner = shards.emplace(shard->index, &part).first->second;
      if (owner != &part) {
        refuse(*owner, part,
               fmt::format("they overlap: both are shard {}/{}", shard->index, shard->count));
      }
    }
    for (const Result& result : part.results) {
      const Report* owner = cases.insert({{result.name, result.device}, &part}).first->second;
      if (owner == &part) continue;
      refuse(*owner, part,
             fmt::format("they overlap: both have {} on {}", result.name, result.device));
    }
  }
}

std::vector<std::string> gaps_in(const std::vector<Report>& parts) {
  std::vector<std::string> gaps;
  std::set<std::uint64_t> present;
  for (const Report& part : parts) {
    if (!part.complete) gaps.push_back(part.source + " is incomplete");
    if (part.settings.shard) present.insert(part.settings.shard->index);
  }
  const std::uint64_t count = present.empty() ? 0 : parts.front().settings.shard->count;
  constexpr std::size_t most_named = 20;
  std::vector<std::uint64_t> missing;
  for (std::uint64_t i = 0; i < count && missing.size() < most_named; ++i) {
    if (!present.contains(i)) missing.push_back(i);
  }
  if (!missing.empty()) {
    gaps.push_back(fmt::format("of {} shards, these are missing: {}{}", count,
                               fmt::join(missing, ", "),
                               missing.size() + present.size() < count ? ", …" : ""));
  }
  return gaps;
}

/// What the parts disagree on is not true of the whole.
void keep_common_origin(const std::vector<Report>& parts, Report& whole) {
  whole.revision = parts.front().revision;
  for (const Report& part : parts) whole.meta.insert(part.meta.begin(), part.meta.end());
  for (const Report& part : parts) {
    if (whole.revision && part.revision && whole.revision->commit == part.revision->commit) {
      whole.revision->dirty = whole.revision->dirty || part.revision->dirty;
    } else {
      whole.revision.reset();
    }
    for (const auto& [key, value] : part.meta) {
      if (whole.meta.contains(key) && whole.meta[key] != value) whole.meta.erase(key);
    }
  }
}

}  // namespace

Merged merge_reports(std::vector<Report> parts) {
  for (const Report& part : parts) require_alike(parts.front(), part);
  require_one_model_an_id(parts);
  require_no_overlap(parts);
  std::stable_sort(parts.begin(), parts.end(), [](const Report& a, const Report& b) {
    return a.settings.shard.value_or(Shard{}).index < b.settings.shard.value_or(Shard{}).index;
  });

  const Report& first = parts.front();
  Merged merged{{.label = first.label,
                 .started = first.started,
                 .tool = first.tool,
                 .settings = first.settings},
                gaps_in(parts)};
  Report& whole = merged.report;
  whole.complete = merged.gaps.empty();
  whole.settings.shard.reset();
  whole.settings.plugins = plugins_of_all(parts);
  keep_common_origin(parts, whole);
  std::set<std::string> pairings;
  std::set<std::pair<std::string, std::string>> devices;
  std::set<std::pair<std::string, std::string>> unavailable;
  for (Report& part : parts) {
    whole.started = std::min(whole.started, part.started);
    if (part.settings.selection != first.settings.selection) {
      whole.settings.selection = short_hash(whole.settings.selection + part.settings.selection);
    }
    // The merged bases and the merged changes of paired shards still pair with each other alone.
    std::string& pairing = whole.settings.pairing;
    if (pairing.empty() || part.settings.pairing.empty()) {
      pairing.clear();
    } else {
      pairings.insert(part.settings.pairing);
      pairing = short_hash(fmt::format("{}", fmt::join(pairings, " ")));
    }
    for (const DeviceRecord& device : part.devices) {
      if (devices.emplace(device.host, device.id).second) whole.devices.push_back(device);
    }
    for (const Unavailable& entry : part.unavailable) {
      if (unavailable.emplace(entry.what, entry.why).second) whole.unavailable.push_back(entry);
    }
    for (Result& result : part.results) whole.results.push_back(std::move(result));
  }
  return merged;
}

}  // namespace gpugauge
