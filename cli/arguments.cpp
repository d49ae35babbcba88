#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <map>

#include "help/reference.hpp"
#include "maybeset/kernel.hpp"
#include "maybeset/open.hpp"
#include "system/failure.hpp"
#include "system/numbers.hpp"
#include "system/terminal.hpp"

namespace maybeset::cli {
namespace {

using command = status (*)(const settings&);

/// Reading is memory-bound well before this many.
constexpr unsigned most_default_threads = 8;
constexpr std::uint64_t most_threads = 256;

char parse_delimiter(const std::string& text, std::string_view option) {
  if (text == "\\t" || text == "tab") return '\t';
  if (text.size() != 1 || text == "\"" || text == "\n" || text == "\r" || (text[0] & 0x80) != 0) {
    fail("{} takes one ASCII character other than a quote, or 'tab', not {}", option,
         excerpt(text));
  }
  return text[0];
}

std::uint64_t parse_line_number(const std::string& text, std::string_view option) {
  const std::uint64_t number = parse_count(text, option);
  if (number == 0) fail("{} counts lines from 1", option);
  return number;
}

char parse_line_ending(const std::string& text, std::string_view option) {
  if (text != "lf" && text != "cr") fail("{} is lf or cr, not {}", option, excerpt(text));
  return text == "lf" ? '\n' : '\r';
}

std::string parse_name(const std::string& text, std::string_view option) {
  if (text.empty()) fail("{} must not be empty", option);
  return text;
}

unsigned parse_threads(const std::string& text, std::string_view option) {
  const std::uint64_t count = parse_count(text, option);
  if (count == 0 || count > most_threads) fail("{} is from 1 to {}", option, most_threads);
  return static_cast<unsigned>(count);
}

class command_line {
 public:
  command_line() {
    given_.threads = std::min(threads::all().count, most_default_threads);
    tool_.set_version_flag("-V,--version", "");
    tool_.require_subcommand(0, 1);
    define_writers();
    define_questions();
    define_descriptions();
  }

  std::function<status()> parse(int argc, const char* const* argv) {
    if (argc > 1 && argv[1][0] != '-' && !actions_.contains(argv[1])) {
      fail("there is no command {}; `maybeset --help` lists them", excerpt(argv[1]));
    }
    try {
      tool_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      return printing(chosen() != nullptr ? command_help(reference_to(*chosen()))
                                          : tool_help(reference()));
    } catch (const CLI::CallForVersion&) {
      return printing(fmt::format("maybeset {} ({} kernel)\n", MAYBESET_VERSION, kernel_name()));
    } catch (const CLI::ParseError& fault) {
      fail("{}; see `maybeset {}--help`", printable(fault.what()),
           chosen() != nullptr ? chosen()->get_name() + " " : "");
    }
    if (chosen() == nullptr) fail("name a command\n\n{}", tool_usage(reference()));
    if (!generated_.empty()) {
      return printing(generated_ == "man" ? man_page(reference())
                                          : completions(reference(), generated_));
    }
    settle();
    return [action = actions_.at(chosen()->get_name()), given = given_] { return action(given); };
  }

 private:
  void define_writers() {
    begin("build", build);
    output();
    rate("The false-positive rate: 0.001, 1e-3 or 0.1%. The default is 1%.");
    capacity("The keys to make room for: 5000, 5e6 or 5M. It saves the counting pass.");
    ignore_case();
    key_type(
        "What the keys are: text (the default) or integer; for other systems' formats also "
        "int32, utf16 or hex.");
    choice("--format", "NAME", given_.format, format_names(),
           "maybeset (the default), parquet, guava, spark or dcso.");
    input();

    begin("add", add);
    filter();
    allowed_rate();
    key_type();
    input();

    begin("merge", merge);
    output();
    allowed_rate();
    key_type("Not needed; if given, it must agree with the files.");
    current_->add_option("FILTER", given_.files)->required();
  }

  void define_questions() {
    begin("check", check);
    filter();
    current_
        ->add_option("-k,--key", given_.keys,
                     "Ask about this key instead of standard input. "
                     "It may be repeated.")
        ->type_name("KEY")
        ->allow_extra_args(false);
    selection("Print the lines that are certainly not in the filter.");
    key_type();
    parquet_column();
    flag("--row-groups", given_.row_groups,
         "Print each key that may be in the Parquet file, a tab, and its row groups, from 0.")
        ->needs("--parquet-column")
        ->excludes("-v")
        ->excludes("-c")
        ->excludes("-q");
    input();

    begin("match", match);
    current_->add_option("KEYS", given_.keys_file)->required();
    selection("Print the lines whose key is not in KEYS.");
    ignore_case();
    input_options& keys = given_.keys_input;
    auto* column = option("--keys-column", "COLUMN", keys.column, parse_name,
                          "KEYS is a table, and this is the name or number of its column.");
    option("--keys-delimiter", "CHAR", keys.delimiter, parse_delimiter, "Like -d, for KEYS.")
        ->needs(column);
    flag("--keys-header", keys.header, "Like --header, for KEYS.")->needs(column);
    option("--keys-header-line", "N", keys.header_line, parse_line_number,
           "Like --header-line, for KEYS.")
        ->needs(column);
    auto* field = option("--keys-json-field", "NAME", keys.json_field, parse_name,
                         "Like --json-field, for KEYS.")
                      ->excludes(column);
    flag("--keys-lines", given_.keys_are_lines,
         "Each line of KEYS is a key, though it looks like a record of FILE.")
        ->excludes(column)
        ->excludes(field);
    option("--keys-encoding", "NAME", keys.encoding, parse_name, "Like --encoding, for KEYS.");
    option("--keys-line-ending", "lf|cr", keys.terminator, parse_line_ending,
           "Like --line-ending, for KEYS.");
    input();

    begin("dedup", [](const settings& given) {
      return given.window || !given.filter.empty() ? dedup_stream(given) : dedup_exactly(given);
    });
    option("--state", "FILTER", given_.filter, parse_name,
           "Remember the printed lines in this filter, which is made if need be, and grows.");
    option("--window", "N", given_.window, parse_count,
           "Remember the last N lines, and forget a line within 2N, in constant memory.");
    rate(
        "With --state or --window, the chance that a new line is dropped. The default is 1e-9. A "
        "state that was made for a higher rate needs it too.");
    capacity("The keys that a new --state holds before it grows. The default is 100,000.")
        ->needs("--state")
        ->excludes("--window");
    ignore_case();
    key_type("With --state or --window: text (the default) or integer.");
    input();
  }

  void define_descriptions() {
    begin("info", info);
    filter();
    flag("--json", given_.json, "Print JSON.");
    key_type("Not needed; if given, it must agree with the file.");
    parquet_column();

    begin("plan", plan);
    capacity("The number of keys: 5000, 5e6 or 5M.");
    rate("The false-positive rate: 0.001, 1e-3 or 0.1%. The default is 1%.");
    option("--size", "BYTES", given_.size, parse_size, "The memory: 4096, 64MB or 1.5GiB.");

    begin("explain", explain);
    option("-m,--bits", "BITS", given_.bits, parse_count, "Up to 256. The default is 24.");
    option("-k,--hashes", "HASHES", given_.hashes, parse_count,
           "The bits that each key sets, up to 16. The default is 3.");
    current_->add_option("--insert", given_.keys, "The keys to insert.")->type_name("KEY...");
    current_->add_option("--ask", given_.questions, "The keys to ask about.")->type_name("KEY...");

    begin("generate", nullptr);
    static constexpr std::array<std::string_view, 4> products{"man", "bash", "zsh", "fish"};
    choice("WHAT", "WHAT", generated_, products, "")->required();
  }

  // Options that several commands have.

  void filter() { current_->add_option("FILTER", given_.filter)->required(); }
  void output() {
    option("-o,--output", "FILTER", given_.filter, parse_name,
           "The file to write, or - for standard output.")
        ->required();
  }
  void rate(const char* help) {
    option("-p,--error-rate", "RATE", given_.error_rate, parse_rate, help);
  }
  void allowed_rate() {
    rate(
        "For other systems' formats, the rate that the filter may reach. The default is the one "
        "that its file records or implies.");
  }
  CLI::Option* capacity(const char* help) {
    return option("-n,--capacity", "KEYS", given_.capacity, parse_count, help);
  }
  void ignore_case() {
    flag("-i,--ignore-case", ignores_case_, "Treat ASCII capitals as small letters.");
  }
  void key_type(const char* help =
                    "For Guava, Spark and Parquet filters, which do not record it: "
                    "text, integer, int32, utf16 or hex.") {
    choice("--key-type", "TYPE", given_.key_type, key_type_names(), help);
  }
  void parquet_column() {
    option("--parquet-column", "NAME", given_.parquet_column, parse_name,
           "FILTER is a Parquet data file: use the filters of this column.");
  }
  void selection(const char* inverted) {
    flag("-v,--invert-match", given_.invert, inverted);
    flag("-c,--count", given_.count, "Print only how many lines there are.");
    flag("-q,--quiet", given_.quiet, "Print nothing, and stop at the first line.");
  }
  void input() {
    input_options& in = given_.input;
    current_->add_option("FILE", given_.files);
    auto* column = option("--column", "COLUMN", in.column, parse_name,
                          "The key is this column of a table: a name, or a number from 1.");
    option("-d,--delimiter", "CHAR", in.delimiter, parse_delimiter,
           "The table's separator. By default the header shows it, or else each row.")
        ->needs(column);
    flag("--header", in.header, "The table has a header, though --column is a number.")
        ->needs(column);
    option("--header-line", "N", in.header_line, parse_line_number,
           "The header is on this line; those above it are left out.")
        ->needs(column);
    either("quotes", in.quotes, "Quotes in the table enclose fields, of several lines too.",
           "Quotes in the table are ordinary text.");
    either("escape", in.escapes,
           "A backslash in the table escapes the next character, as MySQL writes it.",
           "Backslashes in the table are ordinary text.");
    option("--json-field", "NAME", in.json_field, parse_name,
           "The key is this field of JSON Lines. Name a nested one as /user/id.")
        ->excludes(column);
    either("trim", in.trim, "Spaces and tabs at the ends of a key are not part of it.",
           "They are part of it, even in a padded table.");
    flag("--lenient", in.lenient,
         "Accept records that lack the key, and rows that are wider than the header.");
    option("--encoding", "NAME", in.encoding, parse_name,
           "The input's encoding, such as windows-1252, if no byte-order mark tells.");
    auto* ending =
        option("--line-ending", "lf|cr", in.terminator, parse_line_ending,
               "What ends a line, where the file leaves that in doubt. lf takes CRLF too.");
    current_
        ->add_flag_callback(
            "-z,--null-data", [&in] { in.terminator = '\0'; },
            "Records end with NUL instead of a newline.")
        ->excludes(ending);
    flag("-a,--text", in.any_bytes, "Read the input as text though it has NUL bytes.");
    option("-j,--threads", "N", given_.threads, parse_threads,
           "The default is one for each core, up to 8.");
  }

  /// What CLI11 cannot say about options that depend on each other.
  void settle() {
    const bool is_exact_dedup =
        chosen()->get_name() == "dedup" && !given_.window && given_.filter.empty();
    if (is_exact_dedup && (given_.error_rate || !given_.key_type.empty())) {
      fail(
          "-p and --key-type need --state or --window; without those, dedup compares text exactly");
    }
    if (given_.window == 0U) fail("--window must be at least 1");
    if (ignores_case_) {
      if (!given_.key_type.empty() && !given_.key_type.starts_with("text")) {
        fail("-i is for text, not for --key-type {}", given_.key_type);
      }
      given_.key_type = ignoring_case_type;
    }
    const input_options& in = given_.input;
    input_options& keys = given_.keys_input;
    if ((in.quotes || in.escapes) && in.column.empty() && keys.column.empty()) {
      fail("quotes and escapes are read only in tables; add --column");
    }
    if (in.terminator == '\0') keys.terminator = '\0';
    keys.quotes = in.quotes;
    keys.escapes = in.escapes;
    keys.trim = in.trim;
    keys.lenient = in.lenient;
    keys.any_bytes = in.any_bytes;
  }

  // Thin wrappers of CLI11.

  void begin(const std::string& name, command action) {
    current_ = tool_.add_subcommand(name);
    actions_[name] = action;
  }

  CLI::Option* flag(const std::string& names, bool& target, const std::string& help) {
    return current_->add_flag_callback(
        names, [&target] { target = true; }, help);
  }

  /// --NAME and --no-NAME.
  void either(const std::string& name, std::optional<bool>& target, const std::string& help,
              const std::string& help_against) {
    auto* yes = current_->add_flag_callback(
        "--" + name, [&target] { target = true; }, help);
    current_
        ->add_flag_callback(
            "--no-" + name, [&target] { target = false; }, help_against)
        ->excludes(yes);
  }

  CLI::Option* option(const std::string& names, const std::string& value,
                      const std::function<void(const std::string&)>& take,
                      const std::string& help) {
    return current_->add_option_function<std::string>(names, take, help)->type_name(value);
  }

  template <class Target, class Parse>
  CLI::Option* option(const std::string& names, const std::string& value, Target& target,
                      Parse parse, const std::string& help) {
    const std::string name = names.substr(0, names.find(','));
    return option(
        names, value, [=, &target](const std::string& text) { target = parse(text, name); }, help);
  }

  CLI::Option* choice(const std::string& name, const std::string& value, std::string& target,
                      std::span<const std::string_view> known, const std::string& help) {
    const auto& choices = choices_[name] = {known.begin(), known.end()};
    const auto parse = [&choices](const std::string& text, std::string_view option) {
      if (std::ranges::count(choices, text) == 0) {
        fail("{} is one of {}, not {}", option, list_of(choices), excerpt(text));
      }
      return text;
    };
    return option(name, value, target, parse, help);
  }

  const CLI::App* chosen() const {
    const auto parsed = tool_.get_subcommands();
    return parsed.empty() ? nullptr : parsed.front();
  }

  command_reference reference_to(const CLI::App& app) const {
    const auto first = [](const auto& names) { return names.empty() ? "" : names.front(); };
    command_reference result{&text_of(app.get_name()), {}};
    for (const CLI::Option* each : app.get_options()) {
      if (!each->nonpositional() || each == app.get_help_ptr()) continue;
      const auto known = choices_.find(each->get_name());
      result.options.push_back(
          {first(each->get_snames()), first(each->get_lnames()),
           each->get_expected_max() == 0 ? "" : each->get_type_name(), each->get_description(),
           known != choices_.end() ? known->second : std::vector<std::string>()});
    }
    return result;
  }

  std::vector<command_reference> reference() const {
    std::vector<command_reference> commands;
    for (const CLI::App* each : tool_.get_subcommands({})) commands.push_back(reference_to(*each));
    return commands;
  }

  static std::function<status()> printing(std::string text) {
    return [text = std::move(text)] {
      print(text);
      return status::done;
    };
  }

  CLI::App tool_{"", "maybeset"};
  CLI::App* current_ = nullptr;
  std::map<std::string, command> actions_;
  std::map<std::string, std::vector<std::string>> choices_;
  settings given_;
  bool ignores_case_ = false;
  std::string generated_;
};

}  // namespace

std::function<status()> parse_arguments(int argc, const char* const* argv) {
  return command_line().parse(argc, argv);
}

}  // namespace maybeset::cli
