#!/usr/bin/env bash
# Trains the built-in n-gram models, in place.
# usage: train.sh LMCIPHER CORPUS [LANGUAGE...]
# docs/ngram.md describes the corpus folder.
set -euo pipefail
lmcipher=$1 corpus=$2
shift 2
[ $# -gt 0 ] || set -- en es de fr it la
models=$(dirname "$0")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Most of the English is old fiction, and most puzzles are not. So the works are
# sorted into kinds, to be weighted.
# usage: sort_works SOURCES FILE...
# It fails unless the files hold the English works that SOURCES lists, word count for word count.
sort_works() {
  local sources=$1
  shift
  # A file does not end in the blank line that parts two works.
  for file in "$@"; do zcat "$file" && echo; done | awk -v work="$work" -v sources="$sources" '
    function kind_of(title, author, source) {
      if (author ~ /Office of the Historian|Getty/ || title ~ /9\/11|Factbook/) return "history"
      if (source ~ /whitehouse|sotu|kfogel/) return "speeches"
      if (title ~ /Common Voice|Tatoeba|Pratham/) return "everyday"
      if (title ~ /WordNet/) return "glosses"
      if (title ~ /MedQuAD/) return "health"
      if (author !~ /OpenStax|18F/) return ""
      if (title ~ /History/) return "history"
      return title ~ /Astronomy|[Bb]iology|Chemistry|Mathematics|Phys/ ? "science" : "society"
    }
    function fail(why) {
      print "train.sh: " why " are listed in " sources >"/dev/stderr"
      failed = 1
      exit 1
    }
    BEGIN {
      while ((getline line <sources) > 0) {
        split(line, field, "\t")
        if (field[1] != "en" || field[2] != "train") continue
        listed[++works] = field[7]
        kind[works] = kind_of(field[3], field[4], field[5])
      }
    }
    NF { lines[count++] = $0; words += NF; said += gsub(/ (said|asked) /, "&"); next }
    count {
      if (words != listed[++done]) fail("work " done " has " words " words, but " listed[done] + 0)
      # The old books are told apart by how much of them is dialogue.
      if (!kind[done]) kind[done] = said * 1000 < words * 1.5 ? "essays" : "fiction"
      for (i = 0; i < count; i++) print lines[i] >>(work "/" kind[done])
      count = words = said = 0
    }
    END { if (!failed && (done != works || !done)) fail("there are " done + 0 " works, but " works + 0) }'
}

for language in "$@"; do
  train=("$lmcipher" ngram train --force --name "$language" -o "$models/$language/$language.ngram")
  case $language in
    en)
      sort_works "$corpus/SOURCES.tsv" "$corpus"/en/train-*.txt.gz
      sort_works "$corpus/en-modern/SOURCES.tsv" "$corpus"/en-modern/{textbooks,government,everyday,glosses,health}.txt.gz
      "${train[@]}" --prune 1.8 --weights 0.7,2.2,2.8,12,4.5,2,6,3.5,0.7 \
        "$work"/{fiction,essays,speeches,history,society,science,everyday,glosses,health}
      ;;
    es) "${train[@]}" --prune 0.65 --letters abcdefghijklmnñopqrstuvwxyz "$corpus"/es/train-*.txt.gz ;;
    de)
      # Puzzles mostly write an umlaut as AE, OE or UE, and sometimes drop its dots.
      zcat "$corpus"/de/train-*.txt.gz |
        sed '0~4!{s/ä/ae/g; s/ö/oe/g; s/ü/ue/g; s/Ä/Ae/g; s/Ö/Oe/g; s/Ü/Ue/g}' >"$work/de"
      "${train[@]}" --prune 0.9 "$work/de"
      ;;
    *) "${train[@]}" --prune 0.8 "$corpus/$language"/train-*.txt.gz ;;
  esac
done
