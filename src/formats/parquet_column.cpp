#include "formats/parquet_column.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/parallel.hpp"
#include "formats/parquet_filter.hpp"
#include "formats/parquet_values.hpp"
#include "kernels/split_blocks.hpp"

namespace maybeset::formats {
namespace {

using family = parquet_type::family;

/// The key types that agree with a column; the first is its default, which may be `unknown`.
std::vector<key_encoding> encodings_of(const parquet_type& type) {
  using enum key_encoding;
  switch (type.values) {
    case family::unsupported:
      return {unknown};
    case family::opaque:
      return {unknown, hex};
    case family::binary:
      return {unknown, text, hex};
    case family::text:
    case family::uuid:
      return {text, hex};
    case family::integer:
      return type.width == 4 ? std::vector{integer, int32} : std::vector{integer};
    case family::decimal:
      return type.is_big_endian ? std::vector{text, integer, hex} : std::vector{text, integer};
    case family::real:
      return {text, integer};
    case family::date:
      break;
  }
  return {text};
}

key_encoding encoding_of(const footer_column& column, std::string_view key_type) {
  const std::vector<key_encoding> encodings = encodings_of(column.type);
  for (const key_encoding encoding : encodings) {
    if (key_type.empty() ? encoding != key_encoding::unknown && encoding == encodings.front()
                         : key_type == name_of(encoding)) {
      return encoding;
    }
  }
  const std::string subject =
      "the column " + in_quotes(column.name) + " has the type " + column.type.name;
  switch (column.type.values) {
    case family::unsupported:
      throw error(error_code::invalid_argument,
                  subject + ", whose values cannot be encoded with certainty; ask another column");
    case family::opaque:
      throw error(error_code::invalid_argument,
                  subject +
                      ", whose values cannot be encoded with certainty; to ask for the stored "
                      "bytes, give --key-type (key_type in code) hex");
    case family::binary:
      throw error(error_code::invalid_argument,
                  subject +
                      ", and a wrong guess at how keys are typed would answer \"no\" for keys that "
                      "are in it; give --key-type (key_type in code): text or hex");
    default:
      throw error(error_code::wrong_key_kind, subject + ", which the key type " +
                                                  in_quotes(key_type) +
                                                  " does not suit; leave the key type out");
  }
}

/// What to look for, for a chunk of keys. A key has no hash if the column cannot hold it.
struct questions {
  std::vector<std::uint64_t> hashes;
  std::vector<std::size_t> key_of_hash;
  std::vector<std::size_t> keys_that_pass;
};

class column_filter final : public parquet_column_filter {
 public:
  column_filter(const footer_column& column, std::vector<byte_span> blocks,
                std::shared_ptr<const void> owner, std::string_view key_type)
      : column_(column),
        encoding_(encoding_of(column, key_type)),
        blocks_(std::move(blocks)),
        owner_(std::move(owner)) {}

  key_kind kind() const override { return kind_of(encoding_); }
  filter_info info() const override {
    filter_info about = info_of_row_groups(blocks_);
    about.key_type = name_of(encoding_);
    return about;
  }

  void may_contain(const key_batch& keys, std::span<bool> answers, threads limit) const override {
    require_kind(keys);
    require_answer_for_each(keys, answers);
    std::ranges::fill(answers, false);
    core::split_in_parallel(core::useful_threads(limit, keys.size()), keys.size(),
                            [&](std::size_t first, std::size_t count) {
                              for_each_match(keys, first, count, [&](std::size_t key, std::size_t) {
                                answers[key] = true;
                              });
                            });
  }

  std::vector<std::vector<std::size_t>> row_groups_of(const key_batch& keys) const override {
    require_kind(keys);
    std::vector<std::vector<std::size_t>> found(keys.size());
    for_each_match(keys, 0, keys.size(), [&](std::size_t key, std::size_t row_group) {
      if (found[key].empty() || found[key].back() != row_group) found[key].push_back(row_group);
    });
    return found;
  }

  std::string without_data() const override { return write_parquet_filters(column_, blocks_); }

  bool equals(const any_filter& other) const override {
    const auto* const theirs = dynamic_cast<const column_filter*>(&other);
    return theirs != nullptr && column_.type.name == theirs->column_.type.name &&
           std::ranges::equal(blocks_, theirs->blocks_, {}, as_text, as_text);
  }
  std::unique_ptr<any_filter> clone() const override {
    return std::make_unique<column_filter>(*this);
  }

  void insert(const key_batch& /*keys*/, threads /*limit*/) override { refuse(); }
  void try_insert(const key_batch& /*keys*/, std::span<bool> /*answers*/) override { refuse(); }
  void merge(const any_filter& /*other*/) override { refuse(); }
  void intersect(const any_filter& /*other*/) override { refuse(); }
  void clear() override { refuse(); }
  void write(const byte_sink& /*sink*/) const override { refuse(); }

 private:
  [[noreturn]] static void refuse() {
    throw error(error_code::read_only,
                "the filters of a Parquet data file can only be asked; build a filter of its own "
                "from the column's values");
  }

  bool holds_numbers() const {
    return encoding_ != key_encoding::hex &&
           (column_.type.values == family::integer || column_.type.values == family::decimal ||
            column_.type.values == family::real);
  }

  void require_kind(const key_batch& keys) const {
    if (keys.kind() == key_kind::text || (keys.kind() == key_kind::integer && holds_numbers())) {
      return;
    }
    throw error(error_code::wrong_key_kind, "the column " + in_quotes(column_.name) +
                                                " has the type " + column_.type.name +
                                                ", so it takes keys as text");
  }

  /// Calls `visit(key, row group)` wherever the key may be, at least once; a key's row groups come
  /// in order.
  template <class Visit>
  void for_each_match(const key_batch& keys, std::size_t first, std::size_t count,
                      Visit visit) const {
    questions asked;
    std::array<bool, 3 * max_chunk_keys> found;  // No value has more forms than three.
    for (const std::size_t end = first + count; first < end; first += max_chunk_keys) {
      const key_batch chunk = keys.slice(first, std::min(max_chunk_keys, end - first));
      pose(chunk, asked);
      for (std::size_t group = 0; group < blocks_.size(); ++group) {
        if (blocks_[group].empty()) {
          for (std::size_t key = 0; key < chunk.size(); ++key) visit(first + key, group);
          continue;
        }
        core::find_in_split_blocks(blocks_[group], {asked.hashes}, found.data());
        // Most keys are in few row groups, and memchr passes over the rest quickly.
        const std::string_view answers =
            as_text(std::as_bytes(std::span(found))).substr(0, asked.hashes.size());
        for (std::size_t at = answers.find('\1'); at != std::string_view::npos;
             at = answers.find('\1', at + 1)) {
          visit(first + asked.key_of_hash[at], group);
        }
        for (const std::size_t key : asked.keys_that_pass) visit(first + key, group);
      }
    }
  }

  void pose(const key_batch& keys, questions& asked) const {
    asked.hashes.clear();
    asked.key_of_hash.clear();
    asked.keys_that_pass.clear();
    const auto ask = [&](std::size_t key, std::string_view bytes) {
      asked.hashes.push_back(XXH64(bytes.data(), bytes.size(), 0));
      asked.key_of_hash.push_back(key);
    };
    stored_forms forms;
    const auto ask_typed = [&](std::size_t key, std::string_view text) {
      encode_value(column_.type, text, forms);
      for (const std::string& bytes : forms.bytes) ask(key, bytes);
      if (forms.is_anything) asked.keys_that_pass.push_back(key);
    };

    if (keys.kind() == key_kind::integer) {
      for_each_integer(keys, [&](std::size_t key, auto value) {
        if (column_.type.values != family::integer) return ask_typed(key, std::to_string(value));
        if (fits(value)) ask(key, {reinterpret_cast<const char*>(&value), column_.type.width});
      });
      return;
    }
    const bool is_hex = encoding_ == key_encoding::hex;
    const bool is_stored =
        is_hex || column_.type.values == family::text || column_.type.values == family::binary;
    for_each_encoded(keys, 0, keys.size(), is_hex ? encoding_ : key_encoding::text,
                     [&](const key_chunk& chunk, std::size_t) {
                       for (std::size_t i = 0; i < chunk.size; ++i) {
                         is_stored ? ask(i, chunk.strings[i]) : ask_typed(i, chunk.strings[i]);
                       }
                     });
  }

  template <class Integer>
  bool fits(Integer value) const {
    if (column_.type.width == 4) {
      return column_.type.is_signed ? std::in_range<std::int32_t>(value)
                                    : std::in_range<std::uint32_t>(value);
    }
    return column_.type.is_signed ? std::in_range<std::int64_t>(value)
                                  : std::in_range<std::uint64_t>(value);
  }

  footer_column column_;
  key_encoding encoding_;
  std::vector<byte_span> blocks_;
  std::shared_ptr<const void> owner_;
};

}  // namespace

std::unique_ptr<parquet_column_filter> make_column_filter(const footer_column& column,
                                                          std::vector<byte_span> blocks,
                                                          std::shared_ptr<const void> owner,
                                                          std::string_view key_type) {
  return std::make_unique<column_filter>(column, std::move(blocks), std::move(owner), key_type);
}

filter_info info_of_row_groups(std::span<const byte_span> blocks) {
  filter_info about;
  about.format = parquet_format.name;
  about.type = parquet_format.type;
  std::uint64_t with_filter = 0;
  for (const byte_span filter : blocks) {
    const bit_usage usage = filter.empty() ? bit_usage{0, 0, 1} : usage_of_split_blocks(filter);
    with_filter += filter.empty() ? 0 : 1;
    about.size_in_bytes += filter.size();
    about.fill += usage.fill * static_cast<double>(filter.size());
    about.estimated_count += usage.estimated_count;
    about.estimated_error_rate += (1 - about.estimated_error_rate) * usage.error_rate;
  }
  if (with_filter != 0) about.fill /= static_cast<double>(about.size_in_bytes);
  about.details = {{"row_groups", blocks.size()}, {"row_groups_with_filter", with_filter}};
  return about;
}

}  // namespace maybeset::formats
