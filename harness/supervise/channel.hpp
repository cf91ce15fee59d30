#pragma once

#include <unistd.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace gpugauge {

/// Where a worker finds its end of the socket.
inline constexpr int worker_socket = 3;

class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor() {
    if (number_ >= 0) close(number_);
  }
  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

/// Sends the text and a closing NUL. Returns false if the other side has gone.
bool send_message(int socket, std::string_view text);

/// Passes two open files to the other side. The first returns false, and the second nothing, if
/// that has gone.
bool send_descriptors(int socket, std::array<int, 2> files);
std::optional<std::array<FileDescriptor, 2>> receive_descriptors(int socket);

/// Appends what one read gives. Returns false at the end of the stream.
bool read_some(int file_descriptor, std::string& received);

/// Removes the first whole message from `received`, if it has one.
std::optional<std::string> take_message(std::string& received);

/// Throws std::system_error if a system call returned -1.
int checked(int result, const char* call);

}  // namespace gpugauge
