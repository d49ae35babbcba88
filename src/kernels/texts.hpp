#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "layout/section.hpp"

namespace maybeset::core {

/// hash_bytes of each key. `high` is null unless the hashes are wide. `upcoming`, unless null, has
/// the block of each hash fetched meanwhile.
void hash_texts(std::span<const std::string_view> keys, std::uint64_t seed, std::uint64_t* low,
                std::uint64_t* high, const section* upcoming);

}  // namespace maybeset::core
