#include "supervise/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace gpugauge {

bool send_message(int socket, std::string_view text) {
  const std::string framed = std::string(text) + '\0';
  for (std::size_t sent = 0; sent < framed.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(send(socket, &framed[sent], framed.size() - sent, MSG_NOSIGNAL));
    if (count < 0) return false;
    sent += static_cast<std::size_t>(count);
  }
  return true;
}

bool read_some(int file_descriptor, std::string& received) {
  std::array<char, 65536> chunk;
  const ssize_t count = TEMP_FAILURE_RETRY(read(file_descriptor, chunk.data(), chunk.size()));
  if (count > 0) received.append(chunk.data(), static_cast<std::size_t>(count));
  return count > 0;
}

std::optional<std::string> take_message(std::string& received) {
  const std::size_t end = received.find('\0');
  if (end == std::string::npos) return std::nullopt;
  std::string message = received.substr(0, end);
  received.erase(0, end + 1);
  return message;
}

int checked(int result, const char* call) {
  if (result == -1) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

}  // namespace gpugauge
