#include "filters/within_rate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/number_text.hpp"
#include "filters/hashed_chunks.hpp"
#include "layout/growth.hpp"
#include "layout/sizing.hpp"
#include "maybeset/core/classic.hpp"
#include "maybeset/core/fixed.hpp"
#include "maybeset/core/rate_gauge.hpp"

namespace maybeset::core {
namespace {

/// How many new keys fit within the rate, if `next` is the first of them. Both read every bit.
std::uint64_t room_in(const fixed& filter, double rate, key_hash next) {
  const layer& bits = filter.bits();
  const double rate_with_next = rate_gauge(bits).with(bits, next).rate(bits.shape());
  return rate_with_next > rate ? 0 : 1 + room_left(bits.shape(), rate_with_next, rate);
}

std::uint64_t room_in(const classic& filter, double rate, key_hash next) {
  std::set<std::uint64_t> new_bits;
  for (const std::uint64_t position : filter.positions(next)) {
    if (!filter.bit(position)) new_bits.insert(position);
  }
  const double hashes = filter.hash_count();
  const double spare_fill = std::pow(rate, 1 / hashes) - filter.info().fill;
  const double spare_bits =
      spare_fill * static_cast<double>(filter.bit_count()) - static_cast<double>(new_bits.size());
  return spare_bits < 0 ? 0 : 1 + static_cast<std::uint64_t>(spare_bits / hashes);
}

/// A subclass, so that the typed classes, which take keys past their capacity, pay nothing for it.
template <class Filter>
class within_rate final : public Filter {
 public:
  within_rate(stored_filter stored, double error_rate)
      : Filter(std::move(stored)), error_rate_(error_rate) {}

  void insert_one(key_hash key) override { try_insert_one(key); }

  bool try_insert_one(key_hash key) override {
    if (room_ == 0 && !Filter::may_contain_one(key)) make_room(key);
    const bool is_new = Filter::try_insert_one(key);
    room_ -= is_new;
    return is_new;
  }

  void insert(const key_batch& keys, threads limit) override {
    // Duplicates spend room in a blind insert. Only new keys spend the reserve, so that there are
    // enough of those between two measurements to pay for one.
    const std::uint64_t reserve = this->size_in_bytes() / 64;
    std::size_t done = 0;
    do {
      const bool blind = room_ > reserve;
      const key_batch part = keys.slice(
          done, std::min<std::uint64_t>(keys.size() - done, blind ? room_ - reserve : max_chunk));
      if (blind) {
        room_ -= part.size();
        Filter::insert(part, limit);
      } else {
        std::array<bool, max_chunk> is_new;
        try_insert(part, std::span(is_new).first(part.size()));
      }
      done += part.size();
    } while (done < keys.size());
  }

  void try_insert(const key_batch& keys, std::span<bool> answers) override {
    require_answer_for_each(keys, answers);
    std::size_t done = 0;
    do {
      const key_batch part = keys.slice(done, std::min(keys.size() - done, max_chunk));
      try_insert_chunk(part, answers.subspan(done, part.size()));
      done += part.size();
    } while (done < keys.size());
  }

  void merge(const any_filter& other) override {
    Filter::merge(other);
    room_ = 0;
  }

  std::unique_ptr<any_filter> clone() const override {
    return std::make_unique<within_rate>(*this);
  }

 private:
  double rate_limit() const override { return error_rate_; }

  void try_insert_chunk(const key_batch& keys, std::span<bool> is_new) {
    if (keys.size() <= room_) {
      Filter::try_insert(keys, is_new);
      room_ -= static_cast<std::uint64_t>(std::ranges::count(is_new, true));
      return;
    }
    this->hasher().adopt(keys.kind());
    for_each_chunk(keys, this->hasher(), {}, [&](const hash_span& hashes, std::size_t first) {
      for (std::size_t i = 0; i < hashes.size; ++i) is_new[first + i] = try_insert_one(hashes[i]);
    });
  }

  void make_room(key_hash next) {
    room_ = room_in(*this, error_rate_ * (1 - collision_share), next);
    if (room_ != 0) return;
    throw error(error_code::full, "this " + std::string(name_of(this->header().type)) +
                                      " filter cannot grow, so more keys would break its rate of " +
                                      rate_text(error_rate_) + "; build a larger one");
  }

  double error_rate_;
  std::uint64_t room_ = 0;  // New keys that are known to fit.
};

}  // namespace

template <class Filter>
std::unique_ptr<native_filter> open_within_rate(stored_filter stored, double error_rate) {
  if (error_rate == 0) return std::make_unique<Filter>(std::move(stored));
  return std::make_unique<within_rate<Filter>>(std::move(stored), error_rate);
}

template std::unique_ptr<native_filter> open_within_rate<fixed>(stored_filter, double);
template std::unique_ptr<native_filter> open_within_rate<classic>(stored_filter, double);

}  // namespace maybeset::core
