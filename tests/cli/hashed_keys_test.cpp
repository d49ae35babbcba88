#include "maybeset/core/hashed_keys.hpp"

#include "maybeset/core/growing.hpp"
#include "support/helpers.hpp"

namespace maybeset::test {
namespace {

using core::growing;
using core::key_hasher;

TEST(HashedKeys, GiveTheBitsOfTheKeysThemselvesWhoeverHashedThem) {
  const auto texts = numbered("Key", 3000);
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  const key_batch keys = key_batch(std::span(views)).slice(5, 2990);
  const std::vector<growing> filters{{key_hasher(key_kind::text), 1000, 0.01},
                                     {key_hasher(key_kind::text), 1000, 1e-15},
                                     {key_hasher(key_kind::text, 7), 1000, 0.01},
                                     {key_hasher(key_kind::text_ignoring_case), 1000, 0.01}};
  core::hashed_keys hashes;
  for (const growing& empty : filters) {
    growing expected = empty;
    expected.insert(keys.slice(3, 2900), {});
    for (const growing& other : filters) {
      const key_batch hashed = hashes.attach(keys, other.hasher());
      EXPECT_EQ(core::hashed_keys::attached_to(hashed, empty.hasher()).low != nullptr,
                &other == &empty);
      growing filter = empty;
      filter.insert(hashed.slice(3, 2900), {});
      EXPECT_TRUE(filter.equals(expected));
    }
  }
}

}  // namespace
}  // namespace maybeset::test
