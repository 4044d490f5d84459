package pyritetest

import (
	"bytes"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Play runs each scenario file that matches the pattern as a subtest, with these flags of
// `pyrite run`. A pattern that matches no file is taken as the name of a bundled scenario.
func Play(t *testing.T, pattern string, flags ...string) {
	t.Helper()
	scenarios, err := filepath.Glob(pattern)
	must(t, err)
	if len(scenarios) == 0 {
		scenarios = []string{pattern}
	}
	for _, scenario := range scenarios {
		name := strings.TrimSuffix(filepath.Base(scenario), filepath.Ext(scenario))
		t.Run(name, func(t *testing.T) {
			t.Helper()
			play(t, scenario, flags)
		})
	}
}

func play(t testing.TB, scenario string, flags []string) {
	t.Helper()
	reportFile := filepath.Join(t.TempDir(), "junit.xml")
	cmd := exec.Command(binary(t), append([]string{"run", scenario, "--junit", reportFile}, flags...)...)
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	must(t, cmd.Start())
	guard(t, cmd.Process)
	if err := cmd.Wait(); err != nil {
		t.Fatalf("pyrite run %s (%v):\n%s", scenario, err, &output)
	}
	t.Log(&output)
	text, err := os.ReadFile(reportFile)
	must(t, err)
	var report struct {
		Skipped []struct {
			Reason string `xml:"message,attr"`
		} `xml:"testsuite>testcase>skipped"`
	}
	must(t, xml.Unmarshal(text, &report))
	if len(report.Skipped) > 0 {
		t.Skip(report.Skipped[0].Reason)
	}
}
