#pragma once

// The whole library. docs/cpp.md is its manual.

#include "maybeset/classic_filter.hpp"
#include "maybeset/concurrent_filter.hpp"
#include "maybeset/counting_filter.hpp"
#include "maybeset/distinct_counter.hpp"
#include "maybeset/exact.hpp"
#include "maybeset/filter.hpp"
#include "maybeset/fixed_filter.hpp"
#include "maybeset/foreign_shapes.hpp"
#include "maybeset/kernel.hpp"
#include "maybeset/open.hpp"
#include "maybeset/parquet_file.hpp"
#include "maybeset/plan.hpp"
#include "maybeset/window_filter.hpp"
