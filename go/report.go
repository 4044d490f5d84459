package pyritetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const journalLines = 30

var leftOut = []string{"seq", "at", "kind", "node", "uuid", "body", "version"}

// explain logs the end of the journal, once, if the test has failed.
func (w *World) explain() {
	w.t.Helper()
	if w.explained || !w.t.Failed() {
		return
	}
	w.explained = true
	// Untyped, so that it shows keys which this module does not know.
	var journal struct{ Entries []map[string]json.RawMessage }
	if err := w.Admin("GET", "journal", nil, &journal); err != nil {
		w.t.Logf("The journal cannot be read: %v", err)
	}
	var lines []string
	for _, entry := range journal.Entries {
		// A client that polls would push all else out.
		if string(entry["method"]) != `"GET"` || string(entry["status"]) != "200" {
			lines = append(lines, line(entry))
		}
	}
	if len(lines) > 0 {
		w.t.Logf("The end of the journal of %s:\n%s", w.URL, lastLines(lines, journalLines))
	}
}

func line(entry map[string]json.RawMessage) string {
	text := func(key string) (value string) {
		_ = json.Unmarshal(entry[key], &value)
		return cmp.Or(value, "-")
	}
	words := []string{fmt.Sprintf("%4s", entry["seq"]), text("at"), text("node"), text("kind")}
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		if value := string(entry[key]); !slices.Contains(leftOut, key) && value != "null" {
			words = append(words, key+"="+value)
		}
	}
	return strings.Join(words, " ")
}
