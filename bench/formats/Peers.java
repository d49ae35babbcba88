import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * Usage: guava|spark text|integer FILTER KEYS... Prints "hits nanoseconds-a-key" for each KEYS.
 *
 * <p>Text is encoded beforehand, and each library has a loop of its own for the JIT to inline into.
 */
class Peers {
  static IntSupplier lookups(String format, String keyType, String path, List<String> keys)
      throws Exception {
    try (var in = new BufferedInputStream(new FileInputStream(path))) {
      boolean isText = keyType.equals("text");
      byte[][] texts = isText ? keys.stream().map(String::getBytes).toArray(byte[][]::new) : null;
      long[] integers = isText ? null : keys.stream().mapToLong(Long::parseLong).toArray();
      if (format.startsWith("spark")) {
        var filter = org.apache.spark.util.sketch.BloomFilter.readFrom(in);
        return () -> {
          int hits = 0;
          if (isText) for (byte[] key : texts) hits += filter.mightContainBinary(key) ? 1 : 0;
          else for (long key : integers) hits += filter.mightContainLong(key) ? 1 : 0;
          return hits;
        };
      }
      BloomFilter<byte[]> ofText = isText ? BloomFilter.readFrom(in, Funnels.byteArrayFunnel()) : null;
      BloomFilter<Long> ofIntegers = isText ? null : BloomFilter.readFrom(in, Funnels.longFunnel());
      return () -> {
        int hits = 0;
        if (isText) for (byte[] key : texts) hits += ofText.mightContain(key) ? 1 : 0;
        else for (long key : integers) hits += ofIntegers.mightContain(key) ? 1 : 0;
        return hits;
      };
    }
  }

  public static void main(String[] args) throws Exception {
    for (int i = 3; i < args.length; i++) {
      List<String> keys = Files.readAllLines(Path.of(args[i]));
      IntSupplier lookups = lookups(args[0], args[1], args[2], keys);
      System.gc(); // Puts the keys side by side.
      long best = Long.MAX_VALUE;
      int hits = 0;
      for (int round = 0; round < 9; round++) {
        long start = System.nanoTime();
        hits = lookups.getAsInt();
        best = Math.min(best, System.nanoTime() - start);
      }
      System.out.println(hits + " " + (double) best / keys.size());
    }
  }
}
