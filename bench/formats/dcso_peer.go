// Usage: FILTER KEYS... Prints "hits nanoseconds-a-key" for each KEYS.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/DCSO/bloom"
)

func main() {
	filter, err := bloom.LoadFilter(os.Args[1], false)
	if err != nil {
		log.Fatal(err)
	}
	// The library's quickest way: Check would allocate this for every key.
	fingerprint := make([]uint64, filter.NumHashFuncs())
	for _, path := range os.Args[2:] {
		text, err := os.ReadFile(path)
		if err != nil {
			log.Fatal(err)
		}
		keys := bytes.Fields(text)
		best, hits := time.Hour, 0
		for round := 0; round < 9; round++ {
			start := time.Now()
			hits = 0
			for _, key := range keys {
				filter.Fingerprint(key, fingerprint)
				if filter.CheckFingerprint(fingerprint) {
					hits++
				}
			}
			if elapsed := time.Since(start); elapsed < best {
				best = elapsed
			}
		}
		fmt.Println(hits, float64(best.Nanoseconds())/float64(len(keys)))
	}
}
