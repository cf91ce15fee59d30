#include "supervise/runner.hpp"

#include "report/report_json.hpp"
#include "supervise/protocol.hpp"

namespace gpugauge {
namespace {

/// A short --timeout is meant for implementations, not for opening a driver or making a reference.
constexpr double min_harness_timeout_s = 60;

}  // namespace

Runner::Runner(const Catalog& catalog, MeasureOptions options, double timeout_s,
               std::function<void()> while_waiting)
    : catalog_(&catalog),
      options_(std::move(options)),
      timeout_s_(timeout_s),
      while_waiting_(std::move(while_waiting)) {}

std::string Runner::ask(const std::string& request, double timeout_s) {
  if (!worker_) {
    worker_ = options_.settings.in_process ? start_worker_in_process(*catalog_, options_)
                                           : start_worker_process(options_, while_waiting_);
  }
  try {
    return worker_->ask(request, timeout_s);
  } catch (const WorkerFailure&) {
    dismiss();
    throw;
  }
}

std::string Runner::ask(const std::string& request) {
  return ask(request, std::max(timeout_s_, min_harness_timeout_s));
}

void Runner::dismiss() {
  worker_.reset();
  current_ = {};
}

std::optional<Result> Runner::outcome_of(const std::string& request, double timeout_s) {
  Result result{current_};
  try {
    const std::string reply = ask(request, timeout_s);
    wants_more_ = reply == waiting_for_more;
    if (wants_more_ || reply == waiting_with_enough || reply == ready_reply) return std::nullopt;
    result = parse_result(reply);
  } catch (const WorkerFailure& failure) {
    result.status = failure.status;
    result.message = failure.what();
  }
  // A fault can poison a context or the heap, and the next case must not be blamed for that. But
  // a search may have hundreds of candidates that never ran, or that could reach only a GPU.
  const bool is_harmless = asks_for_search(result) ||
                           (is_trial_ && result.status == Status::error && !result.accuracy) ||
                           (is_trial_on_gpu_ && result.status == Status::wrong);
  if (is_failure(result.status) && !is_harmless) dismiss();
  return result;
}

std::optional<Result> Runner::begin(const Case& each, const Procedure& procedure) {
  if (each != current_) previous_case_ = std::exchange(current_, each).name;
  is_trial_ = procedure.give_up_above_s.has_value();
  is_trial_on_gpu_ = is_trial_ && procedure.device.type == DeviceType::gpu;
  std::optional<Result> early =
      outcome_of(load_request(each, procedure), std::max(timeout_s_, min_harness_timeout_s));
  if (!early) return outcome_of(run_request(each, procedure), timeout_s_);
  if (is_failure(early->status) && !early->message.starts_with(refusal)) {
    early->message.insert(0, "before the implementation ran: ");
  }
  return early;
}

std::optional<Result> Runner::take_turn(bool takes_sample) {
  return outcome_of(std::string(takes_sample ? sample_request : stop_request), timeout_s_);
}

Result Runner::attempt(const Case& each, Procedure procedure) {
  procedure.takes_turns = false;
  return begin(each, procedure).value();
}

}  // namespace gpugauge
