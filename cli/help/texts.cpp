#include <algorithm>

#include "help/reference.hpp"

namespace maybeset::cli {

const command_text& text_of(std::string_view name) {
  static const std::vector<command_text> texts{
      {"maybeset",
       "COMMAND [OPTIONS] [FILE...]",
       "Bloom filters, and exact answers, for big lists",
       "A filter is a small file that says whether a key may be in a list. \"No\" is always true; "
       "\"maybe\" is wrong at the rate that you choose. Keys are lines, a column of a table or a "
       "field of JSON Lines, from files or standard input, compressed or not.",
       {{"Build a filter", "maybeset build -o seen.maybe urls.txt"},
        {"Print the lines that are certainly not in it", "maybeset check -v seen.maybe today.txt"},
        {"Like grep -Fxf, but for big files", "maybeset match urls.txt today.txt"},
        {"See how a filter works", "maybeset explain"}}},
      {"build",
       "-o FILTER [OPTIONS] [FILE...]",
       "Build a filter from keys",
       "Without -n it counts the distinct keys first, and sizes the filter for them plus a margin "
       "of 2%; a pipe or compressed input then goes through a temporary file. It replaces "
       "only a filter or an empty file.",
       {{"One false positive in a thousand", "maybeset build -o words.maybe -p 0.1% words.txt"},
        {"From a column", "maybeset build -o emails.maybe -i --column email users.csv.gz"},
        {"From SHA1:count lines", "maybeset build -o leaked.maybe -i -d : --column 1 hashes.txt"},
        {"For Spark", "maybeset build -o ids.bin --format spark --key-type integer ids.txt"}}},
      {"add",
       "FILTER [OPTIONS] [FILE...]",
       "Add keys to a filter",
       "Past its capacity the filter grows, so that its rate holds; one that cannot grow refuses "
       "instead. Several adds to one file take turns, and a failure leaves it as it was.",
       {{"Add one key", "echo kumquat | maybeset add words.maybe"}}},
      {"check",
       "FILTER [OPTIONS] [FILE...]",
       "Print the lines that may be in a filter",
       "Every line whose key is in the filter is printed, and a few others. It reads maybeset's "
       "files, those of Guava, Spark, DCSO and Parquet, and the filters inside a Parquet data "
       "file.",
       {{"Ask about one key", "maybeset check words.maybe -k apple"},
        {"Rows that are certainly new", "maybeset check -v emails.maybe --column email new.csv"},
        {"Which row groups may have 42 in column i",
         "maybeset check data.parquet --parquet-column i --row-groups -k 42"}}},
      {"match",
       "KEYS [OPTIONS] [FILE...]",
       "Print the lines whose key is in a list, exactly",
       "Like grep -Fxf KEYS, in little memory. It is never wrong: what the filter lets through is "
       "confirmed against the real bytes. KEYS is read as lines unless --keys-column is given.",
       {{"Lines that are in both files", "maybeset match urls.txt today.txt"},
        {"Drop the rows of a table whose key is in another",
         "maybeset match -v gone.csv --keys-column email --column email new.csv"}}},
      {"dedup",
       "[OPTIONS] [FILE...]",
       "Print the first occurrence of each key",
       "Exact, in order and in little memory; it prints once it has read everything. With --state "
       "or --window it streams instead, and may drop a new line at the given rate.",
       {{"Like awk '!s[$0]++'", "maybeset dedup urls.txt"},
        {"Only lines that no earlier run printed", "maybeset dedup --state crawl.maybe today.txt"},
        {"Drop repeats within the last million lines", "maybeset dedup --window 1M today.txt"}}},
      {"merge",
       "-o OUT FILTER FILTER...",
       "Combine filters into one",
       "The parts must have one capacity, rate and key type, and must not have grown: build each "
       "with the total as its -n.",
       {{"Build a part", "maybeset build -o a.maybe -n 2M urls.txt"},
        {"Build another", "maybeset build -o b.maybe -n 2M today.txt"},
        {"Combine them", "maybeset merge -o all.maybe a.maybe b.maybe"}}},
      {"info",
       "FILTER [OPTIONS]",
       "Describe a filter",
       "It shows the fill, the estimated number of keys, and the current rate beside the promised "
       "one. For a Parquet data file it lists the filters of each column and row group.",
       {{"For a script", "maybeset info words.maybe --json"}}},
      {"plan",
       "[-n KEYS] [-p RATE] [--size BYTES]",
       "Work out a filter's size, capacity or rate",
       "Any two give the third. It also shows m and k for the classic Bloom filter.",
       {{"The memory for a billion keys", "maybeset plan -n 1e9 -p 0.1%"},
        {"The keys that fit", "maybeset plan --size 64MB -p 1e-6"}}},
      {"explain",
       "[-m BITS] [-k HASHES] [--insert KEY...] [--ask KEY...]",
       "Draw a small filter, step by step",
       "Write a key as KEY=2,5,9 to choose its positions. With no arguments it shows a worked "
       "example of 12 bits.",
       {{"Your own keys", "maybeset explain -m 16 -k 2 --insert cat dog --ask cat cow"},
        {"Your own positions", "maybeset explain -m 12 --insert A=2,5,9 B=1,5,10 --ask D=1,2,9"}}},
      {"generate",
       "man|bash|zsh|fish",
       "Print the man page or a shell's completions",
       "Installing the tool installs these too.",
       {{"Completions for bash", "maybeset generate bash > maybeset.bash"}}},
  };
  return *std::ranges::find(texts, name, &command_text::name);
}

}  // namespace maybeset::cli
