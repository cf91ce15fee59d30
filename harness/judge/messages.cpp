#include "judge/messages.hpp"

#include <unistd.h>

#include <ctime>
#include <filesystem>

#include "report/json_input.hpp"
#include "report/json_output.hpp"
#include "report/report_json.hpp"

namespace gpugauge {
namespace {

enum class Verb { problem, verdict, artifacts, remember, recall, cards };

Json key_json(const ProblemKey& key) {
  const DeviceInfo& device = key.device;
  return {{"workload", key.workload},
          {"params", params_json(key.params)},
          {"input", key.input},
          {"device", device.id},
          {"card", device.card},
          {"type", device.type},
          {"memory_bytes", device.memory_bytes},
          {"max_buffer_bytes", device.max_buffer_bytes},
          {"needs_transfers", device.needs_transfers},
          {"shares_host_memory", device.shares_host_memory}};
}

ProblemKey key_from(const JsonNode& node) {
  return {node.at("workload").text(),
          params_from(node.at("params")),
          {.id = node.at("device").text(),
           .type = static_cast<DeviceType>(node.at("type").count()),
           .memory_bytes = node.at("memory_bytes").count(),
           .max_buffer_bytes = node.at("max_buffer_bytes").count(),
           .needs_transfers = node.at("needs_transfers").boolean(),
           .card = node.at("card").text(),
           .shares_host_memory = node.at("shares_host_memory").boolean()},
          node.at("input").count()};
}

Json spec_json(const BufferSpec& spec) {
  return {{"name", spec.name},
          {"role", spec.role},
          {"size_bytes", spec.size_bytes},
          {"type", spec.type ? Json(spec.type->name) : Json()},
          {"shape", spec.shape},
          {"strides", spec.strides},
          {"aliases", spec.aliases ? Json(*spec.aliases) : Json()},
          {"reference_strides", spec.reference_strides},
          {"misalignment_bytes", spec.misalignment_bytes}};
}

BufferSpec spec_from(const JsonNode& node) {
  const auto type = node.find("type");
  const auto aliases = node.find("aliases");
  return {node.at("name").text(),
          static_cast<Role>(node.at("role").count()),
          node.at("size_bytes").count(),
          type ? std::optional(type_named(type->text())) : std::nullopt,
          node.counts_of("shape"),
          node.counts_of("strides"),
          aliases ? std::optional(aliases->count()) : std::nullopt,
          node.counts_of("reference_strides"),
          node.at("misalignment_bytes").count()};
}

Json buffers_json(const HostBuffers& host) {
  return {{"memory", host.memory.id()},
          {"buffers", json_list(host.buffers, [&](Bytes buffer) -> Json {
             return {{"offset", buffer.data() - host.memory.data()}, {"size", buffer.size()}};
           })}};
}

HostBuffers buffers_from(const JsonNode& node) {
  HostBuffers host{SharedMemory::open_to_read(static_cast<int>(node.at("memory").integer()))};
  for (const JsonNode& each : node.items_of("buffers")) {
    host.buffers.emplace_back(host.memory.data() + each.at("offset").count(),
                              each.at("size").count());
  }
  return host;
}

Json problem_json(const ProblemData& data) {
  return {{"seed", data.seed},
          {"specs", json_list(data.specs, spec_json)},
          {"work", json_of(data.work)},
          {"initial", buffers_json(data.initial)}};
}

/// An infinite error must stay one, and JSON has no such number.
Json verdict_json(const Verdict& verdict) {
  return {{"accuracy", json_of(verdict.accuracy)},
          {"is_infinite", std::isinf(verdict.accuracy.error)},
          {"has_max_error", verdict.accuracy.max_error.has_value()},
          {"fault", verdict.fault},
          {"warnings", json_list(verdict.warnings, [](const Warning& it) { return json_of(it); })}};
}

Verdict verdict_from(const JsonNode& node) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Verdict verdict{accuracy_from(node.at("accuracy")), node.at("fault").text(), warnings_of(node)};
  Accuracy& accuracy = verdict.accuracy;
  if (node.at("is_infinite").boolean()) accuracy.error = infinity;
  if (node.at("has_max_error").boolean()) {
    accuracy.max_error = accuracy.max_error.value_or(infinity);
  }
  return verdict;
}

Json answer_to(Judge& judge, const std::string& artifact_folder, const JsonNode& request) {
  const auto verb = static_cast<Verb>(request.at("judge").count());
  if (verb == Verb::cards) return judge.open_cards();
  const ProblemKey key = key_from(request.at("key"));
  if (verb == Verb::problem) {
    const ProblemData* data = judge.problem(key);
    return data != nullptr ? problem_json(*data) : Json();
  }
  if (verb == Verb::recall) {
    const std::optional<Verdict> verdict = judge.recall(key, request.at("digest").count());
    return verdict ? verdict_json(*verdict) : Json();
  }
  if (verb == Verb::remember) {
    judge.remember(key, request.at("digest").count(), verdict_from(request.at("verdict")));
    return {};
  }
  const HostBuffers results = buffers_from(request.at("results"));
  if (verb == Verb::verdict) return verdict_json(judge.verdict(key, results));
  return judge.write_artifacts(key, results,
                               std::filesystem::path(artifact_folder) / request.at("name").text());
}

/// `read` gets the answer, unless that is null.
template <class Read>
void exchange_with_judge(const JudgeClient::Ask& ask, double& cpu_s, Verb verb, const Json& fields,
                         const Read& read) {
  Json request = {{"judge", verb}};
  if (!fields.empty()) request.update(fields);
  const JsonDocument document(ask(json_text(request)), "the judge's reply");
  const JsonNode reply = document.root();
  throw_if_failure(reply);
  if (reply.at("process").integer() != getpid()) cpu_s += reply.at("cpu_s").number();
  if (const auto answer = reply.find("answer")) read(*answer);
}

}  // namespace

bool is_for_judge(std::string_view request) { return request.starts_with(R"({"judge":)"); }

std::string answer_as_judge(Judge& judge, const std::string& artifact_folder,
                            std::string_view request) {
  const std::clock_t start = std::clock();
  try {
    Json answer = answer_to(judge, artifact_folder, JsonDocument(request, "").root());
    return json_text({{"answer", std::move(answer)},
                      {"process", getpid()},
                      {"cpu_s", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC}});
  } catch (const Refused& reason) {
    return json_text({{"refused", reason.what()}});
  } catch (const Unsupported& reason) {
    return json_text({{"unsupported", reason.what()}});
  } catch (const OutOfMemory& reason) {
    return json_text({{"out_of_memory", reason.what()}});
  } catch (const std::bad_alloc&) {
    return json_text({{"out_of_memory", "the host is out of memory"}});
  } catch (const std::exception& error) {
    return json_text({{"error", error.what()}});
  } catch (...) {
    return json_text({{"error", "threw something that is not a std::exception"}});
  }
}

void throw_if_failure(const JsonNode& reply) {
  if (const auto text = reply.find("refused")) throw Refused(text->text());
  if (const auto text = reply.find("unsupported")) throw Unsupported(text->text());
  if (const auto text = reply.find("out_of_memory")) throw OutOfMemory(text->text());
  if (const auto text = reply.find("error")) throw std::runtime_error(text->text());
}

std::unique_ptr<ProblemData> JudgeClient::problem(const ProblemKey& key) {
  std::unique_ptr<ProblemData> data;
  exchange_with_judge(
      ask_, cpu_s_, Verb::problem, {{"key", key_json(key)}}, [&](const JsonNode& answer) {
        data = std::make_unique<ProblemData>(ProblemData{key, answer.at("seed").count()});
        for (const JsonNode& spec : answer.items_of("specs")) {
          data->specs.push_back(spec_from(spec));
        }
        data->work = work_from(answer.at("work"));
        data->initial = buffers_from(answer.at("initial"));
      });
  return data;
}

Verdict JudgeClient::verdict(const ProblemKey& key, const HostBuffers& results) {
  Verdict verdict{.fault = "the judge gave no verdict"};
  exchange_with_judge(ask_, cpu_s_, Verb::verdict,
                      {{"key", key_json(key)}, {"results", buffers_json(results)}},
                      [&](const JsonNode& answer) { verdict = verdict_from(answer); });
  return verdict;
}

Artifacts JudgeClient::write_artifacts(const ProblemKey& key, const HostBuffers& results,
                                       const std::string& name) {
  Artifacts files;
  exchange_with_judge(ask_, cpu_s_, Verb::artifacts,
                      {{"key", key_json(key)}, {"results", buffers_json(results)}, {"name", name}},
                      [&](const JsonNode& answer) {
                        for (const auto& [what, file] : answer.members()) files[what] = file.text();
                      });
  return files;
}

void JudgeClient::remember(const ProblemKey& key, std::uint64_t digest, const Verdict& verdict) {
  exchange_with_judge(
      ask_, cpu_s_, Verb::remember,
      {{"key", key_json(key)}, {"digest", digest}, {"verdict", verdict_json(verdict)}},
      [](const JsonNode& /*answer*/) {});
}

std::optional<Verdict> JudgeClient::recall(const ProblemKey& key, std::uint64_t digest) {
  std::optional<Verdict> verdict;
  exchange_with_judge(ask_, cpu_s_, Verb::recall, {{"key", key_json(key)}, {"digest", digest}},
                      [&](const JsonNode& answer) { verdict = verdict_from(answer); });
  return verdict;
}

std::vector<std::string> JudgeClient::open_cards() {
  std::vector<std::string> cards;
  exchange_with_judge(ask_, cpu_s_, Verb::cards, {}, [&](const JsonNode& answer) {
    for (const JsonNode& card : answer.items()) cards.push_back(card.text());
  });
  return cards;
}

}  // namespace gpugauge
