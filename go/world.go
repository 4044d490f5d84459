package pyritetest

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"
)

// World is a simulator, or one of its sandboxes.
type World struct {
	// URL is Ironic's endpoint, without /v1, for the code under test.
	URL string
	// Token is the admin API's, if it has one.
	Token string
	// Client is for a simulator with TLS. It may be nil.
	Client *http.Client

	t testing.TB
	// explained is touched only by the clean-up of t.
	explained bool
}

// Connect attaches to a simulator that is running.
func Connect(t testing.TB, address string) *World {
	t.Helper()
	parts, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(parts.Scheme, "http") || parts.Host == "" || parts.User != nil {
		t.Fatal("a simulator's URL looks like http://127.0.0.1:6385, with no login")
	}
	w := &World{URL: strings.TrimRight(address, "/"), t: t}
	t.Cleanup(w.explain)
	return w
}

// For gives the same world to a subtest, which its failures and its rules then belong to.
func (w *World) For(t testing.TB) *World {
	shared := &World{URL: w.URL, Token: w.Token, Client: w.Client, t: t}
	t.Cleanup(shared.explain)
	return shared
}

// Sandbox makes a world for t alone, with its own nodes, rules and clock.
func (w *World) Sandbox(t testing.TB, lab Config) *World {
	t.Helper()
	name := strings.ToLower(rand.Text()[:12])
	must(t, w.Admin("PUT", "sandboxes/"+name, lab, nil))
	t.Cleanup(func() { must(t, w.Admin("DELETE", "sandboxes/"+name, nil, nil)) })
	sandbox := w.For(t)
	// The reply's own URL follows --public-url, which may not lead here.
	sandbox.URL += "/sandboxes/" + name
	return sandbox
}

func (w *World) send(c call) (http.Header, error) {
	c.url, c.header = w.URL+"/admin/"+c.url, http.Header{}
	if w.Token != "" {
		c.header.Set("Authorization", "Bearer "+strings.TrimSpace(w.Token))
	}
	return c.send(cmp.Or(w.Client, direct))
}

// Admin calls any route below /admin/, and decodes the answer into reply unless that is nil.
// A refusal is an [*Error].
func (w *World) Admin(method, route string, body, reply any) error {
	_, err := w.send(call{method: method, url: route, body: body, reply: reply})
	return err
}

func ask[Reply any](w *World, method, route string, body any) (reply Reply) {
	w.t.Helper()
	must(w.t, w.Admin(method, route, body, &reply))
	return reply
}

// TryIronic calls a path of Ironic's API, such as /v1/nodes, at its newest microversion.
// A refusal is an [*Error].
func (w *World) TryIronic(method, path string, body any) (reply map[string]any, err error) {
	c := call{method: method, url: w.URL + "/" + strings.TrimLeft(path, "/"), body: body, reply: &reply}
	c.header = http.Header{"X-Openstack-Ironic-Api-Version": {"latest"}}
	_, err = c.send(cmp.Or(w.Client, direct))
	return reply, err
}

// Ironic is TryIronic for a request that must succeed.
func (w *World) Ironic(method, path string, body any) map[string]any {
	w.t.Helper()
	reply, err := w.TryIronic(method, path, body)
	must(w.t, err)
	return reply
}

// Seq is the number of the journal's newest entry, for the After of a later wait.
func (w *World) Seq() int {
	w.t.Helper()
	header, err := w.send(call{method: "GET", url: "clock"})
	must(w.t, err)
	seq, err := strconv.Atoi(header.Get("Pyrite-Seq"))
	must(w.t, err)
	return seq
}

// Journal is what has happened to the node of this name, or with "" to all.
func (w *World) Journal(node string) []Entry {
	w.t.Helper()
	route := "journal"
	if node != "" {
		route += "?node=" + url.QueryEscape(node)
	}
	return ask[Journal](w, "GET", route, nil).Entries
}

// Nodes says where each node stands.
func (w *World) Nodes() []NodeRow {
	w.t.Helper()
	return ask[Nodes](w, "GET", "nodes", nil).Nodes
}

// Node has all of Ironic's fields. No rule acts on this read.
func (w *World) Node(name string) map[string]any {
	w.t.Helper()
	return ask[map[string]any](w, "GET", "nodes/"+url.PathEscape(name), nil)
}

// Servers is all the hardware.
func (w *World) Servers() []Server {
	w.t.Helper()
	return ask[Servers](w, "GET", "servers", nil).Servers
}

// Server is the hardware with this ID, or behind the node of this name.
func (w *World) Server(name string) Server {
	w.t.Helper()
	return ask[Server](w, "GET", "servers/"+url.PathEscape(name), nil)
}

// AddServer declares hardware.
func (w *World) AddServer(server ServerSpec) Server {
	w.t.Helper()
	return ask[Server](w, "POST", "servers", server)
}

// ChangeServer changes or breaks hardware.
func (w *World) ChangeServer(name string, change ServerSpec) Server {
	w.t.Helper()
	return ask[Server](w, "PATCH", "servers/"+url.PathEscape(name), change)
}

// Clock reads the simulated time.
func (w *World) Clock() Clock {
	w.t.Helper()
	return ask[Clock](w, "GET", "clock", nil)
}

// SetClock takes "real", "manual", "auto" or a speed such as "60x".
func (w *World) SetClock(mode ClockMode) Clock {
	w.t.Helper()
	return ask[Clock](w, "PUT", "clock", ClockChange{Mode: mode})
}

// Advance moves a manual clock.
func (w *World) Advance(by time.Duration) Clock {
	w.t.Helper()
	return ask[Clock](w, "POST", "clock/advance", Advance{By: Span(by.String())})
}

// AdvanceUntil moves a manual clock to the next deadline, or until all is idle.
func (w *World) AdvanceUntil(until Until) Clock {
	w.t.Helper()
	return ask[Clock](w, "POST", "clock/advance", Advance{Until: until})
}

// Configure changes the settings that are given.
func (w *World) Configure(settings SettingsPatch) Settings {
	w.t.Helper()
	return ask[Settings](w, "PATCH", "config", settings)
}

// Restart restarts Ironic. The servers stay as they are.
func (w *World) Restart(how Restart) {
	w.t.Helper()
	ask[any](w, "POST", "restart", how)
}
