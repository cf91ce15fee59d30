#include "supervise/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace gpugauge {
namespace {

/// One byte, with room for two file descriptors beside it.
struct Parcel {
  Parcel() {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }
  Parcel(const Parcel&) = delete;
  Parcel& operator=(const Parcel&) = delete;

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(2 * sizeof(int))> control{};
  msghdr header{};
};

}  // namespace

bool send_descriptors(int socket, std::array<int, 2> files) {
  Parcel parcel;
  cmsghdr* rights = CMSG_FIRSTHDR(&parcel.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof(files));
  std::memcpy(CMSG_DATA(rights), files.data(), sizeof(files));
  return TEMP_FAILURE_RETRY(sendmsg(socket, &parcel.header, MSG_NOSIGNAL)) == 1;
}

std::optional<std::array<FileDescriptor, 2>> receive_descriptors(int socket) {
  Parcel parcel;
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &parcel.header, 0)) != 1) return std::nullopt;
  const cmsghdr* rights = CMSG_FIRSTHDR(&parcel.header);
  std::array<int, 2> files{};
  if (rights == nullptr || rights->cmsg_len != CMSG_LEN(sizeof(files))) return std::nullopt;
  std::memcpy(files.data(), CMSG_DATA(rights), sizeof(files));
  return std::array{FileDescriptor(files[0]), FileDescriptor(files[1])};
}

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
