package pyritetest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// patience is how long a simulator may be silent, beyond the time that a wait was given.
const patience = time.Minute

// direct uses no proxy. It keeps no connection, since Go would repeat a request that a rule drops.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// Error is a refusal by the simulator, or with the status 408 a wait that ran out of time.
type Error struct {
	// Request is the method and the path.
	Request string
	Status  int
	// Sentence is the simulator's own account.
	Sentence string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %d: %s", e.Request, e.Status, e.Sentence) }

// sentenceIn unwraps the envelopes of the admin API, of Ironic and of Ironic's login.
func sentenceIn(text []byte) string {
	var envelope map[string]json.RawMessage
	_ = json.Unmarshal(text, &envelope)
	for _, key := range []string{"error", "error_message", "faultstring", "message"} {
		if inner, found := envelope[key]; found {
			var quoted string
			if json.Unmarshal(inner, &quoted) == nil {
				inner = []byte(quoted)
			}
			return sentenceIn(inner)
		}
	}
	return strings.TrimSpace(string(text))
}

type call struct {
	method, url string
	header      http.Header
	// Either may be nil.
	body, reply any
	// wait is how long the simulator was asked to take.
	wait time.Duration
}

func (c call) send(client *http.Client) (http.Header, error) {
	var data []byte
	if c.body != nil {
		var err error
		if data, err = json.Marshal(c.body); err != nil {
			return nil, fmt.Errorf("%s %s: %w", c.method, c.url, err)
		}
	}
	// Not the test's context, which has ended by the time of the clean-up.
	ctx, cancel := context.WithTimeout(context.Background(), c.wait+patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, c.method, c.url, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header = c.header
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("no answer: %w", err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	name := c.method + " " + request.URL.RequestURI()
	if err == nil && response.StatusCode >= 300 {
		return nil, &Error{name, response.StatusCode, sentenceIn(text)}
	}
	if err == nil && c.reply != nil && len(text) > 0 {
		err = json.Unmarshal(text, c.reply)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: cannot read the reply: %w", name, err)
	}
	return response.Header, nil
}
