package pyritetest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAMissingOrOtherBinaryGetsOneLine(t *testing.T) {
	other := filepath.Join(t.TempDir(), "pyrite")
	must(t, os.WriteFile(other, []byte("#!/bin/sh\necho pyrite 0.0.1\n"), 0o700))
	for path, says := range map[string]string{other: "pyrite 0.0.1", other + "-absent": "there is no"} {
		t.Setenv("PYRITE_BINARY", path)
		output := failure(t, func(t testing.TB) { Start(t) }, says, remedy)
		equal(t, strings.Count(output, "\n"), 1)
	}
}

func TestABadFlagGivesPyritesOwnMessage(t *testing.T) {
	failure(t, func(t testing.TB) { Start(t, "--timing=slow") }, "did not start", "realistic")
}

func TestTheSimulatorEndsWithTheTest(t *testing.T) {
	var address string
	t.Run("user", func(t *testing.T) { address = strings.TrimPrefix(Start(t).URL, "http://") })
	if _, err := net.Dial("tcp", address); err == nil {
		t.Error("it still listens")
	}
}

func TestTheSimulatorEndsWithATestThatIsKilled(t *testing.T) {
	if os.Getenv("PYRITE_TEST_VICTIM") != "" {
		fmt.Println(Start(t).URL)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), "PYRITE_TEST_VICTIM=1", "TMPDIR="+t.TempDir())
	_, err := victim.StdinPipe()
	must(t, err)
	output, err := victim.StdoutPipe()
	must(t, err)
	must(t, victim.Start())
	url, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	connection, err := net.Dial("tcp", strings.TrimPrefix(strings.TrimSpace(url), "http://"))
	must(t, err)
	must(t, victim.Process.Kill())
	_ = victim.Wait()
	must(t, connection.SetDeadline(time.Now().Add(20*time.Second)))
	if _, err := io.Copy(io.Discard, connection); os.IsTimeout(err) {
		t.Error("the simulator is still running")
	}
}

// The first cluster stands for envtest's: an API server with no operator.
func TestUpOnAClusterOfOnesOwn(t *testing.T) {
	t.Parallel()
	bare := Up(t, UpOptions{Operator: []string{"sh", "-c", "exec sleep '600'"}})
	kubeconfig, err := os.ReadFile(bare.Kubeconfig)
	must(t, err)
	hosts := func(t *testing.T) string {
		kubectl := filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl")
		output, err := exec.Command(kubectl, "--kubeconfig", bare.Kubeconfig, "--cache-dir", t.TempDir(),
			"get", "baremetalhosts", "-n", "lab", "-o", "jsonpath={..provisioning.state}").Output()
		must(t, err)
		return string(output)
	}
	t.Run("guest", func(t *testing.T) {
		cluster := Up(t, UpOptions{Hosts: 2, Namespace: "lab", Kubeconfig: kubeconfig})
		cluster.Wait(Wait{Host: "lab/host-1"})
		equal(t, hosts(t), "available available")
	})
	equal(t, hosts(t), "")
}

func TestScenariosArePlayed(t *testing.T) {
	t.Parallel()
	Play(t, "forced-detach")
	folder := t.TempDir()
	story := func(name, state string) string {
		text := "steps:\n- host: {name: worker}\n- wait: {host: worker, state: available}\n" +
			"- expect: {host: worker, state: " + state + "}\n"
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
		return filepath.Join(folder, name)
	}
	story("sound.yaml", "available")
	Play(t, filepath.Join(folder, "*.yaml"))
	wrong := story("wrong.yaml", "provisioned")
	failure(t, func(t testing.TB) { play(t, wrong, nil) }, "wrong.yaml:4")
	failure(t, func(t testing.TB) { play(t, filepath.Join(folder, "*.yml"), nil) }, "*.yml")
}
