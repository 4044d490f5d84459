package pyritetest

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// AddedRule is a rule in force, until Remove or the end of the test.
type AddedRule struct {
	ID    int
	world *World
}

// RuleOption narrows or changes a rule.
type RuleOption func(*Rule)

// Times lets a rule fire only so often.
func Times(count int) RuleOption { return func(rule *Rule) { rule.Times = &count } }

// Applied performs a request before it is refused or dropped.
func Applied() RuleOption { return func(rule *Rule) { rule.Then.Applied = true } }

// AddRule puts any rule into force.
func (w *World) AddRule(rule Rule, options ...RuleOption) *AddedRule {
	w.t.Helper()
	for _, option := range options {
		option(&rule)
	}
	added := &AddedRule{ask[ActiveRule](w, "POST", "rules", rule).ID, w}
	w.t.Cleanup(func() {
		// What a release sets off must not push the failure out of the journal's end.
		w.explain()
		added.Remove()
	})
	return added
}

// Pause holds a node's work, or a request, until the rule is removed.
func (w *World) Pause(when When, options ...RuleOption) *AddedRule {
	w.t.Helper()
	return w.AddRule(Rule{When: when, Then: Then{Pause: true}}, options...)
}

// Delay slows a node's work, or a request, by simulated time.
func (w *World) Delay(when When, by time.Duration, options ...RuleOption) *AddedRule {
	w.t.Helper()
	return w.AddRule(Rule{When: when, Then: Then{Delay: Span(by.String())}}, options...)
}

// Fail ends a node's work with this text in its last_error.
func (w *World) Fail(when When, text string, options ...RuleOption) *AddedRule {
	w.t.Helper()
	return w.AddRule(Rule{When: when, Then: Then{Fail: text}}, options...)
}

// Refuse answers requests with this status.
func (w *World) Refuse(when When, status int, options ...RuleOption) *AddedRule {
	w.t.Helper()
	return w.AddRule(Rule{When: when, Then: Then{Status: &status}}, options...)
}

// Drop closes the connections of requests.
func (w *World) Drop(when When, options ...RuleOption) *AddedRule {
	w.t.Helper()
	return w.AddRule(Rule{When: when, Then: Then{Drop: true}}, options...)
}

// Resume releases one node from its pauses and delays, and keeps the rules.
func (w *World) Resume(node string) {
	w.t.Helper()
	ask[any](w, "POST", "nodes/"+url.PathEscape(node)+"/resume", nil)
}

// HeldRequests are those that rules pause or delay.
func (w *World) HeldRequests() []HeldRequest {
	w.t.Helper()
	return ask[Requests](w, "GET", "requests", nil).Requests
}

// Release lets the held request with this ID through, and keeps the rules.
func (w *World) Release(request int) {
	w.t.Helper()
	ask[any](w, "POST", "requests/"+strconv.Itoa(request)+"/release", nil)
}

// Hits is how often it has fired.
func (r *AddedRule) Hits() int {
	r.world.t.Helper()
	return ask[ActiveRule](r.world, "GET", "rules/"+strconv.Itoa(r.ID), nil).Hits
}

// Wait returns once it has fired.
func (r *AddedRule) Wait() {
	r.world.t.Helper()
	r.world.Wait(Wait{Rule: strconv.Itoa(r.ID)})
}

// Remove releases what it holds. It does nothing if the rule has gone already.
func (r *AddedRule) Remove() {
	r.world.t.Helper()
	err := r.world.Admin("DELETE", "rules/"+strconv.Itoa(r.ID), nil, nil)
	if refusal := new(Error); !errors.As(err, &refusal) || refusal.Status != http.StatusNotFound {
		must(r.world.t, err)
	}
}
