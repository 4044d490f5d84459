package pyritetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// TryWait gives the node as it was when all conditions held. A time-out is an [*Error].
func (w *World) TryWait(conditions Wait) (node map[string]any, err error) {
	query, err := queryOf(conditions)
	if err != nil {
		return nil, err
	}
	wait, err := time.ParseDuration(strings.ReplaceAll(string(conditions.Timeout), " ", ""))
	if err != nil && conditions.Timeout != "" {
		// The simulator judges a duration, and knows longer units than Go does.
		wait = 24 * time.Hour
	}
	_, err = w.send(call{method: "GET", url: "wait?" + query, reply: &node, wait: max(wait, 0)})
	return node, err
}

// Wait is TryWait for conditions that must come to hold.
func (w *World) Wait(conditions Wait) map[string]any {
	w.t.Helper()
	node, err := w.TryWait(conditions)
	must(w.t, err)
	return node
}

func queryOf(conditions Wait) (string, error) {
	text, err := json.Marshal(conditions)
	if err != nil {
		return "", err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	// As a float, a million would be written 1e+06.
	decoder.UseNumber()
	var given map[string]any
	if err := decoder.Decode(&given); err != nil {
		return "", err
	}
	query := url.Values{}
	for key, value := range given {
		query.Set(key, fmt.Sprint(value))
	}
	return query.Encode(), nil
}
