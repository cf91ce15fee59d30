#include "bench/python.hpp"

namespace gpugauge::python {
namespace {

Answer answer_request = nullptr;
Step take_step = nullptr;

std::shared_ptr<const JsonDocument> unless_failure(const std::string& reply) {
  auto document = std::make_shared<const JsonDocument>(reply, "Python's reply");
  const JsonNode root = document->root();
  if (const auto text = root.find("refused")) throw Refused(text->text());
  if (const auto text = root.find("unsupported")) throw Unsupported(text->text());
  if (const auto text = root.find("out_of_memory")) throw OutOfMemory(text->text());
  if (const auto text = root.find("error")) throw std::runtime_error(text->text());
  return document;
}

}  // namespace

void connect(Answer answer, Step step) {
  answer_request = answer;
  take_step = step;
}

std::shared_ptr<const JsonDocument> ask(const Json& request) {
  std::string reply;
  answer_request(json_text(request).c_str(), &reply);
  return unless_failure(reply);
}

Object::~Object() {
  std::string ignored;
  const std::string request = R"({"verb":"release","number":)" + std::to_string(number_) + "}";
  answer_request(request.c_str(), &ignored);
}

void Object::step(bool is_after) const {
  std::string failure;
  take_step(number_, is_after, &failure);
  if (!failure.empty()) unless_failure(failure);
}

}  // namespace gpugauge::python
