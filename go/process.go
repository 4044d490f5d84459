package pyritetest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	startLimit = 5 * time.Minute
	// `pyrite up` takes its hosts out of a cluster that is not its own.
	stopLimit = 90 * time.Second
	logLines  = 20
)

// process is a pyrite that does not outlive its test.
type process struct {
	t       testing.TB
	name    string
	cmd     *exec.Cmd
	lines   *bufio.Scanner
	logFile string
	// ended is set once the test has been told how.
	ended bool
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func hasFlag(flags []string, name string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, name) })
}

// serve starts a command that goes on until the test ends.
func serve(t testing.TB, command string, flags []string) *process {
	t.Helper()
	words := append([]string{command}, flags...)
	if !hasFlag(flags, "--listen") {
		words = append(words, "--listen=127.0.0.1:0")
	}
	p := &process{t: t, name: "pyrite " + command, cmd: exec.Command(binary(t), words...)}
	p.logFile = filepath.Join(t.TempDir(), "stderr")
	log, err := os.Create(p.logFile)
	must(t, err)
	defer log.Close()
	p.cmd.Stderr = log
	output, err := p.cmd.StdoutPipe()
	must(t, err)
	p.lines = bufio.NewScanner(output)
	must(t, p.cmd.Start())
	t.Cleanup(p.stop)
	guard(t, p.cmd.Process)
	return p
}

// guard ends the child if this program dies with no clean-up, as it does after go test's -timeout.
func guard(t testing.TB, child *os.Process) {
	t.Helper()
	watchdog := exec.Command("/bin/sh", "-c", `read -r _; kill "$0"`, strconv.Itoa(child.Pid))
	// The command keeps the pipe open, and the clean-up keeps the command.
	_, err := watchdog.StdinPipe()
	must(t, err)
	must(t, watchdog.Start())
	t.Cleanup(func() {
		_ = watchdog.Process.Kill()
		_ = watchdog.Wait()
	})
}

// announced waits for the line that begins so, and gives the rest of it.
func (p *process) announced(prefix string) string {
	p.t.Helper()
	timer := time.AfterFunc(startLimit, func() { _ = p.cmd.Process.Kill() })
	defer timer.Stop()
	for p.lines.Scan() {
		if rest, found := strings.CutPrefix(p.lines.Text(), prefix); found {
			return rest
		}
	}
	err := p.cmd.Wait()
	p.ended = true
	p.t.Fatalf("%s did not start (%v): %s", p.name, err, p.log())
	return ""
}

func (p *process) stop() {
	p.t.Helper()
	if p.ended {
		return
	}
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	timer := time.AfterFunc(stopLimit, func() { _ = p.cmd.Process.Kill() })
	defer timer.Stop()
	if err := p.cmd.Wait(); err != nil {
		p.t.Errorf("%s ended badly (%v): %s", p.name, err, p.log())
	} else if log := p.log(); p.t.Failed() && log != "" {
		p.t.Logf("The end of the log of %s:\n%s", p.name, log)
	}
}

func (p *process) log() string {
	text, err := os.ReadFile(p.logFile)
	if err != nil {
		return err.Error()
	}
	return lastLines(strings.Split(strings.TrimSpace(string(text)), "\n"), logLines)
}

func lastLines(lines []string, count int) string {
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
