#include "fft/npy_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "gpugauge/problem.hpp"

namespace gpugauge::fft {
namespace {

constexpr std::size_t version_bytes = 2;
/// As in NumPy's own reader.
constexpr std::size_t longest_header_bytes = 10000;

constexpr std::array readable_types{types::f16,         types::f32, types::f64, types::complex_f32,
                                    types::complex_f64, types::i8,  types::i16, types::i32,
                                    types::i64,         types::u8,  types::u16, types::u32,
                                    types::u64};

/// "f4": the family and the size.
std::string type_code(const ElementType& type) {
  return fmt::format("{}{}", numpy_name(type).front(), type.size_bytes());
}

[[noreturn]] void refuse_type(std::string_view type, std::string_view fix) {
  throw BadInput(fmt::format("it holds {}; {}", type, fix));
}

/// `code` is like "<f4", with the byte order first.
void read_type(std::string_view code, NpyHeader& header) {
  header.big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  for (const ElementType& type : readable_types) {
    header.type = type;
    if (code == type_code(type)) return;
  }
  const std::string fix = fmt::format("save array.astype(numpy.{}) instead",
                                      code.starts_with('c') ? "complex128" : "float32");
  if (code.starts_with('b')) refuse_type("booleans", fix);
  if (code.starts_with('O')) refuse_type("Python objects", fix);
  if (code.find_first_of("SU") == 0) refuse_type("text", fix);
  if (code.find_first_of("fc") == 0) refuse_type("floats of extended precision", fix);
  refuse_type("values that are not numbers", fix);
}

/// Reads the Python dictionary {'descr': '<f4', 'fortran_order': False, 'shape': (3, 8), }.
class DictionaryReader {
 public:
  explicit DictionaryReader(std::string_view text) : rest_(text) {}

  NpyHeader read() {
    NpyHeader header;
    std::set<std::string_view> keys;
    require(take("{"), "'{'");
    read_items("}", [&] {
      const std::string_view key = quoted();
      require(keys.insert(key).second, "each key once");
      require(take(":"), "':'");
      if (key == "descr") {
        if (take("[")) refuse_type("records", "save one field instead, as array['name']");
        read_type(quoted(), header);
      } else if (key == "fortran_order") {
        header.fortran_order = take("True");
        require(header.fortran_order || take("False"), "True or False");
      } else {
        require(key == "shape" && take("("), "'descr', 'fortran_order' or a 'shape' tuple");
        read_items(")", [&] { header.shape.push_back(extent()); });
      }
    });
    require(keys.size() == 3, "'descr', 'fortran_order' and 'shape'");
    skip_blanks();
    require(rest_.empty(), "nothing after '}'");
    return header;
  }

 private:
  static void require(bool found, std::string_view what) {
    if (!found) throw BadInput(fmt::format("its header is damaged: expected {}", what));
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool take(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  template <class ReadItem>
  void read_items(std::string_view closer, ReadItem read_item) {
    while (!take(closer)) {
      read_item();
      if (take(closer)) return;
      require(take(","), "','");
    }
  }

  std::string_view quoted() {
    const char quote = take("\"") ? '"' : '\'';
    require(quote == '"' || take("'"), "a quoted name");
    const std::size_t length = rest_.find(quote);
    require(length != std::string_view::npos, "a closing quote");
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }

  std::size_t extent() {
    skip_blanks();
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    require(error == std::errc(), "a length");
    rest_.remove_prefix(end - rest_.data());
    take("L");  // Python 2's long integers
    return value;
  }

  std::string_view rest_;
};

/// Takes the next bytes off `rest`.
std::string_view take_bytes(std::string_view& rest, std::size_t count) {
  if (rest.size() < count) throw BadInput("it is cut short, inside its header");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

}  // namespace

std::size_t NpyHeader::reals() const {
  std::size_t count = type.numbers;
  for (const std::size_t extent : shape) count = checked_size(count, extent);
  return count;
}

std::size_t NpyHeader::data_bytes() const { return checked_size(reals(), type.number_bytes); }

std::string numpy_name(const ElementType& type) {
  const char* real_family = type.is_float() ? "float" : "int";
  return fmt::format("{}{}{}", type.kind == NumberKind::unsigned_integer ? "u" : "",
                     type.numbers == 2 ? "complex" : real_family, 8 * type.size_bytes());
}

NpyHeader parse_npy_header(std::string_view file) {
  if (file.empty()) throw BadInput("the file is empty");
  if (file.starts_with("PK")) {
    throw BadInput("it is a .npz archive; save the one array with numpy.save instead");
  }
  if (!npy_magic.starts_with(file.substr(0, npy_magic.size()))) {
    throw BadInput("it is not a NumPy .npy file; save the array with numpy.save");
  }
  take_bytes(file, npy_magic.size());
  const unsigned version = static_cast<unsigned char>(take_bytes(file, version_bytes)[0]);
  if (version < 1 || version > 3) {
    throw BadInput(fmt::format("it has .npy format version {}; 1 to 3 can be read", version));
  }
  std::size_t header_bytes = 0;
  std::size_t weight = 1;
  for (const char digit : take_bytes(file, version == 1 ? 2 : 4)) {
    header_bytes += static_cast<unsigned char>(digit) * weight;
    weight *= 256;
  }
  if (header_bytes > longest_header_bytes) {
    throw BadInput(fmt::format("its header is over the limit of {} bytes", longest_header_bytes));
  }

  NpyHeader header = DictionaryReader(take_bytes(file, header_bytes)).read();
  if (file.size() < header.data_bytes()) {
    throw BadInput(fmt::format("it is cut short: the array needs {} bytes, and {} are there",
                               header.data_bytes(), file.size()));
  }
  if (file.size() > header.data_bytes()) {
    throw BadInput(fmt::format("{} more bytes follow the array; save one array to a file",
                               file.size() - header.data_bytes()));
  }
  return header;
}

std::string format_npy_header(const NpyHeader& header) {
  std::string shape;
  for (const std::size_t extent : header.shape) shape += fmt::format("{}, ", extent);
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}), }}",
                                 header.big_endian ? '>' : '<', type_code(header.type),
                                 header.fortran_order ? "True" : "False", shape);
  // The format asks for data that is aligned to 64 bytes, after a line end.
  const std::size_t prefix_bytes = npy_magic.size() + version_bytes + 2;
  text.append(63 - (prefix_bytes + text.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(text.size() % 256),
                                       static_cast<char>(text.size() / 256)};
  return std::string(npy_magic) + version_and_length + text;
}

}  // namespace gpugauge::fft
