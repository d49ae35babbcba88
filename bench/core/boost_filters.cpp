#include <sys/mman.h>

#include <boost/bloom.hpp>
#include <cstdlib>
#include <string_view>

#include "contender.hpp"

namespace maybeset::bench {
namespace {

namespace bloom = boost::bloom;

/// malloc, as the default allocator is, or huge pages.
template <class T>
struct page_allocator {
  using value_type = T;
  bool huge = false;

  T* allocate(std::size_t count) const {
    constexpr std::size_t page = 2 << 20;
    if (!huge) return static_cast<T*>(std::malloc(count * sizeof(T)));
    const std::size_t size = (count * sizeof(T) + page - 1) / page * page;
    void* const memory = std::aligned_alloc(page, size);
    madvise(memory, size, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t /*count*/) const { std::free(memory); }
  bool operator==(const page_allocator&) const = default;
};

template <class Key, class Filter>
class boost_contender final : public contender<Key> {
 public:
  boost_contender(std::size_t keys, double rate, bool huge) : filter_(keys, rate, {}, {huge}) {}

  std::uint64_t bits() const override { return filter_.capacity(); }
  void clear() override { filter_.clear(); }
  [[gnu::flatten]] void insert(std::span<const Key> keys, calls how) override {
    if (how != calls::single) return filter_.insert(keys.begin(), keys.end());
    for (const Key& key : keys) filter_.insert(key);
  }
  [[gnu::flatten]] void look_up(std::span<const Key> keys, bool* answers,
                                calls how) const override {
    if (how != calls::single) {
      return filter_.may_contain(keys.begin(), keys.end(),
                                 [&answers](const Key&, bool found) { *answers++ = found; });
    }
    for (const Key& key : keys) *answers++ = filter_.may_contain(key);
  }

 private:
  Filter filter_;
};

template <class Key>
struct setting_list {
  std::size_t keys;
  double rate;
  double max_bits;
  std::vector<boost_setting<Key>> settings = {};

  template <std::size_t blocks, class Block, std::size_t stride = 0>
  void offer(const std::string& block_name) {
    using filter =
        bloom::filter<Key, blocks, Block, stride, boost::hash<Key>, page_allocator<unsigned char>>;
    // Setting far more bits a key than the rate needs only costs time.
    const auto bits_a_key = static_cast<double>(blocks * Block::k);
    if (bits_a_key > -1.7 * std::log2(rate) ||
        static_cast<double>(filter::capacity_for(keys, rate)) > max_bits)
      return;
    std::string name = (blocks > 1 ? std::to_string(blocks) + " x " : "") + block_name + "<" +
                       std::to_string(Block::k) + ">";
    if (stride != 0) name += " stride " + std::to_string(stride);
    settings.push_back({name, [count = keys, wanted = rate](bool huge) {
                          return std::make_unique<boost_contender<Key, filter>>(count, wanted,
                                                                                huge);
                        }});
  }
};

}  // namespace

template <class Key>
std::vector<boost_setting<Key>> boost_settings(std::size_t keys, double rate, double max_bits) {
  setting_list<Key> list{keys, rate, max_bits};
  list.template offer<1, bloom::block<std::uint64_t, 4>, 1>("block64");
  list.template offer<1, bloom::block<std::uint64_t, 5>, 1>("block64");
  list.template offer<1, bloom::multiblock<std::uint64_t, 4>>("multiblock64");
  list.template offer<1, bloom::fast_multiblock32<5>, 1>("fast32");
  list.template offer<1, bloom::fast_multiblock32<8>>("fast32");
  list.template offer<1, bloom::fast_multiblock32<8>, 1>("fast32");
  list.template offer<1, bloom::fast_multiblock64<8>>("fast64");
  list.template offer<1, bloom::fast_multiblock32<16>>("fast32");
  list.template offer<1, bloom::fast_multiblock32<16>, 1>("fast32");
  list.template offer<1, bloom::fast_multiblock64<16>>("fast64");
  list.template offer<2, bloom::fast_multiblock32<8>>("fast32");
  list.template offer<2, bloom::fast_multiblock32<8>, 1>("fast32");
  list.template offer<2, bloom::fast_multiblock64<8>>("fast64");
  list.template offer<3, bloom::fast_multiblock32<8>>("fast32");
  list.template offer<1, bloom::fast_multiblock32<24>>("fast32");
  return std::move(list.settings);
}

template std::vector<boost_setting<std::uint64_t>> boost_settings(std::size_t, double, double);
template std::vector<boost_setting<std::string_view>> boost_settings(std::size_t, double, double);

}  // namespace maybeset::bench
