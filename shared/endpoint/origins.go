package endpoint

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/rs/cors"
	"golang.org/x/net/idna"
)

// OriginsVariable holds a deployment's allowed origins.
const OriginsVariable = "LMCIPHER_ORIGINS"

// ParseOrigins reads the value of OriginsVariable: origins with commas or white
// space between them. It returns them as a browser writes them.
func ParseOrigins(text string) ([]string, error) {
	return normaliseOrigins(strings.FieldsFunc(text, func(r rune) bool { return r == ',' || isBlank(r) }))
}

// normaliseOrigins numbers a bad entry and does not quote it, since it may be a misplaced secret.
func normaliseOrigins(entries []string) (origins []string, err error) {
	for i, entry := range entries {
		origin, err := normaliseOrigin(trim(entry))
		if err != nil {
			return nil, fmt.Errorf("origin %d: %w", i+1, err)
		}
		origins = append(origins, origin)
	}
	return origins, nil
}

var defaultPorts = map[string]uint64{"http": 80, "https": 443}

// normaliseOrigin returns what a browser would send as the Origin header of a page at that address.
func normaliseOrigin(text string) (string, error) {
	const example = "as in https://example.com or http://localhost:5173"
	address, err := url.Parse(text)
	switch {
	case strings.Contains(text, "*"):
		return "", errors.New("there are no wildcards; name each origin, " + example)
	case strings.EqualFold(text, "null"), err == nil && address.Scheme == "file":
		return "", errors.New("a page opened from a file has the origin null, which any site can claim; serve the page from localhost")
	case err != nil || defaultPorts[address.Scheme] == 0 || address.Host == "" || address.User != nil:
		return "", errors.New("it must be https:// or http://, a host, and perhaps a port, " + example)
	}
	host, ok := normaliseHost(address.Hostname())
	if !ok {
		return "", errors.New("its host is neither a domain name nor an IP address in the usual form")
	}
	origin := address.Scheme + "://" + host
	if address.Port() != "" {
		port, err := strconv.ParseUint(address.Port(), 10, 16)
		if err != nil || port == 0 {
			return "", errors.New("its port must be from 1 to 65535")
		} else if port != defaultPorts[address.Scheme] {
			origin += fmt.Sprint(":", port)
		}
	}
	if strings.Trim(address.Path, "/") != "" || address.RawQuery != "" || address.Fragment != "" {
		return "", fmt.Errorf("one page cannot be allowed by itself; to allow its whole site, write %s", origin)
	}
	return origin, nil
}

var (
	// browserIDNA has the settings of the URL standard's "domain to ASCII".
	browserIDNA = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	domainName  = regexp.MustCompile(`^([\w-]+\.)*[\w-]+\.?$`)
	// A browser takes a host that ends in a number for an IPv4 address, and rewrites 127.1 as 127.0.0.1.
	endsInNumber = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)\.?$`)
)

func normaliseHost(host string) (normal string, ok bool) {
	if ip, err := netip.ParseAddr(host); err == nil {
		if ip.Is4() {
			return ip.String(), true
		}
		return "[" + ip.String() + "]", ip.Zone() == "" && !ip.Is4In6()
	}
	name, err := browserIDNA.ToASCII(host)
	return name, err == nil && domainName.MatchString(name) && !endsInNumber.MatchString(name)
}

// allowOrigins lets pages on those origins call next and read its answers, errors too. It
// answers a browser's preflight request itself, since that carries no token.
func allowOrigins(origins []string, next http.Handler) http.Handler {
	if len(origins) == 0 { // which the library would take to mean all
		return next
	}
	return cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodHead, http.MethodPost},
		AllowedHeaders: []string{"Authorization", "Content-Type"},
		ExposedHeaders: []string{"Allow", "Retry-After", "WWW-Authenticate"},
		MaxAge:         600, // seconds
	}).Handler(next)
}
