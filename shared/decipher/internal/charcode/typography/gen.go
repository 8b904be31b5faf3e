//go:build ignore

// This program trains the tables, in place. docs/ngram.md describes the corpus folder.
//
// usage: go run gen.go CORPUS
package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"lmcipher/shared/decipher/internal/charcode/typography"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// sample returns about 2 MB of a file's paragraphs, evenly spread.
func sample(name string) string {
	file, err := os.Open(filepath.Join(os.Args[1], name+".txt.gz"))
	check(err)
	defer file.Close()
	reader, err := gzip.NewReader(file)
	check(err)
	text, err := io.ReadAll(reader)
	check(err)
	var kept strings.Builder
	for i, line := range strings.SplitAfter(string(text), "\n") {
		if i%(1+len(text)>>21) == 0 {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// numbers returns made-up rows of tables, and recent years, which the corpus lacks.
func numbers() string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range 40_000 {
		n := int(math.Pow(1000, random.Float64()))
		year := 2025 - int(25*random.ExpFloat64())
		text.WriteString([]string{
			fmt.Sprintf("%d ", n), fmt.Sprintf("%d,%03d ", n, random.IntN(1000)), fmt.Sprintf("%d.%d ", n/10, random.IntN(100)),
			fmt.Sprintf("%d.%d%% ", n/10, random.IntN(10)), fmt.Sprintf("%d ", year), fmt.Sprintf("in %d, the ", year), fmt.Sprintf("Total %d ", n),
		}[random.IntN(7)])
	}
	return text.String()
}

func main() {
	textbooks, government := sample("en-modern/textbooks"), sample("en-modern/government")
	straight := strings.NewReplacer("“", `"`, "”", `"`).Replace
	for _, language := range []string{"en", "es", "de", "fr", "it", "la"} {
		// The other languages' texts are mostly novels, so they learn of numbers and brackets from English.
		foreign, own := language != "en", 1.0
		if foreign {
			own = 7
		}
		forms, accents := typography.Train(language, []typography.Source{
			{Text: sample(language + "/train-00"), Weight: own},
			{Text: textbooks, Weight: 1, Foreign: foreign},
			{Text: straight(government), Weight: 1.5, Foreign: foreign},
			{Text: numbers(), Weight: 0.02, Foreign: true},
		})
		check(os.WriteFile("tables/"+language+".forms", []byte(forms), 0o644))
		check(os.WriteFile("tables/"+language+".accents", []byte(accents), 0o644))
	}
}
