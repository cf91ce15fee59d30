#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "benchfile/offer.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// The type of a parameter or of what it points to, if that is one number. Vectors and structs
/// have none: kernels use them to load several elements at once.
std::optional<ElementType> number_type(std::string declared) {
  static const std::map<std::string, ElementType> known{{"float", types::f32},
                                                        {"double", types::f64},
                                                        {"half", types::f16},
                                                        {"__half", types::f16},
                                                        {"__nv_bfloat16", types::bf16},
                                                        {"bool", types::i8},
                                                        {"char", types::i8},
                                                        {"uchar", types::i8},
                                                        {"short", types::i16},
                                                        {"ushort", types::i16},
                                                        {"int", types::i32},
                                                        {"uint", types::i32},
                                                        {"long", types::i64},
                                                        {"ulong", types::i64}};
  std::replace(declared.begin(), declared.end(), '*', ' ');
  std::istringstream words(declared);
  std::string word;
  while (words >> word && contains({"const", "volatile", "signed", "unsigned"}, word)) {
  }
  return known.contains(word) ? std::optional(known.at(word)) : std::nullopt;
}

bool has_same_bits(const ElementType& a, const ElementType& b) {
  return a.number_bytes == b.number_bytes && a.epsilon == b.epsilon;
}

/// Reading floats as integers, or any array as bytes, is a common trick and no mistake.
bool can_point_to(const ElementType& pointee, const ElementType& element) {
  return has_same_bits(pointee, element) ||
         (!pointee.is_float() && (element.is_float() || pointee.number_bytes == 1 ||
                                  element.number_bytes < sizeof(std::int32_t)));
}

bool is_local(const std::string& parameter) { return parameter.starts_with("local "); }

/// What the argument is, or empty if the parameter can take it.
std::string misfit(const std::string& parameter, const JsonNode& argument, Buffers buffers) {
  const bool is_pointer = parameter.find('*') != std::string::npos;
  const std::optional<ElementType> wanted = number_type(parameter);
  const bool is_local_memory = argument.find("local").has_value();
  if (is_local_memory != is_local(parameter)) {
    return is_local_memory ? "an OpenCL local pointer (CUDA has shared_bytes=)"
                           : "not gg.local(bytes)";
  }
  if (is_local_memory || (is_pointer && argument.find("is_address"))) return "";
  if (argument.find("box")) {
    return is_pointer || wanted ? "a value (declare it const __grid_constant__ CUtensorMap)" : "";
  }
  if (const auto position = argument.find("buffer")) {
    const std::shared_ptr<const BufferSpec>& spec = buffers[position->count()].spec;
    if (!is_pointer) return "an array";
    if (!wanted || !spec || !spec->type || can_point_to(*wanted, *spec->type)) return "";
    return fmt::format("an array of {}", spec->type->name);
  }
  if (!argument.find("type")) return is_pointer || wanted ? "passed by value" : "";
  const ElementType given = type_named(argument.at("type").text());
  if (!is_pointer && (!wanted || has_same_bits(*wanted, given))) return "";
  return fmt::format(
      "a number of type {}{}", given.name,
      is_pointer ? "" : " (a NumPy scalar, or a function that gives one, keeps its type)");
}

}  // namespace

void require_matching_arguments(std::vector<std::string> parameter_types,
                                const std::vector<JsonNode>& arguments, Buffers buffers) {
  const std::string signature = fmt::format("({})", fmt::join(parameter_types, ", "));
  const std::size_t count = parameter_types.size();
  const auto is_image = [](const std::string& type) {
    return (type.starts_with("image") && type.ends_with("_t")) || type == "sampler_t";
  };
  if (std::ranges::any_of(parameter_types, is_image)) {
    throw std::runtime_error(fmt::format(
        "args cannot give images or samplers, which the kernel takes: {}. Launch it from a "
        "function with using=\"pyopencl\", and make the images there",
        signature));
  }
  // Local pointers that are left out of args share shared_bytes.
  if (count != arguments.size()) std::erase_if(parameter_types, is_local);
  if (parameter_types.size() != arguments.size()) {
    throw std::runtime_error(fmt::format(
        "args has {}, but the kernel takes {}: {}{}", counted(arguments.size(), "argument"), count,
        signature, count == parameter_types.size() ? "" : ". A local pointer is gg.local(bytes)"));
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string given = misfit(parameter_types[i], arguments[i], buffers);
    if (given.empty()) continue;
    throw std::runtime_error(
        fmt::format("argument {}, {}, is {}, but the kernel takes {} there: {}", i + 1,
                    arguments[i].at("label").text(), given, parameter_types[i], signature));
  }
}

}  // namespace gpugauge
