#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "maybeset/files.hpp"
#include "support/helpers.hpp"

namespace maybeset::test {

inline std::string text_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline void replace_text(locked_file& file, std::string_view text) {
  file.replace([&](const byte_sink& sink) { sink(std::as_bytes(std::span(text))); });
}

inline void save_text(const std::filesystem::path& path, std::string_view text) {
  locked_file file(path);
  replace_text(file, text);
}

inline std::vector<std::string> names_in(const temporary_folder& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    names.push_back(entry.path().filename());
  }
  return names;
}

/// A forked process that runs `body`, expectations and all.
class child {
 public:
  template <class Body>
  explicit child(Body body) {
    std::fflush(stdout);
    id_ = fork();
    if (id_ < 0) throw std::runtime_error("cannot fork");
    if (id_ > 0) return;
    EXPECT_NO_THROW(body());
    std::fflush(stdout);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  child(const child&) = delete;
  child& operator=(const child&) = delete;
  ~child() { kill_and_wait(); }

  pid_t id() const { return id_; }
  bool succeeds() { return wait() == 0; }
  void kill_and_wait() {
    if (id_ > 0 && kill(id_, SIGKILL) == 0) wait();
  }

 private:
  int wait() {
    int status = -1;
    waitpid(std::exchange(id_, 0), &status, 0);
    return status;
  }

  pid_t id_;
};

}  // namespace maybeset::test
