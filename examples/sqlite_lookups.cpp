// A filter in front of SQLite: exact answers, with a read only for the filter's candidates.

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <maybeset/exact.hpp>
#include <maybeset/filter.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr std::size_t stored_users = 50'000;
constexpr std::size_t questions = 100'000;

using database = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;
using statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

statement prepare(const database& db, const std::string& sql) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(db.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) {
    throw std::runtime_error(sqlite3_errmsg(db.get()));
  }
  return {prepared, sqlite3_finalize};
}

/// True if there is a row.
bool step(const statement& query) {
  const int result = sqlite3_step(query.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) {
    throw std::runtime_error(sqlite3_errstr(result));
  }
  return result == SQLITE_ROW;
}

/// user0, user20, user40, ...
database make_database() {
  sqlite3* opened = nullptr;
  sqlite3_open(":memory:", &opened);
  database db(opened, sqlite3_close);
  step(prepare(db, "create table users (name text primary key) without rowid"));
  step(prepare(db, "with recursive n(i) as (select 0 union all select i + 20 from n limit " +
                       std::to_string(stored_users) +
                       ") insert into users select 'user' || i from n"));
  return db;
}

}  // namespace

int main() try {
  const database db = make_database();

  // The filter must hold every key of the table: insert into both from now on.
  maybeset::filter<std::string> users(stored_users, 0.01);
  for (const statement all = prepare(db, "select name from users"); step(all);) {
    users.insert(reinterpret_cast<const char*>(sqlite3_column_text(all.get(), 0)));
  }

  const statement find = prepare(db, "select 1 from users where name = ?");
  const auto is_in_table = [&](const std::string& name) {
    sqlite3_reset(find.get());
    sqlite3_bind_text(find.get(), 1, name.c_str(), -1, nullptr);
    return step(find);
  };

  std::vector<std::string> names(questions);
  for (std::size_t i = 0; i < questions; ++i) names[i] = "user" + std::to_string(i);
  std::array<bool, questions> exists{};
  const std::size_t reads = maybeset::contains_exactly(users, names, exists, is_in_table);

  std::cout << questions << " names asked, " << std::ranges::count(exists, true) << " found\n"
            << reads << " reads of the database, " << questions - reads << " saved by a filter of "
            << users.size_in_bytes() << " bytes\n";

  const bool exact = std::ranges::equal(exists, names, {}, {}, is_in_table);
  return exact && reads < questions / 10 ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
