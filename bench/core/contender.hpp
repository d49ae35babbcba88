#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace maybeset::bench {

enum class calls { single, batch, two_threads };

template <class Key>
class contender {
 public:
  virtual ~contender() = default;
  virtual std::uint64_t bits() const = 0;
  virtual void clear() = 0;
  virtual void insert(std::span<const Key> keys, calls how) = 0;
  virtual void look_up(std::span<const Key> keys, bool* answers, calls how) const = 0;
};

template <class Key>
struct boost_setting {
  std::string name;
  std::function<std::unique_ptr<contender<Key>>(bool huge_pages)> make;
};

/// Each configuration that reaches this rate, by Boost's own sizing, in at most so many bits.
template <class Key>
std::vector<boost_setting<Key>> boost_settings(std::size_t keys, double rate, double max_bits);

}  // namespace maybeset::bench
