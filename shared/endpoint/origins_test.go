package endpoint

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/selm"
)

func TestOriginsAreReadAsTheyAreTyped(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                          "",
		"https://example.com/":         "https://example.com",
		"HTTPS://Example.COM":          "https://example.com",
		"https://example.com:443/":     "https://example.com",
		"http://example.com:80":        "http://example.com",
		"http://example.com:443":       "http://example.com:443",
		"http://localhost:05173":       "http://localhost:5173",
		"http://127.0.0.1:8000":        "http://127.0.0.1:8000",
		"http://[0:0:0:0:0:0:0:1]:81":  "http://[::1]:81",
		"https://Bücher.example":       "https://xn--bcher-kva.example",
		"https://straße.example":       "https://xn--strae-oqa.example",
		"http://my_app.r3--x.example.": "http://my_app.r3--x.example.",

		"\ufeffhttps://a.example, https://b.example\r\nhttps://c.example,\r\n": "https://a.example https://b.example https://c.example",
	} {
		if got, err := ParseOrigins(text); err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q gave %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestWhatIsNoOriginIsRefused(t *testing.T) {
	for want, entries := range map[string][]string{
		"no wildcards":              {"*", "https://*.example.com", "http://localhost:*"},
		"origin null":               {"null", "file:///home/me/page.html"},
		"must be https://":          {"", "example.com", "localhost:5173", "htps://example.com", "https://", "https:example.com", `"https://example.com"`, "https://me:" + testToken + "@example.com", testToken},
		"its host":                  {"http://:80", "http://127.1", "http://a..b", "https://example.com;", "http://[fe80::1%25eth0]", "http://[::ffff:1.2.3.4]"},
		"its port":                  {"http://localhost:0", "http://localhost:65536"},
		"write https://example.com": {"https://example.com/app/", "https://example.com?token=" + testToken, "https://example.com/#top"},
	} {
		for _, entry := range entries {
			_, err := New(Config{Origins: []string{"https://good.example", entry}})
			if err == nil || !strings.HasPrefix(err.Error(), "origin 2: ") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testToken) {
				t.Errorf("%q gave %v, want %q", entry, err, want)
			}
		}
	}
}

func preflight(origin string) *http.Request {
	r := httptest.NewRequest("OPTIONS", DecryptPath, nil)
	r.Header.Set("Origin", origin)
	r.Header.Set("Access-Control-Request-Method", "POST")
	r.Header.Set("Access-Control-Request-Headers", "authorization,content-type")
	return r
}

func TestNoOriginIsAllowedByDefault(t *testing.T) {
	expect(t, mustNew(t, testConfig()), preflight("https://example.com"), "405 method")
}

func TestOnlyAnAllowedPageCanReadAnswers(t *testing.T) {
	const allowed = "https://app.example"
	c := testConfig()
	c.Origins = []string{"https://other.example", "https://App.example:443/"}
	h, sealed := mustNew(t, c), encrypt(t, newKey, note, selm.Options{})
	for _, origin := range []string{allowed, "", "null", "http://app.example", "https://app.example:8443", "https://app.example.com", "https://www.app.example"} {
		want := ""
		if origin == allowed {
			want = allowed
		}
		for status, r := range map[int]*http.Request{
			204: preflight(origin),
			200: post(bytes.NewReader(sealed)),
			400: post(strings.NewReader("no ciphertext")),
			401: httptest.NewRequest("POST", DecryptPath, nil),
			404: httptest.NewRequest("GET", "/v1/nothing", nil),
		} {
			r.Header.Set("Origin", origin)
			w := httptest.NewRecorder()
			h.ServeHTTP(w, r)
			header := w.Header()
			ok := w.Code == status && header.Get("Access-Control-Allow-Origin") == want &&
				strings.HasPrefix(header.Get("Vary"), "Origin") && header.Get("Access-Control-Allow-Credentials") == ""
			if origin == allowed && status == 204 {
				ok = ok && header.Get("Access-Control-Allow-Headers") == "authorization,content-type"
			} else if origin == allowed {
				ok = ok && strings.Contains(header.Get("Access-Control-Expose-Headers"), "Retry-After")
			}
			if !ok {
				t.Errorf("from %q, want %d, got %d with %v", origin, status, w.Code, header)
			}
		}
	}
}
