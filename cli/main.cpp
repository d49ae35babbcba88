#include <pthread.h>

#include <exception>
#include <new>

#include "arguments.hpp"
#include "system/signals.hpp"
#include "system/terminal.hpp"

namespace {

/// A thread's whole stack counts against `ulimit -d`, and the usual one is 8 MiB.
void use_small_stacks() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{1} << 20);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace maybeset::cli;
  set_default_signals();
  use_small_stacks();
  try {
    return static_cast<int>(parse_arguments(argc, argv)());
  } catch (const output_closed&) {
    return 0;
  } catch (const stopped&) {
    die_of_stop_signal();
  } catch (const std::bad_alloc&) {
    say("out of memory; free some, or raise the limit that `ulimit -d` shows");
  } catch (const std::exception& failure) {
    say(failure.what());
  }
  return 2;
}
