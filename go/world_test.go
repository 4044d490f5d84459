package pyritetest

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const provision = "/v1/nodes/worker/states/provision"

var (
	worker = []NodeSpec{{Name: "worker", Image: "http://images.test/os.qcow2"}}
	active = map[string]string{"target": "active"}
)

func refusal(t *testing.T, err error, status int, beginning string) {
	t.Helper()
	var it *Error
	if !errors.As(err, &it) || it.Status != status || !strings.HasPrefix(it.Sentence, beginning) {
		t.Errorf("got %v, want %d: %s", err, status, beginning)
	}
}

func TestParallelTestsShareNothingAndLeaveNoSandbox(t *testing.T) {
	sim := Start(t)
	t.Run("all", func(t *testing.T) {
		for i := range 8 {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				w := sim.Sandbox(t, Config{Fleet: worker})
				text := fmt.Sprint("disk ", i, " is full")
				w.Fail(When{Step: "write_image"}, text)
				w.Ironic("PUT", provision, active)
				node := w.Wait(Wait{Node: "worker", State: ProvisionStateDeployFailed})
				equal(t, strings.Contains(fmt.Sprint(node["last_error"]), text), true)
			})
		}
	})
	equal(t, len(ask[Sandboxes](sim, "GET", "sandboxes", nil).Sandboxes), 0)
}

func TestARuleEndsWithItsSubtest(t *testing.T) {
	w := Start(t).Sandbox(t, Config{Fleet: worker})
	t.Run("held", func(t *testing.T) {
		hold := w.For(t).Pause(When{Step: "write_image"})
		w.For(t).Ironic("PUT", provision, active)
		hold.Wait()
		equal(t, hold.Hits(), 1)
		equal(t, w.For(t).Nodes()[0].Held, true)
	})
	w.Wait(Wait{Node: "worker", State: "active"})
}

func TestRulesOnRequests(t *testing.T) {
	w := Start(t).Sandbox(t, Config{Fleet: worker})
	w.Drop(When{Method: "GET"}, Times(1))
	if _, err := w.TryIronic("GET", "/v1/nodes", nil); err == nil {
		t.Error("a dropped request was answered")
	}
	w.Refuse(When{Target: "active"}, 503, Applied())
	seq := w.Seq()
	_, err := w.TryIronic("PUT", provision, active)
	refusal(t, err, 503, "")
	w.Wait(Wait{Node: "worker", State: "active", After: &seq})
	equal(t, w.Node("worker")["provision_state"], any("active"))
	_, err = w.TryWait(Wait{Node: "worker", State: "active", After: Ptr(w.Seq()), Timeout: "1ms"})
	refusal(t, err, 408, "")
}

func TestAHeldRequestAndAHeldNodeAreReleased(t *testing.T) {
	w := Start(t).Sandbox(t, Config{Fleet: worker})
	request, work := w.Pause(When{Target: "active"}), w.Pause(When{Step: "write_image"})
	answer := make(chan error, 1)
	go func() {
		_, err := w.TryIronic("PUT", provision, active)
		answer <- err
	}()
	request.Wait()
	w.Release(w.HeldRequests()[0].ID)
	must(t, <-answer)
	work.Wait()
	w.Resume("worker")
	w.Wait(Wait{Node: "worker", State: "active"})
}

func TestTheClock(t *testing.T) {
	w := Start(t).Sandbox(t, Config{Fleet: worker})
	equal(t, w.SetClock("manual").Mode, "manual")
	w.Delay(When{Step: "write_image"}, 90*time.Second+time.Microsecond)
	w.Ironic("PUT", provision, active)
	w.Advance(90 * time.Second)
	equal(t, w.Server("worker").Image, "")
	w.AdvanceUntil(UntilIdle)
	equal(t, w.Server("worker").Image, worker[0].Image)
	equal(t, w.Clock().Mode, "manual")
}

func TestZeroFalseAndEmptyAreSentWhenTheyAreGiven(t *testing.T) {
	w := Start(t).Sandbox(t, Config{MaxConcurrentDeploy: Ptr(3)})
	before := w.Configure(SettingsPatch{})
	equal(t, before.MaxConcurrentDeploy == 3 && len(before.CustomSteps) > 0, true)
	after := w.Configure(SettingsPatch{MaxConcurrentDeploy: Ptr(0), CustomSteps: []string{}})
	equal(t, after.MaxConcurrentDeploy+len(after.CustomSteps), 0)
	added := w.AddServer(ServerSpec{ID: "rack-1", BMC: BMCSpec{Address: "ipmi://192.0.2.1"}})
	equal(t, w.ChangeServer(added.ID, ServerSpec{BMC: BMCSpec{Reachable: Ptr(false)}}).BMC.Reachable, false)
	equal(t, len(w.Servers()), 1)
}

func TestARestartMayLoseTheDatabase(t *testing.T) {
	w := Start(t, "--nodes", "1")
	w.Restart(Restart{Database: DatabaseLose})
	w.Wait(Wait{Node: "node-0", Gone: Ptr(true)})
	journal := w.Journal("node-0")
	equal(t, journal[len(journal)-1].Event, EntryEventLost)
}

func TestIronicsRefusalIsUnwrapped(t *testing.T) {
	_, err := Start(t).TryIronic("GET", "/v1/nodes/nobody", nil)
	refusal(t, err, 404, "Node nobody could not be found")
}

func TestARefusalFailsTheTestWithTheSimulatorsSentence(t *testing.T) {
	failure(t, func(t testing.TB) { Start(t).Pause(When{Step: "write_imag"}) }, "400", "write_image")
}

func TestATimeOutSaysWhatWasSeenAndLogsTheJournalAsItWas(t *testing.T) {
	output := failure(t, func(t testing.TB) {
		w := Start(t).Sandbox(t, Config{Fleet: worker})
		hold := w.Pause(When{Step: "write_image"})
		w.Ironic("PUT", provision, active)
		hold.Wait()
		w.Ironic("GET", "/v1/nodes", nil)
		w.Wait(Wait{Node: "worker", State: "active", Timeout: "1ms"})
	}, "408", "wait call-back", `worker step step="deploy.write_image"`)
	equal(t, strings.Count(output, "The end of the journal"), 1)
	equal(t, strings.Contains(output, `to="active"`) || strings.Contains(output, `method="GET"`), false)
}

func TestATokenReachesSandboxes(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(file, []byte("open-sesame\n"), 0o600))
	sim := Start(t, "--admin-token-file", file)
	refusal(t, sim.Admin("GET", "nodes", nil, nil), 401, "")
	sim.Token = "open-sesame\n"
	equal(t, len(sim.Sandbox(t, Config{Nodes: 2}).Nodes()), 2)
}

func TestUnknownKeysAreIgnored(t *testing.T) {
	newer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"entries": [{"kind": "novel", "seq": 7, "novelty": {}}], "more": 1}`)
	}))
	defer newer.Close()
	equal(t, Connect(t, newer.URL).Journal("")[0].Seq, 7)
}
