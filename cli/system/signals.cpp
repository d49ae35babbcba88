#include "system/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <string_view>

namespace maybeset::cli {
namespace {

std::atomic<int> stop_signal = 0;
std::atomic<bool> overdue = false;

void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};  // No SA_RESTART: a blocked read or write must return.
  action.sa_handler = handler;
  ::sigaction(signal, &action, nullptr);
}

// A signal may land just before a call blocks. The alarm interrupts that call too.
void on_stop(int signal) {
  if (signal != SIGALRM) stop_signal = signal;
  overdue = signal == SIGALRM && stop_signal != 0;
  ::alarm(1);
}

void on_bus_error(int /*signal*/) {
  constexpr std::string_view message =
      "maybeset: a file shrank or failed while it was being read; run again when nothing is "
      "writing to it\n";
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, message.data(), message.size());
  ::_exit(2);
}

}  // namespace

void set_default_signals() {
  handle(SIGPIPE, SIG_IGN);
  handle(SIGXFSZ, SIG_IGN);
  handle(SIGBUS, on_bus_error);
}

void catch_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGALRM}) handle(signal, on_stop);
  // Under nohup it stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) handle(SIGHUP, on_stop);
}

bool stop_is_requested() { return stop_signal != 0; }

bool stop_is_overdue() { return overdue; }

void die_of_stop_signal() {
  handle(stop_signal, SIG_DFL);
  std::raise(stop_signal);
  std::_Exit(128 + stop_signal);  // Process 1 of a container is not killed.
}

}  // namespace maybeset::cli
