#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "judge/judge.hpp"

/// What a worker and the judge say to each other: one request, then one reply, each in JSON. The
/// arrays lie in shared memory. It is the same whether or not the judge has a process of its own.
namespace gpugauge {

class JsonNode;

bool is_for_judge(std::string_view request);

/// The judge's side. What it throws goes into the reply.
std::string answer_as_judge(Judge& judge, const std::string& artifact_folder,
                            std::string_view request);

/// Throws what the reply says was thrown: Refused, Unsupported, OutOfMemory or runtime_error.
void throw_if_failure(const JsonNode& reply);

/// The asking side. Each function is the Judge's of that name, and throws what that throws.
class JudgeClient {
 public:
  using Ask = std::function<std::string(const std::string& request)>;
  explicit JudgeClient(Ask ask) : ask_(std::move(ask)) {}

  std::unique_ptr<ProblemData> problem(const ProblemKey& key);
  Verdict verdict(const ProblemKey& key, const HostBuffers& results);
  /// `name` starts the files' names.
  Artifacts write_artifacts(const ProblemKey& key, const HostBuffers& results,
                            const std::string& name);
  void remember(const ProblemKey& key, std::uint64_t digest, const Verdict& verdict);
  std::optional<Verdict> recall(const ProblemKey& key, std::uint64_t digest);
  std::vector<std::string> open_cards();

  /// The processor time that another process has spent on these requests.
  [[nodiscard]] double cpu_s() const { return cpu_s_; }

 private:
  Ask ask_;
  double cpu_s_ = 0;
};

}  // namespace gpugauge
