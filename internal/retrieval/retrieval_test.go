package retrieval_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"devagent/internal/fault"
	"devagent/internal/retrieval"
)

func tree(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for path, text := range files {
		fsys[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func ranked(t *testing.T, fsys fs.FS, query string, limit int) []string {
	t.Helper()
	results, err := retrieval.Rank(t.Context(), fsys, query, limit)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, result := range results {
		paths = append(paths, result.Path)
	}
	return paths
}

func TestRank(t *testing.T) {
	fsys := tree(map[string]string{
		"cart/discount.go": "package cart\nfunc Apply(total int) int",
		"cart/total.go":    "package cart\n// the discount comes later\nfunc Sum()",
		"net/client.go":    "func parseHTTPHeader(URLs) { retry(); cached = true }",
		"net/words.txt":    "one header over http, hard to parse, of about equal length",
		"docs/ja.md":       "割引の計算について",
		"twin/b.py":        "MAX_PAGE_SIZE = 3",
		"twin/a.py":        "MAX_PAGE_SIZE = 3",
	})
	for query, want := range map[string][]string{
		"Fix the discounts": {"cart/discount.go", "cart/total.go"},
		"parse_http_header": {"net/client.go", "net/words.txt"},
		"retries":           {"net/client.go"},
		"caching":           {"net/client.go"},
		"url":               {"net/client.go"},
		"割引を直す":             {"docs/ja.md"},
		"pageSize":          {"twin/a.py", "twin/b.py"},
		"the !!!":           nil,
		"absent":            nil,
	} {
		if got := ranked(t, fsys, query, 10); !slices.Equal(got, want) {
			t.Errorf("%q ranks %q, want %q", query, got, want)
		}
	}
	if got := ranked(t, fsys, "package header", 1); len(got) != 1 {
		t.Errorf("a limit of 1 gave %q", got)
	}
}

func TestSearch(t *testing.T) {
	fsys := tree(map[string]string{
		"a.txt":      "İİİ\r\n\r\n  Café(x) café(x)\r\nend\r\nCAFÉ(X)",
		"legacy.txt": "caf\xe9(x)\n",
		"long.txt":   "café(x)!" + strings.Repeat("é", 5000),
		"wide.txt":   "\xff\xfec\x00a\x00f\x00\xe9\x00(\x00x\x00)\x00",
	})
	for query, want := range map[string]retrieval.Matches{
		"cafÉ(x)": {Files: 4, Total: 5, Lines: []retrieval.Match{
			{Path: "a.txt", Line: 3, Text: "  Café(x) café(x)"}, {Path: "a.txt", Line: 5, Text: "CAFÉ(X)"}, {Path: "legacy.txt", Line: 1, Text: "café(x)"},
			{Path: "long.txt", Line: 1, Text: "café(x)!" + strings.Repeat("é", 2043)}, {Path: "wide.txt", Line: 1, Text: "café(x)"},
		}},
		"end\ncafé": {Files: 1, Total: 1, Lines: []retrieval.Match{{Path: "a.txt", Line: 4, Text: "end"}}},
		"caf.":      {},
	} {
		if got, err := retrieval.Search(t.Context(), fsys, query, 10); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v; want %v", query, got, err, want)
		}
	}
	if _, err := retrieval.Search(t.Context(), fsys, " \n", 10); !fault.Is(err, fault.Usage) {
		t.Errorf("a blank query gave %v", err)
	}
}

func TestSearchSpreadsItsLimitOverFiles(t *testing.T) {
	many := strings.Repeat("hit\n", 50)
	got, err := retrieval.Search(t.Context(), tree(map[string]string{"a": many, "b": "hit", "c": many}), "hit", 4)
	want := retrieval.Matches{Files: 3, Total: 101, Lines: []retrieval.Match{{Path: "a", Line: 1, Text: "hit"}, {Path: "a", Line: 2, Text: "hit"}, {Path: "b", Line: 1, Text: "hit"}, {Path: "c", Line: 1, Text: "hit"}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOnlyTextFilesAreRead(t *testing.T) {
	fsys := tree(map[string]string{"text": "needle", "needle.bin": "needle\x00\x01", "huge": strings.Repeat("needle\n", 150_000)})
	fsys["link"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("text")}
	fsys["module"] = &fstest.MapFile{Mode: fs.ModeIrregular, Data: []byte("needle")}
	if got := ranked(t, fsys, "needle", 10); !slices.Equal(got, []string{"text"}) {
		t.Errorf("ranked %q", got)
	}
	if got, err := retrieval.Search(t.Context(), fsys, "needle", 10); err != nil || got.Files != 1 {
		t.Errorf("found %v, %v", got, err)
	}
}

// unreadable lists its files but fails to read them.
type unreadable struct {
	fstest.MapFS
	err error
}

func (u unreadable) ReadFile(string) ([]byte, error) { return nil, u.err }

func TestFailuresAreNotMistakenForNoMatch(t *testing.T) {
	fsys, damaged := tree(map[string]string{"a": "needle"}), errors.New("damaged")
	if _, err := retrieval.Search(t.Context(), unreadable{fsys, damaged}, "needle", 1); !errors.Is(err, damaged) {
		t.Errorf("a damaged file gave %v", err)
	}
	if got := ranked(t, unreadable{fsys, fs.ErrPermission}, "needle", 1); got != nil {
		t.Errorf("a withheld file was ranked: %q", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := retrieval.Rank(ctx, fsys, "needle", 1); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gave %v", err)
	}
}

func BenchmarkRank(b *testing.B) {
	files := map[string]string{}
	for i := range 1000 {
		files[fmt.Sprintf("pkg%d/file%d.go", i%30, i)] = strings.Repeat("if err := server.handleRequest(ctx); err != nil {\n", 200)
	}
	fsys := tree(files)
	for b.Loop() {
		if _, err := retrieval.Rank(b.Context(), fsys, "the server drops requests", 20); err != nil {
			b.Fatal(err)
		}
	}
}
