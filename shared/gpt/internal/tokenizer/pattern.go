package tokenizer

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"lmcipher/shared/gpt/internal/unsupported"
)

// A Split stage's pattern is written for Oniguruma. It is run by package regexp,
// which takes linear time whatever a model's file asks for, but has no look-ahead.
// The patterns in use need look-ahead only in their last alternatives, spaceRule,
// which is therefore applied by hand. Any other construct that the two engines
// would read differently is refused.
const (
	// spaceRule matches a run of white space, less its last character if that is
	// not the only one and other text follows.
	spaceRule = `|\s+(?!\S)|\s+`
	// spaces are what \s means to Oniguruma; to package regexp it is ASCII alone.
	spaces = `\t-\r\x{85}\p{Z}`
)

// patternSplitter parts a text into the matches of the stage's pattern, and the
// stretches between them.
func (s stage) patternSplitter() (splitter, error) {
	if s.Behavior != "Isolated" || s.Invert {
		return nil, unsupported.Errorf("a Split with behavior %q and invert %v is not supported; Isolated with no inversion is", s.Behavior, s.Invert)
	}
	pattern, hasSpaceRule := strings.CutSuffix(s.Pattern.Regex, spaceRule)
	pattern, ok := translate(pattern)
	if s.Pattern.Regex == "" {
		pattern = regexp.QuoteMeta(s.Pattern.String)
	}
	if hasSpaceRule {
		pattern = "(?:" + pattern + ")|([" + spaces + "]+)"
	}
	re, err := regexp.Compile(pattern)
	if !ok || err != nil || re.MatchString("") {
		return nil, unsupported.Errorf("the Split pattern %#.200q is not supported", s.Pattern.Regex+s.Pattern.String)
	}
	return func(text []byte) int {
		match := re.FindSubmatchIndex(text)
		switch {
		case match == nil:
			return len(text)
		case match[0] > 0:
			return match[0]
		}
		end := match[1]
		if hasSpaceRule && match[len(match)-1] >= 0 && end < len(text) {
			if _, last := utf8.DecodeLastRune(text[:end]); last < end {
				return end - last
			}
		}
		return end
	}, nil
}

// translate rewrites a pattern for package regexp, or reports that it cannot.
func translate(pattern string) (string, bool) {
	var out strings.Builder
	inClass := false
	for i := 0; i < len(pattern); i++ {
		part, rest := pattern[i:i+1], pattern[i:]
		switch {
		case part == `\` && len(rest) > 1:
			i++
			switch part = rest[:2]; {
			case part == `\s` && inClass:
				part = spaces
			case part == `\s`:
				part = "[" + spaces + "]"
			case part == `\S` && !inClass:
				part = "[^" + spaces + "]"
			case part == `\d`:
				part = `\p{Nd}`
			case !strings.Contains("pPrntf!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", rest[1:2]):
				return "", false
			}
		case inClass && (part == "[" || strings.HasPrefix(rest, "&&")), // nested classes and intersections
			!inClass && (part == "^" || part == "$" || strings.HasPrefix(rest, "{,")),
			!inClass && strings.HasPrefix(rest, "(?") && !strings.HasPrefix(rest, "(?:") && !strings.HasPrefix(rest, "(?i:"):
			return "", false
		case part == "[" || part == "]":
			inClass = part == "["
		}
		out.WriteString(part)
	}
	return out.String(), true
}
