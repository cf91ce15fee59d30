#include "fft/npy_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "gpugauge/problem.hpp"

namespace gpugauge::fft {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t version_bytes = 2;
/// As in NumPy's own reader.
constexpr std::size_t longest_header_bytes = 10000;

[[noreturn]] void refuse_type(std::string_view type, std::string_view cure) {
  throw BadInput(
      fmt::format("it holds {}, not float32, float64, complex64 or complex128; {}", type, cure));
}

/// `code` is like "<f4": byte order, family, size.
void read_type(std::string_view code, NpyHeader& header) {
  header.big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  header.is_complex = code.starts_with('c');
  header.is_f64 = code == "f8" || code == "c16";
  if (header.is_f64 || code == "f4" || code == "c8") return;

  const std::string cure = fmt::format("save array.astype(numpy.{}) instead",
                                       header.is_complex ? "complex128" : "float32");
  if (code.starts_with('b')) refuse_type("booleans", cure);
  if (code.starts_with('O')) refuse_type("Python objects", cure);
  if (code.find_first_of("SU") == 0) refuse_type("text", cure);
  if (code.find_first_of("iufc") != 0) refuse_type("values that are not numbers", cure);
  unsigned short size_bytes = 0;
  std::from_chars(code.data() + 1, code.data() + code.size(), size_bytes);
  const char* family = header.is_complex ? "complex" : code[0] == 'f' ? "float" : "int";
  refuse_type(fmt::format("{}{}{}", code[0] == 'u' ? "u" : "", family, 8 * size_bytes), cure);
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
  std::size_t count = is_complex ? 2 : 1;
  for (const std::size_t extent : shape) count = checked_size(count, extent);
  return count;
}

std::size_t NpyHeader::data_bytes() const {
  return checked_size(reals(), is_f64 ? sizeof(double) : sizeof(float));
}

NpyHeader parse_npy_header(std::string_view file) {
  if (file.empty()) throw BadInput("the file is empty");
  if (file.starts_with("PK")) {
    throw BadInput("it is a .npz archive; save the one array with numpy.save instead");
  }
  if (!magic.starts_with(file.substr(0, magic.size()))) {
    throw BadInput("it is not a NumPy .npy file; save the array with numpy.save");
  }
  take_bytes(file, magic.size());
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
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}), }}",
                                 header.big_endian ? '>' : '<', header.is_complex ? 'c' : 'f',
                                 (header.is_f64 ? 8 : 4) * (header.is_complex ? 2 : 1),
                                 header.fortran_order ? "True" : "False", shape);
  // The format asks for data that is aligned to 64 bytes, after a line end.
  const std::size_t prefix_bytes = magic.size() + version_bytes + 2;
  text.append(63 - (prefix_bytes + text.size()) % 64, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(text.size() % 256),
                                       static_cast<char>(text.size() / 256)};
  return std::string(magic) + version_and_length + text;
}

}  // namespace gpugauge::fft
