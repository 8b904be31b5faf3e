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
# sorted by source, and then by how much of them is dialogue, and weighted.
english() {
  zcat "$corpus"/en/train-*.txt.gz | awk -v work="$work" -v sources="$corpus/SOURCES.tsv" '
    BEGIN {
      while ((getline line <sources) > 0) {
        split(line, field, "\t")
        if (field[1] != "en" || field[2] != "train") continue
        n++
        words[n] = field[7]
        if (field[3] ~ /9\/11|Factbook|Common Voice/) kind[n] = "modern"
        else if (field[5] ~ /whitehouse|sotu|kfogel/) kind[n] = "speeches"
      }
    }
    function flush(  i) {
      if (!(++done in kind)) kind[done] = said * 1000 < words[done] * 1.5 ? "essays" : "fiction"
      for (i = 0; i < count; i++) print lines[i] >(work "/" kind[done])
      count = said = 0
    }
    FNR > 1 && words[done + 1] && $0 == "" { flush(); next }
    { lines[count++] = $0; said += gsub(/ (said|asked) /, "&") }
    END { flush() }'
}

for language in "$@"; do
  train=("$lmcipher" ngram train --force --name "$language" -o "$models/$language/$language.ngram")
  case $language in
    en)
      english
      "${train[@]}" --prune 1.05 --weights 1,2.5,3.5,8 "$work"/{fiction,essays,speeches,modern}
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
