package wiql

import (
	"reflect"
	"strings"
	"testing"
)

const sample = `select Id, [Work Item Type] from workitems where not a = 'it''s ] OR' or (b not in (1, -2.5) and c contains words "x")
	and d >= @Today - 7 order by a desc, b asof '2026-01-02'`

func TestParse(t *testing.T) {
	want := Query{
		Columns: []string{"Id", "Work Item Type"},
		Where: Or{
			Not{Condition{"a", "=", []Value{{Text: "it's ] OR"}}}},
			And{
				And{Not{Condition{"b", In, []Value{{Text: "1"}, {Text: "-2.5"}}}}, Condition{"c", ContainsWords, []Value{{Text: "x"}}}},
				Condition{"d", ">=", []Value{{Macro: "@today", Offset: -7}}},
			},
		},
		Order: []Sort{{"a", true}, {"b", false}},
		AsOf:  "2026-01-02",
	}
	if got, err := Parse(sample); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestErrorsSayWhatWasExpected(t *testing.T) {
	const start = "SELECT a FROM WorkItems "
	for query, want := range map[string]string{
		"":                            "SELECT at «end of query»",
		"SELECT a FROM WorkItemLinks": "WorkItems at «WorkItemLinks»",
		start + "WHERE":               "a field name",
		start + "WHERE a = 'open":     "closed string",
		start + "WHERE (a = 1":        ") at",
		start + "WHERE a IN ()":       "a value",
		start + "WHERE a NOT = 1":     "comparison operator",
		start + "WHERE a = 1 b = 2":   "end of the query at «b»",
		start + "MODE (Recursive)":    "end of the query at «MODE»",
	} {
		if _, err := Parse(query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", query, err, want)
		}
	}
}

// FuzzParse starts from every way of cutting the sample short.
func FuzzParse(f *testing.F) {
	for i := range len(sample) + 1 {
		f.Add(sample[:i])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if query, err := Parse(text); err == nil && len(query.Columns) == 0 {
			t.Errorf("%q parses without a column", text)
		}
	})
}
