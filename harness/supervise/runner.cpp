#include "supervise/runner.hpp"

#include "report/report_json.hpp"
#include "supervise/protocol.hpp"

namespace gpugauge {

Runner::Runner(const Catalog& catalog, Processes& processes, Patience patience,
               CountProcesses count_processes)
    : catalog_(&catalog),
      processes_(&processes),
      patience_(std::move(patience)),
      count_processes_(std::move(count_processes)) {}

std::string Runner::ask(const std::string& request, double timeout_s) {
  if (!worker_) worker_ = processes_->start_worker(*catalog_);
  try {
    return worker_(request, {.timeout_s = timeout_s,
                             .while_waiting = patience_.while_waiting,
                             .defers_interrupt = patience_.defers_interrupt});
  } catch (const WorkerFailure&) {
    dismiss();
    throw;
  }
}

std::string Runner::ask(const std::string& request) {
  return ask(request, harness_timeout_s(patience_.timeout_s));
}

void Runner::dismiss() {
  worker_ = nullptr;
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
                           (!result.accuracy && result.message.starts_with(refusal)) ||
                           (is_trial_ && result.status == Status::error && !result.accuracy) ||
                           (is_trial_on_gpu_ && result.status == Status::wrong);
  if (is_failure(result.status) && !is_harmless) dismiss();
  return result;
}

std::optional<Result> Runner::begin(const Case& each, Procedure procedure) {
  if (each != current_) previous_case_ = std::exchange(current_, each).name;
  is_trial_ = procedure.give_up_above_s.has_value();
  is_trial_on_gpu_ = is_trial_ && procedure.device.type == DeviceType::gpu;
  std::optional<Result> early =
      outcome_of(load_request(each, procedure), harness_timeout_s(patience_.timeout_s));
  if (!early) {
    if (procedure.timed && count_processes_) {
      procedure.own_processes = count_processes_(procedure.device.card);
    }
    return outcome_of(run_request(each, procedure), patience_.timeout_s);
  }
  if (is_failure(early->status) && !early->message.starts_with(refusal)) {
    early->message.insert(0, "before the implementation ran: ");
  }
  return early;
}

std::optional<Result> Runner::take_turn(bool takes_sample) {
  return outcome_of(std::string(takes_sample ? sample_request : stop_request), patience_.timeout_s);
}

Result Runner::attempt(const Case& each, Procedure procedure) {
  procedure.takes_turns = false;
  return begin(each, std::move(procedure)).value();
}

}  // namespace gpugauge
