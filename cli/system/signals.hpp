#pragma once

namespace maybeset::cli {

/// Thrown by a read or a write once a caught signal has asked the command to stop.
struct stopped {};

/// Makes failed writes errors rather than signals, and explains an input that shrinks while mapped.
void set_default_signals();

/// From now on SIGINT, SIGTERM and SIGHUP only ask the command to stop, so that it can save first.
void catch_stop_signals();
bool stop_is_requested();
/// A second has passed since the request: a write should wait no longer for its reader.
bool stop_is_overdue();

/// Dies of the signal that was caught, as the shell expects.
[[noreturn]] void die_of_stop_signal();

}  // namespace maybeset::cli
