#include "benchfile/python.hpp"

#include "judge/messages.hpp"

namespace gpugauge::python {
namespace {

Answer answer_request = nullptr;
Step take_step = nullptr;

Reply unless_failure(const std::string& reply) {
  if (reply.empty()) throw std::runtime_error("Python gave no reply");
  auto document = std::make_shared<const JsonDocument>(reply, "Python's reply");
  throw_if_failure(document->root());
  return document;
}

std::string send(const char* kind, const Json& fields) {
  if (answer_request == nullptr) throw std::logic_error("bench files run only in Python");
  std::string reply;
  answer_request(json_text({{"kind", kind}, {"fields", fields}}).c_str(), &reply);
  return reply;
}

Reply ask(const char* kind, const Json& fields) { return unless_failure(send(kind, fields)); }

}  // namespace

void connect(Answer answer, Step step) {
  answer_request = answer;
  take_step = step;
}

void import_ahead(const std::string& file) { ask("ImportAhead", {{"file", file}}); }

void import_libraries(const std::vector<std::string>& libraries) {
  ask("ImportLibraries", {{"libraries", libraries}});
}

bool fork_orphan() { return ask("ForkOrphan", Json::object())->root().at("is_copy").boolean(); }

std::string run_bench_file(const std::string& file) {
  std::string offer = send("RunBenchFile", {{"file", file}});
  unless_failure(offer);
  return offer;
}

Reply make_problem(std::uint64_t workload, const ProblemSpec& spec) {
  return ask("MakeProblem", {{"workload", workload},
                             {"params", params_json(spec.params)},
                             {"seed", spec.seed},
                             {"device", spec.device},
                             {"card", spec.card}});
}

void place_inputs(std::uint64_t problem, const Json& inputs) {
  ask("PlaceInputs", {{"problem", problem}, {"addresses", inputs}});
}

Reply targets(std::uint64_t problem, std::optional<double> limit, bool is_second_look) {
  return ask(
      "Targets",
      {{"problem", problem}, {"limit", number_or_null(limit)}, {"is_second_look", is_second_look}});
}

Reply own_faults(std::uint64_t problem, const Json& results, const Json& inputs) {
  return ask("OwnFaults", {{"problem", problem}, {"results", results}, {"inputs", inputs}});
}

void require_able_to_fail(std::uint64_t problem, std::uint64_t other, std::optional<double> limit) {
  ask("RequireAbleToFail",
      {{"problem", problem}, {"other", other}, {"limit", number_or_null(limit)}});
}

Reply kernel_source(std::uint64_t implementation, const Params& params) {
  return ask("KernelSource", {{"implementation", implementation}, {"params", params_json(params)}});
}

Reply scratch(std::uint64_t implementation, const Params& params) {
  return ask("Scratch", {{"implementation", implementation}, {"params", params_json(params)}});
}

Reply prepare(std::uint64_t implementation, const Params& params, const Json& buffers,
              const Device& device) {
  return ask("Prepare", {{"implementation", implementation},
                         {"params", params_json(params)},
                         {"buffers", buffers},
                         {"device", device.describe().id},
                         {"queue", reinterpret_cast<std::uintptr_t>(device.native_queue())}});
}

Object::~Object() {
  std::string ignored;
  const std::string request =
      R"({"kind":"Release","fields":{"number":)" + std::to_string(number_) + "}}";
  answer_request(request.c_str(), &ignored);
}

void Object::call(std::size_t times) const {
  std::string failure;
  bool is_done = false;
  take_step(number_, times, &failure, &is_done);
  if (is_done) return;
  unless_failure(failure);
  throw std::runtime_error("Python did not finish the call");
}

}  // namespace gpugauge::python
