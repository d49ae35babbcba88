#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace maybeset {

/// Receives a file's bytes in order, a piece at a time.
using byte_sink = std::function<void(std::span<const std::byte>)>;

/// Read-only bytes, and whatever keeps them alive.
struct shared_bytes {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
};

/// The most bytes that a file with this start may have, or `unknown_length` if the start does not
/// tell. It throws if no file may start so. `origin` names the file in messages.
using length_rule = std::uint64_t (*)(std::span<const std::byte> start, std::string_view origin);
inline constexpr std::uint64_t unknown_length = UINT64_MAX;

/// A whole file, aligned to 64 bytes: mapped where the system can, and otherwise read, as a pipe
/// is, for as long as it keeps to `max_length`. Readers never lock.
shared_bytes read_file(const std::filesystem::path& path, length_rule max_length = nullptr);

/// The right to replace one file, held by one writer at a time across threads and processes.
class locked_file {
 public:
  enum class hold {
    briefly,       // Other writers wait their turn.
    indefinitely,  // Other writers fail at once with error_code::locked.
  };

  /// The file need not exist yet. While another writer has it, `while_waiting` is called about
  /// every 10 ms, and may throw to give up.
  explicit locked_file(const std::filesystem::path& path, hold duration = hold::briefly,
                       const std::function<void()>& while_waiting = {});
  locked_file(const locked_file&) = delete;
  locked_file& operator=(const locked_file&) = delete;
  ~locked_file();

  const std::filesystem::path& path() const;

  /// Holds `size` bytes of the file's disk until the next `replace`, or throws if there is no room.
  void reserve(std::uint64_t size);

  /// Atomic and durable: after a failure or a crash the file is the old one or the new one, whole.
  /// Keeps permissions and writes through symlinks. May be called again; the lock stays held.
  void replace(const std::function<void(const byte_sink&)>& write);

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace maybeset
