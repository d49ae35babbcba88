#include <maybeset/maybeset.hpp>
#include <string>

// It opens a filter too, as that needs every library that maybeset links.
int main() {
  maybeset::filter<std::string> seen(1000, 1e-6);
  seen.insert("apple");
  const auto reopened = maybeset::filter_from_bytes(seen.to_bytes());
  const bool right = seen.may_contain("apple") && !seen.may_contain("pear");
  return right && reopened->equals(seen.untyped()) ? 0 : 1;
}
