#pragma once

#include <memory>
#include <string>
#include <vector>

#include "catalog/cases.hpp"
#include "supervise/child_process.hpp"
#include "supervise/protocol.hpp"

namespace gpugauge {

/// Answers the requests of supervise/protocol.hpp. Throws WorkerFailure or Interrupted.
using Worker = std::function<std::string(const std::string& request, Patience patience)>;

/// The processes that run one version of the user's code: its judge, which lasts, and its workers.
/// With `--in-process` there are none, and this process does their jobs. The supervisor itself
/// never runs a bench file, so nothing that one does can harm the run.
class Processes {
 public:
  explicit Processes(ProcessOptions options) : options_(std::move(options)) {}

  [[nodiscard]] const ProcessOptions& options() const { return options_; }

  /// Reads the bench files and loads the plug-ins, for these workloads or else for all. Throws
  /// BadInput.
  Catalog load_catalog(Selection& selection);

  /// From now on workers load only what these cases need.
  void limit_to(const Catalog& catalog, std::span<const SelectedCase> cases,
                const std::vector<DeviceRecord>& devices);

  /// It is killed when the result is destroyed. `catalog` must outlive it.
  Worker start_worker(const Catalog& catalog);

  /// Whether the judge has this card open.
  [[nodiscard]] bool judge_has_open(const std::string& card);

 private:
  std::unique_ptr<ChildProcess> start(Duty duty, const Patience& patience);
  std::unique_ptr<ChildProcess> spawn(const std::string& name) const;
  std::string ask_judge(const std::string& request, const Patience& patience);
  std::string relay(ChildProcess& worker, const std::string& request, Patience patience);

  ProcessOptions options_;
  Brief brief_;
  /// A Python that has imported the bench files' libraries, and of which the others are copies.
  std::unique_ptr<ChildProcess> fork_server_;
  std::unique_ptr<ChildProcess> judge_;
};

}  // namespace gpugauge
