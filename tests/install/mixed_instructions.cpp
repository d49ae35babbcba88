// Every inline function that one key passes through. check.sh compiles it for several CPUs.

#include <maybeset/maybeset.hpp>

// The test's own code differs with the CPU too, so it has no name that files share.
namespace {

template <class Filter, class Key>
[[gnu::used]] bool use(Filter& filter, Key key) {
  // Taking an address makes the compiler emit even a function that it always inlines.
  void (Filter::*const volatile insert)(Key) = &Filter::insert;
  bool (Filter::*const volatile may_contain)(Key) const = &Filter::may_contain;
  (filter.*insert)(key);
  return (filter.*may_contain)(key) && filter.try_insert(key);
}

using maybeset::integer_key;
template bool use(maybeset::filter<std::string>&, maybeset::text_view);
template bool use(maybeset::filter<int>&, integer_key);
template bool use(maybeset::fixed_filter<int>&, integer_key);
template bool use(maybeset::classic_filter<int>&, integer_key);
template bool use(maybeset::concurrent_filter<int>&, integer_key);
template bool use(maybeset::counting_filter<int>&, integer_key);
template bool use(maybeset::window_filter<int>&, integer_key);

}  // namespace
