import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.function.Function;
import java.util.function.Predicate;

/** Arguments come in fives: format, key type, filter, keys, and where to list the keys found. */
class RealTool {
  static <T> Predicate<String> guava(
      InputStream in, Funnel<? super T> funnel, Function<String, T> parse) throws Exception {
    BloomFilter<T> filter = BloomFilter.readFrom(in, funnel);
    return key -> filter.mightContain(parse.apply(key));
  }

  static Predicate<String> guava(InputStream in, String keyType) throws Exception {
    return switch (keyType) {
      case "text" -> guava(in, Funnels.stringFunnel(StandardCharsets.UTF_8), key -> key);
      case "utf16" -> guava(in, Funnels.unencodedCharsFunnel(), key -> key);
      case "integer" -> guava(in, Funnels.longFunnel(), Long::valueOf);
      case "int32" -> guava(in, Funnels.integerFunnel(), Integer::valueOf);
      default -> guava(in, Funnels.byteArrayFunnel(), HexFormat.of()::parseHex);
    };
  }

  static Predicate<String> spark(InputStream in, String keyType) throws Exception {
    var filter = org.apache.spark.util.sketch.BloomFilter.readFrom(in);
    return switch (keyType) {
      case "text" -> filter::mightContainString;
      case "integer" -> key -> filter.mightContainLong(Long.parseLong(key));
      default -> key -> filter.mightContainBinary(HexFormat.of().parseHex(key));
    };
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < args.length; i += 5) {
      try (InputStream in = Files.newInputStream(Path.of(args[i + 2]))) {
        var filter = args[i].equals("guava") ? guava(in, args[i + 1]) : spark(in, args[i + 1]);
        var keys = Files.readAllLines(Path.of(args[i + 3]));
        Files.write(Path.of(args[i + 4]), keys.stream().filter(filter).toList());
      }
    }
  }
}
